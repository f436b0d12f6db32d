/* A look through a whole project: for nested configs, and for rules that match no file, which are often
 * slips of the pen. */
#include "policy/policy-private.h"

#define SURVEY_BUDGET_US ((gint64) 30 * G_USEC_PER_SEC)

typedef struct
{
  C3Policy *policy;
  GArray *sources;
  GHashTable *configs; /* The set of those in @sources. */
  GHashTable *idle;
} Survey;

/* A rule that points out of the project cannot be judged by a walk of the project. */
static gboolean
may_point_outside (const C3Rule *rule)
{
  if (rule->text[0] != '/')
    return rule->text[0] == '~' || g_str_has_prefix (rule->text, "..");
  g_autofree char *top_folder = g_strndup (rule->text, 1 + strcspn (rule->text + 1, "/"));
  return g_file_test (top_folder, G_FILE_TEST_EXISTS);
}

static void
add_sources (Survey *self, const char *folder)
{
  g_autoptr (GArray) sources = c3_policy_list_sources (self->policy, folder);
  for (guint i = 0; i < sources->len; i++)
    {
      const C3Source source = g_array_index (sources, C3Source, i);
      if (!g_hash_table_add (self->configs, (gpointer) source.config))
        continue;
      g_array_append_val (self->sources, source);
      /* An extended file may serve many projects. */
      for (guint j = 0; source.root != NULL && source.config->owner == NULL && j < source.config->rules->len;
           j++)
        if (!g_array_index (source.config->rules, C3Rule, j).is_optional
            && !may_point_outside (&g_array_index (source.config->rules, C3Rule, j)))
          g_hash_table_add (self->idle, &g_array_index (source.config->rules, C3Rule, j));
    }
}

static void
enter (const char *folder, const C3Listing *listing, gpointer data)
{
  if (c3_roots_has_marker (listing))
    add_sources (data, folder);
}

static gboolean
strike_off (const C3Config *config G_GNUC_UNUSED, const C3Rule *rule, gpointer data)
{
  g_hash_table_remove (data, rule);
  return TRUE;
}

static C3WalkStep
visit (const C3Entry *entry, gpointer data)
{
  const Survey *self = data;
  if (g_hash_table_size (self->idle) > 0)
    {
      const C3Subject subject = c3_policy_subject (self->policy, entry->path, C3_OP_WRITE);
      c3_policy_match (self->policy, &subject, strike_off, self->idle);
    }
  return C3_WALK_CONTINUE;
}

GArray *
c3_policy_survey (C3Policy *self, GHashTable *idle_rules, GError **error)
{
  g_autoptr (GHashTable) configs = g_hash_table_new (NULL, NULL);
  Survey survey = { self, g_array_new (FALSE, FALSE, sizeof (C3Source)), configs, idle_rules };
  add_sources (&survey, NULL);

  const C3Root *top = c3_policy_get_project (self);
  const gboolean is_project = top->has_git || top->has_state || top->configs->len > 0;
  for (const C3Root *root = top; root != NULL; root = root->parent)
    top = root->configs->len > 0 ? root : top;
  const C3Walk walk = { visit, enter, &survey, FALSE, g_get_monotonic_time () + SURVEY_BUDGET_US };
  if (is_project && !c3_walk (&walk, top->path, error))
    g_hash_table_remove_all (idle_rules);
  return survey.sources;
}
