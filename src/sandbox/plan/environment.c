/* The environment crosses by name. */
#include "sandbox/plan/plan-private.h"

#include "gate/supervisor.h"
#include "policy/config/grant.h"

#include <string.h>
#include <unistd.h>

static gboolean
selects (gconstpointer name, gconstpointer entry)
{
  const gsize length = strcspn (name, "*");
  return strncmp (entry, name, length) == 0
         && (((const char *) name)[length] == '*' || ((const char *) entry)[length] == '=');
}

static void
add_names (GPtrArray *names, const char *const *more)
{
  for (; *more != NULL; more++)
    g_ptr_array_add (names, (gpointer) *more);
}

void
c3_environment_set (GPtrArray *environment, const char *name, const char *value)
{
  for (guint i = environment->len; i-- > 0;)
    if (selects (name, environment->pdata[i]))
      g_ptr_array_remove_index (environment, i);
  if (value != NULL)
    g_ptr_array_add (environment, g_strconcat (name, "=", value, NULL));
}

static gboolean
add_granted_names (const C3Planner *self, GPtrArray *names)
{
  g_autoptr (GArray) granted = c3_planner_list_grants (self, C3_GRANT_ENV, self->request->env, "--env");
  for (guint i = 0; i < granted->len; i++)
    {
      const char *name = g_array_index (granted, C3Granted, i).text;
      if (!c3_grant_check (C3_GRANT_ENV, name, self->error))
        return FALSE;
      g_ptr_array_add (names, (gpointer) name);
    }
  return TRUE;
}

static void
point_at_temporary (C3Plan *plan, const C3Profile *profile)
{
  for (const char *const *name = profile->temporary_env; *name != NULL; name++)
    c3_environment_set (plan->environment, *name, plan->temporary);
}

gboolean
c3_plan_environment (C3Planner *self)
{
  C3Plan *plan = self->plan;
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  add_names (names, c3_base_profile.env);
  if (plan->network != C3_NETWORK_NONE)
    add_names (names, c3_base_profile.network_env);
  if (plan->client != NULL)
    add_names (names, plan->client->env);
  if (plan->reach == C3_REACH_PROJECT && !add_granted_names (self, names))
    return FALSE;

  for (char **entry = environ; *entry != NULL; entry++)
    if (g_ptr_array_find_with_equal_func (names, *entry, selects, NULL))
      g_ptr_array_add (plan->environment, g_strdup (*entry));

  point_at_temporary (plan, &c3_base_profile);
  if (plan->client != NULL)
    point_at_temporary (plan, plan->client);
  c3_environment_set (plan->environment, "PWD", plan->cwd);
  c3_environment_set (plan->environment, C3_RUN_VARIABLE, plan->hook_socket != NULL ? plan->id : NULL);
  return TRUE;
}
