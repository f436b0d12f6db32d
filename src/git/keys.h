/* Git's settings that make it run code. The hooks and the sandbox keep the same ones from an agent. */
#pragma once

#include <glib.h>

/* @key is SECTION[.SUBSECTION].NAME, in any case. */
gboolean c3_git_key_runs_code (const char *key);

/* Whether the config text @after sets those keys just as @before does. Text that git could not parse never
 * does. A submodule's config has to name its working tree; no other may. */
gboolean c3_git_config_runs_same_code (const GString *before, const GString *after, gboolean is_submodule);
