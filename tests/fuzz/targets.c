#include "fuzz/targets.h"

#include "base/json-doc.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/policy.h"

/* A glob, a newline and a path. */
static int
fuzz_glob (const char *text, size_t length G_GNUC_UNUSED, const char *home G_GNUC_UNUSED)
{
  g_auto (GStrv) parts = g_strsplit (text, "\n", 2);
  if (g_strv_length (parts) < 2)
    return FALSE;
  g_autofree char *path = c3_path_normalize ("/app", parts[1]);
  g_autoptr (C3Key) key = c3_key_new (path);
  g_autoptr (C3Key) root_key = c3_key_new ("/app");
  const C3Base root = { 1, c3_key_shared_depth (root_key, key) };
  const C3Anchors anchors = { &root, 1, &root, 1, &root };
  g_autoptr (C3Glob) literal = c3_glob_new_literal (path);
  g_assert_cmpint (c3_glob_match (literal, key, &anchors, 0), ==, c3_key_get_depth (key));

  g_autoptr (C3Glob) glob = c3_glob_new (parts[0], NULL);
  if (glob == NULL)
    return FALSE;
  c3_glob_leads_through (glob, key, &anchors);
  const int depth = c3_glob_match (glob, key, &anchors, 0);
  c3_key_descend (key, c3_key_get_depth (key), "below");
  g_assert_true (depth < 0 || c3_glob_match (glob, key, &anchors, 0) >= 0);
  return TRUE;
}

/* What passes the check must be something that json-glib reads, and any text must be writable. */
static int
fuzz_json (const char *text, size_t length, const char *home G_GNUC_UNUSED)
{
  g_autofree char *quoted = c3_json_quote (text);
  g_autoptr (GString) written = g_string_new (quoted);
  g_assert_true (c3_json_scan (written, C3_JSON_STRICT, NULL));

  const C3JsonSyntax syntax = length % 2 == 0 ? C3_JSON_STRICT : C3_JSON_WITH_COMMENTS;
  g_autoptr (GString) scanned = g_string_new_len (text, (gssize) length);
  if (!c3_json_scan (scanned, syntax, NULL))
    return FALSE;
  g_autoptr (GString) copy = g_string_new_len (text, (gssize) length);
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) root = c3_json_parse (copy, syntax, &error);
  g_assert_no_error (error);
  return TRUE;
}

/* The same bytes as a global config, a project's, and an agent.lock. None may open a secret. */
static int
fuzz_config (const char *text, size_t length, const char *home)
{
  static const char *const files[] = { C3_CONFIG_FILE, "app/" C3_CONFIG_FILE, "app/" C3_AGENT_LOCK };
  g_autofree char *project = c3_path_join (home, "app");
  gboolean is_sound = FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    {
      g_autofree char *file = c3_path_join (home, files[i]);
      g_assert_true (c3_file_replace (file, text, length, 0600, C3_WRITE_QUICK, NULL));
      g_autoptr (C3Policy) policy = c3_policy_new (&(C3PolicyOptions){ project, home });
      g_autoptr (C3Decision) decision = c3_policy_check (policy, "src/.env", C3_OP_WRITE);
      g_assert_cmpint (decision->verdict, ==, C3_VERDICT_DENY);
      g_assert_true (g_utf8_validate (decision->reason, -1, NULL)
                     && strpbrk (decision->reason, "\033\n") == NULL);
      is_sound |= decision->cause != C3_CAUSE_CONFIG;
      unlink (file);
    }
  return is_sound;
}

const C3FuzzTarget c3_fuzz_targets[] = {
  { "glob", fuzz_glob },
  { "json", fuzz_json },
  { "config", fuzz_config },
  { NULL },
};

char *
c3_fuzz_read_seed (const char *line)
{
  return g_strcompress (line);
}
