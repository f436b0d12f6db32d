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

/* These act on the calling thread and what it starts later, are async-signal-safe, and set errno. */

/* Takes a Landlock ruleset, and also forbids gaining privileges. */
gboolean c3_apply_ruleset (int ruleset);
/* Leaves root only its rights over files: CHOWN, DAC_OVERRIDE, FOWNER and FSETID. */
gboolean c3_drop_capabilities (void);
/* Whether this kernel's seccomp can hand calls to a broker. */
gboolean c3_confinement_is_offered (void);
