/* What holds a call back: a refusal, or a wait for a person who has `c3 requests watch` open. */
#pragma once

#include "gate/waiting.h"

typedef struct
{
  pid_t caller; /* The thread whose command line is shown. 0: the call may not wait. */
  C3Inquiry *inquiry;
  C3Decision *refusal; /* The last that the call has met, or NULL. */
} C3Hold;

/* Keeps a copy of @refusal. @self may be NULL. */
void c3_hold_note (C3Hold *self, const C3Decision *refusal);

/* On the gate's thread. Returns whether the call is to wait, for the inquiry that it sets. @self may be NULL.
 */
gboolean c3_hold_begin (C3Hold *self, C3Gate *gate, const GPtrArray *decisions);
