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

/* What a registration says of its hook, by a word after the client's name. That is no option, as a teammate's
 * older c3 would refuse every call over one. It decides what a failure leads to. */
typedef enum
{
  C3_HOOK_FOR_CALL,         /* It refuses the call. */
  C3_HOOK_FOR_WAITING_CALL, /* Likewise, and the client's timeout leaves room to wait for a person. */
  C3_HOOK_FOR_OUTPUT,       /* It withholds the call's output. */
  C3_HOOK_FOR_EVENT,        /* It only warns, so that the turn goes on. */
  C3_N_HOOK_ROLES,
} C3HookRole;

/* NULL for C3_HOOK_FOR_CALL. */
const char *c3_hook_role_word (C3HookRole role);
/* @word may be NULL. */
C3HookRole c3_hook_role_parse (const char *word);

typedef struct
{
  C3HookRole role;
  gboolean is_probe; /* A read and an output are not logged. */
  /* Sets the hook's deadline anew. Where it is NULL, a wait for a person ends before the first one. */
  guint (*move_deadline) (guint seconds);
} C3HookTerms;

/* The reply of a hook that could not do its job. @cause is a clause, such as "c3 crashed". */
C3Reply *c3_hook_fail (const C3Client *client, C3HookRole role, const char *cause);
/* Reads the payload from @fd to its end. Never NULL. */
C3Reply *c3_hook_answer (const C3Client *client, int fd, const C3HookTerms *terms);
