/* Listing folders and walking trees without a stat() for each file. */
#pragma once

#include <glib.h>
#include <sys/types.h>

typedef enum
{
  C3_FILE_MISSING,
  C3_FILE_REGULAR,
  C3_FILE_FOLDER,
  C3_FILE_LINK,
  C3_FILE_SPECIAL, /* A device, pipe or socket. */
} C3FileType;

C3FileType c3_file_type_from_mode (mode_t mode);

typedef struct
{
  const char *name;
  C3FileType type;
  ino_t inode;
} C3Child;

typedef struct
{
  GArray *children; /* C3Child, in the file system's order, without "." and "..". */
  GStringChunk *names;
} C3Listing;

/* Returns NULL with errno set. */
C3Listing *c3_listing_new (const char *folder);
const C3Child *c3_listing_find (const C3Listing *self, const char *name);
void c3_listing_free (C3Listing *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Listing, c3_listing_free)

/* For a look at the absolute @path that failed with EACCES: whether the folder in the way is this user's own.
 * Its mode is then no barrier, as chmod can open it in the very command that is judged. */
gboolean c3_is_closed_by_owner (const char *path);

/* Valid only during the call that receives it. */
typedef struct
{
  const char *path;     /* The top as it was given, then @relative. */
  const char *relative; /* Below the top. */
  const char *name;
  guint depth;     /* 1 for a child of the top. */
  C3FileType type; /* For a followed link, its target's. */
  gboolean followed;
  ino_t inode;
  const C3Listing *siblings; /* The folder that holds it. */
} C3Entry;

typedef enum
{
  C3_WALK_CONTINUE,
  C3_WALK_PRUNE, /* Leave out what this folder holds. */
  C3_WALK_STOP,
} C3WalkStep;

typedef struct
{
  C3WalkStep (*visit) (const C3Entry *entry, gpointer data);
  /* Optional. Called for the top and each folder entered, before its children are visited. */
  void (*enter) (const char *folder, const C3Listing *listing, gpointer data);
  gpointer data;
  gboolean follow_links;
  gint64 deadline; /* As g_get_monotonic_time(). */
  /* Optional. Called for a folder that cannot be listed, where c3_is_closed_by_owner() holds. */
  void (*meet_closed) (const char *folder, gpointer data);
} C3Walk;

/* Visits all that @top holds, parents first. Folders that the user cannot list are passed over.
 * Fails with C3_ERROR_LIMIT at the deadline, or where a path grows too long to list. */
gboolean c3_walk (const C3Walk *walk, const char *top, GError **error);
