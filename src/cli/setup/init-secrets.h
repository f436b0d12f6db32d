/* Finding the files that look secret by their names, and that an agent may read. None is opened. */
#pragma once

#include "policy/policy.h"

/* From the glob of a rule that would cover some, to a sorted GPtrArray of their paths from the project's
 * root. If the walk is cut short, it sets @error and still returns what it found. */
GTree *c3_find_open_secrets (C3Policy *policy, GError **error);
