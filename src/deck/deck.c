#include "deck/deck.h"

#include "base/clock.h"
#include "base/i18n.h"
#include "base/path.h"
#include "stores/approvals/store.h"

#include <errno.h>
#include <unistd.h>

static void
free_session (C3DeckSession *self)
{
  g_ptr_array_unref (self->changes);
  g_free (self);
}

static void
free_project (C3DeckProject *self)
{
  g_free (self->root);
  g_free (self->name);
  g_free (self->problem);
  g_free (self->note);
  g_ptr_array_unref (self->sessions);
  g_clear_pointer (&self->leases, g_ptr_array_unref);
  g_clear_pointer (&self->sources, g_array_unref);
  c3_lease_store_free (self->store);
  g_free (self);
}

void
c3_deck_free (C3Deck *self)
{
  if (self == NULL)
    return;
  g_ptr_array_unref (self->projects);
  g_array_unref (self->sources);
  g_clear_pointer (&self->switches, g_array_unref);
  g_clear_pointer (&self->requests, g_ptr_array_unref);
  g_clear_pointer (&self->sessions, g_ptr_array_unref);
  g_ptr_array_unref (self->problems);
  g_free (self);
}

static const char *
get_home (const C3Deck *self)
{
  return c3_view_get_home (c3_policy_get_view (self->policy))->real;
}

/* Where @folder is shown. A repository nested in a project goes with the project that keeps its leases. */
static char *
find_root (const C3Deck *self, const char *folder, char **problem)
{
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (self->policy), NULL, folder);
  const char *cause = names->problem != NULL            ? names->problem
                      : access (names->real, R_OK) != 0 ? g_strerror (errno)
                      : names->type != C3_FILE_FOLDER   ? g_strerror (ENOTDIR)
                      : access (names->real, X_OK) != 0 ? g_strerror (errno)
                                                        : NULL;
  *problem = cause != NULL ? g_strdup_printf (_ ("The folder cannot be read: %s."), cause) : NULL;
  const C3Root *root = cause == NULL ? c3_policy_find_root (self->policy, names->real) : NULL;
  const C3Root *home = c3_leases_find_home (root);
  return g_strdup (home != NULL             ? home->path
                   : root != NULL           ? root->path
                   : names->problem == NULL ? names->real
                                            : folder);
}

static char *
read_project (const C3Deck *self, C3DeckProject *project)
{
  const C3Root *innermost = c3_policy_find_root (self->policy, project->root);
  project->sources = g_array_new (FALSE, FALSE, sizeof (C3Source));
  for (const C3Root *root = innermost; root != NULL; root = root->parent)
    for (guint i = 0; i < root->configs->len; i++)
      {
        const C3Source source = { root->configs->pdata[i], root };
        if (source.config->problem != NULL)
          return g_strdup (source.config->problem);
        g_array_append_val (project->sources, source);
      }

  if (c3_leases_check_enabled (self->policy, innermost, &project->note) != C3_LEASES_SOUND)
    {
      project->leases = g_ptr_array_new ();
      return NULL;
    }
  g_autoptr (GError) error = NULL;
  project->store = c3_lease_store_open (project->root, C3_STORE_READ, &error);
  if (project->store == NULL)
    return g_strdup (error->message);
  project->leases = c3_lease_table_list (c3_lease_store_get_table (project->store), NULL);
  return NULL;
}

static C3DeckProject *
find_project (C3Deck *self, GHashTable *by_root, const char *folder, gboolean may_add)
{
  g_autofree char *problem = NULL;
  g_autofree char *root = find_root (self, folder, &problem);
  C3DeckProject *project = g_hash_table_lookup (by_root, root);
  if (project != NULL || !may_add)
    return project;

  project = g_new0 (C3DeckProject, 1);
  project->root = g_steal_pointer (&root);
  project->sessions = g_ptr_array_new_with_free_func ((GDestroyNotify) free_session);
  const char *below_home = c3_path_below (get_home (self), project->root);
  project->name = below_home != NULL ? g_build_filename ("~", below_home, NULL) : g_strdup (project->root);
  project->problem = problem != NULL ? g_steal_pointer (&problem) : read_project (self, project);
  for (gint64 i = 0; i < (gint64) C3_HISTORY_HOURS; i++)
    project->hours[i].start = (self->time / C3_HOUR_S + 1 - (gint64) C3_HISTORY_HOURS + i) * C3_HOUR_S;
  g_hash_table_insert (by_root, project->root, project);
  g_ptr_array_add (self->projects, project);
  return project;
}

static void
add_activity (C3DeckProject *project, const C3Activity *activity)
{
  for (gsize i = 0; i < G_N_ELEMENTS (project->hours); i++)
    {
      const C3Hour hour = c3_activity_get_hour (activity, project->hours[i].start);
      project->hours[i].by_rule += hour.by_rule;
      project->hours[i].by_lease += hour.by_lease;
    }
  if (activity->last_refusal != NULL
      && (project->last_refusal == NULL
          || strcmp (activity->last_refusal->time, project->last_refusal->time) > 0))
    project->last_refusal = activity->last_refusal;
}

guint
c3_deck_project_count_refusals (const C3DeckProject *self, guint last_hours)
{
  guint total = 0;
  for (gsize i = G_N_ELEMENTS (self->hours) - last_hours; i < G_N_ELEMENTS (self->hours); i++)
    total += self->hours[i].by_rule + self->hours[i].by_lease;
  return total;
}

static int
rank (const C3DeckProject *project)
{
  return project->problem != NULL ? 1 : project->leases->len > 0 ? 0 : 2;
}

static int
busy_first (gconstpointer first, gconstpointer second)
{
  const C3DeckProject *a = *(const C3DeckProject *const *) first;
  const C3DeckProject *b = *(const C3DeckProject *const *) second;
  return rank (a) != rank (b) ? rank (a) - rank (b) : strcmp (a->root, b->root);
}

static void
gather_projects (C3Deck *self, C3History *history, const char *const *folders, GHashTable *by_root)
{
  const gboolean discovers = folders[0] == NULL;
  for (; *folders != NULL; folders++)
    find_project (self, by_root, *folders, TRUE);
  const C3Root *here = c3_leases_find_home (c3_policy_get_project (self->policy));
  if (discovers && here != NULL)
    find_project (self, by_root, here->path, TRUE);

  g_autoptr (GError) error = NULL;
  self->knows_refusals = c3_history_update (history, &error);
  if (error != NULL)
    g_ptr_array_add (self->problems, g_strdup_printf (_ ("c3 cannot show the refusals. %s"), error->message));
  if (c3_history_met_damage (history))
    g_ptr_array_add (
        self->problems,
        g_strdup (_ ("Some lines of the audit log are not valid records. Run `c3 audit verify`.")));

  GHashTableIter iter;
  g_hash_table_iter_init (&iter, c3_history_get_projects (history));
  for (gpointer root, activity; g_hash_table_iter_next (&iter, &root, &activity);)
    {
      C3DeckProject *project = find_project (self, by_root, root, discovers);
      if (project != NULL)
        add_activity (project, activity);
    }
  if (discovers)
    g_ptr_array_sort (self->projects, busy_first);
}

/* With @by_root, only those of its projects. */
static void
gather_requests (C3Deck *self, GHashTable *by_root)
{
  g_autoptr (GError) error = NULL;
  self->requests = c3_requests_list (get_home (self), &error);
  if (self->requests == NULL)
    g_ptr_array_add (self->problems,
                     g_strdup_printf (_ ("c3 cannot show the waiting requests. %s"), error->message));
  for (guint i = self->requests != NULL ? self->requests->len : 0; i-- > 0;)
    {
      const C3Request *request = self->requests->pdata[i];
      if (request->state != C3_REQUEST_WAITING
          || (by_root != NULL && request->project != NULL
              && find_project (self, by_root, request->project, FALSE) == NULL))
        g_ptr_array_remove_index (self->requests, i);
    }
}

static void
add_change (C3DeckProject *project, const C3Session *session, C3Change *change)
{
  C3DeckSession *first = project->sessions->len > 0 ? project->sessions->pdata[0] : NULL;
  if (first == NULL || first->session != session)
    {
      first = g_memdup2 (&(C3DeckSession){ session, g_ptr_array_new () }, sizeof *first);
      g_ptr_array_insert (project->sessions, 0, first);
    }
  g_ptr_array_add (first->changes, change);
  first->counts[c3_change_get_kind (change)]++;
}

static void
gather_changes (C3Deck *self, GHashTable *by_root)
{
  g_autoptr (GError) error = NULL;
  if ((self->sessions = c3_sessions_load (self->policy, &error)) == NULL)
    g_ptr_array_add (self->problems, g_strdup_printf (_ ("c3 cannot show the changes. %s"), error->message));
  g_autoptr (GHashTable) by_folder = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; self->sessions != NULL && i < self->sessions->len; i++)
    {
      const C3Session *session = self->sessions->pdata[i];
      g_autoptr (GPtrArray) all = c3_session_select (session, (const char *const[]){ "/", NULL });
      g_autoptr (GPtrArray) shown = c3_changes_without_parents (all);
      if (session->damage != NULL)
        g_ptr_array_add (self->problems, g_strdup (session->damage));
      for (guint j = 0; session->damage == NULL && j < shown->len; j++)
        {
          C3Change *change = shown->pdata[j];
          g_autofree char *folder = g_strndup (change->path, change->project_length);
          if (!g_hash_table_contains (by_folder, folder))
            g_hash_table_insert (by_folder, g_strdup (folder), find_project (self, by_root, folder, FALSE));
          C3DeckProject *project = g_hash_table_lookup (by_folder, folder);
          if (project != NULL)
            add_change (project, session, change);
        }
    }
}

static void
gather_shared_rules (C3Deck *self)
{
  self->sources = c3_policy_list_sources (self->policy, NULL);
  for (guint i = self->sources->len; i-- > 0;)
    {
      const C3Source *source = &g_array_index (self->sources, C3Source, i);
      if (source->root != NULL)
        g_array_remove_index (self->sources, i);
      else if (source->config->problem != NULL)
        g_ptr_array_add (self->problems,
                         g_strdup_printf (_ ("Every access is refused. %s"), source->config->problem));
    }
  if (c3_policy_get_global (self->policy)->problem == NULL)
    self->switches = c3_switches_list (self->policy);
}

C3Deck *
c3_deck_gather (C3Policy *policy, C3History *history, const char *const *folders)
{
  C3Deck *self = g_new0 (C3Deck, 1);
  self->policy = policy;
  self->time = c3_clock_now ();
  self->projects = g_ptr_array_new_with_free_func ((GDestroyNotify) free_project);
  self->problems = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) by_root = g_hash_table_new (g_str_hash, g_str_equal);
  gather_shared_rules (self);
  gather_projects (self, history, folders, by_root);
  gather_changes (self, by_root);
  gather_requests (self, folders[0] != NULL ? by_root : NULL);
  return self;
}
