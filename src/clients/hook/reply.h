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
/* Fills in one of the client's C3Templates, which may be NULL. @value is JSON. @warning is for the person.
 * Each of the three texts may be NULL where it is not needed. */
C3Reply *c3_reply_new_filled (const C3Client *client, const char *template, const char *value,
                              const char *note, const char *warning);
/* Tells the model nothing. @warning is for the person, and may be NULL. */
C3Reply *c3_reply_new_silent (const C3Client *client, const char *warning);
/* Puts @why in the place of a call's output, if the client allows that. */
C3Reply *c3_reply_new_withholding (const C3Client *client, const char *why);
void c3_reply_free (C3Reply *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Reply, c3_reply_free)
