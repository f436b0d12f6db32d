#include "secrets/scan.h"

#include "base/error.h"
#include "base/file.h"
#include "base/i18n.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CHUNK_SIZE (64 * C3_KIB)

typedef struct
{
  C3Policy *policy;
  const C3Redactor *redactor;
  GArray *leaks;
  GPtrArray *problems;
  GHashTable *seen; /* The resolved paths that were asked for. */
} Scanner;

typedef struct
{
  const char *file;
  int fd;
  GArray *leaks;
  GHashTable *reported; /* C3Secret */
  guint64 counted;      /* The offset that lies in @line. */
  guint64 line;
} Reading;

/* Few files hold a secret, so only those have their lines counted, in a second reading. */
static void
add_leak (const C3Secret *secret, guint64 offset, gpointer data)
{
  Reading *self = data;
  if (!g_hash_table_add (self->reported, (gpointer) secret))
    return;
  char chunk[CHUNK_SIZE];
  ssize_t got;
  while ((got = pread (self->fd, chunk, MIN (sizeof chunk, offset - self->counted), (off_t) self->counted))
         > 0)
    {
      for (ssize_t i = 0; i < got; i++)
        self->line += chunk[i] == '\n';
      self->counted += got;
    }
  const C3Leak leak = { secret, g_strdup (self->file), self->line };
  g_array_append_val (self->leaks, leak);
}

static void
complain_unreadable (const Scanner *self, const char *path)
{
  g_autoptr (GError) error = NULL;
  c3_fail_errno (&error, _ ("Cannot read %s"), path);
  g_ptr_array_add (self->problems, g_strdup (error->message));
}

static void
search_file (const Scanner *self, const char *file)
{
  g_auto (C3Fd) fd = open (file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  struct stat info;
  if (fd < 0 || fstat (fd, &info) != 0)
    {
      complain_unreadable (self, file);
      return;
    }

  g_autoptr (GHashTable) reported = g_hash_table_new (NULL, NULL);
  Reading reading = { file, fd, self->leaks, reported, .line = 1 };
  g_autoptr (C3Redaction) redaction = c3_redaction_new (self->redactor, add_leak, &reading);
  char chunk[CHUNK_SIZE];
  ssize_t got = 0;
  while (S_ISREG (info.st_mode) && (got = TEMP_FAILURE_RETRY (read (fd, chunk, sizeof chunk))) > 0)
    c3_redaction_feed (redaction, chunk, got, NULL);
  if (got < 0)
    complain_unreadable (self, file);
  c3_redaction_finish (redaction, NULL);
}

/* Returns whether it is a folder to look into. */
static gboolean
search (const Scanner *self, const C3Names *names, gboolean is_named)
{
  g_autoptr (C3Decision) decision = c3_policy_decide_alone (self->policy, names, C3_OP_READ);
  const gboolean is_folder = names->type == C3_FILE_FOLDER;
  const gboolean is_protected = decision->cause == C3_CAUSE_RULE;
  /* A rule for a folder may have exceptions. */
  if (decision->verdict != C3_VERDICT_ALLOW && !(is_folder && is_protected && !is_named))
    {
      if (!is_protected || (is_named && decision->mask.kind == C3_MASK_NONE))
        g_ptr_array_add (self->problems, g_strdup_printf (_ ("%s was not searched, as c3 refuses to read it"),
                                                          names->absolute));
      return FALSE;
    }
  if (is_folder && decision->verdict == C3_VERDICT_ALLOW && access (names->real, R_OK | X_OK) != 0)
    complain_unreadable (self, names->real);
  else if (is_folder)
    return TRUE;
  else if (names->type == C3_FILE_SPECIAL)
    g_ptr_array_add (self->problems, g_strdup_printf (_ ("%s is not a regular file"), names->real));
  else if (names->type != C3_FILE_MISSING || is_named)
    search_file (self, names->real);
  return FALSE;
}

static C3WalkStep
visit (const C3Entry *entry, gpointer data)
{
  const Scanner *self = data;
  const gboolean is_object_store = entry->type == C3_FILE_FOLDER && strcmp (entry->name, "objects") == 0
                                   && c3_listing_find (entry->siblings, "HEAD") != NULL;
  if ((entry->type != C3_FILE_REGULAR && entry->type != C3_FILE_FOLDER) || is_object_store
      || g_hash_table_contains (self->seen, entry->path))
    return C3_WALK_PRUNE;
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (self->policy), "/", entry->path);
  return search (self, names, FALSE) ? C3_WALK_CONTINUE : C3_WALK_PRUNE;
}

static void
clear_leak (gpointer leak)
{
  g_free (((C3Leak *) leak)->file);
}

/* The sort is stable, and a file's leaks are found in the order of its lines. */
static int
compare_files (gconstpointer a, gconstpointer b)
{
  return strcmp (((const C3Leak *) a)->file, ((const C3Leak *) b)->file);
}

GArray *
c3_secrets_scan (C3Policy *policy, const C3Redactor *redactor, const char *const *paths, GPtrArray *problems)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Scanner self = { policy, redactor, g_array_new (FALSE, FALSE, sizeof (C3Leak)), problems, seen };
  g_array_set_clear_func (self.leaks, clear_leak);

  /* Each is searched on its own, and so left out of a walk that meets it. */
  g_autoptr (GPtrArray) tops = g_ptr_array_new_with_free_func ((GDestroyNotify) c3_names_free);
  for (; *paths != NULL; paths++)
    {
      g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (policy), NULL, *paths);
      if (g_hash_table_add (seen, g_strdup (names->real)))
        g_ptr_array_add (tops, g_steal_pointer (&names));
    }
  const C3Walk walk = { .visit = visit, .data = &self, .deadline = G_MAXINT64 };
  for (guint i = 0; i < tops->len; i++)
    {
      const C3Names *top = tops->pdata[i];
      g_autoptr (GError) error = NULL;
      if (search (&self, top, TRUE) && !c3_walk (&walk, top->real, &error))
        g_ptr_array_add (problems, g_strdup (error->message));
    }
  g_array_sort (self.leaks, compare_files);
  return self.leaks;
}
