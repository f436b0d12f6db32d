/* OpenCode has no hook commands, so a plugin stands between it and `c3 hook opencode`. */
#pragma once

#include "clients/setup/registration.h"

/* In the system's folder, a plugin is loaded only if this file lists it. */
#define C3_OPENCODE_CONFIG "opencode.json"

char *c3_plugin_print (const char *program);
/* Whether @text is what the first release wrote for @program. */
gboolean c3_plugin_is_released (const char *text, const char *program);
/* The program that the plugin in @text runs, or NULL when it is not c3's. */
char *c3_plugin_find_program (const char *text);

gboolean c3_plugin_is_listed (const C3Registration *registration, const C3JsonDoc *config);
gboolean c3_plugin_set_listed (const C3Registration *registration, C3JsonDoc *config, gboolean listed,
                               GError **error);
