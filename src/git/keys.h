/* Git's settings that make it run code. The hooks and the sandbox keep the same ones from an agent. */
#pragma once

#include <glib.h>

/* @key is SECTION[.SUBSECTION].NAME, in any case. */
gboolean c3_git_key_runs_code (const char *key);
