/* Paths as text. Nothing here touches the disk. */
#pragma once

#include <glib.h>

#define C3_MAX_LINK_HOPS 40 /* As in Linux. */

/* @path itself when it is absolute. */
char *c3_path_join (const char *folder, const char *path);
/* Joins, and removes ".", ".." and doubled slashes. @folder is absolute. */
char *c3_path_normalize (const char *folder, const char *path);
/* What follows @folder in @path: "" for the folder itself, NULL when @path is not within it. */
const char *c3_path_below (const char *folder, const char *path);
/* What follows the last slash. */
const char *c3_last_name (const char *path);
/* The shortest plain spelling for a reader: relative within @cwd, else from "~", else as it is. */
char *c3_path_abbreviate (const char *path, const char *cwd, const char *home);
