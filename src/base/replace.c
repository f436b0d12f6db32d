#include "base/replace.h"

#include "base/error.h"
#include "base/file.h"
#include "base/i18n.h"
#include "base/os/folder.h"
#include "base/os/xattr.h"
#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRAFT_PREFIX ".c3-draft-"
/* A name that the builtin for environment files protects. */
#define SECRET_DRAFT_PREFIX ".env" DRAFT_PREFIX
#define DRAFT_DIGITS 8
#define MAX_ATTEMPTS 20
#define READ_FLAGS (O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)

/* Its writer holds flock() on it, so one that is not locked has been abandoned. */
typedef struct
{
  int folder;
  C3Fd fd;
  gboolean is_secret;
  char name[sizeof SECRET_DRAFT_PREFIX + DRAFT_DIGITS]; /* Empty when it has none. */
} Draft;

static void
clear_draft (Draft *self)
{
  const int cause = errno;
  if (self->name[0] != '\0')
    unlinkat (self->folder, self->name, 0);
  c3_fd_clear (&self->fd);
  errno = cause;
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Draft, clear_draft)

static void
remove_if_abandoned (int folder, const char *name, guchar type G_GNUC_UNUSED, ino_t inode G_GNUC_UNUSED,
                     gpointer data G_GNUC_UNUSED)
{
  const char *prefix = g_str_has_prefix (name, DRAFT_PREFIX) ? DRAFT_PREFIX : SECRET_DRAFT_PREFIX;
  const char *digits = g_str_has_prefix (name, prefix) ? name + strlen (prefix) : "";
  if (strspn (digits, "0123456789abcdef") != DRAFT_DIGITS || digits[DRAFT_DIGITS] != '\0')
    return;
  g_auto (C3Fd) fd = openat (folder, name, READ_FLAGS);
  if (fd >= 0 && flock (fd, LOCK_SH | LOCK_NB) == 0)
    unlinkat (folder, name, 0);
}

static void
sweep (int folder)
{
  g_auto (C3Fd) listing = openat (folder, ".", READ_FLAGS);
  if (listing >= 0)
    c3_folder_read (listing, remove_if_abandoned, NULL);
}

static gboolean
open_draft (Draft *self, mode_t mode)
{
  for (guint i = 0; i < MAX_ATTEMPTS; i++)
    {
      g_snprintf (self->name, sizeof self->name, "%s%08x",
                  self->is_secret ? SECRET_DRAFT_PREFIX : DRAFT_PREFIX, g_random_int ());
      self->fd = openat (self->folder, self->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
      if (self->fd < 0)
        break;
      /* Another writer's sweep may have come between the two calls. */
      struct stat info;
      if ((flock (self->fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) && fstat (self->fd, &info) == 0
          && info.st_nlink > 0)
        return TRUE;
      clear_draft (self);
    }
  self->name[0] = '\0';
  return FALSE;
}

/* Only root may give a file away, but anyone may keep a group that they are in. */
static gboolean
take_owner (int fd, const struct stat *old)
{
  return fchown (fd, old->st_uid, old->st_gid) == 0 || fchown (fd, -1, old->st_gid) == 0 || errno == EPERM
         || errno == EINVAL;
}

/* It comes last, as a write and a change of owner both clear the set-ID bits. */
static C3ReplaceStatus
take_mode (int fd, const struct stat *old)
{
  struct stat now;
  if (fstat (fd, &now) != 0)
    return C3_REPLACE_FAILED;
  if (((old->st_mode & S_ISUID) != 0 && now.st_uid != old->st_uid)
      || ((old->st_mode & S_ISGID) != 0 && now.st_gid != old->st_gid))
    return C3_REPLACE_WOULD_LOSE;
  if (fchmod (fd, old->st_mode & 07777) != 0 || fstat (fd, &now) != 0)
    return C3_REPLACE_FAILED;
  /* In a folder that hands its group down, the kernel drops the bit for a user who is not in that group. */
  return (old->st_mode & ~now.st_mode & S_ISGID) != 0 ? C3_REPLACE_WOULD_LOSE : C3_REPLACE_DONE;
}

static C3ReplaceStatus
take_after (const Draft *self, const char *name, const struct stat *old)
{
  g_auto (C3Fd) source = openat (self->folder, name, READ_FLAGS);
  if ((source < 0 && c3_lookup_is_fault (errno)) || !take_owner (self->fd, old))
    return C3_REPLACE_FAILED;
  if (source >= 0 && !c3_xattrs_copy (source, self->fd))
    return errno == EPERM || errno == EACCES ? C3_REPLACE_WOULD_LOSE : C3_REPLACE_FAILED;
  return take_mode (self->fd, old);
}

static C3ReplaceStatus
replace_at (int folder, const char *name, const char *data, gsize length, mode_t new_mode, gboolean is_secret)
{
  struct stat old = { 0 };
  if (fstatat (folder, name, &old, AT_SYMLINK_NOFOLLOW) != 0 && errno != ENOENT)
    return C3_REPLACE_FAILED;
  sweep (folder);

  g_auto (Draft) draft = { folder, -1, is_secret };
  if (!open_draft (&draft, S_ISREG (old.st_mode) ? 0600 : new_mode) || !c3_fd_write (draft.fd, data, length))
    return C3_REPLACE_FAILED;
  const C3ReplaceStatus status = S_ISREG (old.st_mode) ? take_after (&draft, name, &old) : C3_REPLACE_DONE;
  if (status != C3_REPLACE_DONE)
    return status;
  if (fsync (draft.fd) != 0 || renameat (folder, draft.name, folder, name) != 0)
    return C3_REPLACE_FAILED;
  draft.name[0] = '\0';
  return C3_REPLACE_DONE;
}

C3ReplaceStatus
c3_file_replace_at (int folder, const char *name, const char *data, gsize length, mode_t new_mode)
{
  return replace_at (folder, name, data, length, new_mode, FALSE);
}

/* Where a write to @path lands, even when that file does not exist yet. */
static char *
follow_links (const char *path)
{
  g_autofree char *current = g_strdup (path);
  for (guint hops = 0; hops < C3_MAX_LINK_HOPS; hops++)
    {
      g_autofree char *target = g_file_read_link (current, NULL);
      if (target == NULL)
        return g_steal_pointer (&current);
      g_autofree char *folder = g_path_get_dirname (current);
      g_free (current);
      current = c3_path_join (folder, target);
    }
  errno = ELOOP;
  return NULL;
}

static gboolean
replace (const char *path, const char *data, gsize length, mode_t new_mode, gboolean is_secret,
         GError **error)
{
  g_autofree char *target = is_secret ? g_strdup (path) : follow_links (path);
  if (target == NULL)
    return c3_fail_errno (error, _ ("Cannot write %s"), path);
  g_autofree char *parent = g_path_get_dirname (target);
  g_autofree char *name = g_path_get_basename (target);
  g_auto (C3Fd) folder = open (parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0)
    return c3_fail_errno (error, _ ("Cannot write %s"), path);

  const C3ReplaceStatus status = replace_at (folder, name, data, length, new_mode, is_secret);
  if (status == C3_REPLACE_WOULD_LOSE)
    return c3_fail (
        error, C3_ERROR_FAILED,
        _ ("%s is left as it was, because a new file could not keep its set-ID bits or extended attributes"),
        path);
  return status == C3_REPLACE_DONE
         || c3_fail_errno (error, _ ("Cannot write %s, so it is left as it was"), path);
}

gboolean
c3_file_replace (const char *path, const char *data, gsize length, mode_t new_mode, GError **error)
{
  return replace (path, data, length, new_mode, FALSE, error);
}

gboolean
c3_file_replace_secret (const char *real, const char *data, gsize length, GError **error)
{
  return replace (real, data, length, S_IRUSR | S_IWUSR, TRUE, error);
}

gboolean
c3_folder_try_write (const char *folder, GError **error)
{
  /* Some file systems keep a smaller file in its inode. */
  const char content[4 * C3_KIB] = "";
  g_auto (C3Fd) fd = open (folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  g_auto (Draft) draft = { fd, -1 };
  return (fd >= 0 && open_draft (&draft, 0600) && c3_fd_write (draft.fd, content, sizeof content)
          && fsync (draft.fd) == 0)
         || c3_fail_errno (error, _ ("Cannot write %s"), folder);
}
