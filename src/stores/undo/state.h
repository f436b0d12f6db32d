/* What is at a path. Nothing here follows a symlink, at the end of the path or on the way. */
#pragma once

#include "base/file.h"
#include "policy/policy.h"

#include <sys/stat.h>

#define C3_UNDO_MAX_FILE_SIZE ((gint64) (256 * C3_MIB))
#define C3_UNDO_MAX_TEXT_SIZE ((gint64) C3_MIB)
#define C3_DIGEST_LENGTH 40

typedef struct
{
  mode_t mode; /* With the type. 0: nothing is there. */
  uid_t owner;
  gid_t group;
  gint64 size;
  gint64 changed_at; /* Its ctime, in microseconds. */
  /* Git's SHA-1 id of a blob with a file's bytes or a link's target, and all zeros for other types. For a
   * file that cannot be read or is too large, it is made from the inode, the size and the time. */
  char digest[C3_DIGEST_LENGTH + 1];
  guint32 text_hash; /* Of a regular file up to C3_UNDO_MAX_TEXT_SIZE, and else 0. */
  /* The file had been at rest for so long that any later change gives it another ctime. Not stored. */
  gboolean is_at_rest;
} C3FileState;

/* By type, mode and content. */
gboolean c3_file_state_equal (const C3FileState *self, const C3FileState *other);
gboolean c3_file_state_has_content (const C3FileState *self);

/* Takes the place of openat(), for a surface that opens files only in a sandbox. */
typedef struct
{
  C3Fd (*open) (int folder, const char *name, int flags, const char *project);
  const char *project;
} C3Opener;

/* The folder that was last looked into, kept open for its other files. It starts as C3_FOLDER_CURSOR_INIT. */
typedef struct
{
  char *path;
  C3Fd fd;
  int failure;            /* The errno, where @fd is -1. */
  const C3Opener *opener; /* May be NULL. */
} C3FolderCursor;

#define C3_FOLDER_CURSOR_INIT                                                                                \
  {                                                                                                          \
    NULL, -1                                                                                                 \
  }
void c3_folder_cursor_clear (C3FolderCursor *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3FolderCursor, c3_folder_cursor_clear)

/* Opens the folder that holds the absolute @path, and returns the last name of @path. NULL with errno set. */
const char *c3_folder_cursor_enter (C3FolderCursor *self, const char *path);

/* One look at a path. It starts as C3_LOOK_INIT. */
typedef struct
{
  const char *path; /* Not owned. */
  struct stat info; /* All zeros where nothing is there. */
  gboolean lacks_folder;
  C3Fd fd;           /* Of a regular file that can be read. */
  char *target;      /* Of a symlink. */
  C3FileState state; /* It has no digest until it is measured. */
} C3Look;

#define C3_LOOK_INIT                                                                                         \
  {                                                                                                          \
    .fd = -1                                                                                                 \
  }
void c3_look_clear (C3Look *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3Look, c3_look_clear)

/* Reads no content yet. What lies behind a link on the way counts as missing. */
gboolean c3_look_at (C3Look *self, C3FolderCursor *cursor, const char *path, GError **error);
/* Takes over a look that the caller has just had, at a path with no link on the way. It cannot be measured.
 */
C3Look c3_look_from_stat (const char *path, const struct stat *info);
/* Whether an agent may read it under all its names, even with every builtin on. */
gboolean c3_look_is_open_to_agents (const C3Look *self, C3Policy *policy);
/* Fills in the digest. */
void c3_look_measure (C3Look *self);
/* Whether two looks met the same file, with no write between them. */
gboolean c3_is_same_version (const struct stat *info, const struct stat *other);

/* Reads @size bytes at @offset of @from. It writes them to @to unless that is -1, their id to @digest and
 * their hash to @text_hash unless those are NULL. Returns FALSE with errno set, which is ENODATA where @from
 * is too short. */
gboolean c3_content_pass (int from, gint64 offset, gint64 size, int to, char *digest, guint32 *text_hash);
void c3_content_digest (const char *content, gsize size, char *digest);
/* Goes on from @hash, which starts as 0. White space does not count, as clients
 * change line ends and trailing spaces in what they write. */
guint32 c3_text_hash_add (guint32 hash, const char *text, gsize size);
