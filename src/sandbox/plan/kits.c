/* What `--with` grants. A kit may be in the config for every run, so what it does not find is a gap, and
 * stops none. */
#include "sandbox/plan/plan-private.h"

#include "base/error.h"
#include "base/expand.h"
#include "base/i18n.h"
#include "base/path.h"

gboolean
c3_plan_has_kit (const C3Plan *self, const C3Kit *kit)
{
  for (guint i = 0; i < self->kits->len; i++)
    if (g_array_index (self->kits, C3GrantedKit, i).kit == kit)
      return TRUE;
  return FALSE;
}

static gboolean
opens (const C3Plan *plan, const C3Rule *rule)
{
  for (guint i = 0; rule->builtin != NULL && i < plan->kits->len; i++)
    if (g_strv_contains (g_array_index (plan->kits, C3GrantedKit, i).kit->opens, rule->builtin->glob))
      return TRUE;
  return FALSE;
}

gboolean
c3_plan_exempts_kit (const C3Plan *self, const C3Rule *rule, C3Op op)
{
  return op == C3_OP_READ && opens (self, rule);
}

gboolean
c3_plan_binds_builtin (const C3Plan *self, const C3Builtin *builtin)
{
  if (self->reach != C3_REACH_PROJECT || builtin == NULL || builtin->binds == C3_BINDER_NONE)
    return FALSE;
  for (const C3Kit *kit = c3_kits; kit->name != NULL; kit++)
    if (g_strv_contains (kit->binds, builtin->glob))
      return c3_plan_has_kit (self, kit);
  return TRUE;
}

static gboolean
waives (const C3Rule *rule, const char *name G_GNUC_UNUSED, C3Op op G_GNUC_UNUSED, gpointer plan)
{
  return opens (plan, rule);
}

/* It enters no link to a folder, so the recursion ends. */
void
c3_plan_add_seed (const C3Planner *self, const char *from, const char *to)
{
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (self->policy), "/", from);
  if (names->problem != NULL || names->type == C3_FILE_MISSING)
    return;
  g_autoptr (C3Decision) decision = c3_policy_decide_alone (self->policy, names, C3_OP_READ);
  if (decision->verdict != C3_VERDICT_ALLOW)
    return;
  if (names->type == C3_FILE_REGULAR)
    g_array_append_vals (self->plan->seeds, &(C3Seed){ g_strdup (names->real), g_strdup (to) }, 1);
  g_autoptr (C3Listing) listing = names->entry_type == C3_FILE_FOLDER ? c3_listing_new (names->real) : NULL;
  for (guint i = 0; listing != NULL && i < listing->children->len; i++)
    {
      const char *name = g_array_index (listing->children, C3Child, i).name;
      g_autofree char *original = c3_path_join (from, name);
      g_autofree char *copy = c3_path_join (to, name);
      c3_plan_add_seed (self, original, copy);
    }
}

/* It runs outside the sandbox, and the PATH often leads into a project, where a run could have left one. */
static char *
find_gpgconf (const C3Plan *plan)
{
  g_auto (GStrv) folders = g_strsplit (g_getenv ("PATH") != NULL ? g_getenv ("PATH") : "/usr/bin", ":", -1);
  for (char **folder = folders; *folder != NULL; folder++)
    {
      g_autofree char *path = c3_path_join (*folder, "gpgconf");
      if (path[0] == '/' && g_file_test (path, G_FILE_TEST_IS_EXECUTABLE)
          && !c3_plan_may_replace (plan, path))
        return g_steal_pointer (&path);
    }
  return NULL;
}

/* gpg finds the restricted socket under the name of the full one, which could export a key. */
static gboolean
add_gpg_agent (const C3Planner *self, const char *folder, const char *reason)
{
  C3Plan *plan = self->plan;
  if ((plan->gpgconf = find_gpgconf (plan)) == NULL)
    return c3_fail (self->error, C3_ERROR_NOT_FOUND, _ ("%s: GnuPG's gpgconf is not on the PATH."), reason);
  const char *argv[] = { plan->gpgconf, "--list-dirs", "agent-extra-socket", NULL };
  g_autofree char *path = NULL;
  if (!g_spawn_sync ("/", (char **) argv, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &path, NULL, NULL,
                     self->error))
    return FALSE;
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (self->policy), "/", g_strchomp (path));
  if (path[0] != '/' || names->problem != NULL || names->type == C3_FILE_FOLDER)
    return c3_fail (self->error, C3_ERROR_FAILED,
                    _ ("%s: gpgconf reports no restricted socket (agent-extra-socket) for GnuPG's agent."),
                    reason);
  c3_places_add (plan->sockets, names->real, C3_PLACE_GRANT, C3_FILE_SPECIAL, reason);
  g_array_append_vals (plan->seeds,
                       &(C3Seed){ g_strdup (names->real), c3_path_join (folder, "S.gpg-agent"), TRUE }, 1);
  return TRUE;
}

/* The tool's own folder holds settings that run code later, so it gets one that ends with the run. */
static gboolean
add_folder (const C3Planner *self, const C3Kit *kit, const char *reason)
{
  C3Plan *plan = self->plan;
  g_autofree char *folder = g_strconcat (plan->temporary, "/.", kit->name, NULL);
  c3_environment_set (plan->environment, kit->folder_variable, folder);
  g_array_append_vals (plan->seeds, &(C3Seed){ NULL, g_strdup (folder) }, 1);
  for (const char *const *name = kit->folder_files; *name != NULL; name++)
    {
      g_autofree char *usual = c3_path_expand (kit->folder_from, plan->home);
      g_autofree char *original = c3_path_join (usual, *name);
      g_autofree char *copy = c3_path_join (folder, *name);
      c3_plan_add_seed (self, original, copy);
    }
  return !kit->uses_gpg_agent || add_gpg_agent (self, folder, reason);
}

/* The variable may also name a server on the network, which needs no socket. */
static gboolean
add_sockets (const C3Planner *self, const C3Kit *kit, const char *reason)
{
  const char *named = c3_kit_get_named_socket (kit);
  if (named != NULL)
    return named[0] != '/' || c3_plan_add_socket (self, &(C3Granted){ named, reason });

  const guint n_before = self->plan->sockets->len;
  for (const char *const *usual = kit->sockets; *usual != NULL; usual++)
    {
      g_autofree char *path = c3_path_expand (*usual, self->plan->home);
      if (path != NULL && g_file_test (path, G_FILE_TEST_EXISTS)
          && !c3_plan_add_socket (self, &(C3Granted){ path, reason }))
        return FALSE;
    }
  return self->plan->sockets->len > n_before
         || c3_fail (self->error, C3_ERROR_NOT_FOUND,
                     _ ("%s finds no socket in a usual place, and %s is not set. Start the program that "
                        "provides the socket first."),
                     reason, kit->socket_variable);
}

static void
add_kit (const C3Planner *planner, const C3Kit *kit)
{
  g_autoptr (GError) lack = NULL;
  C3Planner self = *planner;
  self.error = &lack;
  g_autofree char *reason = g_strconcat ("--with ", kit->name, NULL);
  if (kit->socket_variable != NULL && !add_sockets (&self, kit, reason))
    c3_plan_add_gap (self.plan, C3_GAP_KNOWN, "%s", lack->message);
  g_clear_error (&lack);

  c3_policy_set_exemptions (self.policy, &(C3Exemptions){ .waives = waives, .data = self.plan });
  if (kit->folder_variable != NULL && !add_folder (&self, kit, reason))
    c3_plan_add_gap (self.plan, C3_GAP_KNOWN, "%s", lack->message);
  for (const char *const *cache = kit->caches; *cache != NULL; cache++)
    {
      g_autofree char *path = c3_path_expand (*cache, self.plan->home);
      c3_plan_add_cache (&self, path, reason);
    }
  c3_policy_set_exemptions (self.policy, NULL);
}

gboolean
c3_plan_kits (C3Planner *self)
{
  g_autoptr (GArray) granted = c3_planner_list_grants (self, C3_GRANT_WITH, self->request->with, "--with");
  for (guint i = 0; self->plan->reach == C3_REACH_PROJECT && i < granted->len; i++)
    {
      const C3Granted *name = &g_array_index (granted, C3Granted, i);
      const C3Kit *kit = c3_kit_find (name->text, self->error);
      if (kit == NULL)
        return FALSE;
      if (c3_plan_has_kit (self->plan, kit))
        continue;
      g_array_append_vals (self->plan->kits, &(C3GrantedKit){ kit, g_strdup (name->source) }, 1);
      add_kit (self, kit);
    }
  return TRUE;
}
