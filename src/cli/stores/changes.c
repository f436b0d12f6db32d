#include "base/clock.h"
#include "base/diff.h"
#include "base/error.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/stores/sessions.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MAX_DIFFED_SIZE ((gint64) (4 * C3_MIB))

typedef struct
{
  C3Cli *cli;
  const GPtrArray *sessions;
  const char *const *paths;
  gint64 since;
  gboolean wants_diff;
  GString *json; /* NULL for text. */
  guint n_listed;
  gboolean has_damage;
} Listing;

/* The store has what a session left only if a later one has changed the file too. */
static GString *
read_after (const Listing *self, const C3Change *change, C3Look *look, GError **error)
{
  if (!c3_file_state_has_content (&change->after))
    return g_string_new (NULL);
  c3_look_measure (look);
  if (strcmp (look->state.digest, change->after.digest) == 0 && (look->target != NULL || look->fd >= 0))
    return look->target != NULL ? g_string_new (look->target)
                                : c3_fd_read (look->fd, look->path, MAX_DIFFED_SIZE, error);
  for (guint i = 0; i < self->sessions->len; i++)
    {
      const C3Session *session = self->sessions->pdata[i];
      const C3Change *later = g_hash_table_lookup (session->by_path, change->path);
      if (later != NULL && later->content != C3_CONTENT_NOWHERE
          && c3_file_state_equal (&later->before, &change->after))
        return c3_undo_read_before (session, later, error);
    }
  c3_fail (error, C3_ERROR_NOT_FOUND,
           _ ("The content that the session left in the file is no longer available"));
  return NULL;
}

static char *
compare (const Listing *self, const C3Session *session, const C3Change *change, GError **error)
{
  g_auto (C3FolderCursor) cursor = C3_FOLDER_CURSOR_INIT;
  g_auto (C3Look) look = C3_LOOK_INIT;
  const gboolean had_content = c3_file_state_has_content (&change->before);
  if (!c3_look_at (&look, &cursor, change->path, error))
    return NULL;
  /* An agent may run this command. */
  if (!c3_look_is_open_to_agents (&look, c3_cli_get_policy (self->cli)))
    c3_fail (error, C3_ERROR_REFUSED, _ ("A rule denies reading the file"));
  else if (had_content && change->content == C3_CONTENT_NOWHERE)
    c3_fail (error, C3_ERROR_NOT_FOUND, _ ("The file's old content was not saved"));
  else if (MAX (change->before.size, change->after.size) > MAX_DIFFED_SIZE)
    c3_fail (error, C3_ERROR_LIMIT, _ ("The file is larger than the limit of %d MB"),
             (int) (MAX_DIFFED_SIZE / C3_MIB));
  if (*error != NULL)
    return NULL;

  g_autoptr (GString) before =
      had_content ? c3_undo_read_before (session, change, error) : g_string_new (NULL);
  g_autoptr (GString) after = before != NULL ? read_after (self, change, &look, error) : NULL;
  if (after != NULL && (strlen (before->str) < before->len || strlen (after->str) < after->len))
    c3_fail (error, C3_ERROR_REFUSED, _ ("The file is not text"));
  return after != NULL && *error == NULL ? c3_diff (before->str, after->str) : NULL;
}

/* A tab is the one control character that a diff needs. */
static void
print_hunks (const char *diff)
{
  const gboolean colour = c3_wants_colour (STDOUT_FILENO);
  g_auto (GStrv) lines = g_strsplit (diff, "\n", -1);
  for (char **line = lines; *line != NULL && **line != '\0'; line++)
    {
      const C3Style style = **line == '+' ? C3_STYLE_GOOD : **line == '-' ? C3_STYLE_BAD : C3_STYLE_PLAIN;
      g_auto (GStrv) parts = g_strsplit (*line, "\t", -1);
      g_autoptr (GString) out = g_string_new (NULL);
      for (char **part = parts; *part != NULL; part++)
        c3_append_styled (g_string_append (out, part != parts ? "\t" : ""), colour, style, *part, 0);
      puts (out->str);
    }
}

static void
print_diff (const Listing *self, const C3Change *change, const char *diff, const GError *error)
{
  const mode_t before = change->before.mode;
  const mode_t after = change->after.mode;
  if (before != 0 && after != 0 && before != after)
    c3_print_line (C3_STYLE_FAINT, _ ("The file's mode changed from %o to %o."), before, after);
  if (error != NULL)
    c3_print_line (C3_STYLE_FAINT, _ ("There is no diff. %s."), error->message);
  if (diff == NULL || *diff == '\0')
    return;
  g_autofree char *name = c3_cli_abbreviate (self->cli, change->path);
  c3_print_line (C3_STYLE_FAINT, "--- %s", before != 0 ? name : "/dev/null");
  c3_print_line (C3_STYLE_FAINT, "+++ %s", after != 0 ? name : "/dev/null");
  print_hunks (diff);
}

static void
add_json (const Listing *self, const C3Session *session, const C3UndoStep *step, const char *diff)
{
  static const char *const states[C3_N_STEP_STATES] = {
    [C3_STEP_READY] = "restorable", [C3_STEP_NEEDLESS] = "undone", [C3_STEP_CHANGED_SINCE] = "changed_since",
    [C3_STEP_UNSAVED] = "unsaved",  [C3_STEP_FAILED] = "unknown",
  };
  GString *out = self->json;
  c3_json_begin_object (out, NULL);
  c3_json_add_string (out, "session", session->header.session);
  c3_json_add_string (out, "path", step->change->path);
  c3_json_add_string (out, "change", c3_change_kind_name (c3_change_get_kind (step->change)));
  c3_json_add_string (out, "client", session->header.client);
  c3_json_add_integer (out, "time", step->change->announced_at / G_USEC_PER_SEC);
  c3_json_add_string (out, "state", states[step->state]);
  if (self->wants_diff)
    c3_json_add_string (out, "diff", diff);
  c3_json_end_object (out);
}

static void
list_session (Listing *self, const C3Session *session)
{
  if (session->damage != NULL)
    {
      c3_print_problem ("%s", session->damage);
      self->has_damage = TRUE;
      return;
    }
  g_autoptr (GPtrArray) all = c3_session_select (session, self->paths);
  g_autoptr (GPtrArray) shown = c3_changes_without_parents (all);
  g_autoptr (GPtrArray) recent = g_ptr_array_new ();
  for (guint i = 0; i < shown->len; i++)
    if (((const C3Change *) shown->pdata[i])->announced_at >= self->since)
      g_ptr_array_add (recent, shown->pdata[i]);
  if (self->json == NULL && recent->len > 0 && self->n_listed > 0)
    c3_print_line (C3_STYLE_PLAIN, "%s", "");
  if (self->json == NULL && recent->len > 0)
    c3_print_session (session);
  self->n_listed += recent->len;

  g_autoptr (GArray) steps = c3_undo_plan (recent, FALSE);
  for (guint i = 0; i < steps->len; i++)
    {
      const C3UndoStep *step = C3_STEP_AT (steps, i);
      g_autoptr (GError) error = NULL;
      g_autofree char *diff = self->wants_diff ? compare (self, session, step->change, &error) : NULL;
      const gboolean is_damaged = error != NULL && error->code == C3_ERROR_INVALID;
      self->has_damage |= is_damaged;
      if (self->json != NULL)
        add_json (self, session, step, diff);
      else
        c3_print_step (self->cli, step);
      if (self->json == NULL && self->wants_diff)
        print_diff (self, step->change, diff, error);
      else if (is_damaged)
        c3_print_problem ("%s: %s.", step->change->path, error->message);
    }
}

static int
run (C3Cli *cli, GError **error)
{
  g_autofree char *id = NULL;
  g_autofree char *since = NULL;
  Listing self = { cli };
  const GOptionEntry options[] = {
    { "session", 0, 0, G_OPTION_ARG_FILENAME, &id,
      N_ ("Show only this session, even if it belongs to another project"), "ID" },
    { "since", 0, 0, G_OPTION_ARG_FILENAME, &since,
      N_ ("Include only the last 30m, 2h or 7d, or the time since a date"), "WHEN" },
    { "diff", 0, 0, G_OPTION_ARG_NONE, &self.wants_diff, N_ ("Show the changed lines too") },
    { NULL },
  };
  if (!c3_cli_parse (cli, options, 0, 0, error)
      || (since != NULL && !c3_moment_parse (since, &self.since, error)))
    return C3_EXIT_ERROR;
  g_autoptr (GPtrArray) sessions = c3_cli_load_sessions (cli, error);
  const C3Session *only = sessions != NULL && id != NULL ? c3_sessions_find (sessions, id, error) : NULL;
  if (sessions == NULL || (id != NULL && only == NULL))
    return c3_exit_for_error (*error);

  g_autoptr (GString) json = cli->json ? g_string_new ("{\"changes\":[") : NULL;
  self.json = json;
  self.sessions = sessions;
  self.paths =
      (const char *const[]){ only != NULL ? "/" : c3_policy_get_project (c3_cli_get_policy (cli))->path,
                             NULL };
  for (guint i = 0; i < sessions->len; i++)
    if (only == NULL || only == sessions->pdata[i])
      list_session (&self, sessions->pdata[i]);

  if (json != NULL)
    printf ("%s]}\n", json->str);
  else if (self.n_listed == 0 && !self.has_damage)
    c3_print_line (C3_STYLE_PLAIN, "%s",
                   c3_policy_get_setting (c3_cli_get_policy (cli), NULL, C3_SETTING_UNDO_ENABLED)
                       ? _ ("c3 has recorded no matching changes in this project.")
                       : _ ("c3 records no changes, because \"undo.enabled\" is false in the config."));
  return self.has_damage ? C3_EXIT_ERROR : C3_EXIT_OK;
}

const C3Command c3_changes_command = {
  .name = "changes",
  .summary = N_ ("List the files that each session or run has changed"),
  .example = "c3 changes --since 1d --diff",
  .run = run,
  .reports = TRUE,
};
