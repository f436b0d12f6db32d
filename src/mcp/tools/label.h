/* What a model has been shown, and so may pass on. docs/mcp.md has the stored format. */
#pragma once

#include "policy/policy.h"

#define C3_LABEL_IDLE_S ((gint64) 12 * 60 * 60)

/* Labels join by "|", so that one can only get stricter. */
typedef enum
{
  C3_TAINT_NONE = 0,
  C3_TAINT_PRIVATE = 1 << C3_LABEL_PRIVATE,
  C3_TAINT_UNTRUSTED = 1 << C3_LABEL_UNTRUSTED,
  C3_TAINT_BOTH = C3_TAINT_PRIVATE | C3_TAINT_UNTRUSTED,
} C3Taint;

/* Such as "private, untrusted". */
const char *c3_taint_describe (C3Taint taint);
/* Adds "class" and "untrusted" to the JSON object that is open in @out. */
void c3_taint_add_to_json (C3Taint taint, GString *out);

/* The label that the configs give the absolute @path. */
C3Taint c3_taint_of_file (C3Policy *policy, const char *path);
/* Likewise, by the name that was typed and by the file that it reaches. */
C3Taint c3_taint_of_names (C3Policy *policy, const C3Names *names);
/* Every label that a config in force, or one of a nested project met so far, gives any file. */
C3Taint c3_taint_of_any_file (C3Policy *policy);

/* The policy's project has its own label and those of the projects above it, so that making a nested project
 * sheds none. */

/* Also starts the idle hours anew. A label that cannot be read counts as the strictest, and sets @error. */
C3Taint c3_label_use (C3Policy *policy, GError **error);
gboolean c3_label_raise (C3Policy *policy, C3Taint taint, GError **error);
gboolean c3_label_reset (C3Policy *policy, GError **error);
