/* The "labels" section. Its globs are anchored as rules are, and all scopes add up. */
#pragma once

#include "policy/policy.h"

/* Whether a glob of @label covers the absolute @path, as it is spelled or as it resolves. */
gboolean c3_policy_has_label (C3Policy *self, const char *path, C3Label label);
