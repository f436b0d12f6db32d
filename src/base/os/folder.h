#pragma once

#include <glib.h>
#include <sys/types.h>

/* @type is as readdir()'s d_type. */
typedef void (*C3FolderFunc) (int folder, const char *name, guchar type, ino_t inode, gpointer data);

/* Calls @each for every name in the open @folder, "." and ".." included. Returns FALSE with errno set. */
gboolean c3_folder_read (int folder, C3FolderFunc each, gpointer data);

/* Opens the absolute, normalized @path for the *at() calls, and follows no link on the way. Returns -1 with
 * errno set, which for a link is ENOTDIR. */
int c3_folder_open_without_links (const char *path);

/* Swaps two names in the open @folder, in one step. Some file systems cannot. */
gboolean c3_folder_exchange (int folder, const char *name, const char *other);
