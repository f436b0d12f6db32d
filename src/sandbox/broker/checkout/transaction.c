#include "sandbox/broker/checkout/transaction.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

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
    .proposals = new_table (),
    .drafts = -1,
    .draft = -1,
    .folders_made = g_ptr_array_new_with_free_func (g_free),
    .settled = new_table (),
  };
  return g_memdup2 (&self, sizeof self);
}

void
c3_transaction_free (C3Transaction *self)
{
  c3_fd_clear (&self->spool);
  c3_fd_clear (&self->drafts);
  c3_fd_clear (&self->draft);
  g_hash_table_unref (self->saved);
  g_hash_table_unref (self->proposals);
  g_hash_table_unref (self->settled);
  g_ptr_array_unref (self->folders_made);
  c3_git_folders_clear (&self->folders);
  g_free (self->checkout);
  g_free (self);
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

/* Git writes one file after the other. What is judged is a copy, which the run cannot change. */
int
c3_transaction_close_draft (C3Transaction *self)
{
  g_auto (C3Fd) draft = g_steal_fd (&self->draft);
  C3Version *version = g_steal_pointer (&self->drafted);
  if (draft < 0)
    return 0;
  version->offset = lseek (self->drafts, 0, SEEK_END);
  ssize_t n_copied = 0;
  while ((n_copied = sendfile (self->drafts, draft, &version->size, C3_MIB)) > 0)
    ;
  return n_copied == 0 ? 0 : -errno;
}

int
c3_transaction_propose (C3Transaction *self, const char *path, mode_t mode, const char *link)
{
  const int status = c3_transaction_close_draft (self);
  if (status < 0 || (self->drafts < 0 && (self->drafts = memfd_create ("drafts", MFD_CLOEXEC)) < 0))
    return status < 0 ? status : -errno;
  C3Version *version = g_new (C3Version, 1);
  *version = (C3Version){ mode, { .tv_nsec = UTIME_NOW }, self->drafts };
  g_hash_table_insert (self->proposals, g_strdup (path), version);
  if (mode == 0)
    return 0;

  self->drafted = version;
  self->draft = memfd_create ("git", MFD_CLOEXEC);
  if (link != NULL)
    return c3_fd_write (self->draft, link, strlen (link)) ? 0 : -errno;
  const int given = fcntl (self->draft, F_DUPFD_CLOEXEC, 0);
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
  c3_transaction_close_draft (self);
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
