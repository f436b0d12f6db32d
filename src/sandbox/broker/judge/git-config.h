/* The keys of a git config file that make git run a program. */
#pragma once

#include <glib.h>

/* Whether @after sets those keys just as @before does. Text that git could not parse never does.
 * A submodule's config has to name its working tree; no other may. */
gboolean c3_git_config_runs_same_code (const GString *before, const GString *after, gboolean is_submodule);
