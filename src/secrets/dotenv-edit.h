#pragma once

#include <glib.h>

/* Adds or changes one assignment in the dotenv file @text, and keeps every other byte. It fails, with @text
 * as it was, if the key is no variable's name or the file cannot be understood. No error holds a value. */
gboolean c3_dotenv_set (GString *text, const char *key, const char *value, GError **error);
/* The same for the text of @file, which may be a script. There a new key is exported. */
gboolean c3_dotenv_set_in (const char *file, GString *text, const char *key, const char *value,
                           GError **error);
