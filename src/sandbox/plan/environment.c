/* The environment crosses by name. */
#include "sandbox/plan/plan-private.h"

#include "base/i18n.h"
#include "base/text.h"
#include "gate/supervisor.h"
#include "policy/config/grant.h"
#include "secrets/words.h"

#include <string.h>
#include <unistd.h>

#define USUAL_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

static gboolean
selects (gconstpointer name, gconstpointer entry)
{
  const gsize length = strcspn (name, "*");
  return strncmp (entry, name, length) == 0
         && (((const char *) name)[length] == '*' || ((const char *) entry)[length] == '=');
}

static gboolean
is_selected (gconstpointer entry, gconstpointer name)
{
  return selects (name, entry);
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

/* As in -Dhttps.proxyPassword=, or in a registry's address with a password, or with a token in its path. */
static gboolean
seems_to_hold_login (const char *entry)
{
  const char *address = strstr (entry, "://");
  return g_regex_match_simple (
             "^=[^/ ]*:[^/ ]*@|://[^/ ]*@|[?]|passw|passphrase|sshpass|token|secret|credential|api.?key|"
             "(auth[^=/ ]*|login|pass|pwd|key)=",
             strchr (entry, '='), G_REGEX_CASELESS | G_REGEX_RAW, 0)
         || (address != NULL && c3_looks_like_token (address));
}

static gboolean
is_among (const char *const *names, const char *entry)
{
  while (*names != NULL && !selects (*names, entry))
    names++;
  return *names != NULL;
}

static void
pass_on (C3Plan *plan, const char *entry)
{
  g_autofree char *name = g_strndup (entry, strcspn (entry, "=*"));
  if (entry[strlen (name)] == '=')
    c3_environment_set (plan->environment, name, entry + strlen (name) + 1);
}

/* A tool without its registry's address would turn to the public one, so the person is told. */
static void
pass_on_setting (C3Plan *plan, const char *entry)
{
  g_autofree char *name = g_strndup (entry, strcspn (entry, "="));
  if (!seems_to_hold_login (entry))
    pass_on (plan, entry);
  else
    c3_plan_add_gap (
        plan, C3_GAP_KNOWN,
        _ ("The variable %s seems to hold a login, so the run does not get it. --env %s passes it on."), name,
        name);
}

static void
point_at_temporary (C3Plan *plan, const C3Profile *profile)
{
  for (const char *const *name = profile->temporary_env; *name != NULL; name++)
    c3_environment_set (plan->environment, *name, plan->temporary);
}

/* Gradle hands each build, with all its variables, to any daemon that is registered in its folder. With a
 * shared one, a run's build would happen outside the sandbox, and a build outside within it. */
static void
keep_gradle_daemons_apart (C3Plan *plan)
{
  guint index = 0;
  const char *given = g_ptr_array_find_with_equal_func (plan->environment, "GRADLE_OPTS", is_selected, &index)
                          ? strchr (plan->environment->pdata[index], '=') + 1
                          : "";
  g_autofree char *option =
      g_strconcat ("-Dorg.gradle.daemon.registry.base=", plan->temporary, "/.gradle", NULL);
  g_autofree char *quoted = c3_text_shell_word (option);
  g_autofree char *all = g_strjoin (" ", given, quoted, NULL);
  c3_environment_set (plan->environment, "GRADLE_OPTS", g_strchug (all));
}

/* An image has neither this machine's folders nor its locales. */
static gboolean
suits_image (const C3Plan *plan, const char *entry)
{
  const char *value = strchr (entry, '=') + 1;
  return *value == '/' ? c3_plan_reaches (plan, value) || c3_places_any_within (plan->shown, value)
                             || c3_places_any_within (plan->writable, value)
                       : !is_among ((const char *const[]){ "LANGUAGE", "LC_*", NULL }, entry);
}

/* The image's variables replace the user's, but for those named in @kept and those that say who the user is.
 */
static void
take_from_image (C3Plan *plan, GPtrArray *kept)
{
  for (guint i = plan->environment->len; i-- > 0;)
    if (!suits_image (plan, plan->environment->pdata[i]))
      g_ptr_array_remove_index (plan->environment, i);
  c3_environment_set (plan->environment, "LANG", "C.UTF-8");
  const char *path = g_environ_getenv (plan->image->environment, "PATH");
  for (char **entry = plan->image->environment; *entry != NULL; entry++)
    if (!is_among ((const char *const[]){ "USER", "LOGNAME", NULL }, *entry))
      pass_on (plan, *entry);
  g_autofree char *with_c3 =
      g_strconcat (path != NULL && *path != '\0' ? path : USUAL_PATH, ":" C3_IMAGE_PROGRAMS, NULL);
  c3_environment_set (plan->environment, "PATH", with_c3);
  c3_environment_set (plan->environment, "HOME", plan->home);
  for (char **entry = environ; *entry != NULL; entry++)
    if (g_ptr_array_find_with_equal_func (kept, *entry, selects, NULL))
      pass_on (plan, *entry);
}

gboolean
c3_plan_environment (C3Planner *self)
{
  C3Plan *plan = self->plan;
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  if (plan->network != C3_NETWORK_NONE)
    add_names (names, c3_base_profile.network_env);
  if (plan->client != NULL)
    add_names (names, plan->client->env);
  for (guint i = 0; i < plan->kits->len; i++)
    add_names (names, g_array_index (plan->kits, C3GrantedKit, i).kit->env);
  if (plan->reach == C3_REACH_PROJECT && !add_granted_names (self, names))
    return FALSE;

  for (char **entry = environ; *entry != NULL; entry++)
    if (is_among (c3_base_profile.env, *entry)
        || g_ptr_array_find_with_equal_func (names, *entry, selects, NULL))
      pass_on (plan, *entry);
    else if (plan->reach == C3_REACH_PROJECT && is_among (c3_base_profile.settings_env, *entry))
      pass_on_setting (plan, *entry);
  if (plan->image != NULL)
    take_from_image (plan, names);

  point_at_temporary (plan, &c3_base_profile);
  /* zsh puts its here-documents there, and heeds no TMPDIR. */
  g_autofree char *prefix = plan->temporary != NULL ? g_build_filename (plan->temporary, "zsh", NULL) : NULL;
  c3_environment_set (plan->environment, "TMPPREFIX", prefix);
  /* A script may start any client, whose folder in /tmp is there from before and so is not the run's. */
  for (const C3Profile *client = c3_client_profiles; client->name != NULL; client++)
    point_at_temporary (plan, client);
  if (plan->temporary != NULL)
    keep_gradle_daemons_apart (plan);
  c3_environment_set (plan->environment, "PWD", plan->cwd);
  c3_environment_set (plan->environment, C3_RUN_VARIABLE, plan->hook_socket != NULL ? plan->id : NULL);
  return TRUE;
}

gboolean
c3_plan_direct_environment (C3Planner *self)
{
  C3Plan *plan = self->plan;
  for (char **entry = environ; plan->network == C3_NETWORK_OPEN && plan->bindings->len == 0 && *entry != NULL;
       entry++)
    if (is_among (c3_base_profile.direct_env, *entry) && !c3_texts_contain (plan->environment, *entry))
      pass_on_setting (plan, *entry);
  return TRUE;
}
