/* The answers to the events other than a tool call. None of them is NULL. */
#pragma once

#include "clients/hook/payload.h"
#include "clients/hook/reply.h"

typedef struct
{
  C3Gate *gate;
  const C3Payload *payload;
  const char *text; /* The payload as it came. */
} C3HookInput;

C3Reply *c3_answer_call_end (const C3HookInput *input);
C3Reply *c3_answer_batch_end (const C3HookInput *input);

C3Reply *c3_answer_prompt (const C3HookInput *input);
C3Reply *c3_answer_session_start (const C3HookInput *input);
