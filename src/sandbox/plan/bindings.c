/* The secrets that c3-proxy puts into requests, and the hosts that get them. */
#include "sandbox/plan/plan-private.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/config/binding.h"
#include "sandbox/plan/copies.h"
#include "secrets/secret.h"

#include <string.h>

void
c3_plan_add_binding (C3Plan *self, const C3Binding *binding)
{
  for (guint i = 0; i < self->bindings->len; i++)
    {
      const C3Binding *known = C3_BINDING_AT (self, i);
      if (strcmp (known->host, binding->host) == 0 && strcmp (known->key, binding->key) == 0
          && g_strcmp0 (known->file, binding->file) == 0)
        return;
    }
  C3Binding copy = *binding;
  copy.host = g_strdup (binding->host);
  copy.file = g_strdup (binding->file);
  copy.key = g_strdup (binding->key);
  copy.reason = g_strdup (binding->reason);
  g_array_append_val (self->bindings, copy);
}

/* One key on its way to one host. */
typedef struct
{
  C3Binding binding;
  gboolean is_bound;
  char *obstacle; /* The first reason why a place that may have the key did not give it. */
} Search;

/* Takes @sentence. */
static void
note_obstacle (Search *self, char *sentence)
{
  if (self->obstacle == NULL)
    self->obstacle = sentence;
  else
    g_free (sentence);
}

static void
bind_variable (C3Plan *plan, Search *search)
{
  const char *key = search->binding.key;
  const char *value = g_getenv (key);
  if (value != NULL && *value == '\0')
    note_obstacle (search, g_strdup_printf (_ ("The variable %s is empty."), key));
  if (value == NULL || *value == '\0')
    return;
  g_autofree char *stand_in = c3_stand_in_new (NULL, key, value);
  c3_environment_set (plan->environment, key, stand_in);
  c3_plan_add_binding (plan, &search->binding);
  search->is_bound = TRUE;
}

/* Why programs in the run get no masked copy of the file, or NULL. */
static char *
explain_no_copy (const C3Planner *self, const C3Decision *decision, const char *name)
{
  const C3Config *veto = NULL;
  c3_policy_masks (self->policy, C3_MASKING_ON, &veto);
  if (decision->verdict == C3_VERDICT_ALLOW || c3_places_find (self->plan->opened, decision->file) != NULL)
    return g_strdup_printf (_ ("Programs in a run can read the real %s, so its secrets have no stand-ins."),
                            name);
  if (!g_file_test (decision->file, G_FILE_TEST_IS_REGULAR))
    return g_strdup_printf (_ ("%s is missing, or is not a regular file."), name);
  if (decision->effect != C3_EFFECT_MASK || c3_mask_is_preset (decision->mask.kind))
    {
      g_autofree char *rule = c3_plan_explain (decision);
      return g_strdup_printf (_ ("%s has no masked copy under this rule: %s."), name, rule);
    }
  if (!c3_plan_reaches (self->plan, decision->file))
    return g_strdup_printf (_ ("%s is hidden from this run."), name);
  /* The file is not named, as its keys are not read, and the key may be in another. */
  if (veto != NULL || self->request->masking == C3_MASKING_OFF)
    return g_strdup_printf (
        _ ("A key of a file can be bound only through the file's masked copy, and %s turns masking off."),
        veto != NULL ? veto->file : "--no-mask");
  return NULL;
}

/* Through a link, a repository could choose which of the person's files gives the value. */
static gboolean
is_projects_way_out (const C3Planner *self, const C3Names *names)
{
  const char *name = self->checkout != NULL ? c3_path_below (self->checkout->path, names->entry) : NULL;
  C3TrackedFile tracked;
  return name != NULL && c3_path_below (self->checkout->path, names->real) == NULL
         && c3_git_index_find (self->index, name, &tracked) != C3_GIT_NO;
}

static void
bind_in_file (const C3Planner *self, const C3Names *names, const C3Decision *decision, Search *search)
{
  C3Plan *plan = self->plan;
  const char *wanted = search->binding.key;
  g_autofree char *name = c3_path_abbreviate (decision->file, plan->cwd, plan->home);
  char *obstacle =
      is_projects_way_out (self, names)
          ? g_strdup_printf (_ ("A symlink that git tracks leads out of the project, to %s."), name)
          : explain_no_copy (self, decision, name);
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) keys =
      obstacle == NULL ? c3_copy_list_keys (plan, decision->file, decision->mask.kind, C3_BINDER_NONE, &error)
                       : NULL;
  if (keys == NULL)
    {
      note_obstacle (search, obstacle != NULL ? obstacle : g_strdup (error->message));
      return;
    }
  if (c3_key_notes_find (keys, wanted) == NULL)
    return;
  if ((obstacle = c3_key_notes_explain (keys, wanted, name)) != NULL)
    {
      note_obstacle (search, obstacle);
      return;
    }
  C3Binding binding = search->binding;
  binding.file = decision->file;
  binding.format = decision->mask.kind;
  c3_plan_add_binding (plan, &binding);
  search->is_bound = TRUE;
}

static void
bind_in_folder (const C3Planner *self, const char *folder, Search *search)
{
  g_autoptr (GDir) listing = g_dir_open (folder, 0, NULL);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  for (const char *name = NULL; listing != NULL && (name = g_dir_read_name (listing)) != NULL;)
    g_ptr_array_add (paths, c3_path_join (folder, name));
  c3_texts_sort (paths);
  for (guint i = 0; i < paths->len; i++)
    {
      g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (self->policy), "/", paths->pdata[i]);
      if (names->problem != NULL || names->type == C3_FILE_FOLDER || names->type == C3_FILE_MISSING)
        continue;
      g_autoptr (C3Decision) decision = c3_policy_decide_alone (self->policy, names, C3_OP_READ);
      if (decision->mask.kind == C3_MASK_DOTENV || g_str_has_suffix (paths->pdata[i], "/.env"))
        bind_in_file (self, names, decision, search);
    }
}

/* Folders beside the way are left out: there the same name may be another vendor's key. */
static void
bind_in_project (const C3Planner *self, Search *search)
{
  g_autofree char *folder = g_strdup (self->plan->cwd);
  while (c3_path_below (self->plan->project, folder) != NULL)
    {
      bind_in_folder (self, folder, search);
      if (strcmp (folder, self->plan->project) == 0)
        break;
      char *slash = strrchr (folder, '/');
      slash[slash == folder] = '\0';
    }
}

static gboolean
bind_flag (C3Planner *self, const char *flag)
{
  const char *sign = strrchr (flag, '@');
  g_autofree char *key = g_strndup (flag, sign != NULL ? sign - flag : 0);
  C3Host host;
  /* The text is not repeated, as it may be the secret itself. */
  if (!c3_key_is_name (key))
    return c3_fail (self->error, C3_ERROR_INVALID,
                    _ ("--secret takes the name of a key and a host, such as API_KEY@api.example.com."));
  if (!c3_bound_host_parse (sign + 1, &host, self->error) || !c3_plan_admit_host (self, &host))
    {
      g_prefix_error (self->error, "--secret %s: ", key);
      return FALSE;
    }

  g_autofree char *name = c3_host_format (&host);
  Search search = { { name, .key = key, .reason = (char *) "--secret", .origin = C3_BINDING_FLAG } };
  bind_in_project (self, &search);
  bind_variable (self->plan, &search);
  g_autofree char *obstacle = search.obstacle;
  return search.is_bound
         || c3_fail (self->error, C3_ERROR_NOT_FOUND, _ ("%s cannot be bound. %s"), key,
                     obstacle != NULL ? obstacle
                                      : _ ("The name is neither an environment variable nor a key of a .env "
                                           "file in the working directory or above it in the project."));
}

/* A .env file serves the project that holds it, those below its folder, and their worktrees. A tool's file
 * serves all. */
static gboolean
serves_project (const C3Planner *self, const char *file, const C3Decision *decision)
{
  g_autofree char *folder = g_path_get_dirname (file);
  g_autofree char *checkout = c3_git_get_main_checkout (&self->git);
  const C3Builtin *builtin = decision->match.builtin;
  return (builtin != NULL && builtin->glob[0] == '~') || c3_path_below (self->plan->project, file) != NULL
         || c3_path_below (folder, self->plan->cwd) != NULL
         || (checkout != NULL && strcmp (checkout, folder) == 0);
}

/* It was made for many runs, so what stands in its way stops none. */
static void
bind_lasting (const C3Planner *self, const C3BindingEntry *entry)
{
  Search search = { { entry->host, .key = entry->key, .reason = (char *) "c3 secrets bind",
                      .origin = C3_BINDING_LASTING } };
  g_autoptr (C3Names) names =
      entry->file != NULL ? c3_view_resolve (c3_policy_get_view (self->policy), "/", entry->file) : NULL;
  g_autoptr (C3Decision) decision =
      entry->file != NULL ? c3_policy_check (self->policy, entry->file, C3_OP_READ) : NULL;
  if (!c3_plan_reaches_host (self->plan, &search.binding)
      || (decision != NULL ? !serves_project (self, entry->file, decision) : g_getenv (entry->key) == NULL))
    return;

  const C3Claim claim = c3_binding_entry_claim (entry, c3_policy_get_global (self->policy)->file);
  const char *unattested = c3_binding_explain (c3_policy_attest (self->policy, &claim));
  if (unattested != NULL)
    note_obstacle (&search, g_strdup (_ (unattested)));
  else if (decision == NULL)
    bind_variable (self->plan, &search);
  else if (names->problem != NULL || strcmp (names->entry, entry->file) != 0)
    note_obstacle (
        &search, g_strdup (_ ("The path of the key's file now leads to another place. Bind the key again.")));
  else
    bind_in_file (self, names, decision, &search);
  g_autofree char *obstacle = search.obstacle;
  if (!search.is_bound)
    c3_plan_add_gap (self->plan, C3_GAP_KNOWN, _ ("The binding of %s to %s is inert. %s"), entry->key,
                     entry->host, obstacle != NULL ? obstacle : _ ("The binding's file has no such key."));
}

gboolean
c3_plan_bindings (C3Planner *self)
{
  const C3PlanRequest *request = self->request;
  if (request->reach != C3_REACH_PROJECT || request->binds_nothing || self->plan->network == C3_NETWORK_NONE)
    return TRUE;
  for (const char *const *flag = request->secrets; flag != NULL && *flag != NULL; flag++)
    if (!bind_flag (self, *flag))
      return FALSE;
  const GArray *entries = c3_policy_get_global (self->policy)->bindings;
  for (guint i = 0; i < entries->len; i++)
    bind_lasting (self, &g_array_index (entries, C3BindingEntry, i));
  c3_plan_bind_credentials (self);
  return TRUE;
}

void
c3_plan_withhold_bindings (C3Plan *self)
{
  c3_npm_settings_clear (&self->npm);
  for (guint i = 0; i < self->bindings->len;)
    {
      const C3Binding *binding = C3_BINDING_AT (self, i);
      if (binding->file == NULL)
        {
          i++;
          continue;
        }
      g_autofree char *name = c3_path_abbreviate (binding->file, self->cwd, self->home);
      if (binding->origin != C3_BINDING_FILE)
        c3_plan_add_gap (self, binding->origin == C3_BINDING_FLAG ? C3_GAP_UNENFORCED : C3_GAP_KNOWN,
                         _ ("%s of %s is not bound, because this back end serves no masked copies. It can "
                            "bind only environment variables."),
                         binding->key, name);
      g_array_remove_index (self->bindings, i);
    }
}
