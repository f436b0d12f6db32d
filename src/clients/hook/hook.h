/* Answering one hook call. */
#pragma once

#include "clients/hook/reply.h"

#define C3_HOOK_DEADLINE_S 5
/* The session of `c3 doctor`'s probes. */
#define C3_PROBE_SESSION "c3-doctor"

/* Reads the payload from @fd to its end. Whatever cannot be read is refused. Never NULL. */
C3Reply *c3_hook_answer (const C3Client *client, int fd);
