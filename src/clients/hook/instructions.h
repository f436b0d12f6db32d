/* The files that a client loads by itself, and whether the rules let it. */
#pragma once

#include "policy/policy.h"

/* The refusal or question for reading a mentioned file. NULL if it may be read, or does not exist. */
C3Decision *c3_mention_judge (C3Policy *policy, const C3Names *names);
/* The same for an import from the absolute @folder, which also loads what the file imports in turn. */
C3Decision *c3_import_judge (C3Policy *policy, const char *folder, const char *mention);

/* Whether a client would run the inline commands of the absolute @file, as it is a skill or a command. */
gboolean c3_is_skill_file (const char *file);
/* By its name alone, which costs no look at the disk. */
gboolean c3_may_be_instruction_file (const char *file);
/* For one that may be: whether a client loads it by its name, or such a file in a folder above it imports it.
 * @loaded is a table that owns its string keys. It starts empty, and spares later calls the same work. */
gboolean c3_is_instruction_file (C3Policy *policy, GHashTable *loaded, const char *file);
