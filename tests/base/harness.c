#include "base/harness.h"

#include "base/clock.h"
#include "base/diff.h"
#include "base/json-writer.h"
#include "base/json.h"
#include "base/path.h"
#include "base/text.h"

char *
c3_harness_parse_json (const char *text, unsigned long length)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) copy = g_string_new_len (text, (gssize) length);
  g_autoptr (JsonNode) root = c3_json_parse (copy, C3_JSON_STRICT, &error);
  return root != NULL ? json_to_string (root, FALSE) : g_strconcat ("error: ", error->message, NULL);
}

char *
c3_harness_quote (const char *text)
{
  return c3_json_quote (text);
}

char *
c3_harness_safe (const char *text)
{
  return c3_text_safe (text);
}

char *
c3_harness_shell_word (const char *text)
{
  return c3_text_shell_word (text);
}

char *
c3_harness_normalize (const char *folder, const char *path)
{
  return c3_path_normalize (folder, path);
}

char *
c3_harness_duration (const char *text)
{
  gint64 seconds = 0;
  return c3_duration_parse (text, &seconds, NULL) ? c3_duration_format (seconds) : g_strdup ("error");
}

char *
c3_harness_diff (const char *before, const char *after)
{
  return c3_diff (before, after);
}
