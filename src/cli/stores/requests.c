/* `requests list`, `requests approve` and `requests deny`. */
#include "cli/stores/requests.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "cli/commands.h"
#include "cli/output.h"

#include <stdio.h>

static void
add_to_json (GString *json, const C3Request *request)
{
  c3_json_begin_object (json, NULL);
  c3_request_add_to_json (request, json);
  c3_json_end_object (json);
}

static C3Table *
new_table (void)
{
  return c3_table_new (C3_HEADINGS (N_ ("ID"), N_ ("STATE"), N_ ("LEFT"), N_ ("CLIENT"), N_ ("SESSION"),
                                    N_ ("RULE"), N_ ("TO")));
}

/* A row for each question, so that nothing is approved unseen. */
static void
add_to_table (C3Table *table, const C3Request *request)
{
  static const C3Style styles[] = {
    [C3_REQUEST_WAITING] = C3_STYLE_WARNING,
    [C3_REQUEST_APPROVED] = C3_STYLE_GOOD,
    [C3_REQUEST_DENIED] = C3_STYLE_BAD,
  };
  g_autofree char *left = c3_duration_format (request->expires_at - c3_clock_now ());
  for (guint i = 0; i < request->questions->len; i++)
    {
      const C3Question *question = &g_array_index (request->questions, C3Question, i);
      g_autofree char *what = c3_question_describe (question);
      g_autofree char *with_context =
          question->type == C3_QUESTION_CALL && request->tool != NULL && request->project != NULL
              ? g_strdup_printf (_ ("%s (%s, in %s)"), what, request->tool, request->project)
              : NULL;
      c3_table_add (table, C3_STYLE_PLAIN, request->id);
      c3_table_add (table, styles[request->state], c3_request_state_name (request->state));
      c3_table_add (table, C3_STYLE_FAINT, left);
      c3_table_add (table, C3_STYLE_PLAIN, request->client);
      c3_table_add (table, C3_STYLE_FAINT, request->session);
      c3_table_add (table, C3_STYLE_PLAIN, question->rule);
      c3_table_add (table, C3_STYLE_PLAIN, with_context != NULL ? with_context : what);
    }
}

static int
run_list (C3Cli *cli, GError **error)
{
  g_autoptr (GPtrArray) requests =
      c3_cli_parse (cli, NULL, 0, 0, error) ? c3_requests_list (c3_cli_get_home (cli), error) : NULL;
  if (requests == NULL)
    return C3_EXIT_ERROR;

  g_autoptr (C3Table) table = new_table ();
  g_autoptr (GString) json = c3_json_output_new ();
  c3_json_begin_array (json, "requests");
  for (guint i = 0; i < requests->len; i++)
    if (cli->json)
      add_to_json (json, requests->pdata[i]);
    else
      add_to_table (table, requests->pdata[i]);
  c3_json_end_array (json);

  if (cli->json)
    c3_print_json (json);
  else if (requests->len == 0)
    c3_print_line (C3_STYLE_PLAIN, "%s", _ ("No requests."));
  else
    c3_table_print (table);
  return C3_EXIT_OK;
}

static gboolean
record (C3Cli *cli, const C3Request *request, const char *op, GError **error)
{
  g_autofree char *detail = g_strconcat ("request ", request->id, NULL);
  for (guint i = 0; i < request->questions->len; i++)
    {
      const C3Question *question = &g_array_index (request->questions, C3Question, i);
      const C3AuditRecord record = {
        .event = c3_event_name (C3_EVENT_APPROVAL),
        .op = op,
        .path = question->type != C3_QUESTION_CALL ? question->subject : NULL,
        .rule = question->rule,
        .project = request->project,
        .client = request->client,
        .session = request->session,
        .tool = request->tool,
        .detail = detail,
      };
      if (!c3_gate_record (c3_cli_get_gate (cli), &record, error))
        return FALSE;
    }
  return TRUE;
}

static void
report (const C3Cli *cli, const C3Request *request)
{
  if (cli->json)
    {
      g_autoptr (GString) json = g_string_new (NULL);
      add_to_json (json, request);
      puts (json->str);
      return;
    }
  g_autoptr (C3Table) table = new_table ();
  add_to_table (table, request);
  c3_table_print (table);
  if (request->state == C3_REQUEST_APPROVED)
    c3_print_line (C3_STYLE_PLAIN,
                   _ ("Tell the agent to try again. To withdraw the approval: c3 requests deny %s"),
                   request->id);
}

static C3Request *
approve (C3Cli *cli, const char *id, GError **error)
{
  g_autoptr (GPtrArray) requests = c3_requests_list (c3_cli_get_home (cli), error);
  if (requests == NULL)
    return NULL;

  /* Logged first: a loosening that cannot be logged does not happen. */
  const C3Request *request = c3_requests_find (requests, id);
  if (request == NULL ? !c3_requests_fail_unknown (id, error) : !record (cli, request, "approve", error))
    return NULL;
  C3Request *approved = c3_requests_answer (c3_cli_get_home (cli), id, C3_REQUEST_APPROVED, error);
  if (approved == NULL)
    record (cli, request, "approve-failed", NULL);
  return approved;
}

C3Request *
c3_cli_answer_request (C3Cli *cli, const char *id, C3RequestState state, GError **error)
{
  if (state == C3_REQUEST_APPROVED)
    return approve (cli, id, error);

  /* Tightening stands even when it cannot be logged. */
  C3Request *denied = c3_requests_answer (c3_cli_get_home (cli), id, state, error);
  g_autoptr (GError) unlogged = NULL;
  if (denied != NULL && !record (cli, denied, "deny", &unlogged))
    c3_print_problem ("%s", unlogged->message);
  return denied;
}

static int
run_answer (C3Cli *cli, C3RequestState state, GError **error)
{
  if (!c3_cli_parse (cli, NULL, 1, 1, error)
      || (state == C3_REQUEST_APPROVED && !c3_cli_require_person (cli, error)))
    return c3_exit_for_error (*error);
  g_autoptr (C3Request) request = c3_cli_answer_request (cli, cli->operands[0], state, error);
  if (request == NULL)
    return c3_exit_for_error (*error);
  report (cli, request);
  return C3_EXIT_OK;
}

static int
run_approve (C3Cli *cli, GError **error)
{
  return run_answer (cli, C3_REQUEST_APPROVED, error);
}

static int
run_deny (C3Cli *cli, GError **error)
{
  return run_answer (cli, C3_REQUEST_DENIED, error);
}

static const C3Command list_command = {
  .name = "list",
  .summary = N_ ("List the requests that wait for your answer, and those that you answered recently"),
  .example = "c3 requests list",
  .run = run_list,
  .reports = TRUE,
};

static const C3Command approve_command = {
  .name = "approve",
  .summary = N_ ("Approve a request for ten minutes, for the session that made it; needs a terminal"),
  .operands = "ID",
  .example = "c3 requests approve 5f3a9c1e",
  .run = run_approve,
  .reports = TRUE,
};

static const C3Command deny_command = {
  .name = "deny",
  .summary = N_ ("Refuse a request, or withdraw an approval"),
  .operands = "ID",
  .example = "c3 requests deny 5f3a9c1e",
  .run = run_deny,
  .reports = TRUE,
};

const C3Command c3_requests_command = {
  .name = "requests",
  .summary = N_ ("Approve or deny the requests of agents whose client cannot ask you"),
  .example = "c3 requests list",
  .children = (const C3Command *const[]){ &list_command, &c3_requests_watch_command, &approve_command,
                                          &deny_command, NULL },
};
