/* The text of one config file. See git-config(1). */
#pragma once

#include <glib.h>

/* @key is SECTION[.SUBSECTION].NAME, in lower case but for the subsection. @value is NULL where no "="
 * follows the name. Both last only for the call. Returns whether to go on. */
typedef gboolean (*C3GitSettingFunc) (const char *key, const char *value, gpointer data);

/* Follows no include. FALSE if @found stopped it, or if git might refuse the text or read it otherwise. */
gboolean c3_git_config_parse (const GString *text, C3GitSettingFunc found, gpointer data);
