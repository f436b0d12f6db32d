/* Git's settings that make it run code, which hooks and the sandbox alike keep from an agent, and those that
 * make a repository what it is. */
#pragma once

#include <glib.h>

/* @key is SECTION[.SUBSECTION].NAME, in any case. */
gboolean c3_git_key_runs_code (const char *key);

/* Whether the config text @after sets those keys just as @before does. Text that git could not parse never
 * does. A submodule's config has to name its working tree; no other may. */
gboolean c3_git_config_runs_same_code (const GString *before, const GString *after, gboolean is_submodule);

/* Whether @after can be an edit of the config @before. It keeps a format that git knows, brings no key that
 * lacks a section, and takes settings from only one of the user, the core, the extensions and each remote. */
gboolean c3_git_config_keeps_identity (const GString *before, const GString *after);
