/* Answering one hook call. */
#pragma once

#include "clients/hook/reply.h"
#include "gate/waiting.h"

#define C3_HOOK_DEADLINE_S 5
/* Of a hook that waits for a person, and judges the call before and after that. */
#define C3_HOOK_LONGEST_S (C3_MAX_WAIT_S + 3 * C3_HOOK_DEADLINE_S)
/* The option of `c3 hook CLIENT` for `c3 doctor`'s probes. It is an argument, as no payload can choose one.
 */
#define C3_PROBE_OPTION "probe"

/* After the client's name, it says that the client's timeout leaves room to wait for a person. It is no
 * option, as a teammate's older c3 would refuse every call over one. */
#define C3_WAIT_OPERAND "wait"

typedef struct
{
  gboolean is_probe; /* A read is not logged. */
  /* Sets the hook's deadline anew. Where it is NULL, a wait for a person ends before the first one. */
  guint (*move_deadline) (guint seconds);
} C3HookTerms;

/* Reads the payload from @fd to its end. Whatever cannot be read is refused. Never NULL. */
C3Reply *c3_hook_answer (const C3Client *client, int fd, const C3HookTerms *terms);
