#include "base/error.h"
#include "base/i18n.h"
#include "base/identity.h"
#include "base/json-writer.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "policy/refusal.h"
#include "shell/shell.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define INPUT_BLOCK (64 * C3_KIB)
#define VERDICT_WIDTH 7
#define WIDEST_PATH 48

typedef struct
{
  C3Cli *cli;
  C3Op op;
  gboolean expects;
  C3Verdict expected;
  gboolean colour;
  guint path_width;
  GString *out;
  C3Exit status;
  gboolean told_of_config;
} Check;

static void
note_status (Check *self, const C3Decision *decision)
{
  static const int rank[] = {
    [C3_EXIT_OK] = 0, [C3_EXIT_ASK] = 1, [C3_EXIT_REFUSED] = 2, [C3_EXIT_ERROR] = 3
  };
  C3Exit status = c3_exit_for_decision (decision);
  if (self->expects && status != C3_EXIT_ERROR)
    status = decision->verdict == self->expected ? C3_EXIT_OK : C3_EXIT_REFUSED;
  if (rank[status] > rank[self->status])
    self->status = status;
}

static const C3View *
get_view (const Check *self)
{
  return c3_policy_get_view (c3_cli_get_policy (self->cli));
}

static void
append_row (Check *self, const C3Decision *decision)
{
  const gboolean has_note = !c3_decision_is_open (decision);
  c3_append_styled (self->out, self->colour, c3_style_for_verdict (decision->verdict),
                    c3_verdict_name (decision->verdict), VERDICT_WIDTH);
  c3_append_styled (self->out, self->colour, C3_STYLE_PLAIN, decision->path, has_note ? self->path_width : 0);
  if (!has_note)
    return;

  g_autofree char *note =
      decision->rule != NULL ? g_strdup_printf (
          "%s (%s, %s)", decision->rule, c3_scope_name (decision->scope), c3_kind_name (decision->kind))
      : decision->lifted != NULL ? g_strdup_printf (_ ("%s is switched off"), decision->lifted)
      : decision->cause == C3_CAUSE_CONFIG && self->told_of_config
          ? g_strdup (_ ("the config is corrupt"))
          : c3_refusal_word (decision, get_view (self));
  self->told_of_config |= decision->cause == C3_CAUSE_CONFIG;
  c3_append_styled (g_string_append (self->out, "  "), self->colour, C3_STYLE_FAINT, note, 0);
  if (decision->rule == NULL || decision->match.extended_by == NULL)
    return;
  const C3Match *match = &decision->match;
  g_autofree char *file =
      c3_view_abbreviate (get_view (self), match->guards_source ? match->extended_by : match->file);
  g_autofree char *origin = match->line != 0 ? g_strdup_printf (_ (" from %s:%u"), file, match->line)
                                             : g_strdup_printf (_ (" from %s"), file);
  c3_append_styled (self->out, self->colour, C3_STYLE_FAINT, origin, 0);
}

static void
report (Check *self, const C3Decision *decision)
{
  note_status (self, decision);
  if (self->cli->json)
    {
      c3_json_begin_object (self->out, NULL);
      c3_decision_add_to_json (decision, get_view (self), self->out);
      c3_json_end_object (self->out);
    }
  else
    append_row (self, decision);
  g_string_append_c (self->out, '\n');
}

static void
flush (Check *self)
{
  fwrite (self->out->str, 1, self->out->len, stdout);
  fflush (stdout);
  g_string_truncate (self->out, 0);
}

static void
check_path (Check *self, const char *path)
{
  g_autoptr (C3Decision) decision = c3_policy_check (c3_cli_get_policy (self->cli), path, self->op);
  report (self, decision);
}

static void
check_operands (Check *self)
{
  for (char **path = self->cli->operands; *path != NULL; path++)
    {
      g_autofree char *safe = c3_text_safe (*path);
      const guint width = c3_text_width (safe);
      self->path_width = CLAMP (width, self->path_width, WIDEST_PATH);
    }
  for (char **path = self->cli->operands; *path != NULL; path++)
    check_path (self, *path);
}

static void
append_command_json (Check *self, const C3Judgement *judgement, const C3Decision *strictest)
{
  c3_json_begin_object (self->out, NULL);
  c3_decision_add_to_json (strictest, get_view (self), self->out);
  c3_json_begin_array (self->out, "accesses");
  for (guint i = 0; i < judgement->decisions->len; i++)
    {
      const C3Decision *decision = judgement->decisions->pdata[i];
      if (decision->path == NULL)
        continue;
      c3_json_begin_object (self->out, NULL);
      c3_decision_add_to_json (decision, get_view (self), self->out);
      c3_json_add_string (self->out, "file", decision->file);
      c3_json_end_object (self->out);
    }
  c3_json_end_array (self->out);
  if (judgement->suggestion != NULL)
    c3_json_add_string (self->out, "suggestion", judgement->suggestion);
  c3_json_end_object (self->out);
  g_string_append_c (self->out, '\n');
}

static void
append_command_rows (Check *self, const C3Judgement *judgement, const C3Decision *strictest)
{
  const C3View *view = get_view (self);
  for (guint i = 0; i < judgement->decisions->len; i++)
    {
      C3Decision row = *(const C3Decision *) judgement->decisions->pdata[i];
      if (row.file == NULL)
        continue;
      g_autofree char *file = c3_view_abbreviate (view, row.file);
      g_autofree char *access = g_strdup_printf ("%-7s%s", c3_op_name (row.op), file);
      row.path = access;
      append_row (self, &row);
      g_string_append_c (self->out, '\n');
    }
  g_autofree char *reason = c3_refusal_word (strictest, view);
  if (reason == NULL && judgement->decisions->len > 0)
    return;
  c3_append_styled (self->out, self->colour, c3_style_for_verdict (strictest->verdict),
                    c3_verdict_name (strictest->verdict), VERDICT_WIDTH);
  c3_append_styled (self->out, self->colour, C3_STYLE_PLAIN,
                    reason != NULL ? reason
                                   : _ ("c3 found nothing to refuse. It does not list files whose paths are "
                                        "known only when the command runs, such as those from mktemp."),
                    0);
  g_string_append_c (self->out, '\n');
}

static void
check_command (Check *self, const char *command)
{
  /* Finding the caller takes a look at each parent process, which few commands need. */
  g_autofree char *session = strstr (command, "locks") != NULL ? c3_identity_of_shell () : NULL;
  g_autoptr (C3Judgement) judgement =
      c3_judge_command (c3_cli_get_policy (self->cli), NULL,
                        session != NULL && !c3_identity_is_process (session) ? session : NULL, command);
  /* A command that is plainly allowed is not reported under any one of its accesses. */
  const C3Decision plain = { .verdict = C3_VERDICT_ALLOW };
  const C3Decision *found = c3_decisions_find_strictest (judgement->decisions);
  const C3Decision *strictest = c3_decision_outranks (found, &plain) ? found : &plain;
  note_status (self, strictest);
  (self->cli->json ? append_command_json : append_command_rows) (self, judgement, strictest);
}

/* An argument cannot be as long as a command can. One byte past the limit is enough for its refusal. */
static gboolean
check_command_from_input (Check *self, GError **error)
{
  g_autofree char *command = g_malloc0 (C3_COMMAND_MAX_LENGTH + 2);
  const gsize length = fread (command, 1, C3_COMMAND_MAX_LENGTH + 1, stdin);
  if (ferror (stdin))
    return c3_fail_errno (error, _ ("Cannot read %s"), _ ("standard input"));
  if (strlen (command) != length)
    return c3_fail (error, C3_ERROR_INVALID, _ ("The command holds a NUL byte."));
  check_command (self, command);
  return TRUE;
}

/* Checks each finished line of @input, and leaves the rest in it. A NUL ends a line too, as `find -print0`
 * writes them. */
static void
check_lines (Check *self, GString *input)
{
  char *line = input->str;
  for (char *end; (end = line + strcspn (line, "\n")) < input->str + input->len; line = end + 1)
    {
      if (*end == '\n' && end > line && end[-1] == '\r')
        end[-1] = '\0';
      *end = '\0';
      const char *path = line + c3_bom_length (line);
      if (*path != '\0')
        check_path (self, path);
    }
  g_string_erase (input, 0, line - input->str);
  /* Still too long to pass, without holding an endless line. */
  g_string_truncate (input, (gsize) 2 * C3_PATH_MAX_LENGTH);
}

static gboolean
check_input (Check *self, GError **error)
{
  g_autoptr (GString) input = g_string_new (NULL);
  g_autofree char *block = g_malloc (INPUT_BLOCK);
  for (ssize_t got = 1; got != 0 && !ferror (stdout);)
    {
      /* Before each wait, so that a program can feed one path and read one answer. */
      flush (self);
      got = read (STDIN_FILENO, block, INPUT_BLOCK);
      if (got < 0 && errno != EINTR)
        return c3_fail_errno (error, _ ("Cannot read %s"), _ ("standard input"));
      if (got >= 0)
        check_lines (self,
                     got > 0 ? g_string_append_len (input, block, got) : g_string_append_c (input, '\n'));
    }
  return TRUE;
}

static gboolean
check (Check *self, GError **error)
{
  g_autofree char *op = NULL;
  g_autofree char *expect = NULL;
  g_autofree char *command = NULL;
  gboolean from_input = FALSE;
  const GOptionEntry options[] = {
    { "op", 0, 0, G_OPTION_ARG_FILENAME, &op,
      N_ ("The operation to check: read (the default), write, create or delete"), "OP" },
    { "stdin", 0, 0, G_OPTION_ARG_NONE, &from_input,
      N_ ("Also read paths from standard input, one per line") },
    { "command", 0, 0, G_OPTION_ARG_FILENAME, &command,
      N_ ("Check a shell command instead of paths; - reads the command from standard input"), "TEXT" },
    { "expect", 0, 0, G_OPTION_ARG_FILENAME, &expect,
      N_ ("Exit with 0 only if every verdict is VERDICT: allow, deny or ask"), "VERDICT" },
    { NULL },
  };
  C3Cli *cli = self->cli;
  if (!c3_cli_parse (cli, options, 0, C3_ANY_NUMBER, error))
    return FALSE;
  if (op != NULL && !c3_op_parse (op, &self->op))
    return c3_cli_fail_usage (cli, error, _ ("--op takes read, write, create or delete, not '%s'."), op);
  self->expects = expect != NULL;
  if (self->expects && !c3_verdict_parse (expect, &self->expected))
    return c3_cli_fail_usage (cli, error, _ ("--expect takes allow, deny or ask, not '%s'."), expect);
  if (command != NULL && (cli->operands[0] != NULL || from_input || op != NULL))
    return c3_cli_fail_usage (cli, error,
                              _ ("--command takes the whole command as one quoted argument, and cannot be "
                                 "combined with a path, --op or --stdin."));
  if (command == NULL && cli->operands[0] == NULL && !from_input)
    return c3_cli_fail_usage (cli, error, _ ("Name a path to check."));
  if (g_strcmp0 (command, "-") == 0)
    return check_command_from_input (self, error);
  if (command != NULL)
    check_command (self, command);

  check_operands (self);
  return !from_input || check_input (self, error);
}

static int
run (C3Cli *cli, GError **error)
{
  g_autoptr (GString) out = g_string_new (NULL);
  Check self = { .cli = cli, .op = C3_OP_READ, .colour = c3_wants_colour (STDOUT_FILENO), .out = out };
  const gboolean checked = check (&self, error);
  if (!checked && cli->json)
    {
      /* A script that reads only the verdict must still see a refusal. */
      g_autoptr (C3Decision) refusal =
          c3_decision_new_finding (C3_VERDICT_DENY, C3_CAUSE_INPUT, "%s", (*error)->message);
      report (&self, refusal);
      cli->json = FALSE;
    }
  flush (&self);
  return checked ? (int) self.status : C3_EXIT_ERROR;
}

const C3Command c3_access_check_command = {
  .name = "check",
  .summary = N_ ("Show whether an agent may use a path or run a command, without logging the check"),
  .operands = "PATH... | --command TEXT",
  .example = "c3 access check --op write .env src/main.c",
  .run = run,
  .reports = TRUE,
};
