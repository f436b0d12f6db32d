#include "stores/undo/state.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/i18n.h"
#include "base/os/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define BLOCK_SIZE ((gint64) (128 * C3_KIB))

gboolean
c3_file_state_has_content (const C3FileState *self)
{
  return S_ISREG (self->mode) || S_ISLNK (self->mode);
}

gboolean
c3_file_state_equal (const C3FileState *self, const C3FileState *other)
{
  return self->mode == other->mode
         && (!c3_file_state_has_content (self) || strcmp (self->digest, other->digest) == 0);
}

void
c3_folder_cursor_clear (C3FolderCursor *self)
{
  g_clear_pointer (&self->path, g_free);
  c3_fd_clear (&self->fd);
}

const char *
c3_folder_cursor_enter (C3FolderCursor *self, const char *path)
{
  const char *slash = strrchr (path, '/');
  const gsize length = slash - path;
  if (self->path == NULL || strncmp (self->path, path, length) != 0 || self->path[length] != '\0')
    {
      c3_folder_cursor_clear (self);
      self->path = g_strndup (path, length);
      self->fd = c3_folder_open_without_links (self->path);
      self->failure = errno;
    }
  errno = self->failure;
  return self->fd >= 0 ? slash + 1 : NULL;
}

void
c3_look_clear (C3Look *self)
{
  c3_fd_clear (&self->fd);
  g_free (self->target);
}

static C3FileState
describe (const struct stat *info)
{
  C3FileState state = { info->st_mode, info->st_uid, info->st_gid, info->st_size,
                        c3_time_to_us (&info->st_ctim) };
  memset (state.digest, '0', C3_DIGEST_LENGTH);
  /* Some file systems count only whole seconds. */
  state.is_at_rest = info->st_ctim.tv_nsec != 0 && g_get_real_time () > state.changed_at + C3_TICK_US;
  return state;
}

C3Look
c3_look_from_stat (const char *path, const struct stat *info)
{
  return (C3Look){ path, *info, .fd = -1, .state = describe (info) };
}

gboolean
c3_look_at (C3Look *self, C3FolderCursor *cursor, const char *path, GError **error)
{
  struct stat *info = &self->info;
  const char *name = c3_folder_cursor_enter (cursor, path);
  self->path = path;
  self->lacks_folder = name == NULL;
  if ((name == NULL || fstatat (cursor->fd, name, info, AT_SYMLINK_NOFOLLOW) != 0) && errno != ENOENT
      && errno != ENOTDIR && errno != ENAMETOOLONG)
    return c3_fail_errno (error, _ ("Cannot inspect %s"), path);

  if (name != NULL && S_ISREG (info->st_mode))
    {
      const int flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
      const C3Opener *opener = cursor->opener;
      self->fd = opener != NULL ? opener->open (cursor->fd, name, flags, opener->project)
                                : openat (cursor->fd, name, flags);
      if (self->fd >= 0 ? fstat (self->fd, info) != 0 : errno != EACCES)
        return c3_fail_errno (error, _ ("Cannot inspect %s"), path);
    }
  else if (name != NULL && S_ISLNK (info->st_mode))
    {
      char target[PATH_MAX];
      if ((info->st_size = readlinkat (cursor->fd, name, target, sizeof target)) < 0)
        return c3_fail_errno (error, _ ("Cannot inspect %s"), path);
      self->target = g_strndup (target, info->st_size);
    }
  self->state = describe (info);
  return TRUE;
}

/* The names come from the look itself, as the policy's view may assume what a command is yet to do. */
gboolean
c3_look_is_open_to_agents (const C3Look *self, C3Policy *policy)
{
  char *path = (char *) self->path;
  const C3FileType type =
      self->info.st_mode != 0 ? c3_file_type_from_mode (self->info.st_mode) : C3_FILE_MISSING;
  const C3Names names = { path,
                          path,
                          path,
                          path,
                          .entry_type = type,
                          .type = type,
                          .device = self->info.st_dev,
                          .inode = self->info.st_ino,
                          .n_links = self->info.st_nlink };
  g_autoptr (C3Decision) reading = c3_policy_decide_alone (policy, &names, C3_OP_READ);
  return c3_decision_is_open (reading);
}

void
c3_look_measure (C3Look *self)
{
  const struct stat *info = &self->info;
  if (self->target != NULL)
    c3_content_digest (self->target, info->st_size, self->state.digest);
  else if (S_ISREG (info->st_mode)
           && (self->fd < 0 || info->st_size > C3_UNDO_MAX_FILE_SIZE
               || !c3_content_pass (self->fd, 0, info->st_size, -1, self->state.digest,
                                    info->st_size <= C3_UNDO_MAX_TEXT_SIZE ? &self->state.text_hash : NULL)))
    {
      const gint64 stamp[] = { (gint64) info->st_ino, info->st_size, info->st_mtim.tv_sec,
                               info->st_mtim.tv_nsec };
      c3_content_digest ((const char *) stamp, sizeof stamp, self->state.digest);
      c3_fd_clear (&self->fd);
    }
}

gboolean
c3_is_same_version (const struct stat *info, const struct stat *other)
{
  return (info->st_mode & S_IFMT) == (other->st_mode & S_IFMT) && info->st_ino == other->st_ino
         && (!S_ISREG (info->st_mode)
             || (info->st_size == other->st_size && info->st_mtim.tv_sec == other->st_mtim.tv_sec
                 && info->st_mtim.tv_nsec == other->st_mtim.tv_nsec));
}

static GChecksum *
start_digest (gint64 size)
{
  char header[32];
  GChecksum *checksum = g_checksum_new (G_CHECKSUM_SHA1);
  g_checksum_update (checksum, (const guchar *) header,
                     g_snprintf (header, sizeof header, "blob %" G_GINT64_FORMAT, size) + 1);
  return checksum;
}

guint32
c3_text_hash_add (guint32 hash, const char *text, gsize size)
{
  for (gsize i = 0; i < size; i++)
    if ((guchar) text[i] > ' ')
      hash = hash * 65599U + (guchar) text[i];
  return hash;
}

gboolean
c3_content_pass (int from, gint64 offset, gint64 size, int to, char *digest, guint32 *text_hash)
{
  g_autoptr (GChecksum) checksum = digest != NULL ? start_digest (size) : NULL;
  g_autofree guchar *block = g_malloc (MIN (size, BLOCK_SIZE));
  for (gint64 done = 0; done < size;)
    {
      errno = ENODATA;
      const gssize got = pread (from, block, MIN (size - done, BLOCK_SIZE), offset + done);
      if (got <= 0 || (to >= 0 && !c3_fd_write (to, block, got)))
        return FALSE;
      if (checksum != NULL)
        g_checksum_update (checksum, block, got);
      if (text_hash != NULL)
        *text_hash = c3_text_hash_add (*text_hash, (const char *) block, got);
      done += got;
    }
  if (checksum != NULL)
    g_strlcpy (digest, g_checksum_get_string (checksum), C3_DIGEST_LENGTH + 1);
  return TRUE;
}

void
c3_content_digest (const char *content, gsize size, char *digest)
{
  g_autoptr (GChecksum) checksum = start_digest ((gint64) size);
  g_checksum_update (checksum, (const guchar *) content, (gssize) size);
  g_strlcpy (digest, g_checksum_get_string (checksum), C3_DIGEST_LENGTH + 1);
}
