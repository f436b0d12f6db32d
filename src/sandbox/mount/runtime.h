/* What c3 brings into an image: itself with its own loader and libraries, since the image may have another C
 * library or none, and the user's name. Each adds bubblewrap's options, and to @fds the C3Fd that they name.
 */
#pragma once

#include "sandbox/plan/plan.h"

#define C3_USERS_FILE "/etc/passwd"
#define C3_GROUPS_FILE "/etc/group"
#define C3_ROOTS_FILE "/etc/ssl/certs/ca-certificates.crt"

#define C3_RUNTIME_LIBRARIES C3_IMAGE_RUNTIME "/lib"
#define C3_RUNTIME_LOADER (C3_RUNTIME_LIBRARIES "/loader")
#define C3_RUNTIME_PROGRAM (C3_RUNTIME_LIBRARIES "/c3")
/* The words that start c3 inside, under the name @self. */
#define C3_RUNTIME_COMMAND(self)                                                                             \
  C3_RUNTIME_LOADER, "--library-path", (C3_RUNTIME_LIBRARIES), "--argv0", (self), C3_RUNTIME_PROGRAM

/* This machine's file of certificate authorities, if the image has none. Else NULL. */
const char *c3_mount_find_roots_to_lend (const C3Plan *plan);

/* The user, the group and those authorities. */
gboolean c3_mount_add_system_files (GPtrArray *options, GArray *fds, const C3Plan *plan, GError **error);
/* c3's @program. Hooks name it by its path, so a script that starts it stands there. */
gboolean c3_mount_add_runtime (GPtrArray *options, GArray *fds, const char *program, GError **error);
