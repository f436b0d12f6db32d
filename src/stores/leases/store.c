#include "stores/leases/store.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/lock.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK_FILE C3_STATE_FOLDER "/locks.lock"
#define MAX_STATE_SIZE (16 * C3_MIB)
#define LOCK_WAIT_MS 3000
#define MARK_DIGITS 16

struct C3LeaseStore
{
  char *file;
  C3Fd source; /* The file that was read, and its state before that. */
  struct stat source_info;
  C3Fd lock;
  GError *lock_failure;
  gint64 mark; /* The highest token, kept in the lock file too, so that it outlives the state. */
  C3LeaseTable *table;
  char *set_aside;
};

const C3Root *
c3_leases_find_home (const C3Root *root)
{
  while (root != NULL && !root->has_state)
    root = root->parent;
  return root;
}

C3LeaseHealth
c3_leases_check_enabled (const C3Policy *policy, const C3Root *root, char **explanation)
{
  const C3Root *home = c3_leases_find_home (root);
  const C3LeaseHealth health = home == NULL ? C3_LEASES_NO_STATE
                               : c3_policy_get_setting (policy, home, C3_SETTING_LOCKS_ENABLED)
                                   ? C3_LEASES_SOUND
                                   : C3_LEASES_DISABLED;
  if (explanation != NULL)
    *explanation = g_strdup (
        health == C3_LEASES_NO_STATE ? _ (
            "Leases are off, as there is no .c3/ folder. Run `c3 init` in a project's folder to create one.")
        : health == C3_LEASES_DISABLED ? _ ("Leases are off, as the config has {\"locks\": {\"enabled\": "
                                            "false}}. Remove that setting to turn leases on.")
                                       : NULL);
  return health;
}

C3LeaseHealth
c3_leases_check (const C3Policy *policy, const C3Root *root, char **explanation)
{
  const C3LeaseHealth health = c3_leases_check_enabled (policy, root, explanation);
  if (health != C3_LEASES_SOUND)
    return health;
  g_autoptr (GError) error = NULL;
  g_autoptr (C3LeaseStore) store =
      c3_lease_store_open (c3_leases_find_home (root)->path, C3_STORE_READ, &error);
  if (error != NULL && explanation != NULL)
    *explanation = g_strdup (error->message);
  return store != NULL ? C3_LEASES_SOUND : C3_LEASES_DAMAGED;
}

static gint64
read_mark (int lock)
{
  char digits[MARK_DIGITS + 1] = "";
  const gint64 mark = pread (lock, digits, MARK_DIGITS, 0) > 0 ? g_ascii_strtoll (digits, NULL, 10) : 0;
  return mark > 0 && mark < C3_LEASE_MAX_TOKEN ? mark : 0;
}

static gboolean
write_mark (C3LeaseStore *self, GError **error)
{
  if (self->table->fencing <= self->mark)
    return TRUE;
  char digits[MARK_DIGITS + 2];
  g_snprintf (digits, sizeof digits, "%0*" G_GINT64_FORMAT "\n", MARK_DIGITS, self->table->fencing);
  if (pwrite (self->lock, digits, MARK_DIGITS + 1, 0) != MARK_DIGITS + 1)
    return c3_fail_errno (error, _ ("Cannot save the leases in %s"), self->file);
  self->mark = self->table->fencing;
  return TRUE;
}

static gboolean
take_lock (C3LeaseStore *self, const char *root, GError **error)
{
  g_autofree char *path = c3_path_join (root, LOCK_FILE);
  self->lock = c3_lock_file (path, LOCK_WAIT_MS, &self->lock_failure);
  if (self->lock >= 0)
    self->mark = read_mark (self->lock);
  else if (self->lock_failure->code == C3_ERROR_TIMED_OUT)
    return c3_fail (error, C3_ERROR_TIMED_OUT, _ ("%s. Try again."), self->lock_failure->message);
  return TRUE;
}

static gboolean
require_lock (const C3LeaseStore *self, GError **error)
{
  return self->lock >= 0
         || c3_fail (error, C3_ERROR_FAILED, _ ("Cannot save the leases. %s"),
                     self->lock_failure != NULL ? self->lock_failure->message : "");
}

/* A link is not followed: a supervisor reads this for a sandbox, which may have made it. */
static GString *
read_state (C3LeaseStore *self, GError **error)
{
  const int fd = self->source = open (self->file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  if (fd < 0 && errno == ENOTDIR)
    errno = ENOENT;
  if (fd < 0 && errno != ELOOP)
    c3_fail_errno (error, _ ("it cannot be opened"));
  else if (fd < 0 || fstat (fd, &self->source_info) != 0 || !S_ISREG (self->source_info.st_mode))
    c3_fail (error, C3_ERROR_INVALID, _ ("it is not a regular file"));
  else
    return c3_fd_read (fd, self->file, MAX_STATE_SIZE, error);
  return NULL;
}

static C3LeaseTable *
load (C3LeaseStore *self, GError **error)
{
  g_autoptr (GError) cause = NULL;
  GString *text = read_state (self, &cause);
  /* After the read, so that no lease in it is from the future. */
  const C3Moment now = c3_moment_now ();
  if (g_error_matches (cause, C3_ERROR, C3_ERROR_NOT_FOUND))
    return c3_lease_table_new (&now);
  C3LeaseTable *table = text != NULL ? c3_lease_table_parse (text, &now, &cause) : NULL;
  if (cause != NULL)
    c3_fail (error, C3_ERROR_INVALID,
             _ ("%s is damaged or unreadable (%s), so c3 cannot tell who holds which lease. `c3 locks sweep` "
                "moves the file aside and starts a new one."),
             self->file, cause->message);
  return table;
}

static gboolean
set_aside (C3LeaseStore *self, GError **error)
{
  const C3Moment now = c3_moment_now ();
  self->table = c3_lease_table_new (&now);
  self->table->changed = TRUE;
  /* What damaged the state may have cost the mark its last writes too. No counter outruns the clock. */
  self->table->fencing = MAX (self->mark, now.wall);
  if (!require_lock (self, error) || !write_mark (self, error))
    return FALSE;

  struct stat info;
  for (gint64 number = now.wall / 1000; self->set_aside == NULL || lstat (self->set_aside, &info) == 0;
       number++)
    {
      g_free (self->set_aside);
      self->set_aside = g_strdup_printf ("%s.damaged-%" G_GINT64_FORMAT, self->file, number);
    }
  return rename (self->file, self->set_aside) == 0
         || c3_fail_errno (error, _ ("Cannot set %s aside"), self->file);
}

C3LeaseStore *
c3_lease_store_open (const char *root, C3StoreMode mode, GError **error)
{
  g_autoptr (C3LeaseStore) self = g_new0 (C3LeaseStore, 1);
  self->file = c3_path_join (root, C3_LEASE_STATE_FILE);
  self->source = self->lock = -1;
  if (mode != C3_STORE_READ && !take_lock (self, root, error))
    return NULL;

  self->table = load (self, mode == C3_STORE_REPAIR ? NULL : error);
  if (self->table == NULL && (mode != C3_STORE_REPAIR || !set_aside (self, error)))
    return NULL;
  self->table->fencing = MAX (self->table->fencing, self->mark);
  return g_steal_pointer (&self);
}

void
c3_lease_store_free (C3LeaseStore *self)
{
  if (self == NULL)
    return;
  c3_fd_clear (&self->source);
  c3_fd_clear (&self->lock);
  g_clear_error (&self->lock_failure);
  c3_lease_table_free (self->table);
  g_free (self->file);
  g_free (self->set_aside);
  g_free (self);
}

C3LeaseTable *
c3_lease_store_get_table (C3LeaseStore *self)
{
  return self->table;
}

C3Fd
c3_lease_store_take_source (C3LeaseStore *self, struct stat *info)
{
  *info = self->source_info;
  return g_steal_fd (&self->source);
}

const char *
c3_lease_store_get_set_aside (const C3LeaseStore *self)
{
  return self->set_aside;
}

/* Not c3_file_replace(), which would cost each edit's hook a dozen more calls. Under the lock one draft name
 * will do, so killed writers leave no litter. And a link that a repository has put here must not be followed.
 */
static gboolean
replace (const char *file, const GString *text, GError **error)
{
  g_autofree char *draft = g_strconcat (file, ".new", NULL);
  const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
  g_auto (C3Fd) fd = open (draft, flags, 0666);
  if (fd < 0 && errno == EEXIST && unlink (draft) == 0)
    fd = open (draft, flags, 0666);
  if (fd >= 0 && c3_fd_write (fd, text->str, text->len) && fsync (fd) == 0 && rename (draft, file) == 0)
    return TRUE;
  c3_fail_errno (error, _ ("Cannot save the leases in %s"), file);
  unlink (draft);
  return FALSE;
}

gboolean
c3_lease_store_save (C3LeaseStore *self, GError **error)
{
  if (!self->table->changed)
    return TRUE;
  c3_lease_table_tidy (self->table);
  g_autoptr (GString) text = c3_lease_table_format (self->table);
  if (text->len > MAX_STATE_SIZE || self->table->fencing > C3_LEASE_MAX_TOKEN)
    return c3_fail (error, C3_ERROR_LIMIT,
                    _ ("Cannot save the leases, as %s would exceed its limit of 16 MiB or of 2^53 tokens"),
                    self->file);
  self->table->changed =
      !require_lock (self, error) || !write_mark (self, error) || !replace (self->file, text, error);
  return !self->table->changed;
}
