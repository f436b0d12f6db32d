/* What a search leaves out as noise: .git, node_modules, and what .gitignore and .ignore files list. */
#pragma once

#include "policy/policy.h"

typedef struct C3Ignored C3Ignored;

C3Ignored *c3_ignored_new (C3Policy *policy);
void c3_ignored_free (C3Ignored *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Ignored, c3_ignored_free)

/* For a walk whose top is resolved. */
gboolean c3_ignored_has (C3Ignored *self, const C3Entry *entry);
