#include "sandbox/image/program/layer.h"

#include "base/error.h"
#include "base/file.h"
#include "base/i18n.h"
#include "base/path.h"
#include "base/walk.h"
#include "sandbox/plan/temporary.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WHITEOUT ".wh."
#define OPAQUE ".wh..wh..opq"
/* Its owner can always read and remove a cached image, and nobody else can write it. */
#define FOLDER_MODE 0755
#define FILE_MODE 0644
/* Counted from the top of this machine's tree. Each folder takes time in proportion to its depth, and
 * symlinks would let a tiny layer nest for minutes. */
#define MAX_DEPTH 250

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Archive, archive_read_free)

/* The kernel takes @root for "/", so that /var/run -> /run leads where it will inside. It asks for another
 * try if anything was renamed or mounted meanwhile. */
static C3Fd
open_below (int root, const char *path, guint64 restrictions)
{
  const struct open_how how = { O_PATH | O_DIRECTORY | O_CLOEXEC, 0, RESOLVE_IN_ROOT | restrictions };
  long fd = -1;
  while ((fd = syscall (SYS_openat2, root, path, &how, sizeof how)) < 0 && errno == EAGAIN)
    continue;
  return (C3Fd) fd;
}

int
c3_layer_open_plain_folder (int root, const char *path)
{
  return open_below (root, path, RESOLVE_NO_SYMLINKS);
}

gboolean
c3_layer_means_absent (int cause)
{
  return cause == ENOENT || cause == ENOTDIR || cause == ELOOP;
}

/* Returns FALSE with errno set. */
static gboolean
enter (int folder)
{
  char path[PATH_MAX];
  if (fchdir (folder) != 0 || getcwd (path, sizeof path) == NULL)
    return FALSE;
  guint depth = 0;
  for (const char *at = path; *at != '\0'; at++)
    depth += *at == '/';
  errno = ENAMETOOLONG;
  return depth <= MAX_DEPTH;
}

/* A layer need not list the folders that hold its files. The target of a symlink is never made, so one that
 * aims at this machine's folders fails with ENOENT. */
static C3Fd
make_folders (int root, const char *path)
{
  C3Fd folder = open_below (root, path, 0);
  if (folder >= 0 || errno != ENOENT)
    return folder;
  folder = open_below (root, ".", 0);
  for (const char *name = path; folder >= 0 && *name != '\0'; name += *name == '/')
    {
      g_autofree char *one = g_strndup (name, strcspn (name, "/"));
      name += strlen (one);
      g_autofree char *way = g_strndup (path, name - path);
      g_auto (C3Fd) parent = folder;
      if (!enter (parent))
        return -1;
      mkdir (one, FOLDER_MODE);
      folder = open_below (root, way, 0);
    }
  return folder;
}

typedef struct
{
  char *folder;
  char *name; /* "." for the root. */
} Name;

static void
clear_name (Name *self)
{
  g_free (self->folder);
  g_free (self->name);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Name, clear_name)

/* "x", "./x" and "/x" are the same. Fails with EXDEV for a name that holds "..". */
static gboolean
split (const char *path, Name *self)
{
  g_autofree char *fenced = g_strconcat ("/", path, "/", NULL);
  g_autofree char *normal = c3_path_normalize ("/", fenced);
  self->folder = g_path_get_dirname (normal + 1);
  self->name = g_path_get_basename (normal + 1);
  errno = EXDEV;
  return strstr (fenced, "/../") == NULL
         && !g_strv_contains ((const char *const[]){ WHITEOUT, WHITEOUT ".", WHITEOUT "..", NULL },
                              self->name);
}

/* These three return FALSE with errno set. */
static gboolean
remove_tree (const char *name)
{
  c3_temporary_remove (name);
  if (lstat (name, &(struct stat){ 0 }) == 0)
    errno = EEXIST;
  return errno == ENOENT;
}

/* Only a folder over a folder is merged. */
static gboolean
make_room (const char *name, gboolean is_folder)
{
  struct stat info;
  const gboolean exists = lstat (name, &info) == 0;
  if (exists && is_folder && S_ISDIR (info.st_mode))
    return TRUE;
  return (exists ? remove_tree (name) : errno == ENOENT) && (!is_folder || mkdir (name, FOLDER_MODE) == 0);
}

/* Whiteouts hide only what the layers below have made, wherever they stand in their own. So they come first,
 * with the folders that replace a symlink. The second pass reports a name that is wrong. */
static gboolean
apply_whiteout (int root, struct archive_entry *entry)
{
  g_auto (Name) at = { 0 };
  g_auto (C3Fd) folder = split (archive_entry_pathname (entry), &at) ? open_below (root, at.folder, 0) : -1;
  if (folder < 0 || !enter (folder))
    return errno == EXDEV || c3_layer_means_absent (errno);
  if (!g_str_has_prefix (at.name, WHITEOUT))
    return archive_entry_filetype (entry) != AE_IFDIR || make_room (at.name, TRUE);
  if (strcmp (at.name, OPAQUE) != 0)
    return remove_tree (at.name + strlen (WHITEOUT));
  g_autoptr (C3Listing) listing = c3_listing_new (".");
  for (guint i = 0; listing != NULL && i < listing->children->len; i++)
    if (!remove_tree (g_array_index (listing->children, C3Child, i).name))
      return FALSE;
  return listing != NULL;
}

static gboolean
make_hard_link (int root, const char *target, const char *name)
{
  g_auto (Name) from = { 0 };
  g_auto (C3Fd) folder = split (target, &from) ? open_below (root, from.folder, 0) : -1;
  return folder >= 0 && linkat (folder, from.name, AT_FDCWD, name, 0) == 0;
}

typedef enum
{
  STEP_DONE,
  STEP_FAILED, /* errno tells why. */
  STEP_UNREADABLE,
  STEP_LAST,
} Step;

/* Python and make compare the times of files, so those are kept. */
static Step
make_file (Archive *archive, struct archive_entry *entry, const char *name)
{
  g_auto (C3Fd) fd = open (name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                           FILE_MODE | (archive_entry_perm (entry) & (S_IXUSR | S_IXGRP | S_IXOTH)));
  if (fd < 0)
    return STEP_FAILED;
  const gboolean is_read = archive_read_data_into_fd (archive, fd) == ARCHIVE_OK;
  /* `umoci insert` ends a layer right after the last byte of its last file. */
  if (!is_read && lseek (fd, 0, SEEK_CUR) != archive_entry_size (entry))
    {
      errno = archive_errno (archive);
      return errno == ENOSPC || errno == EDQUOT || errno == EFBIG ? STEP_FAILED : STEP_UNREADABLE;
    }
  const struct timespec time = { archive_entry_mtime (entry), archive_entry_mtime_nsec (entry) };
  if (ftruncate (fd, archive_entry_size (entry)) != 0
      || futimens (fd, (struct timespec[]){ time, time }) != 0)
    return STEP_FAILED;
  return is_read ? STEP_DONE : STEP_LAST;
}

static Step
apply_entry (int root, Archive *archive, struct archive_entry *entry)
{
  g_auto (Name) at = { 0 };
  g_auto (C3Fd) folder = split (archive_entry_pathname (entry), &at) ? make_folders (root, at.folder) : -1;
  const mode_t type = archive_entry_filetype (entry);
  if (folder < 0 || !enter (folder))
    return STEP_FAILED;
  if (g_str_has_prefix (at.name, WHITEOUT) || (type == AE_IFDIR && strcmp (at.name, ".") == 0))
    return STEP_DONE;
  if (!make_room (at.name, type == AE_IFDIR))
    return STEP_FAILED;
  if (archive_entry_hardlink (entry) != NULL)
    return make_hard_link (root, archive_entry_hardlink (entry), at.name) ? STEP_DONE : STEP_FAILED;
  if (type == AE_IFLNK)
    {
      const char *target = archive_entry_symlink (entry);
      return symlink (target != NULL ? target : "", at.name) == 0 ? STEP_DONE : STEP_FAILED;
    }
  /* A device or a named pipe becomes an empty file, as a hard link may name it. */
  return type != AE_IFDIR ? make_file (archive, entry, at.name) : STEP_DONE;
}

static Archive *
new_reader (void)
{
  Archive *archive = archive_read_new ();
  archive_read_support_filter_gzip (archive);
  archive_read_support_filter_zstd (archive);
  archive_read_support_format_tar (archive);
  archive_read_support_format_empty (archive);
  return archive;
}

/* A warning is about a name that is not ASCII, which then keeps its bytes. */
static Step
read_header (Archive *archive, struct archive_entry **entry)
{
  const int result = archive_read_next_header (archive, entry);
  if (result == ARCHIVE_EOF)
    return STEP_LAST;
  return (result == ARCHIVE_OK || result == ARCHIVE_WARN) && archive_entry_pathname (*entry) != NULL
             ? STEP_DONE
             : STEP_UNREADABLE;
}

static gboolean
apply_pass (int root, int layer, gboolean only_whiteouts, GError **error)
{
  g_autoptr (Archive) archive = new_reader ();
  struct archive_entry *entry = NULL;
  Step step =
      lseek (layer, 0, SEEK_SET) == 0 && archive_read_open_fd (archive, layer, 64 * C3_KIB) == ARCHIVE_OK
          ? STEP_DONE
          : STEP_UNREADABLE;
  while (step == STEP_DONE && (step = read_header (archive, &entry)) == STEP_DONE)
    if (only_whiteouts)
      step = apply_whiteout (root, entry) ? STEP_DONE : STEP_FAILED;
    else
      step = apply_entry (root, archive, entry);

  /* libarchive has these two numbers for bytes that it cannot make sense of. The second pass judges those. */
  const gboolean is_malformed = archive_errno (archive) < 0 || archive_errno (archive) == EILSEQ;
  if (step == STEP_LAST || (step == STEP_UNREADABLE && only_whiteouts && is_malformed))
    return TRUE;
  if (step == STEP_UNREADABLE)
    return c3_fail (
        error, C3_ERROR_INVALID,
        _ ("The layer must be a complete tar file, either plain or compressed with gzip or zstd: %s."),
        archive_error_string (archive) != NULL ? archive_error_string (archive) : "?");
  if (errno == EXDEV)
    return c3_fail (error, C3_ERROR_INVALID, _ ("The entry %.200s leads outside the image's root."),
                    archive_entry_pathname (entry));
  if (errno == ENOENT)
    return c3_fail (error, C3_ERROR_INVALID,
                    _ ("The entry %.200s leads outside the image's root, through a link to something that "
                       "the image lacks."),
                    archive_entry_pathname (entry));
  return c3_fail_errno (error, _ ("The entry %.200s cannot be created"), archive_entry_pathname (entry));
}

gboolean
c3_layer_apply (int root, int layer, gboolean is_lowest, GError **error)
{
  return (is_lowest || apply_pass (root, layer, TRUE, error)) && apply_pass (root, layer, FALSE, error);
}
