/* The "labels" section. Its globs are anchored as rules are, and all scopes add up. */
#pragma once

#include "policy/policy.h"

/* Whether a glob of @label covers the absolute @path, as it is spelled or as it resolves. */
gboolean c3_policy_has_label (C3Policy *self, const char *path, C3Label label);

/* For the search for second names: whether any label covers just this spelling, and the folders that the
 * globs name, as c3_glob_collect_folders() gives them. */
gboolean c3_policy_labels_name (C3Policy *self, const char *name);
void c3_policy_collect_labelled_folders (C3Policy *self, GHashTable *folders);
