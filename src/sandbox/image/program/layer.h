/* Applying one layer of an image to a folder. */
#pragma once

#include <glib.h>

/* @layer is a tar file, which may be compressed. An entry that leads out of @root is an error. Owners,
 * set-ID bits and extended attributes are left out. It changes the working directory. */
gboolean c3_layer_apply (int root, int layer, gboolean is_lowest, GError **error);

/* Opens a folder below @root, following no symlink. Returns -1 with errno set. */
int c3_layer_open_plain_folder (int root, const char *path);
/* Whether the errno @cause says that there is no such entry, rather than that the look has failed. */
gboolean c3_layer_means_absent (int cause);
