/* Where c3's own programs are. */
#pragma once

#include <glib.h>

#define C3_HELPER_NAME "c3-keyring"

/* The running program's absolute path, or NULL where the system does not tell. */
char *c3_program_path (void);
/* The keyring helper. It is looked for beside the program only, as an agent can set PATH. */
char *c3_helper_path (void);
