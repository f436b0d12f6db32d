/* Comparing a file on the disk with its entry in the index. */
#include "git/index.h"

#include "base/file.h"
#include "git/objects.h"

#define MAX_COMPARED_SIZE (4 * C3_MIB)

static gboolean
has_hash (const GString *content, const C3TrackedFile *file)
{
  char id[C3_GIT_ID_SIZE];
  c3_git_format_id (file->hash, g_checksum_type_get_length (file->hash_type), id);
  return c3_git_has_id (content, C3_GIT_BLOB, id);
}

gboolean
c3_git_is_unchanged (const C3TrackedFile *file, const char *path)
{
  g_autoptr (GString) content = c3_file_read (path, MAX_COMPARED_SIZE, NULL);
  if (content == NULL || has_hash (content, file))
    return content != NULL;

  /* Git may have checked it out with other line ends. The text ends in a NUL. */
  gsize length = 0;
  for (gsize i = 0; i < content->len; i++)
    if (content->str[i] != '\r' || content->str[i + 1] != '\n')
      content->str[length++] = content->str[i];
  return has_hash (g_string_truncate (content, length), file);
}

static gboolean
is_at (const struct timespec *time, guint32 seconds, guint32 nanoseconds)
{
  return (guint32) time->tv_sec == seconds && (nanoseconds == 0 || (guint32) time->tv_nsec == nanoseconds);
}

gboolean
c3_git_file_matches (const C3TrackedFile *file, const char *path, const struct stat *info,
                     gboolean heeds_mode)
{
  const C3GitStamp *stamp = &file->stamp;
  if ((info->st_mode & S_IFMT) != (file->mode & S_IFMT)
      || (heeds_mode && S_ISREG (file->mode) && ((info->st_mode ^ file->mode) & S_IXUSR) != 0))
    return FALSE;
  /* Git gives an entry the size 0 where it does not trust its stamp. */
  if (stamp->size != (guint32) info->st_size && stamp->size != 0)
    return FALSE;
  if (stamp->size == (guint32) info->st_size && !stamp->is_racy
      && is_at (&info->st_mtim, stamp->seconds, stamp->nanoseconds)
      && is_at (&info->st_ctim, stamp->change_seconds, stamp->change_nanoseconds))
    return TRUE;
  if (!S_ISLNK (info->st_mode))
    return c3_git_is_unchanged (file, path);
  g_autofree char *target = g_file_read_link (path, NULL);
  g_autoptr (GString) content = g_string_new (target);
  return has_hash (content, file);
}
