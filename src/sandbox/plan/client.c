/* A client's own folders. They are read-only but for the names that its profile lists, so that a file which a
 * later version runs or obeys is safe before c3 has heard of it. */
#include "sandbox/plan/plan-private.h"

#include "base/expand.h"
#include "base/i18n.h"
#include "base/path.h"

#include <fnmatch.h>
#include <string.h>

/* The folder that holds @name, by either of its spellings, or NULL. */
static const C3ClientFolder *
find_folder (const C3Plan *plan, const char *name, const char **rest)
{
  for (guint i = 0; i < plan->client_folders->len; i++)
    {
      const C3ClientFolder *folder = &g_array_index (plan->client_folders, C3ClientFolder, i);
      if ((*rest = c3_path_below (folder->real, name)) != NULL
          || (*rest = c3_path_below (folder->absolute, name)) != NULL)
        return folder;
    }
  return NULL;
}

static C3ClientPart
find_part (const C3Plan *plan, const char *name)
{
  const char *rest = NULL;
  const C3ClientFolder *folder = find_folder (plan, name, &rest);
  for (const C3ProfileEntry *entry = folder != NULL ? folder->entries : NULL;
       entry != NULL && entry->pattern != NULL; entry++)
    if (fnmatch (entry->pattern, rest,
                 FNM_PATHNAME | FNM_LEADING_DIR | (entry->part == C3_CLIENT_CODE ? FNM_CASEFOLD : 0))
        == 0)
      return entry->part;
  return C3_CLIENT_CODE;
}

gboolean
c3_plan_is_client_code (const C3Plan *self, const char *path)
{
  const C3Place *place = self->client != NULL ? c3_places_find (self->writable, path) : NULL;
  if (place == NULL || place->kind != C3_PLACE_CLIENT)
    return place != NULL && place->kind == C3_PLACE_SESSIONS && strcmp (place->path, path) == 0;
  const C3ClientPart part = find_part (self, path);
  return part != C3_CLIENT_DATA && part != C3_CLIENT_LOGIN;
}

static gboolean
is_in_project (const C3Plan *plan, const char *name)
{
  const C3Place *place = c3_places_find (plan->writable, name);
  return place != NULL && place->kind == C3_PLACE_PROJECT;
}

gboolean
c3_plan_exempts_client (const C3Plan *self, const C3Rule *rule, const char *name, C3Op op)
{
  switch (find_part (self, name))
    {
    case C3_CLIENT_LOGIN:
      return TRUE;
    case C3_CLIENT_FIXED_LOGIN:
      return op == C3_OP_READ;
    case C3_CLIENT_DATA:
    case C3_CLIENT_SESSIONS:
      /* A project that lies among the data keeps its rules. */
      return rule->kind == C3_KIND_CONFIRM && !is_in_project (self, name);
    default:
      /* A write to a folder only sets its mode or times, which a client does to those around its data. */
      return rule->kind == C3_KIND_CONFIRM && op == C3_OP_WRITE && c3_plan_holds_client_data (self, name)
             && !is_in_project (self, name);
    }
}

gboolean
c3_plan_holds_client_data (const C3Plan *self, const char *folder)
{
  const char *rest = NULL;
  const C3ClientFolder *own = find_folder (self, folder, &rest);
  for (const C3ProfileEntry *entry = own != NULL ? own->entries : NULL;
       entry != NULL && entry->pattern != NULL; entry++)
    if (*rest == '\0' || (g_str_has_prefix (entry->pattern, rest) && entry->pattern[strlen (rest)] == '/'))
      return TRUE;
  return FALSE;
}

/* The profile and the plan's places bound the recursion. A folder that cannot be listed counts as a whole. */
static void
list_code (const C3Plan *plan, const char *path, C3FileType type, GArray *code)
{
  if (!c3_plan_is_client_code (plan, path) || c3_places_find (plan->writable, path)->kind != C3_PLACE_CLIENT)
    return;
  const gboolean is_mixed =
      type == C3_FILE_FOLDER
      && (c3_plan_holds_client_data (plan, path) || c3_places_any_within (plan->writable, path));
  g_autoptr (C3Listing) listing = is_mixed ? c3_listing_new (path) : NULL;
  if (listing == NULL && (!is_mixed || g_file_test (path, G_FILE_TEST_EXISTS)))
    c3_places_add (code, path, C3_PLACE_CLIENT, type, NULL);
  for (guint i = 0; listing != NULL && i < listing->children->len; i++)
    {
      const C3Child *child = &g_array_index (listing->children, C3Child, i);
      g_autofree char *below = c3_path_join (path, child->name);
      list_code (plan, below, child->type, code);
    }
}

GArray *
c3_plan_list_client_code (const C3Plan *self)
{
  GArray *code = c3_places_new ();
  for (guint i = 0; i < self->client_folders->len; i++)
    list_code (self, g_array_index (self->client_folders, C3ClientFolder, i).real, C3_FILE_FOLDER, code);
  return code;
}

static gboolean
waives (const C3Rule *rule, const char *name, C3Op op, gpointer plan)
{
  return rule->builtin != NULL && c3_plan_exempts_client (plan, rule, name, op);
}

static gboolean
allows (const C3Planner *self, const C3Names *names, C3Op op)
{
  c3_policy_set_exemptions (self->policy, &(C3Exemptions){ .waives = waives, .data = self->plan });
  g_autoptr (C3Decision) decision = c3_policy_decide_alone (self->policy, names, op);
  c3_policy_set_exemptions (self->policy, NULL);
  return decision->verdict == C3_VERDICT_ALLOW;
}

static void
add_entry (const C3Planner *self, const char *folder, const C3ProfileEntry *entry)
{
  C3Plan *plan = self->plan;
  if (entry->part == C3_CLIENT_CODE || entry->part == C3_CLIENT_DATA)
    return;
  /* A login's pattern also covers its drafts. */
  g_autofree char *name = g_strndup (entry->pattern, strcspn (entry->pattern, "*"));
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (self->policy), folder, name);
  if (entry->part != C3_CLIENT_SESSIONS && names->type != C3_FILE_MISSING && allows (self, names, C3_OP_READ))
    c3_places_add (plan->logins, names->real, C3_PLACE_LOGIN, names->type,
                   entry->part == C3_CLIENT_LOGIN
                       ? _ ("the client's own login, which any program in the run can read and replace")
                       : _ ("the client's own login, which any program in the run can read"));
  if (entry->part == C3_CLIENT_SESSIONS && g_strcmp0 (names->real, names->absolute) == 0
      && (names->type == C3_FILE_FOLDER || names->type == C3_FILE_MISSING)
      && c3_places_find (plan->writable, folder) != NULL && allows (self, names, C3_OP_WRITE))
    c3_places_add (
        plan->writable, names->real, C3_PLACE_SESSIONS, names->type,
        _ ("only files that the run creates there, because other sessions execute the other files"));
}

/* A variable or a link may point it anywhere, so one that holds home, or is the project, is not added. */
static void
add_folder (const C3Planner *self, const C3ProfileFolder *folder)
{
  C3Plan *plan = self->plan;
  g_autofree char *path = c3_path_expand (folder->path, plan->home);
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (self->policy), "/", path);
  if (names->problem != NULL)
    return;
  const C3ClientFolder own = { g_strdup (names->absolute), g_strdup (names->real), folder->entries };
  g_array_append_val (plan->client_folders, own);
  if (c3_path_below (names->real, plan->home) == NULL && strcmp (names->real, plan->project) != 0
      && allows (self, names, C3_OP_WRITE))
    c3_places_add (plan->writable, names->real, C3_PLACE_CLIENT, names->type,
                   _ ("only the client's data, such as its history, sessions and logs"));
  for (const C3ProfileEntry *entry = folder->entries; entry->pattern != NULL; entry++)
    add_entry (self, names->real, entry);
}

static void
add_file (const C3Planner *self, const C3ProfileFile *file)
{
  g_autofree char *path = c3_path_expand (file->path, self->plan->home);
  if (path == NULL)
    return;
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (self->policy), self->plan->project, path);
  g_autofree char *folder = g_path_get_dirname (names->absolute);
  const gboolean is_due =
      path[0] == '/'
      || (g_file_test (folder, G_FILE_TEST_IS_DIR) && g_strcmp0 (names->real, names->absolute) == 0);
  if (is_due && names->problem == NULL && names->entry_type == C3_FILE_MISSING)
    g_hash_table_insert (self->plan->client_files, g_strdup (names->real), (gpointer) file->text);
}

void
c3_plan_add_client (const C3Planner *self)
{
  for (const C3ProfileFolder *folder = self->plan->client->state; folder->path != NULL; folder++)
    add_folder (self, folder);
  for (const C3ProfileFile *file = self->plan->client->files; file->path != NULL; file++)
    add_file (self, file);
}
