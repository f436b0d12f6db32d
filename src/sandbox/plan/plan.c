#include "sandbox/plan/plan-private.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/path.h"
#include "gate/supervisor.h"
#include "sandbox/plan/temporary.h"

#include <string.h>
#include <sys/random.h>

#define MAX_NAMED 4

static void
clear_place (C3Place *self)
{
  g_free (self->path);
  g_free (self->reason);
  g_free (self->mask.columns);
}

static void
clear_gap (C3Gap *self)
{
  g_free (self->text);
}

static void
clear_binding (C3Binding *self)
{
  g_free (self->host);
  g_free (self->file);
  g_free (self->key);
  g_free (self->reason);
}

static void
clear_client_folder (C3ClientFolder *self)
{
  g_free (self->absolute);
  g_free (self->real);
}

static void
clear_kit (C3GrantedKit *self)
{
  g_free (self->reason);
}

static void
clear_seed (C3Seed *self)
{
  g_free (self->from);
  g_free (self->to);
}

GArray *
c3_places_new (void)
{
  GArray *places = g_array_new (FALSE, FALSE, sizeof (C3Place));
  g_array_set_clear_func (places, (GDestroyNotify) clear_place);
  return places;
}

void
c3_places_add (GArray *places, const char *path, C3PlaceKind kind, C3FileType type, const char *reason)
{
  const C3Place place = { g_strdup (path), kind, type, g_strdup (reason) };
  g_array_append_val (places, place);
}

static gboolean
gives_way (const C3Place *self, const C3Place *later)
{
  const gboolean is_clients = self->kind == C3_PLACE_CLIENT || self->kind == C3_PLACE_SESSIONS;
  return (self->kind == C3_PLACE_DEVICE || is_clients) && strcmp (self->path, later->path) == 0;
}

const C3Place *
c3_places_find (const GArray *places, const char *path)
{
  const C3Place *innermost = NULL;
  for (guint i = 0; i < places->len; i++)
    {
      const C3Place *place = C3_PLACE_AT (places, i);
      if (c3_path_below (place->path, path) != NULL
          && (innermost == NULL || strlen (place->path) > strlen (innermost->path)
              || gives_way (innermost, place)))
        innermost = place;
    }
  return innermost;
}

gboolean
c3_places_any_within (const GArray *places, const char *folder)
{
  for (guint i = 0; i < places->len; i++)
    if (c3_path_below (folder, C3_PLACE_AT (places, i)->path) != NULL)
      return TRUE;
  return FALSE;
}

gboolean
c3_plan_is_scratch (const C3Plan *self, const char *path)
{
  const C3Place *place = c3_places_find (self->writable, path);
  return place != NULL && (place->kind == C3_PLACE_TEMPORARY || place->kind == C3_PLACE_CACHE);
}

gboolean
c3_plan_may_replace_any (const C3Plan *self, const C3Names *names)
{
  gboolean may = names->problem != NULL || c3_places_find (self->writable, names->absolute) != NULL
                 || c3_places_find (self->writable, names->real) != NULL;
  for (guint i = 0; !may && names->via != NULL && i < names->via->len; i++)
    may = c3_places_find (self->writable, names->via->pdata[i]) != NULL;
  return may;
}

gboolean
c3_plan_may_replace (const C3Plan *self, const char *path)
{
  g_autoptr (C3View) view = c3_view_new (self->cwd, self->home);
  g_autoptr (C3Names) names = c3_view_resolve (view, "/", path);
  return c3_plan_may_replace_any (self, names);
}

gboolean
c3_plan_reaches (const C3Plan *self, const char *path)
{
  /* The command of a `c3 secrets run` may have left real values there. */
  if (self->temporary != NULL && c3_temporary_is_foreign (self->temporary, path))
    return c3_places_find (self->writable, path) != NULL || c3_places_find (self->opened, path) != NULL
           || (self->callers_temporary != NULL && c3_path_below (self->callers_temporary, path) != NULL);
  if (self->reach == C3_REACH_PROJECT && self->image == NULL
      && (!self->hides_home || c3_path_below (self->home, path) == NULL))
    return TRUE;
  return c3_places_find (self->reach == C3_REACH_PROJECT ? self->shown : self->readable, path) != NULL
         || c3_places_find (self->writable, path) != NULL || c3_places_find (self->opened, path) != NULL;
}

char *
c3_plan_explain (const C3Decision *decision)
{
  if (decision->rule == NULL)
    return g_strdup (decision->cause == C3_CAUSE_CONFIG ? _ ("its project's config is corrupt")
                                                        : _ ("c3 cannot check this path"));
  return g_strdup_printf ("%s %s (%s)", c3_kind_name (decision->kind), decision->rule,
                          c3_scope_name (decision->scope));
}

static void
add_granted (GArray *all, const char *const *texts, const char *source, gboolean is_saved)
{
  for (; texts != NULL && *texts != NULL; texts++)
    g_array_append_vals (all, &(C3Granted){ *texts, source, is_saved }, 1);
}

GArray *
c3_planner_list_grants (const C3Planner *self, C3Grant grant, const char *const *flags, const char *flag)
{
  GArray *all = g_array_new (FALSE, FALSE, sizeof (C3Granted));
  g_autoptr (GArray) sources = c3_policy_list_sources (self->policy, NULL);
  for (guint i = 0; i < sources->len; i++)
    {
      const C3Config *config = g_array_index (sources, C3Source, i).config;
      if (config->scope != C3_SCOPE_PROJECT)
        add_granted (all, (const char *const *) config->grants[grant], config->file, FALSE);
    }
  add_granted (all, flags, flag, FALSE);

  /* A saved host joins a list of hosts, and starts none. */
  const C3Config *global = c3_policy_get_global (self->policy);
  if (grant != C3_GRANT_HOSTS || all->len > 0 || global->grants[grant] != NULL)
    add_granted (all, c3_config_get_project_grants (global, self->plan->project, grant),
                 _ ("saved for this project in ~/.c3/config.json"), TRUE);
  return all;
}

void
c3_plan_add_gap (C3Plan *self, C3GapKind kind, const char *format, ...)
{
  va_list args;
  va_start (args, format);
  const C3Gap gap = { kind, g_strdup_vprintf (format, args) };
  va_end (args);
  g_array_append_val (self->gaps, gap);
}

void
c3_plan_add_naming_gaps (C3Plan *self)
{
  c3_plan_add_gap (self, C3_GAP_KNOWN, "%s",
                   _ ("Only files that exist when the run starts are protected: programs can read a .env "
                      "that is created later, and can create a file with a protected name."));
  c3_plan_add_gap (
      self, C3_GAP_KNOWN, "%s",
      self->image != NULL ? _ (
          "In a folder that the run may only read, a file is hidden only if a rule spells out its location.")
                          : _ ("Outside the writable folders, a file is hidden only if a rule spells out its "
                               "location, so another project's .env can be read."));
  c3_plan_add_gap (self, C3_GAP_KNOWN, "%s",
                   _ ("Leases and approvals apply only to the calls that hooks see, not to other programs."));
}

char *
c3_plan_name_some (const C3Plan *self, const GPtrArray *paths)
{
  GString *text = g_string_new (NULL);
  for (guint i = 0; i < MIN (paths->len, MAX_NAMED); i++)
    {
      g_autofree char *name = c3_path_abbreviate (paths->pdata[i], self->cwd, self->home);
      g_string_append_printf (text, i > 0 ? ", %s" : "%s", name);
    }
  if (paths->len > MAX_NAMED)
    g_string_append_printf (text, _ (" and %u more"), paths->len - MAX_NAMED);
  return g_string_free (text, FALSE);
}

const C3Gap *
c3_plan_find_unenforced (const C3Plan *self)
{
  for (guint i = 0; i < self->gaps->len; i++)
    if (g_array_index (self->gaps, C3Gap, i).kind == C3_GAP_UNENFORCED)
      return &g_array_index (self->gaps, C3Gap, i);
  return NULL;
}

/* Others must not guess it, as it names a folder in a shared /tmp. */
static gboolean
make_id (C3Planner *planner)
{
  guint64 number = 0;
  if (getrandom (&number, sizeof number, 0) != sizeof number)
    return c3_fail_errno (planner->error, _ ("Cannot get a random name for the run"));
  planner->plan->id = g_strdup_printf ("%0*" G_GINT64_MODIFIER "x", C3_RUN_ID_LENGTH, number);
  return TRUE;
}

static C3Plan *
new_empty (C3Policy *policy, const C3PlanRequest *request)
{
  const C3View *view = c3_policy_get_view (policy);
  const C3Root *lease_root = c3_policy_get_project (policy);
  while (lease_root != NULL && !lease_root->has_state)
    lease_root = lease_root->parent;
  C3Plan *self = g_new (C3Plan, 1);
  *self = (C3Plan){
    .reach = request->reach,
    .is_one_of_many = request->is_one_of_many,
    .cwd = g_strdup (c3_view_get_cwd (view)->real),
    .home = g_strdup (c3_view_get_home (view)->real),
    .project = g_strdup (c3_policy_get_project (policy)->path),
    .lease_root = lease_root != NULL ? g_strdup (lease_root->path) : NULL,
    .client = request->reach == C3_REACH_PROJECT ? c3_profile_find (request->command) : NULL,
    .writable = c3_places_new (),
    .shared = c3_places_new (),
    .readable = c3_places_new (),
    .opened = c3_places_new (),
    .sockets = c3_places_new (),
    .logins = c3_places_new (),
    .shown = c3_places_new (),
    .client_folders = g_array_new (FALSE, FALSE, sizeof (C3ClientFolder)),
    .kits = g_array_new (FALSE, FALSE, sizeof (C3GrantedKit)),
    .seeds = g_array_new (FALSE, FALSE, sizeof (C3Seed)),
    .hides_home = request->reach == C3_REACH_PROJECT && (request->hides_home || request->image != NULL),
    .image = request->image,
    .hidden = c3_places_new (),
    .read_only = c3_places_new (),
    .frozen = c3_places_new (),
    .git_places = c3_places_new (),
    .client_files = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),

    .bindings = g_array_new (FALSE, FALSE, sizeof (C3Binding)),
    .hosts = g_ptr_array_new_with_free_func (g_free),
    .environment = g_ptr_array_new_with_free_func (g_free),
    .gaps = g_array_new (FALSE, FALSE, sizeof (C3Gap)),
  };
  g_array_set_clear_func (self->client_folders, (GDestroyNotify) clear_client_folder);
  g_array_set_clear_func (self->kits, (GDestroyNotify) clear_kit);
  g_array_set_clear_func (self->seeds, (GDestroyNotify) clear_seed);
  g_array_set_clear_func (self->gaps, (GDestroyNotify) clear_gap);
  g_array_set_clear_func (self->bindings, (GDestroyNotify) clear_binding);
  return self;
}

C3Plan *
c3_plan_new (C3Policy *policy, const C3PlanRequest *request, gboolean lists_names, GError **error)
{
  static gboolean (*const steps[]) (C3Planner *) = {
    make_id,
    c3_plan_masking,
    c3_plan_network,
    c3_plan_places,
    c3_plan_grants,
    c3_plan_kits,
    c3_plan_image,
    c3_plan_shown,
    c3_plan_environment,
    c3_plan_tracked_env_files,
    c3_plan_bindings,
    c3_plan_direct_environment,
    c3_plan_names,
    c3_plan_copies,
    c3_plan_frozen_files,
  };
  const C3Config *corrupt = c3_policy_find_corrupt (policy);
  if (corrupt != NULL)
    {
      c3_fail (error, C3_ERROR_INVALID, "%s", corrupt->problem);
      return NULL;
    }

  g_autoptr (C3Plan) self = new_empty (policy, request);
  C3Planner planner = { self, policy, request, lists_names || request->explains, .error = error };
  gsize n_done = 0;
  while (n_done < G_N_ELEMENTS (steps) && steps[n_done](&planner))
    n_done++;
  c3_git_folders_clear (&planner.git);
  c3_git_index_free (planner.index);
  return n_done == G_N_ELEMENTS (steps) ? g_steal_pointer (&self) : NULL;
}

void
c3_plan_free (C3Plan *self)
{
  if (self == NULL)
    return;
  GArray *const arrays[] = { self->writable,   self->readable,  self->opened, self->sockets,
                             self->hidden,     self->read_only, self->frozen, self->gaps,
                             self->git_places, self->logins,    self->shown,  self->client_folders,
                             self->bindings,   self->kits,      self->seeds,  self->shared };
  for (gsize i = 0; i < G_N_ELEMENTS (arrays); i++)
    g_array_unref (arrays[i]);
  g_hash_table_unref (self->client_files);
  g_ptr_array_unref (self->hosts);
  g_ptr_array_unref (self->environment);
  c3_npm_settings_clear (&self->npm);
  g_free (self->gpgconf);
  g_free (self->id);
  g_free (self->cwd);
  g_free (self->home);
  g_free (self->project);
  g_free (self->git_folder);
  g_free (self->lease_root);
  g_free (self->temporary);
  g_free (self->hook_socket);
  g_free (self);
}

const char *
c3_network_name (C3Network network)
{
  static const char *const names[] = { "none", "hosts", "open" };
  return names[network];
}

const char *
c3_enforcement_name (C3Enforcement enforcement)
{
  static const char *const names[] = { "none", "partial", "full" };
  return names[enforcement];
}

const char *
c3_place_kind_name (C3PlaceKind kind)
{
  static const char *const names[] = {
    [C3_PLACE_PROJECT] = "project",       [C3_PLACE_GIT] = "git",
    [C3_PLACE_GIT_CONFIG] = "git",        [C3_PLACE_TEMPORARY] = "temporary",
    [C3_PLACE_CACHE] = "cache",           [C3_PLACE_CLIENT] = "client",
    [C3_PLACE_DEVICE] = "device",         [C3_PLACE_SYSTEM] = "system",
    [C3_PLACE_GRANT] = "grant",           [C3_PLACE_TRACKED] = "tracked",
    [C3_PLACE_SUPERVISOR] = "supervisor", [C3_PLACE_RULE] = "rule",
    [C3_PLACE_MASKED] = "masked",         [C3_PLACE_SESSIONS] = "client",
    [C3_PLACE_LOGIN] = "login",           [C3_PLACE_TOOL] = "tool",
  };
  return names[kind];
}
