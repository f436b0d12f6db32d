/* Answering one hook call. */
#pragma once

#include "clients/hook/reply.h"

#define C3_HOOK_DEADLINE_S 5
/* The option of `c3 hook CLIENT` for `c3 doctor`'s probes. It is an argument, as no payload can choose one.
 */
#define C3_PROBE_OPTION "probe"

/* The option with which a registration says that its client will not give up on the hook. */
#define C3_WAIT_OPTION "wait"

typedef struct
{
  gboolean is_probe; /* A read is not logged. */
  /* Sets the hook's deadline anew. Where it is NULL, a wait for a person ends before the first one. */
  guint (*move_deadline) (guint seconds);
} C3HookTerms;

/* Reads the payload from @fd to its end. Whatever cannot be read is refused. Never NULL. */
C3Reply *c3_hook_answer (const C3Client *client, int fd, const C3HookTerms *terms);
