/* What a model is told. It is not translated, and never holds a file's contents. */
#pragma once

#include "policy/config/builtins.h"
#include "policy/decision.h"

/* @text made safe, after the stable tag for @kind. */
char *c3_refusal_tag (C3Kind kind, const char *text);

typedef struct
{
  const C3View *view;
  const char *subject; /* The path that was asked for, absolute. */
  const char *within;  /* The folder that was asked for, when @subject is a file in it. Else NULL. */
  const char *matched; /* The name that the rule matched. */
  const C3Rule *rule;
  gboolean pinned;           /* The system scope keeps this builtin on. */
  C3Attestation attestation; /* Of a builtin that the config lists as off; else valid. */
} C3RefusalFacts;

char *c3_refusal_for_rule (const C3Decision *decision, const C3RefusalFacts *facts);
