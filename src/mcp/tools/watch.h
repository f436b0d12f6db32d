/* Labels a command by what it opens, before it gets to read: it could copy a file to where another call would
 * find it. Where the back end does not tell, the command gets every label that a file could have. */
#pragma once

#include "mcp/tools/call.h"

typedef struct C3Watch C3Watch;

/* Sets the call's on_read. */
C3Watch *c3_watch_start (C3McpCall *call);
/* For after the run. Frees it. */
void c3_watch_end (C3Watch *self);
