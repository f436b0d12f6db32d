/* Which keys sound secret, and which values are plainly no secret. The lists are in data/secrets/. */
#pragma once

#include <glib.h>

gboolean c3_key_sounds_secret (const char *key);

/* Whether @value is a boolean, or has the shape of the well-known setting @key. A tool's own file, unlike
 * a dotenv file, also has settings that hold names and paths. */
gboolean c3_setting_is_plain (const char *key, const char *value, gboolean is_of_tool);
/* Whether a tool finds its server under @key. */
gboolean c3_setting_is_tool_url (const char *key);

/* @host may have a port. */
gboolean c3_host_is_local (const char *host);
/* Some services take the token as the user's name. @password may be NULL. */
gboolean c3_login_is_secret (const char *login, const char *password);
