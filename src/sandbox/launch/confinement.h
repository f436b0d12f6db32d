/* What a back end does in the command's process. */
#pragma once

#include "base/file.h"
#include "sandbox/launch/filter.h"

typedef struct
{
  C3Fd ruleset; /* -1: no Landlock. */
  C3Sockets sockets;
  C3Traps traps;
  int broker; /* With traps: the socket that gets the filter's listener. The process keeps no copy. */
} C3Confinement;

/* A back end's confine(), for a state that starts with a C3Confinement. */
const char *c3_confinement_apply (gpointer self);
