#include "cli/stores/sessions.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/i18n.h"
#include "base/text.h"

#include <string.h>

#define KIND_WIDTH 10

GPtrArray *
c3_cli_load_sessions (C3Cli *cli, GError **error)
{
  if (c3_gate_is_remote (c3_cli_get_gate (cli)))
    {
      c3_fail (error, C3_ERROR_REFUSED,
               _ ("The undo store cannot be opened inside `c3 run`. Use `%s` in a terminal outside the run."),
               cli->title);
      return NULL;
    }
  /* The limits of a corrupt config are unknown. */
  if (!c3_cli_require_sound_config (cli, error))
    return NULL;
  g_auto (C3UndoStore) store = c3_undo_store_locate (c3_cli_get_policy (cli));
  /* Only for their age, as an undo that was cut short may have passed the limit. */
  c3_undo_store_make_room (&store, G_MININT64, (const char *const[]){ NULL });
  return c3_sessions_load (c3_cli_get_policy (cli), error);
}

const C3Session *
c3_sessions_find (const GPtrArray *sessions, const char *typed, GError **error)
{
  const C3Session *found = NULL;
  const C3Session *damaged = NULL;
  guint n_found = 0;
  for (guint i = 0; i < sessions->len; i++)
    {
      const C3Session *session = sessions->pdata[i];
      if (g_strcmp0 (session->header.session, typed) == 0)
        return session;
      if (session->header.session == NULL)
        damaged = session->damage != NULL ? session : damaged;
      else if (*typed != '\0' && g_str_has_prefix (session->header.session, typed) && n_found++ == 0)
        found = session;
    }
  if (n_found == 1)
    return found;
  g_autofree char *problem = g_strdup_printf (
      n_found > 1 ? _ ("The ids of several sessions start with '%s'. `c3 changes` lists them.")
                  : _ ("c3 has recorded no changes for a session '%s'. `c3 changes` lists the sessions."),
      typed);
  c3_fail (error, C3_ERROR_NOT_FOUND, "%s%s%s", problem, damaged != NULL ? " " : "",
           damaged != NULL ? damaged->damage : "");
  return NULL;
}

char *
c3_step_explain (const C3UndoStep *step)
{
  static const char *const notes[C3_N_STEP_STATES] = {
    [C3_STEP_NEEDLESS] = N_ ("already as it was"),
    [C3_STEP_KEPT] = N_ ("the folder holds other files too"),
    [C3_STEP_CHANGED_SINCE] = N_ ("someone has changed it since"),
    [C3_STEP_UNSAVED] = N_ ("its old content was not saved"),
    [C3_STEP_DENIED] = N_ ("a rule now denies the file, so c3 may not keep a copy of it"),
  };
  if (step->state == C3_STEP_LEASED)
    return g_strdup_printf (_ ("the session %s has a lease on it"), step->problem);
  if (step->state == C3_STEP_FAILED)
    return g_strdup (step->problem);
  if (step->state <= C3_STEP_DONE && step->change->is_partial)
    return g_strdup (
        _ ("someone else changed the file during the session, so c3 restores only their version"));
  return notes[step->state] != NULL ? g_strdup (_ (notes[step->state])) : NULL;
}

void
c3_print_session (const C3Session *session)
{
  const C3UndoHeader *header = &session->header;
  g_autofree char *time = c3_time_format (session->time / G_USEC_PER_SEC);
  if (*header->undone != '\0')
    c3_print_line (C3_STYLE_HEADING, _ ("Session %s, which undid the session %s, at %s"), header->session,
                   header->undone, time);
  else
    c3_print_line (C3_STYLE_HEADING, _ ("Session %s (%s), last change at %s"), header->session,
                   header->client, time);
}

GPtrArray *
c3_steps_list_shown (const GArray *steps)
{
  g_autoptr (GPtrArray) changes = g_ptr_array_sized_new (steps->len);
  for (guint i = 0; i < steps->len; i++)
    g_ptr_array_add (changes, (gpointer) C3_STEP_AT (steps, i)->change);
  g_autoptr (GPtrArray) wanted = c3_changes_without_parents (changes);
  GPtrArray *shown = g_ptr_array_sized_new (wanted->len);
  for (guint i = 0; shown->len < wanted->len; i++)
    if (changes->pdata[i] == wanted->pdata[shown->len])
      g_ptr_array_add (shown, C3_STEP_AT (steps, i));
  return shown;
}

void
c3_print_step (C3Cli *cli, const C3UndoStep *step)
{
  const C3Change *change = step->change;
  const char *kind = _ (c3_change_kind_name (c3_change_get_kind (change)));
  g_autofree char *name = c3_cli_abbreviate (cli, change->path);
  g_autofree char *note = c3_step_explain (step);
  c3_print_line (step->state >= C3_STEP_CHANGED_SINCE ? C3_STYLE_WARNING
                 : step->state == C3_STEP_NEEDLESS    ? C3_STYLE_FAINT
                                                      : C3_STYLE_PLAIN,
                 "  %s%*s%s%s%s%s%s", kind, (int) MAX (KIND_WIDTH - (int) c3_text_width (kind), 1), "", name,
                 c3_change_is_of_folder (change) ? "/" : "", note != NULL ? "  (" : "",
                 note != NULL ? note : "", note != NULL ? ")" : "");
}
