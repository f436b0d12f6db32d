/* Answering one hook call. */
#pragma once

#include "clients/hook/reply.h"

#define C3_HOOK_DEADLINE_S 5
/* The option of `c3 hook CLIENT` for `c3 doctor`'s probes. It is an argument, as no payload can choose one.
 */
#define C3_PROBE_OPTION "probe"

/* Reads the payload from @fd to its end. Whatever cannot be read is refused. With @is_probe, a read is not
 * logged. Never NULL. */
C3Reply *c3_hook_answer (const C3Client *client, int fd, gboolean is_probe);
