/* Globs, configs, and the files that a config extends or imports. */
#include "base/fold.h"
#include "base/path.h"
#include "cli/access/import.h"
#include "fuzz/subjects.h"
#include "policy/config/ignore-file.h"

/* A glob, a newline and a path. */
int
c3_fuzz_glob (const char *text, size_t length G_GNUC_UNUSED, const char *home G_GNUC_UNUSED)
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

/* With @text in the file @name, a secret stays closed. Returns whether the config is sound. */
static gboolean
keeps_secrets (const char *home, const char *name, const char *text, size_t length)
{
  g_autofree char *file = c3_fuzz_write (home, name, text, length);
  g_autoptr (C3Policy) policy = c3_fuzz_open_policy (home);
  g_autoptr (C3Decision) decision = c3_policy_check (policy, "src/.env", C3_OP_WRITE);
  g_autofree char *reason = c3_policy_word (policy, decision);
  g_assert_cmpint (decision->verdict, ==, C3_VERDICT_DENY);
  g_assert_true (g_utf8_validate (reason, -1, NULL) && strpbrk (reason, "\033\n") == NULL);
  unlink (file);
  return decision->cause != C3_CAUSE_CONFIG;
}

/* The same bytes as a global config, a project's, and an agent.lock. */
int
c3_fuzz_config (const char *text, size_t length, const char *home)
{
  static const char *const files[] = { C3_CONFIG_FILE, ("app/" C3_CONFIG_FILE), ("app/" C3_AGENT_LOCK) };
  gboolean is_sound = FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    is_sound |= keeps_secrets (home, files[i], text, length);
  return is_sound;
}

/* Whether a line of the ignore file @text denies @path. *@negates tells whether any has a "!". */
static gboolean
is_ignored (const GString *text, const char *project, const char *path, gboolean *negates)
{
  g_autoptr (C3IgnoreFile) file = c3_ignore_file_new (text, "", NULL);
  g_autoptr (C3Key) root = c3_key_new (project);
  C3IgnoreQuery query = { path };
  gboolean denies = FALSE;
  for (guint i = 0; file != NULL && i < file->lines->len; i++)
    {
      const C3IgnoreLine *line = &g_array_index (file->lines, C3IgnoreLine, i);
      *negates |= line->pattern.is_negated;
      denies |= !line->pattern.is_negated && !c3_ignore_rule_is_void (&line->pattern)
                && c3_ignore_file_denies (file, line, c3_key_get_depth (root), &query);
    }
  g_clear_pointer (&query.negations, g_hash_table_unref);
  return denies;
}

static gboolean
is_readable (const char *home, const char *path)
{
  g_autoptr (C3Policy) policy = c3_fuzz_open_policy (home);
  g_autoptr (C3Decision) decision = c3_policy_check (policy, path, C3_OP_READ);
  return decision->verdict == C3_VERDICT_ALLOW;
}

/* The rules that an import makes can be stored. Returns whether there are some, and it has left nothing out.
 */
static gboolean
import (const char *project, const char *file, gboolean spares_builds)
{
  g_auto (C3Cli) cli = { .path = g_strdup (project) };
  g_autoptr (C3Import) import = c3_import_new (&cli);
  import->spares_builds = spares_builds;
  if (!c3_import_add_file (import, file, NULL) || import->rules->len == 0)
    return FALSE;
  g_autofree char *config = c3_path_join (project, C3_CONFIG_FILE);
  g_autoptr (GError) error = NULL;
  c3_config_file_add (config, C3_SCOPE_PROJECT, import->rules, import->extends, NULL, &error);
  g_assert_no_error (error);
  return import->leftovers->len == 0;
}

/* What a line ignores is denied, whether the config extends the file or has imported it. */
static gboolean
check_ignore_file (const char *home, const char *name, const GString *text, gboolean spares_builds)
{
  static const char extending[] = "{\"access\": {\"extends\": [\"../.aiignore\"]}}";
  g_autofree char *project = c3_path_join (home, "app");
  g_autofree char *path = c3_path_normalize (project, name);
  g_autofree char *file = c3_fuzz_write (project, ".aiignore", text->str, text->len);
  g_autofree char *config = c3_fuzz_write (project, C3_CONFIG_FILE, extending, strlen (extending));
  gboolean negates = FALSE;
  const gboolean is_denied = c3_path_below (project, path) != NULL && strcmp (project, path) != 0
                             && is_ignored (text, project, path, &negates);
  g_assert_false (is_denied && is_readable (home, path));
  unlink (config);

  /* An import spares git's files and those that have masked copies, and only approximates a negation. */
  g_autofree char *folded = c3_fold (path);
  const gboolean is_spared = strstr (folded, "/.git") != NULL || strstr (folded, "/.env") != NULL;
  if (import (project, file, spares_builds) && !spares_builds && !negates && !is_spared)
    g_assert_false (is_denied && is_readable (home, path));
  unlink (config);
  unlink (file);
  return is_denied;
}

/* A digit for the kind of file, and for an ignore file a path and a newline. Then the file. */
int
c3_fuzz_import (const char *text, size_t length, const char *home)
{
  enum
  {
    IGNORE_FILE,
    IGNORE_FILE_AT_INIT,
    PERMISSIONS,
    EXTENDED,
    GLOBAL,
    N_KINDS
  };
  static const char extending[] = "{\"access\": {\"extends\": [\"../team.json\"]}}";
  const guint kind = c3_fuzz_pick (text, N_KINDS);
  g_autoptr (GString) rest = c3_fuzz_rest (text, length);
  if (kind == GLOBAL)
    return keeps_secrets (home, C3_CONFIG_FILE, rest->str, rest->len);
  if (kind <= IGNORE_FILE_AT_INIT)
    {
      g_autofree char *name = g_strndup (rest->str, strcspn (rest->str, "\n"));
      g_string_erase (rest, 0, (gssize) MIN (strlen (name) + 1, rest->len));
      return check_ignore_file (home, name, rest, kind == IGNORE_FILE_AT_INIT);
    }

  g_autofree char *project = c3_path_join (home, "app");
  g_autofree char *config = c3_path_join (project, C3_CONFIG_FILE);
  g_autofree char *file =
      c3_fuzz_write (project, kind == EXTENDED ? "team.json" : ".claude/settings.json", rest->str, rest->len);
  const gboolean is_taken = kind == EXTENDED
                                ? keeps_secrets (home, "app/" C3_CONFIG_FILE, extending, strlen (extending))
                                : import (project, file, FALSE);
  unlink (config);
  unlink (file);
  return is_taken;
}
