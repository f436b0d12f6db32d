/* What a call says it will do, and what a person who watches the requests is shown of that. */
#pragma once

#include "policy/policy.h"

/* The call's own words. Any may be NULL. */
typedef struct
{
  const char *command;
  const char *patch;
  const char *new_text; /* It takes the place of @old_text, or else of all that the file holds. */
  const char *old_text;
  gboolean replaces_all;
} C3CallText;

/* What a write or an edit leaves in a file that holds @before, which may be NULL. NULL if that is unknown. */
char *c3_call_text_apply (const C3CallText *self, const GString *before);

/* The command, the patch or a diff, for the call that has led to @decisions (C3Decision). NULL where that
 * could show a secret: a value for `c3 secrets`, or part of a file that agents may not freely read. */
char *c3_call_text_preview (const C3CallText *self, C3Policy *policy, const GPtrArray *decisions);
