/* An answer in the form that one client obeys. */
#pragma once

#include "clients/clients.h"
#include "gate/gate.h"

typedef struct
{
  GString *out;
  GString *err;
  int status;
  C3Gate *spent; /* Freed with the reply, so that a hook that exits at once does not pay for that. */
} C3Reply;

/* An allowed call gets silence, never "allow", which would skip the client's own permission prompt. */
C3Reply *c3_reply_new (const C3Client *client, const C3Answer *answer);
/* A refusal that no rule gave. @text gets the tag. */
C3Reply *c3_reply_new_refusal (const C3Client *client, const char *text);
void c3_reply_free (C3Reply *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Reply, c3_reply_free)
