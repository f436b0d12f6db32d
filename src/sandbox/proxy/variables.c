#include "sandbox/proxy/variables.h"

#include "base/path.h"
#include "sandbox/plan/ports.h"
#include "sandbox/proxy/protocol.h"
#include "sandbox/proxy/trust.h"

char *
c3_proxy_folder (const C3Plan *plan)
{
  /* With a dot, it outlasts a script that empties TMPDIR with a wildcard. */
  return plan->bindings->len > 0 && plan->temporary != NULL ? c3_path_join (plan->temporary, ".c3-proxy")
                                                            : NULL;
}

static GStrv
copy_variable (GStrv variables, const char *name)
{
  return g_getenv (name) != NULL ? g_environ_setenv (variables, name, g_getenv (name), TRUE) : variables;
}

GStrv
c3_proxy_list_variables (const C3Plan *plan)
{
  static const char *const names[] = { "https_proxy",
                                       "HTTPS_PROXY",
                                       "http_proxy",
                                       "HTTP_PROXY",
                                       "no_proxy",
                                       "NO_PROXY",
                                       C3_PROXY_BUNDLE_VARIABLES,
                                       C3_PROXY_EXTRA_VARIABLES };
  GStrv variables = g_new0 (char *, 1);
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    variables = copy_variable (variables, names[i]);
  for (guint i = 0; i < plan->bindings->len; i++)
    if (C3_BINDING_AT (plan, i)->file == NULL)
      variables = copy_variable (variables, C3_BINDING_AT (plan, i)->key);
  return variables;
}

static gboolean
is_loopback (const char *text)
{
  C3Host host;
  return c3_host_parse (text, &host) && c3_host_is_loopback (&host);
}

static gboolean
is_reached_directly (const C3Plan *plan, const char *text)
{
  C3Host host;
  return plan->judges_connections && plan->reach == C3_REACH_PROJECT && c3_host_parse (text, &host)
         && c3_host_is_local_port (&host);
}

static gboolean
wants_loopback (const C3Plan *plan)
{
  for (guint i = 0; i < plan->hosts->len; i++)
    if (is_loopback (plan->hosts->pdata[i]) && !is_reached_directly (plan, plan->hosts->pdata[i]))
      return TRUE;
  for (guint i = 0; i < plan->bindings->len; i++)
    if (is_loopback (C3_BINDING_AT (plan, i)->host))
      return TRUE;
  return FALSE;
}

/* Node prints a warning at each start once it is told to follow the proxy. The tools that read credential
 * files follow it untold. */
static gboolean
must_lead_node (const C3Plan *plan)
{
  for (guint i = 0; i < plan->bindings->len; i++)
    if (C3_BINDING_AT (plan, i)->origin != C3_BINDING_FILE)
      return TRUE;
  return plan->network != C3_NETWORK_OPEN;
}

static void
point_at (GPtrArray *environment, const char *const *names, const char *folder, const char *file)
{
  g_autofree char *path = c3_path_join (folder, file);
  for (; *names != NULL; names++)
    c3_environment_set (environment, *names, path);
}

/* Else the bundle would take the place of the roots that Node.js and pip bring with them, and hold none. */
static gboolean
has_roots_for_bundle (const C3Plan *plan)
{
  for (const char *const *name = (const char *const[]){ C3_PROXY_BUNDLE_VARIABLES, NULL }; *name != NULL;
       name++)
    if (g_getenv (*name) != NULL)
      return TRUE;
  return plan->npm.cafile != NULL || c3_proxy_find_system_roots () != NULL;
}

void
c3_proxy_announce (const C3RunContext *context, GPtrArray *environment)
{
  const C3Plan *plan = context->plan;
  g_autofree char *url = g_strdup_printf ("http://127.0.0.1:%u", context->proxy_port);
  /* Few programs take a port in NO_PROXY, so either all of loopback goes through the proxy or none does. */
  const char *direct = wants_loopback (plan) ? NULL : "localhost,127.0.0.1,::1";
  const gboolean has_upstream = g_getenv ("http_proxy") != NULL || g_getenv ("HTTP_PROXY") != NULL;
  const char *plain = plan->network != C3_NETWORK_OPEN || direct == NULL || has_upstream ? url : NULL;
  const char *const settings[][2] = {
    { "HTTP_PROXY", plain }, { "http_proxy", plain }, { "HTTPS_PROXY", url },
    { "https_proxy", url },  { "NO_PROXY", direct },  { "no_proxy", direct },
  };
  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    c3_environment_set (environment, settings[i][0], settings[i][1]);
  if (must_lead_node (plan))
    c3_environment_set (environment, "NODE_USE_ENV_PROXY", "1");
  if (plan->npm.has_route)
    {
      g_autofree char *for_npm =
          g_strdup_printf ("http://" C3_PROXY_NPM_LOGIN "@127.0.0.1:%u", context->proxy_port);
      c3_environment_set (environment, "npm_config_https_proxy", for_npm);
      /* npm skips an empty variable. */
      c3_environment_set (environment, "npm_config_noproxy", direct != NULL ? direct : "invalid");
    }

  g_autofree char *folder = c3_proxy_folder (plan);
  if (folder == NULL)
    return;
  if (has_roots_for_bundle (plan))
    point_at (environment, (const char *const[]){ C3_PROXY_BUNDLE_VARIABLES, NULL }, folder, C3_PROXY_BUNDLE);
  point_at (environment, (const char *const[]){ C3_PROXY_EXTRA_VARIABLES, NULL }, folder, C3_PROXY_EXTRA);
  point_at (environment, (const char *const[]){ "SYSTEM_WGETRC", NULL }, folder, C3_PROXY_WGETRC);
}
