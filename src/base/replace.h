/* Replacing a file at once, so that a crash or a power cut leaves either the old one or the new one.
 *
 * The new content goes into a draft beside the file, is flushed to the disk, and is then renamed. A draft
 * that a killed writer left is removed by the next write in its folder.
 */
#pragma once

#include <glib.h>
#include <sys/types.h>

typedef enum
{
  C3_REPLACE_FAILED,     /* errno tells why. */
  C3_REPLACE_WOULD_LOSE, /* This user cannot give a new file the old one's set-ID bits or extended attributes.
                          */
  C3_REPLACE_DONE,
} C3ReplaceStatus;

/* Follows no link. An existing regular file keeps its mode and extended attributes, and its owner and group
 * as far as this user may give them. */
C3ReplaceStatus c3_file_replace_at (int folder, const char *name, const char *data, gsize length,
                                    mode_t new_mode);
/* The same by path, where a symlink stays one. */
gboolean c3_file_replace (const char *path, const char *data, gsize length, mode_t new_mode, GError **error);
/* For a resolved path. The draft is as protected as a .env, and only its owner can read a new file. */
gboolean c3_file_replace_secret (const char *real, const char *data, gsize length, GError **error);
/* Whether @folder takes a new file with content, which it does not on a full disk. Leaves nothing there. */
gboolean c3_folder_try_write (const char *folder, GError **error);
