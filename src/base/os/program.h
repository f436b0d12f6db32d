/* Where c3's own programs are. */
#pragma once

#include <glib.h>

#define C3_HELPER_NAME "c3-keyring"
#define C3_PROXY_NAME "c3-proxy"
#define C3_UNPACKER_NAME "c3-unpack"

/* Starts the running program again, also after an upgrade has replaced its file. */
const char *c3_program_restart_path (void);

/* The running program's absolute path. It fails once an upgrade has replaced that file, as another version
 * must not be started to carry out this one's orders. */
char *c3_program_path (GError **error);
/* The keyring helper, or NULL. It is looked for beside the program only, as an agent can set PATH. */
char *c3_helper_path (void);
/* The egress proxy or the unpacker, likewise. It fails as c3_program_path() does. */
char *c3_sibling_path (const char *name, GError **error);
/* Every name under which c3 or its helpers will next be started, also after an upgrade. */
GStrv c3_programs_list (void);
