#include "base/walk.h"

#include "base/error.h"
#include "base/file.h"
#include "base/i18n.h"
#include "base/os/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define ENTRIES_PER_CLOCK_CHECK 256

C3FileType
c3_file_type_from_mode (mode_t mode)
{
  return S_ISREG (mode)   ? C3_FILE_REGULAR
         : S_ISDIR (mode) ? C3_FILE_FOLDER
         : S_ISLNK (mode) ? C3_FILE_LINK
                          : C3_FILE_SPECIAL;
}

/* What cannot be told counts as a folder, so that a walk fails on it and does not pass over it. */
static C3FileType
type_of (int folder, const char *name, guchar listed_type)
{
  if (listed_type != DT_UNKNOWN)
    return c3_file_type_from_mode (DTTOIF (listed_type));
  struct stat info;
  if (fstatat (folder, name, &info, AT_SYMLINK_NOFOLLOW) != 0)
    return c3_lookup_is_fault (errno) ? C3_FILE_FOLDER : C3_FILE_MISSING;
  return c3_file_type_from_mode (info.st_mode);
}

static void
add_child (int folder, const char *name, guchar listed_type, ino_t inode, gpointer listing)
{
  C3Listing *self = listing;
  if (name[0] == '.' && (name[1] == '\0' || (name[1] == '.' && name[2] == '\0')))
    return;
  const C3Child child = { g_string_chunk_insert (self->names, name), type_of (folder, name, listed_type),
                          inode };
  g_array_append_val (self->children, child);
}

C3Listing *
c3_listing_new (const char *folder)
{
  const int fd = open (folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (fd < 0)
    return NULL;

  C3Listing *self = g_new (C3Listing, 1);
  self->children = g_array_sized_new (FALSE, FALSE, sizeof (C3Child), 32);
  self->names = g_string_chunk_new (512);
  const int cause = c3_folder_read (fd, add_child, self) ? 0 : errno;
  close (fd);
  /* Half a listing would pass for the whole. */
  if (cause != 0)
    g_clear_pointer (&self, c3_listing_free);
  errno = cause;
  return self;
}

const C3Child *
c3_listing_find (const C3Listing *self, const char *name)
{
  for (guint i = 0; i < self->children->len; i++)
    {
      const C3Child *child = &g_array_index (self->children, C3Child, i);
      if (child->name[0] == name[0] && strcmp (child->name, name) == 0)
        return child;
    }
  return NULL;
}

void
c3_listing_free (C3Listing *self)
{
  if (self == NULL)
    return;
  g_array_unref (self->children);
  g_string_chunk_free (self->names);
  g_free (self);
}

gboolean
c3_is_closed_by_owner (const char *path)
{
  struct stat info;
  struct statvfs disk;
  /* No chmod opens a folder on a read-only mount, such as the cover that a run puts over a denied one. */
  if (stat (path, &info) == 0)
    return S_ISDIR (info.st_mode) && info.st_uid == geteuid ()
           && (statvfs (path, &disk) != 0 || (disk.f_flag & ST_RDONLY) == 0);
  g_autofree char *parent = g_path_get_dirname (path);
  return strcmp (parent, path) != 0 && c3_is_closed_by_owner (parent);
}

typedef struct
{
  const C3Walk *walk;
  const char *top;
  GString *path;
  gsize top_length; /* With the slash after it. */
  gboolean stopped;
} Walker;

/* The folders being walked, so that a link back to one of them is not followed for ever. */
typedef struct Ancestor
{
  const struct Ancestor *parent;
  struct stat info;
} Ancestor;

static gboolean
closes_loop (const Ancestor *folder)
{
  for (const Ancestor *above = folder->parent; above != NULL; above = above->parent)
    if (c3_is_same_file (&above->info, &folder->info))
      return TRUE;
  return FALSE;
}

static C3Entry
describe (const Walker *self, const C3Listing *listing, const C3Child *child, guint depth)
{
  C3Entry entry = { .path = self->path->str,
                    .relative = self->path->str + self->top_length,
                    .name = child->name,
                    .depth = depth,
                    .type = child->type,
                    .inode = child->inode,
                    .siblings = listing };
  struct stat info;
  if (child->type == C3_FILE_LINK && self->walk->follow_links && stat (entry.path, &info) == 0)
    {
      entry.type = c3_file_type_from_mode (info.st_mode);
      entry.inode = info.st_ino;
      entry.followed = TRUE;
    }
  return entry;
}

/* PATH_MAX bounds the recursion. */
static gboolean
walk_folder (Walker *self, const Ancestor *parent, guint depth, GError **error)
{
  const C3Walk *walk = self->walk;
  Ancestor here = { .parent = parent };
  if (walk->follow_links && stat (self->path->str, &here.info) == 0 && closes_loop (&here))
    return TRUE;

  g_autoptr (C3Listing) listing = c3_listing_new (self->path->str);
  const int cause = listing == NULL ? errno : 0;
  if (cause == EACCES && walk->meet_closed != NULL && c3_is_closed_by_owner (self->path->str))
    walk->meet_closed (self->path->str, walk->data);
  if (cause == EACCES || cause == EPERM || cause == ENOENT || cause == ENOTDIR)
    return TRUE;
  if (listing == NULL)
    return c3_fail (error, C3_ERROR_LIMIT, _ ("a folder in %s cannot be listed: %s"), self->top,
                    g_strerror (cause));
  if (walk->enter != NULL)
    walk->enter (self->path->str, listing, walk->data);

  if (self->path->str[self->path->len - 1] != '/')
    g_string_append_c (self->path, '/');
  const gsize folder_length = self->path->len;
  for (guint i = 0; i < listing->children->len && !self->stopped; i++)
    {
      if (i % ENTRIES_PER_CLOCK_CHECK == 0 && g_get_monotonic_time () > walk->deadline)
        return c3_fail (error, C3_ERROR_LIMIT, _ ("%s holds too many files to search within the time limit"),
                        self->top);

      const C3Child *child = &g_array_index (listing->children, C3Child, i);
      g_string_append (g_string_truncate (self->path, folder_length), child->name);
      const C3Entry entry = describe (self, listing, child, depth);
      const C3WalkStep step = walk->visit (&entry, walk->data);
      self->stopped = step == C3_WALK_STOP;
      if (step == C3_WALK_CONTINUE && entry.type == C3_FILE_FOLDER
          && !walk_folder (self, &here, depth + 1, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
c3_walk (const C3Walk *walk, const char *top, GError **error)
{
  g_autoptr (GString) path = g_string_new (top);
  Walker self = { walk, top, path, path->len + !g_str_has_suffix (top, "/"), FALSE };
  return walk_folder (&self, NULL, 1, error);
}
