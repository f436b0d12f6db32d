/* Collecting the rules of an import, and storing them. */
#include "cli/access/import.h"

#include "base/path.h"
#include "cli/access/project.h"

#include <string.h>

static void
clear_leftover (C3Leftover *self)
{
  g_free (self->file);
  g_free (self->text);
  g_free (self->reason);
}

C3Import *
c3_import_new (C3Cli *cli)
{
  C3Import *self = g_new (C3Import, 1);
  *self = (C3Import){ cli,
                      .files = g_ptr_array_new_with_free_func (g_free),
                      .rules = g_array_new (FALSE, FALSE, sizeof (C3NewRule)),
                      .extends = g_ptr_array_new_with_free_func (g_free),
                      .leftovers = g_array_new (FALSE, FALSE, sizeof (C3Leftover)),
                      .warnings = g_ptr_array_new_with_free_func (g_free) };
  g_array_set_clear_func (self->rules, (GDestroyNotify) c3_new_rule_clear);
  g_array_set_clear_func (self->leftovers, (GDestroyNotify) clear_leftover);
  return self;
}

void
c3_import_free (C3Import *self)
{
  if (self == NULL)
    return;
  g_ptr_array_unref (self->files);
  g_array_unref (self->rules);
  g_ptr_array_unref (self->extends);
  g_array_unref (self->leftovers);
  g_ptr_array_unref (self->warnings);
  g_free (self);
}

void
c3_import_leave (C3Import *self, const char *file, guint line, const char *text, const char *reason)
{
  const C3Leftover leftover = { g_strdup (file), line, g_strdup (text), g_strdup (reason) };
  g_array_append_val (self->leftovers, leftover);
}

/* As "*.env" does. A rule for a whole folder is meant to close all that it holds. */
static gboolean
also_names_env_files (const char *glob)
{
  const char *name = c3_last_name (glob);
  g_autoptr (C3Glob) compiled = name[strspn (name, "*")] != '\0' ? c3_glob_new (name, NULL) : NULL;
  g_autoptr (C3Key) samples = c3_key_new ("/.env/.env.local");
  return compiled != NULL && !g_str_has_prefix (name, ".env")
         && (c3_glob_matches_component (compiled, samples, 0)
             || c3_glob_matches_component (compiled, samples, 1));
}

/* As "logs" does, which would break git inside a run. */
static gboolean
also_names_git_files (const char *glob)
{
  static const char *const samples[] = { "/.git/config",
                                         "/.git/index.lock",
                                         "/.git/index",
                                         "/.git/info/exclude",
                                         "/.git/hooks/pre-push.sample",
                                         "/.git/logs/refs/heads/main",
                                         "/.git/objects/pack/tmp_pack",
                                         "/.git/objects/pack/a.pack",
                                         "/.git/objects/pack/a.idx",
                                         "/.git/refs/tags/v1.0.0",
                                         "/.git/HEAD",
                                         "/.git/modules/main",
                                         "/.git/worktrees/main",
                                         "/.git/lfs/cache/main",
                                         "/.git/lfs/tmp/main" };
  const C3Base top = { 0, 0 };
  g_autoptr (C3Glob) compiled = !c3_glob_names_git (glob) ? c3_glob_new (glob, NULL) : NULL;
  for (gsize i = 0; compiled != NULL && i < G_N_ELEMENTS (samples); i++)
    {
      g_autoptr (C3Key) key = c3_key_new (samples[i]);
      if (c3_glob_match (compiled, key, &(C3Anchors){ &top, 1 }, 0) >= 0)
        return TRUE;
    }
  return FALSE;
}

static gboolean
also_names_packages (const char *glob)
{
  return (strchr (glob, '/') == NULL || strstr (glob, "**/") != NULL) && strstr (glob, "node_modules") == NULL
         && strstr (glob, "site-packages") == NULL;
}

void
c3_import_add_rule (C3Import *self, C3Kind kind, const char *glob, GPtrArray *except)
{
  g_auto (C3NewRule) rule = { kind, g_strdup (glob),
                              except != NULL ? except : g_ptr_array_new_with_free_func (g_free),
                              .is_optional = TRUE };
  if (also_names_env_files (glob))
    g_ptr_array_add (rule.except, g_strdup (".env*"));
  if (also_names_git_files (glob))
    g_ptr_array_add (rule.except, g_strdup (".git"));
  /* `c3 init` writes the rule with this exception, so the search for an equal rule includes it. */
  const gboolean names_packages = also_names_packages (glob);
  if (names_packages)
    g_ptr_array_add (rule.except, g_strdup (C3_PACKAGE_FOLDERS));

  const GPtrArray *configs = c3_policy_get_project (c3_cli_get_policy (self->cli))->configs;
  for (guint i = 0; i < configs->len; i++)
    if (c3_config_holds_rule (configs->pdata[i], &rule))
      return;
  for (guint i = 0; i < self->rules->len; i++)
    {
      const C3NewRule *other = &g_array_index (self->rules, C3NewRule, i);
      if (other->kind <= kind && c3_new_rule_is_within (&rule, other->glob, other->except))
        return;
    }
  if (names_packages && !self->spares_builds)
    g_ptr_array_remove_index (rule.except, rule.except->len - 1);
  g_array_append_val (self->rules, rule);
  rule = (C3NewRule){ 0 };
}

gboolean
c3_import_has_news (const C3Import *self)
{
  return self->rules->len > 0 || self->extends->len > 0;
}

gboolean
c3_import_store (const C3Import *self, GError **error)
{
  g_autofree char *file = c3_cli_find_project_config (self->cli, error);
  if (file == NULL || !c3_config_file_add (file, C3_SCOPE_PROJECT, self->rules, self->extends, NULL, error))
    return FALSE;
  for (guint i = 0; i < self->rules->len + self->extends->len; i++)
    {
      const C3NewRule *rule = i < self->rules->len ? &g_array_index (self->rules, C3NewRule, i) : NULL;
      const C3AuditRecord record = {
        .event = c3_event_name (C3_EVENT_POLICY),
        .op = "add",
        .path = file,
        .rule = rule != NULL ? rule->glob : self->extends->pdata[i - self->rules->len],
        .scope = c3_scope_name (C3_SCOPE_PROJECT),
        .detail = rule != NULL ? c3_kind_name (rule->kind) : "extends",
      };
      c3_cli_record (self->cli, &record);
    }
  c3_cli_ignore_new_state (self->cli);
  g_clear_pointer (&self->cli->gate, c3_gate_free);
  return TRUE;
}
