/* What a search leaves out as noise: .git, node_modules, and what .gitignore and .ignore files list. */
#pragma once

#include "git/ignore.h"
#include "policy/policy.h"

C3Ignores *c3_ignored_new (C3Policy *policy);

/* For a walk whose top is resolved. What may or may not be ignored is searched, if the policy allows it. */
gboolean c3_ignored_has (C3Ignores *ignores, const C3Entry *entry);
