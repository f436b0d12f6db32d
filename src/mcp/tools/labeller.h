/* Labels a command by what it opens, before it gets to read: it could copy a file to where another call would
 * find it. Where the back end does not tell, the command gets every label that a file could have. */
#pragma once

#include "mcp/tools/call.h"

typedef struct C3Labeller C3Labeller;

/* Sets the call's on_read. */
C3Labeller *c3_labeller_start (C3McpCall *call);
/* For after the run. Frees it. */
void c3_labeller_end (C3Labeller *self);
