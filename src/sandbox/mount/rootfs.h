/* An image's root file system, as bubblewrap's options. It is read-only, and bubblewrap would follow its
 * symlinks. So each folder that lacks a plain mount point is made anew in memory, with its other entries
 * mounted into it. */
#pragma once

#include "sandbox/plan/plan.h"

/* Adds the image, with room for the plan's places and c3's @program. Returns the folders that it has made
 * anew, which are still writable. */
GPtrArray *c3_mount_add_rootfs (GPtrArray *options, const C3Plan *plan, const char *program, GError **error);
