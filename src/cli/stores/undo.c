#include "base/error.h"
#include "base/i18n.h"
#include "base/lock.h"
#include "cli/commands.h"
#include "cli/stores/sessions.h"
#include "stores/leases/batch.h"

#include <string.h>
#include <unistd.h>

#define LOCK_WAIT_MS 2000
#define N_SPELLINGS 3 /* Of each path that is typed. */

typedef struct
{
  C3Cli *cli;
  C3UndoStore store;
  gboolean forces;
  GPtrArray *sessions;
  GPtrArray *paths; /* Absolute, and NULL-terminated. */
  const C3Session *session;
  const C3Session *resumed; /* An undo of it that was cut short, or NULL. */
  GArray *steps;
} Undo;

static void
clear_undo (Undo *self)
{
  g_clear_pointer (&self->steps, g_array_unref);
  g_clear_pointer (&self->paths, g_ptr_array_unref);
  g_clear_pointer (&self->sessions, g_ptr_array_unref);
  c3_undo_store_clear (&self->store);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Undo, clear_undo)

static gboolean
resolve_paths (Undo *self, gboolean takes_any_project, GError **error)
{
  C3Policy *policy = c3_cli_get_policy (self->cli);
  self->paths = g_ptr_array_new_with_free_func (g_free);
  for (char **typed = self->cli->operands; *typed != NULL; typed++)
    {
      /* It may be a link, or lie behind one, that the session has made or that it has written through. */
      g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (policy), NULL, *typed);
      const char *const spellings[N_SPELLINGS] = { names->absolute, names->entry, names->real };
      if (**typed == '\0')
        return c3_cli_fail_usage (self->cli, error, _ ("One of the paths is empty."));
      for (gsize i = 0; i < N_SPELLINGS; i++)
        g_ptr_array_add (self->paths, g_strdup (spellings[i] != NULL ? spellings[i] : *typed));
    }
  if (self->paths->len == 0)
    g_ptr_array_add (self->paths, g_strdup (takes_any_project ? "/" : c3_policy_get_project (policy)->path));
  g_ptr_array_add (self->paths, NULL);
  return TRUE;
}

static GPtrArray *
select_changes (const Undo *self, const C3Session *session)
{
  return c3_session_select (session, (const char *const *) self->paths->pdata);
}

static void
plan (Undo *self, const C3Session *session)
{
  g_autoptr (GPtrArray) changes = select_changes (self, session);
  g_clear_pointer (&self->steps, g_array_unref);
  self->session = session;
  self->steps = c3_undo_plan (changes, self->forces);
}

static guint
count (const Undo *self, C3StepState first, C3StepState last, gboolean with_folders)
{
  guint n = 0;
  for (guint i = 0; i < self->steps->len; i++)
    {
      const C3UndoStep *step = C3_STEP_AT (self->steps, i);
      n += step->state >= first && step->state <= last
           && (with_folders || !c3_change_is_of_folder (step->change));
    }
  return n;
}

/* One that is damaged counts if it may be meant, or the undo would take an earlier one by surprise. */
static const C3Session *
find_latest (const Undo *self)
{
  for (guint i = self->sessions->len; i-- > 0;)
    {
      const C3Session *session = self->sessions->pdata[i];
      g_autoptr (GPtrArray) changes = select_changes (self, session);
      if (changes->len > 0
          || (session->damage != NULL
              && c3_session_may_touch (session, (const char *const *) self->paths->pdata)))
        return session;
    }
  return NULL;
}

/* An undo is undone only once it is complete. Till then the next one goes on with the same session. */
static gboolean
choose (Undo *self, const char *id, GError **error)
{
  const C3Session *latest = find_latest (self);
  const C3Session *chosen = id != NULL ? c3_sessions_find (self->sessions, id, error) : latest;
  if (chosen == NULL && id == NULL)
    c3_fail (error, C3_ERROR_REFUSED, "%s",
             self->cli->operands[0] != NULL
                 ? _ ("No recorded session has changed the paths that you named. `c3 changes` lists the "
                      "recorded changes.")
                 : _ ("There is nothing to undo: c3 has recorded no changes in this project."));
  if (chosen == NULL)
    return FALSE;
  const C3Session *undone = latest != NULL && latest->damage == NULL && *latest->header.undone != '\0'
                                ? c3_sessions_find (self->sessions, latest->header.undone, NULL)
                                : NULL;
  if (undone != NULL && undone->damage == NULL && (id == NULL || chosen == undone))
    {
      plan (self, undone);
      self->resumed = latest->is_finished ? NULL : latest;
      if (id != NULL || self->resumed != NULL || count (self, C3_STEP_READY, C3_STEP_READY, FALSE) > 0)
        return TRUE;
    }
  plan (self, chosen);
  if (chosen->damage != NULL)
    return c3_fail (error, C3_ERROR_INVALID, "%s", chosen->damage);
  return self->steps->len > 0
         || c3_fail (error, C3_ERROR_REFUSED,
                     _ ("The session %s has not changed the paths that you named. `c3 changes` lists what it "
                        "has changed."),
                     chosen->header.session);
}

/* A mistyped path would else look as if it had been put back. */
static gboolean
check_operands (const Undo *self, GError **error)
{
  for (guint i = 0; self->cli->operands[i] != NULL; i++)
    {
      char *const *own = (char *const *) self->paths->pdata + (gsize) i * N_SPELLINGS;
      g_autoptr (GPtrArray) changes =
          c3_session_select (self->session, (const char *const[]){ own[0], own[1], own[2], NULL });
      if (changes->len == 0)
        return c3_fail (error, C3_ERROR_REFUSED,
                        _ ("The session %s has not changed %s. Nothing was changed."),
                        self->session->header.session, self->cli->operands[i]);
    }
  return TRUE;
}

static gboolean
honour_leases (const Undo *self, GError **error)
{
  C3Policy *policy = c3_cli_get_policy (self->cli);
  g_autoptr (GArray) batch = c3_lease_batch_new ();
  const C3Root *innermost = NULL;
  for (guint i = 0; i < self->steps->len; i++)
    {
      C3UndoStep *step = C3_STEP_AT (self->steps, i);
      C3LeaseTarget target = { .data = step };
      if (step->state != C3_STEP_READY
          || (innermost = c3_lease_locate (policy, step->change->path, &target)) == NULL)
        continue;
      if (c3_leases_check_enabled (policy, innermost, NULL) == C3_LEASES_SOUND)
        c3_lease_batch_add (batch, innermost, &target);
      else
        c3_lease_target_clear (&target);
    }
  if (!c3_lease_batch_open (batch, C3_STORE_READ, error))
    return FALSE;

  g_autoptr (C3Holder) holder = c3_holder_new (self->session->header.session, "");
  g_autoptr (GArray) conflicts = c3_lease_batch_find (batch, c3_lease_table_find_conflicts, holder);
  for (guint i = 0; i < conflicts->len; i++)
    {
      const C3LeaseMatch *match = &g_array_index (conflicts, C3LeaseMatch, i);
      C3UndoStep *step = match->target->data;
      if (step->state == C3_STEP_READY)
        step->problem = g_strdup (match->lease->session);
      step->state = C3_STEP_LEASED;
    }
  return TRUE;
}

static void
show (const Undo *self)
{
  g_autoptr (GPtrArray) shown = c3_steps_list_shown (self->steps);
  if (self->resumed != NULL)
    c3_print_line (C3_STYLE_WARNING, "%s", _ ("The last undo was cut short, so c3 continues it."));
  c3_print_session (self->session);
  for (guint i = 0; i < shown->len; i++)
    c3_print_step (self->cli, shown->pdata[i]);
}

static gboolean
confirm (const Undo *self, GError **error)
{
  if (!c3_has_terminal ())
    return c3_fail (
        error, C3_ERROR_REFUSED,
        _ ("c3 has no terminal on which to ask you, so confirm with --yes. Nothing was changed."));
  return (c3_cli_confirm (_ ("Undo these changes?"))
          || c3_fail (error, C3_ERROR_REFUSED, _ ("Nothing was changed.")))
         && honour_leases (self, error);
}

/* It is logged first, so that one that is cut short is in the log too. */
static gboolean
perform (const Undo *self, const char *id, GError **error)
{
  const char *undone = self->session->header.session;
  g_autofree char *detail = g_strdup_printf (
      "%u of %u changes, as %s", count (self, C3_STEP_READY, C3_STEP_READY, TRUE), self->steps->len, id);
  c3_cli_record (self->cli, &(C3AuditRecord){ .event = c3_event_name (C3_EVENT_UNDO),
                                              .op = "undo",
                                              .session = undone,
                                              .detail = detail });
  g_autoptr (C3Journal) journal = c3_journal_new (&self->store, id, "undo", undone);
  if (c3_undo_perform (self->steps, self->session, journal, c3_cli_get_policy (self->cli), error))
    return TRUE;
  g_prefix_error (error, "%s ",
                  _ ("Nothing was changed, because c3 could not save the current files, which it needs to "
                     "reverse the undo."));
  return FALSE;
}

static int
report (const Undo *self, const char *id)
{
  C3Exit status = C3_EXIT_OK;
  g_autoptr (GPtrArray) shown = c3_steps_list_shown (self->steps);
  guint n_done = 0;
  for (guint i = 0; i < shown->len; i++)
    n_done += ((const C3UndoStep *) shown->pdata[i])->state == C3_STEP_DONE;
  if (count (self, C3_STEP_DONE, C3_STEP_DONE, TRUE) > 0)
    c3_print_line (C3_STYLE_GOOD, _ ("Put back %u of %u. To reverse this undo, run `c3 undo --session %s`."),
                   n_done, shown->len, id);
  else
    c3_print_line (C3_STYLE_PLAIN, "%s", _ ("Nothing was put back."));
  c3_flush_output ();

  for (guint i = 0; i < self->steps->len; i++)
    {
      const C3UndoStep *step = C3_STEP_AT (self->steps, i);
      g_autofree char *note = step->state != C3_STEP_NEEDLESS ? c3_step_explain (step) : NULL;
      if (note == NULL)
        continue;
      g_autofree char *name = c3_cli_abbreviate (self->cli, step->change->path);
      c3_print_problem (step->state == C3_STEP_DONE ? "%s: %s." : _ ("Skipped %s: %s."), name, note);
      status = MAX (status, step->state == C3_STEP_FAILED ? C3_EXIT_ERROR
                            : step->state == C3_STEP_KEPT ? C3_EXIT_OK
                                                          : C3_EXIT_REFUSED);
    }
  return status;
}

static int
run (C3Cli *cli, GError **error)
{
  g_autofree char *chosen = NULL;
  gboolean yes = FALSE;
  gboolean forces = FALSE;
  const GOptionEntry options[] = {
    { "session", 0, 0, G_OPTION_ARG_FILENAME, &chosen,
      N_ ("Undo this session instead of the project's latest"), "ID" },
    { "force", 0, 0, G_OPTION_ARG_NONE, &forces,
      N_ ("Also put back files that someone has changed since the session") },
    { "yes", 'y', 0, G_OPTION_ARG_NONE, &yes, N_ ("Do not ask for confirmation") },
    { NULL },
  };
  if (!c3_cli_parse (cli, options, 0, C3_ANY_NUMBER, error))
    return C3_EXIT_ERROR;
  g_auto (Undo) self = { cli, c3_undo_store_locate (c3_cli_get_policy (cli)), forces };
  g_autoptr (GError) unlocked = NULL;
  G_GNUC_UNUSED g_auto (C3Fd) lock = c3_lock_folder (self.store.folder, LOCK_WAIT_MS, &unlocked);
  if (g_error_matches (unlocked, C3_ERROR, C3_ERROR_TIMED_OUT))
    c3_fail (error, C3_ERROR_FAILED, _ ("Another `c3 undo` is under way. Nothing was changed."));
  if (*error != NULL || !resolve_paths (&self, chosen != NULL, error)
      || (self.sessions = c3_cli_load_sessions (cli, error)) == NULL || !choose (&self, chosen, error)
      || !check_operands (&self, error) || !honour_leases (&self, error))
    return c3_exit_for_error (*error);

  show (&self);
  const gboolean has_work = count (&self, C3_STEP_READY, C3_STEP_READY, TRUE) > 0;
  g_autofree char *id = self.resumed != NULL ? g_strdup (self.resumed->header.session)
                                             : g_strdup_printf ("undo-%08x", g_random_int ());
  if ((has_work && !yes && !confirm (&self, error))
      || ((has_work || self.resumed != NULL) && !perform (&self, id, error)))
    return c3_exit_for_error (*error);
  return report (&self, id);
}

const C3Command c3_undo_command = {
  .name = "undo",
  .summary = N_ ("Put back the files that a session or run has changed; only a person may run this"),
  .operands = "[PATH...]",
  .example = "c3 undo src/main.c",
  .run = run,
};
