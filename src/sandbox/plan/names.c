/* The protected names that exist when the plan is made. */
#include "sandbox/plan/plan-private.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/path.h"
#include "policy/scan.h"

#include <string.h>

#define SCAN_BUDGET_US ((gint64) 30 * G_USEC_PER_SEC)

static gboolean
waives (const C3Rule *rule, const char *name, C3Op op, gpointer data)
{
  if (rule->builtin == NULL)
    return FALSE;
  return c3_plan_is_scratch (data, name) || c3_plan_exempts_kit (data, rule, op)
         || c3_plan_exempts_client (data, rule, name, op)
         || (strcmp (rule->text, C3_GIT_BUILTIN) == 0
             && c3_git_name_parse_at (name, name).part == C3_GIT_DATA);
}

typedef struct
{
  const C3Planner *planner;
  GHashTable *known[2]; /* The paths in the plan's hidden list, and in its read-only list. */
  GPtrArray *pending;   /* Folders in which something may yet be hidden. */
  GHashTable *queued;   /* The real paths of those that look_inside() added. */
} Survey;

/* Whether @path, or a folder above it, is among @known. */
static gboolean
is_covered (GHashTable *known, const char *path)
{
  g_autofree char *prefix = g_strdup (path);
  for (char *slash = NULL; (slash = strrchr (prefix, '/')) != NULL; *slash = '\0')
    if (g_hash_table_contains (known, prefix))
      return TRUE;
  return FALSE;
}

/* Returns whether it is new. */
static gboolean
note (Survey *self, gboolean is_hidden, const char *path, C3FileType type, const char *reason)
{
  C3Plan *plan = self->planner->plan;
  GHashTable *known = self->known[!is_hidden];
  GArray *places = is_hidden ? plan->hidden : plan->read_only;
  if (is_covered (known, path) || is_covered (self->known[0], path)
      || (!is_hidden && c3_places_find (plan->writable, path) == NULL)
      || ((plan->hides_home || plan->image != NULL) && !c3_plan_reaches (plan, path)))
    return FALSE;
  c3_places_add (places, path, C3_PLACE_RULE, type, reason);
  return g_hash_table_add (known, C3_PLACE_AT (places, places->len - 1)->path);
}

/* A walk follows no link, and one through the named places stops early, so the folder gets its own scan. */
static C3WalkStep
look_inside (Survey *self, const C3Names *folder)
{
  if (!is_covered (self->queued, folder->real))
    {
      g_hash_table_add (self->queued, g_strdup (folder->real));
      g_ptr_array_add (self->pending, g_strdup (folder->absolute));
    }
  return C3_WALK_CONTINUE;
}

static void
note_git_place (const Survey *self, const char *path, C3FileType type)
{
  const C3Plan *plan = self->planner->plan;
  const C3Place *known = c3_places_find (plan->git_places, path);
  const gboolean is_config =
      type == C3_FILE_MISSING && c3_policy_parse_git_name (self->planner->policy, path).part == C3_GIT_CONFIG;
  if (c3_places_find (plan->writable, path) != NULL && (known == NULL || strcmp (known->path, path) != 0))
    c3_places_add (plan->git_places, path, is_config ? C3_PLACE_GIT_CONFIG : C3_PLACE_GIT, type, NULL);
}

static C3WalkStep
take_found (const C3Found *found, gpointer data)
{
  Survey *self = data;
  const C3Plan *plan = self->planner->plan;
  const C3Names *names = found->names;
  g_autofree char *reason = c3_plan_explain (found->decision);
  if (names->entry_type == C3_FILE_LINK)
    note (self, FALSE, names->entry, C3_FILE_LINK, reason);
  const gboolean is_git = g_strcmp0 (found->decision->rule, C3_GIT_BUILTIN) == 0;
  if (is_git && names->entry_type == C3_FILE_LINK)
    note_git_place (self, names->entry, C3_FILE_LINK);
  /* Git must write in its folder. A ".git" that is a file says where the settings are. */
  const C3GitName git = is_git && names->type == C3_FILE_FOLDER
                            ? c3_git_name_parse (found->decision->match.name)
                            : (C3GitName){ 0 };
  if (git.in_module && c3_git_is_module_name (names->entry))
    return C3_WALK_CONTINUE;
  if (git.part == C3_GIT_TOP)
    {
      note_git_place (self, names->real, C3_FILE_FOLDER);
      return C3_WALK_CONTINUE;
    }
  /* An SSH agent's socket may lie among the keys. */
  const gboolean holds_socket = names->problem == NULL && c3_places_any_within (plan->sockets, names->real)
                                && found->decision->scope == C3_SCOPE_BUILTIN;
  /* People link a file to /dev/null to silence it. */
  if (names->problem != NULL || names->type == C3_FILE_MISSING
      || (names->type == C3_FILE_SPECIAL && (names->entry_type == C3_FILE_LINK || holds_socket)))
    return C3_WALK_PRUNE;

  const gboolean holds_copies =
      plan->masks && names->type == C3_FILE_FOLDER && found->decision->mask.kind != C3_MASK_NONE;
  /* To one who overrides modes, a closed folder looks empty, and git would take its files as deleted. */
  const gboolean stays_visible = c3_places_any_within (plan->opened, names->real) || holds_copies
                                 || holds_socket
                                 || (plan->overrides_modes && names->entry_type == C3_FILE_FOLDER
                                     && c3_path_below (plan->project, names->real) != NULL);
  const gboolean is_hidden = found->decision->op == C3_OP_READ && !stays_visible;
  if (found->has_exceptions)
    return look_inside (self, names);
  /* Its data must stay writable. The rest is noted as the client's code. */
  if (!is_hidden && c3_places_find (plan->writable, names->real) != NULL
      && c3_plan_holds_client_data (plan, names->real))
    return C3_WALK_CONTINUE;
  const gboolean is_new = note (self, is_hidden, names->real, names->type, reason);
  if (is_hidden || names->type != C3_FILE_FOLDER)
    return C3_WALK_PRUNE;
  if (found->decision->op == C3_OP_READ)
    return look_inside (self, names);
  if (is_new)
    g_ptr_array_add (self->pending, g_strdup (names->real));
  return C3_WALK_PRUNE;
}

/* Only the folders of loose objects, as anything else there could be a submodule's folder or a secret. */
static gboolean
is_git_store (const C3Entry *folder, gpointer data)
{
  const Survey *self = data;
  return c3_git_is_loose_store (folder)
         && c3_policy_parse_git_name (self->planner->policy, folder->path).part == C3_GIT_DATA;
}

static gboolean
is_scanned (const C3Place *place)
{
  return place->type != C3_FILE_MISSING && place->kind != C3_PLACE_DEVICE && place->kind != C3_PLACE_CACHE
         && place->kind != C3_PLACE_SYSTEM;
}

static void
note_client_file (gpointer path, gpointer text, gpointer survey)
{
  const Survey *self = survey;
  if (!c3_plan_holds_client_data (self->planner->plan, path))
    note (survey, FALSE, path, text != NULL ? C3_FILE_REGULAR : C3_FILE_FOLDER,
          _ ("created for the client when the run starts"));
}

/* The walk meets such a file only by its real name. */
static void
note_links_to_extended_files (Survey *self)
{
  g_autoptr (GArray) sources = c3_policy_list_sources (self->planner->policy, NULL);
  for (guint i = 0; i < sources->len; i++)
    {
      const C3Config *config = g_array_index (sources, C3Source, i).config;
      g_autofree char *way = g_strdup (config->owner != NULL ? config->file : "");
      for (char *slash = NULL; (slash = strrchr (way, '/')) != NULL; *slash = '\0')
        if (g_file_test (way, G_FILE_TEST_IS_SYMLINK))
          note (self, FALSE, way, C3_FILE_LINK, _ ("a symlink on the path to a file that a config extends"));
    }
}

/* These hold whatever the rules say: c3's own state, the client's code, and what the launch makes for it. */
static void
note_fixed_names (Survey *self)
{
  const C3Planner *planner = self->planner;
  C3View *view = c3_policy_get_view (planner->policy);
  g_autoptr (C3Names) state = c3_view_resolve (view, planner->plan->home, C3_STATE_FOLDER);
  note (self, FALSE, state->real, state->type, _ ("c3's own state"));
  g_autoptr (GArray) code = c3_plan_list_client_code (planner->plan);
  for (guint i = 0; i < code->len; i++)
    note (self, FALSE, C3_PLACE_AT (code, i)->path, C3_PLACE_AT (code, i)->type,
          _ ("in the client's folder, but not one of its data files"));
  g_hash_table_foreach (planner->plan->client_files, note_client_file, self);
  note_links_to_extended_files (self);
}

static gboolean
is_guarded (const Survey *self, const char *folder, const char *name)
{
  g_autofree char *path = c3_path_join (folder, name);
  g_autoptr (C3Decision) decision = c3_policy_check (self->planner->policy, path, C3_OP_WRITE);
  return decision->verdict != C3_VERDICT_ALLOW;
}

/* No mount can cover a link, or a file that is missing. */
static void
note_way_to (const Survey *self, const char *path)
{
  g_autofree char *way = g_strdup (path);
  for (char *slash = NULL; (slash = strrchr (way, '/')) != NULL; *slash = '\0')
    {
      g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (self->planner->policy), "/", way);
      if (names->entry_type == C3_FILE_LINK
          || (names->entry_type == C3_FILE_MISSING && strcmp (way, path) == 0))
        note_git_place (self, names->entry, names->entry_type);
    }
}

/* The walk may have passed one of these before it met the repository that names it. */
static gboolean
scan_git_paths (Survey *self, const C3Scan *scan, GError **error)
{
  const C3Plan *plan = self->planner->plan;
  if (plan->git_folder != NULL && is_guarded (self, plan->git_folder, "commondir"))
    note_git_place (self, plan->git_folder, C3_FILE_FOLDER);
  g_autoptr (GPtrArray) paths = c3_policy_list_git_paths (self->planner->policy);
  for (guint i = 0; i < paths->len; i++)
    {
      const char *path = paths->pdata[i];
      if (c3_places_find (plan->writable, path) == NULL || !is_guarded (self, "/", path))
        continue;
      note_way_to (self, path);
      if (!c3_policy_scan (self->planner->policy, scan, path, error))
        return FALSE;
    }

  /* Only the builtin's switch, with both of its keys, opens the name that is tried here. */
  const GArray *switches = c3_policy_get_global (self->planner->policy)->switches;
  for (guint i = 0; i < switches->len; i++)
    {
      const C3Switch *entry = &g_array_index (switches, C3Switch, i);
      if (entry->only != NULL && entry->builtin != NULL && strcmp (entry->builtin->glob, C3_GIT_BUILTIN) == 0
          && !is_guarded (self, entry->only, ".git/commondir"))
        c3_places_add (plan->git_places, entry->only, C3_PLACE_GRANT, C3_FILE_MISSING, NULL);
    }
  return TRUE;
}

/* It holds the very secrets of a linked worktree's project. One that holds home is too large to look through.
 */
static void
queue_main_checkout (Survey *self)
{
  const C3Planner *planner = self->planner;
  g_autofree char *checkout = c3_git_get_main_checkout (&planner->git);
  if (checkout != NULL && c3_path_below (checkout, planner->plan->home) == NULL)
    g_ptr_array_add (self->pending, g_steal_pointer (&checkout));
}

static gboolean
scan_all (Survey *self, GError **error)
{
  const C3Plan *plan = self->planner->plan;
  C3Policy *policy = self->planner->policy;
  C3Scan scan = { C3_OP_WRITE, take_found, is_git_store, self, g_get_monotonic_time () + SCAN_BUDGET_US };
  for (guint i = 0; plan->reach == C3_REACH_PROJECT && i < plan->writable->len; i++)
    if (is_scanned (C3_PLACE_AT (plan->writable, i))
        && !c3_policy_scan (policy, &scan, C3_PLACE_AT (plan->writable, i)->path, error))
      return FALSE;
  /* A cache is too large to look through, but a rule may name a place in it. */
  if (plan->reach == C3_REACH_PROJECT
      && (!scan_git_paths (self, &scan, error) || !c3_policy_scan_named_places (policy, &scan, error)))
    return FALSE;

  scan.op = C3_OP_READ;
  queue_main_checkout (self);
  for (guint i = 0; i < plan->readable->len; i++)
    if (is_scanned (C3_PLACE_AT (plan->readable, i))
        && C3_PLACE_AT (plan->readable, i)->type == C3_FILE_FOLDER)
      g_ptr_array_add (self->pending, g_strdup (C3_PLACE_AT (plan->readable, i)->path));
  if (plan->reach == C3_REACH_PROJECT && !c3_policy_scan_named_places (policy, &scan, error))
    return FALSE;
  for (guint i = 0; i < self->pending->len; i++)
    if (!c3_policy_scan (policy, &scan, self->pending->pdata[i], error))
      return FALSE;
  if (plan->reach == C3_REACH_PROJECT)
    note_fixed_names (self);
  return TRUE;
}

static int
compare_places (gconstpointer a, gconstpointer b)
{
  return strcmp (((const C3Place *) a)->path, ((const C3Place *) b)->path);
}

/* A link can lead to a file before the scan meets the folder around it. */
static void
drop_within_hidden (GArray *places, GHashTable *hidden)
{
  for (guint i = places->len; i-- > 0;)
    {
      const char *path = C3_PLACE_AT (places, i)->path;
      g_autofree char *folder = g_path_get_dirname (path);
      if (!is_covered (hidden, folder))
        continue;
      g_hash_table_remove (hidden, path);
      g_array_remove_index (places, i);
    }
}

gboolean
c3_plan_names (C3Planner *self)
{
  C3Plan *plan = self->plan;
  if (!self->lists_names)
    return TRUE;

  g_autoptr (GHashTable) hidden = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) read_only = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) pending = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) queued = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Survey survey = { self, { hidden, read_only }, pending, queued };
  c3_policy_set_exemptions (self->policy, &(C3Exemptions){ .waives = waives, .data = plan });
  const gboolean is_done = scan_all (&survey, self->error);
  c3_policy_set_exemptions (self->policy, NULL);
  if (!is_done)
    {
      g_prefix_error (self->error, "%s ",
                      _ ("c3 cannot find all the protected files; try --backend broker."));
      return FALSE;
    }

  g_array_sort (plan->hidden, compare_places);
  g_array_sort (plan->read_only, compare_places);
  drop_within_hidden (plan->hidden, hidden);
  drop_within_hidden (plan->read_only, hidden);
  return TRUE;
}
