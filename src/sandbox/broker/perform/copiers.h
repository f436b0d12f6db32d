/* GNU cp and install skip a file if stat() of its name and fstat() of what they have opened show two files.
 * So they get a masked copy as C3_COPIERS_FD, the one descriptor whose fstat() is trapped, and that call
 * describes the real file with the copy's length. Safe from any thread. */
#pragma once

#include "sandbox/broker/trap/trap.h"

#include <sys/stat.h>

typedef struct C3Copiers C3Copiers;

/* To be made before the ruleset holds, which would keep it from writing to a caller's memory. */
C3Copiers *c3_copiers_new (GError **error);
void c3_copiers_free (C3Copiers *self);

/* If the caller is such a program, answers its open with @copy, which stands for the file @real. */
gboolean c3_copiers_serve (C3Copiers *self, const C3Trap *trap, int copy, int flags, const struct stat *real);
/* Answers an fstat() of C3_COPIERS_FD, whose result goes to @address. */
void c3_copiers_describe (C3Copiers *self, const C3Trap *trap, guint64 address);
