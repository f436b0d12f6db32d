/* A decision in words, for a model. They are not translated, and never hold a file's contents. */
#pragma once

#include "policy/decision.h"

/* @text made safe, after the stable tag for @kind. */
char *c3_refusal_tag (C3Kind kind, const char *text);
/* One safe line of English that starts with a tag, or NULL when @decision allows. @view shortens its paths,
 * and may be NULL for a connection. */
char *c3_refusal_word (const C3Decision *decision, const C3View *view);
/* The decision's `c3 secrets` command as it is typed in @cwd, or NULL. */
char *c3_refusal_spell_alternative (const C3Decision *decision, const char *cwd);
/* Adds verdict, op, path, rule, scope and reason to the JSON object that is open in @out. */
void c3_decision_add_to_json (const C3Decision *decision, const C3View *view, GString *out);
