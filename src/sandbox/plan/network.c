/* The network's mode and hosts. Flags and the user's config add hosts; each project may only take some away.
 */
#include "sandbox/plan/plan-private.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/text.h"
#include "policy/config/binding.h"
#include "policy/config/grant.h"
#include "policy/config/host.h"

static void
add_host (GPtrArray *hosts, const C3Host *host)
{
  g_autofree char *text = c3_host_format (host);
  if (!c3_texts_contain (hosts, text))
    g_ptr_array_add (hosts, g_steal_pointer (&text));
}

/* Adds what both @listed (NULL: every host) and @limits allow. Returns whether that is anything. */
static gboolean
add_within (GPtrArray *hosts, const char *listed, char **limits)
{
  gboolean is_left = FALSE;
  for (; *limits != NULL; limits++)
    {
      C3Host limit;
      C3Host host;
      C3Host both;
      if (c3_host_parse (*limits, &limit) && c3_host_parse (listed != NULL ? listed : *limits, &host)
          && c3_host_intersect (&host, &limit, &both))
        {
          add_host (hosts, &both);
          is_left = TRUE;
        }
    }
  return is_left;
}

static gboolean
narrow (C3Planner *self, const C3Config *project)
{
  C3Plan *plan = self->plan;
  char **limits = project->grants[C3_GRANT_HOSTS];
  g_autoptr (GPtrArray) wide = g_steal_pointer (&plan->hosts);
  plan->hosts = g_ptr_array_new_with_free_func (g_free);
  for (const char *const *flag = self->request->hosts; flag != NULL && *flag != NULL; flag++)
    if (!add_within (plan->hosts, *flag, limits))
      return c3_fail (self->error, C3_ERROR_REFUSED,
                      _ ("--host %s is not among the \"hosts\" of %s. Add it there, or drop the flag."),
                      *flag, project->file);

  g_ptr_array_set_size (plan->hosts, 0);
  if (plan->network == C3_NETWORK_OPEN)
    add_within (plan->hosts, NULL, limits);
  for (guint i = 0; i < wide->len; i++)
    add_within (plan->hosts, wide->pdata[i], limits);
  plan->network = C3_NETWORK_HOSTS;
  return TRUE;
}

gboolean
c3_plan_network (C3Planner *self)
{
  C3Plan *plan = self->plan;
  plan->network = self->request->network;
  if (plan->network == C3_NETWORK_NONE)
    return TRUE;

  g_autoptr (GArray) granted = c3_planner_list_grants (self, C3_GRANT_HOSTS, self->request->hosts, "--host");
  for (guint i = 0; i < granted->len; i++)
    {
      const char *text = g_array_index (granted, C3Granted, i).text;
      C3Host host;
      if (!c3_host_parse (text, &host))
        return c3_grant_check (C3_GRANT_HOSTS, text, self->error);
      add_host (plan->hosts, &host);
      plan->network = C3_NETWORK_HOSTS;
    }

  /* The user's scopes come first, and an empty list there closes the network too. */
  g_autoptr (GArray) sources = c3_policy_list_sources (self->policy, NULL);
  for (guint i = 0; i < sources->len; i++)
    {
      const C3Config *config = g_array_index (sources, C3Source, i).config;
      if (config->grants[C3_GRANT_HOSTS] == NULL)
        continue;
      if (config->scope != C3_SCOPE_PROJECT)
        plan->network = C3_NETWORK_HOSTS;
      else if (!narrow (self, config))
        return FALSE;
    }
  return TRUE;
}

gboolean
c3_plan_admit_host (C3Planner *self, const C3Host *bound)
{
  C3Host host = *bound;
  host.port = host.port != 0 ? host.port : C3_HTTPS_PORT;
  if (self->plan->network != C3_NETWORK_HOSTS || c3_hosts_cover (self->plan->hosts, &host))
    return TRUE;

  g_autofree char *text = c3_host_format (&host);
  g_autoptr (GArray) sources = c3_policy_list_sources (self->policy, NULL);
  for (guint i = 0; i < sources->len; i++)
    {
      const C3Config *config = g_array_index (sources, C3Source, i).config;
      char **limits = config->scope == C3_SCOPE_PROJECT ? config->grants[C3_GRANT_HOSTS] : NULL;
      g_autoptr (GPtrArray) left = g_ptr_array_new_with_free_func (g_free);
      if (limits != NULL && !add_within (left, text, limits))
        return c3_fail (self->error, C3_ERROR_REFUSED,
                        _ ("%s is not among the \"hosts\" of %s. Add it there, or drop the flag."), text,
                        config->file);
    }
  add_host (self->plan->hosts, &host);
  return TRUE;
}

gboolean
c3_plan_reaches_host (const C3Plan *self, const C3Binding *binding)
{
  C3Host host;
  if (!c3_host_parse (binding->host, &host))
    return FALSE;
  host.port = host.port != 0 || binding->takes_any_port ? host.port : C3_HTTPS_PORT;
  gboolean is_reached = self->network == C3_NETWORK_OPEN;
  for (guint i = 0; !is_reached && i < self->hosts->len; i++)
    {
      C3Host listed;
      C3Host both;
      is_reached =
          c3_host_parse (self->hosts->pdata[i], &listed) && c3_host_intersect (&listed, &host, &both);
    }
  return is_reached;
}
