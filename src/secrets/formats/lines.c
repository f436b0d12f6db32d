#include "secrets/formats/lines.h"

#include "secrets/words.h"

#include <string.h>

GStrv
c3_lines_split (const char *text)
{
  g_autoptr (GPtrArray) lines = g_ptr_array_new ();
  for (const char *at = text; *at != '\0';)
    {
      const gsize length = strcspn (at, "\r\n");
      g_ptr_array_add (lines, g_strndup (at, length));
      at += length;
      at += (*at != '\0') + (at[0] == '\r' && at[1] == '\n');
    }
  g_ptr_array_add (lines, NULL);
  return (GStrv) g_ptr_array_steal (lines, NULL);
}

gboolean
c3_pair_may_be_base64 (const char *key, const char *value)
{
  return c3_consists_of (value, "=\"'") && (*value == '=' || !c3_is_phrase (key, "_-. []"));
}
