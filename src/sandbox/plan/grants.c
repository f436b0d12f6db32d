/* The places that flags and the config ask for. One that cannot be honoured stops the plan, unless it was
 * saved for the project: a server that has since gone must not stop every run. */
#include "sandbox/plan/plan-private.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/path.h"

#include <string.h>
#include <sys/stat.h>

static gboolean
refuse (const C3Planner *self, const C3Granted *granted, const char *cause)
{
  return c3_fail (self->error, C3_ERROR_REFUSED, _ ("%s: %s cannot be granted: %s"), granted->source,
                  granted->text, cause);
}

static gboolean
refuse_by_rule (const C3Planner *self, const C3Granted *granted, const C3Decision *decision)
{
  g_autofree char *rule = c3_plan_explain (decision);
  g_autofree char *cause = g_strdup_printf (_ ("c3 refuses access to it (%s). See `c3 access list`."), rule);
  return refuse (self, granted, cause);
}

static gboolean
is_own_state (const C3Planner *self, const C3Names *names)
{
  g_autoptr (C3Names) state =
      c3_view_resolve (c3_policy_get_view (self->policy), self->plan->home, C3_STATE_FOLDER);
  return c3_path_below (state->real, names->real) != NULL;
}

static gboolean
add_writable (const C3Planner *self, const C3Granted *granted, const C3Names *names)
{
  if (strcmp (names->real, "/") == 0)
    return refuse (self, granted,
                   _ ("that is the whole file system. Name only the folders that the run must write."));
  g_autoptr (C3Decision) decision = c3_policy_decide_alone (self->policy, names, C3_OP_WRITE);
  /* What makes git run code stays guarded in the folder that a ".git" leads to. */
  const gboolean is_git_folder = g_strcmp0 (decision->rule, C3_GIT_BUILTIN) == 0
                                 && names->type == C3_FILE_FOLDER && c3_git_below_folder (names->real) == NULL
                                 && c3_git_name_parse (decision->match.name).part == C3_GIT_TOP;
  /* Each write there still asks. A missing folder is not made, as a mount would not cover it. */
  const gboolean asks = decision->verdict == C3_VERDICT_ASK && names->type != C3_FILE_MISSING;
  if (decision->verdict != C3_VERDICT_ALLOW && !asks && !is_git_folder)
    return refuse_by_rule (self, granted, decision);
  c3_places_add (self->plan->writable, names->real, C3_PLACE_GRANT, names->type, granted->source);
  return TRUE;
}

static gboolean
add_opened (const C3Planner *self, const C3Granted *granted, const C3Names *names)
{
  g_autoptr (C3Decision) decision = c3_policy_decide_alone (self->policy, names, C3_OP_READ);
  if (decision->verdict != C3_VERDICT_ALLOW
      && (decision->rule == NULL || decision->scope == C3_SCOPE_ABSOLUTE))
    return refuse_by_rule (self, granted, decision);
  if (self->plan->hides_home && names->type == C3_FILE_FOLDER && decision->verdict == C3_VERDICT_ALLOW)
    {
      c3_places_add (self->plan->shown, names->real, C3_PLACE_GRANT, names->type, granted->source);
      return TRUE;
    }
  if (names->type != C3_FILE_REGULAR)
    return refuse (self, granted, _ ("the path must be an existing regular file."));
  c3_places_add (self->plan->opened, names->real, C3_PLACE_GRANT, names->type, granted->source);
  return TRUE;
}

static gboolean
add_socket (const C3Planner *self, const C3Granted *granted, const C3Names *names)
{
  struct stat info;
  if (stat (names->real, &info) != 0 || !S_ISSOCK (info.st_mode))
    return refuse (self, granted, _ ("there is no socket at that path. Start the socket's server first."));

  c3_places_add (self->plan->sockets, names->real, C3_PLACE_GRANT, names->type, granted->source);
  const char *name = strrchr (names->real, '/');
  if (strstr (name, "docker") != NULL || strstr (name, "podman") != NULL
      || strstr (name, "containerd") != NULL)
    c3_plan_add_gap (self->plan, C3_GAP_KNOWN,
                     _ ("%s is the socket of Docker or of a similar daemon: a program can start a container "
                        "with all your files, and so leave the sandbox."),
                     names->real);
  const char *bus = g_getenv ("DBUS_SESSION_BUS_ADDRESS");
  if (strcmp (name, "/bus") == 0 || (bus != NULL && strstr (bus, names->real) != NULL))
    c3_plan_add_gap (self->plan, C3_GAP_KNOWN,
                     _ ("%s is the session bus: a program can reach the keyring, and so could forge the "
                        "attestation that a builtin is off."),
                     names->real);
  return TRUE;
}

typedef gboolean (*AddFunc) (const C3Planner *self, const C3Granted *granted, const C3Names *names);

static gboolean
add_one (const C3Planner *self, const C3Granted *granted, AddFunc add)
{
  if (granted->text[0] == '\0')
    return refuse (self, granted, _ ("the path is empty."));
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (self->policy), NULL, granted->text);
  if (names->problem != NULL)
    return refuse (self, granted, names->problem);
  if (is_own_state (self, names))
    return refuse (self, granted, _ ("c3 keeps its own state there."));
  /* An earlier run may have put the link there. A path is saved without links, and a run of any project may
   * have written there since. */
  if ((granted->is_saved ? strcmp (names->absolute, names->real) != 0
                         : c3_places_find (self->plan->writable, names->absolute) != NULL)
      && c3_places_find (self->plan->writable, names->real) == NULL)
    return refuse (
        self, granted,
        _ ("a symlink on that path leads outside the writable folders. Name the symlink's target instead."));
  c3_plan_show_way (self, names);
  return add (self, granted, names);
}

gboolean
c3_plan_add_socket (const C3Planner *self, const C3Granted *granted)
{
  return add_one (self, granted, add_socket);
}

static gboolean
add_all (const C3Planner *self, const GArray *granted, AddFunc add)
{
  for (guint i = 0; i < granted->len; i++)
    {
      const C3Granted *one = &g_array_index (granted, C3Granted, i);
      g_autoptr (GError) lack = NULL;
      C3Planner planner = *self;
      planner.error = one->is_saved ? &lack : self->error;
      if (add_one (&planner, one, add))
        continue;
      if (!one->is_saved)
        return FALSE;
      c3_plan_add_gap (self->plan, C3_GAP_KNOWN, "%s", lack->message);
    }
  return TRUE;
}

gboolean
c3_plan_grants (C3Planner *self)
{
  const C3PlanRequest *request = self->request;
  if (request->reach != C3_REACH_PROJECT)
    return TRUE;

  for (const char *const *path = request->allow_read; path != NULL && *path != NULL; path++)
    if (!add_one (self, &(C3Granted){ *path, "--allow-read" }, add_opened))
      return FALSE;
  g_autoptr (GArray) writable =
      c3_planner_list_grants (self, C3_GRANT_WRITABLE, request->writable, "--write");
  g_autoptr (GArray) sockets = c3_planner_list_grants (self, C3_GRANT_SOCKETS, request->sockets, "--socket");
  return add_all (self, writable, add_writable) && add_all (self, sockets, add_socket);
}
