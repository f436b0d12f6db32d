#include "sandbox/broker/checkout/transaction.h"

#include "sandbox/broker/judge/freshness.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

typedef struct
{
  pid_t writer;
  C3Fd fd;
  C3Version *proposal;
} Draft;

static GHashTable *
new_table (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
}

C3Transaction *
c3_transaction_new (C3Process process, const char *checkout)
{
  const C3Transaction self = {
    process,
    g_strdup (checkout),
    c3_git_find_real_folders (checkout),
    .spool = -1,
    .saved = new_table (),
    .stamps = new_table (),
    .writers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
    .proposals = new_table (),
    .contents = -1,
    .drafts = g_array_new (FALSE, FALSE, sizeof (Draft)),
    .folders_made = g_ptr_array_new_with_free_func (g_free),
    .settled = new_table (),
  };
  return g_memdup2 (&self, sizeof self);
}

void
c3_transaction_free (C3Transaction *self)
{
  c3_fd_clear (&self->spool);
  c3_fd_clear (&self->contents);
  g_array_unref (self->drafts);
  g_hash_table_unref (self->saved);
  g_hash_table_unref (self->stamps);
  g_hash_table_unref (self->writers);
  g_hash_table_unref (self->proposals);
  g_hash_table_unref (self->settled);
  g_ptr_array_unref (self->folders_made);
  c3_git_folders_clear (&self->folders);
  g_free (self->checkout);
  g_free (self);
}

gboolean
c3_transaction_is_unsettled (const C3Transaction *self)
{
  return g_hash_table_size (self->proposals) > 0;
}

int
c3_transaction_save (C3Transaction *self, const char *path)
{
  if (g_hash_table_contains (self->saved, path))
    return 0;
  /* On the disk if it can be, as a checkout may be larger than memory. */
  if (self->spool < 0
      && (self->spool = open (self->checkout, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0)) < 0)
    self->spool = memfd_create ("spool", MFD_CLOEXEC);
  C3Version version;
  const int status = c3_version_save (&version, path, self->spool);
  return status < 0
             ? status
             : g_hash_table_insert (self->saved, g_strdup (path), g_memdup2 (&version, sizeof version));
}

static guint64
stamp_file (const char *path)
{
  struct stat info;
  return lstat (path, &info) == 0 && S_ISREG (info.st_mode) ? c3_file_stamp (path) : 0;
}

void
c3_transaction_note_change (C3Transaction *self, const char *path, pid_t writer)
{
  if (writer != 0)
    g_hash_table_insert (self->writers, g_strdup (path), GINT_TO_POINTER (writer));
  else
    g_hash_table_insert (self->stamps, g_strdup (path),
                         g_memdup2 (&(guint64){ stamp_file (path) }, sizeof (guint64)));
}

int
c3_transaction_catch_up (C3Transaction *self, pid_t writer)
{
  GHashTableIter iter;
  g_hash_table_iter_init (&iter, self->writers);
  for (gpointer path, process; g_hash_table_iter_next (&iter, &path, &process);)
    if (writer == 0 || writer == GPOINTER_TO_INT (process))
      {
        c3_transaction_note_change (self, path, 0);
        g_hash_table_iter_remove (&iter);
      }

  /* What is judged is a copy, which the run cannot change. */
  int status = 0;
  for (guint i = self->drafts->len; i-- > 0;)
    {
      Draft *draft = &g_array_index (self->drafts, Draft, i);
      if (writer != 0 && writer != draft->writer)
        continue;
      draft->proposal->offset = lseek (self->contents, 0, SEEK_END);
      draft->proposal->size = 0;
      ssize_t n_copied = 0;
      while ((n_copied = sendfile (self->contents, draft->fd, &draft->proposal->size, C3_MIB)) > 0)
        ;
      status = n_copied == 0 ? status : -errno;
      c3_fd_clear (&draft->fd);
      g_array_remove_index (self->drafts, i);
    }
  return status;
}

int
c3_transaction_propose (C3Transaction *self, const char *path, mode_t mode, const char *link, pid_t writer)
{
  if (self->contents < 0 && (self->contents = memfd_create ("contents", MFD_CLOEXEC)) < 0)
    return -errno;
  C3Version *proposal = g_hash_table_lookup (self->proposals, path);
  if (proposal == NULL)
    g_hash_table_insert (self->proposals, g_strdup (path), proposal = g_new (C3Version, 1));
  *proposal = (C3Version){ mode, { .tv_nsec = UTIME_NOW }, self->contents };
  if (mode == 0)
    return 0;

  const Draft draft = { writer, memfd_create ("git", MFD_CLOEXEC), proposal };
  g_array_append_val (self->drafts, draft);
  if (link != NULL)
    return c3_fd_write (draft.fd, link, strlen (link)) ? 0 : -errno;
  const int given = fcntl (draft.fd, F_DUPFD_CLOEXEC, 0);
  return given >= 0 ? given : -errno;
}

C3Query
c3_transaction_query (const C3Version *version, char *path, C3Target *target)
{
  struct stat info;
  const gboolean exists = lstat (path, &info) == 0;
  *target = c3_target_from_name (path, exists ? c3_file_type_from_mode (info.st_mode) : C3_FILE_MISSING);
  const C3Op op = version->mode == 0 ? C3_OP_DELETE : exists ? C3_OP_WRITE : C3_OP_CREATE;
  return (C3Query){ target, op, S_ISLNK (version->mode) ? C3_SPAN_LINK : C3_SPAN_FILE };
}

int
c3_transaction_put (const C3Version *version, const char *path, C3Referee *referee)
{
  const int status = c3_version_put (version, path);
  if (c3_is_config_name (path))
    c3_judge_forget_tree (referee->judge);

  /* Git has to read it again to see that it is unchanged. */
  const C3Target target = c3_target_from_name ((char *) path, C3_FILE_REGULAR);
  if (status == 0 && S_ISREG (version->mode)
      && c3_judge_would_refuse (referee->judge, &(C3Query){ &target, C3_OP_READ }))
    c3_checked_out_add (c3_judge_get_facts (referee->judge)->checked_out, path);
  return status;
}

static void
restore (C3Transaction *self, char *path, const C3Version *version, C3Referee *referee)
{
  const guint64 *left = g_hash_table_lookup (self->stamps, path);
  const guint64 stamp = stamp_file (path);
  if (left != NULL && stamp != 0 && stamp != *left)
    return;
  C3Target target;
  C3Query query = c3_transaction_query (version, path, &target);
  query.proposal = &(C3Proposal){ .is_trusted = TRUE };
  if (query.op == C3_OP_DELETE && target.names.type == C3_FILE_MISSING)
    return;
  /* The gate has to see it for the sake of `c3 undo`. The change that is taken back was allowed. */
  c3_judge_ask (referee->judge, &query, 1, NULL);
  const int status = c3_transaction_put (version, path, referee);
  if (status < 0)
    c3_judge_note (referee->judge, c3_decision_new_outside (query.op, path, (C3Remedy){ C3_REMEDY_NONE }),
                   NULL);
  else
    g_hash_table_remove (self->settled, path);
}

void
c3_transaction_roll_back (C3Transaction *self, C3Referee *referee)
{
  self->has_failed = TRUE;
  c3_transaction_catch_up (self, 0);
  g_hash_table_remove_all (self->proposals);

  /* What was new goes from the bottom up, and then the rest comes back from the top down. */
  g_autoptr (GList) paths = g_list_sort (g_hash_table_get_keys (self->saved), (GCompareFunc) strcmp);
  for (const GList *path = g_list_last (paths); path != NULL; path = path->prev)
    if (((const C3Version *) g_hash_table_lookup (self->saved, path->data))->mode == 0)
      restore (self, path->data, &(C3Version){ 0 }, referee);
  for (const GList *path = paths; path != NULL; path = path->next)
    {
      const C3Version *version = g_hash_table_lookup (self->saved, path->data);
      if (version->mode != 0)
        restore (self, path->data, version, referee);
    }
  g_hash_table_remove_all (self->saved);
}
