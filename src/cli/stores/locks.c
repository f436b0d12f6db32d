#include "base/clock.h"
#include "base/error.h"
#include "base/i18n.h"
#include "base/identity.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "gate/leasing.h"

#include <stdio.h>

typedef struct
{
  guint min_paths;
  guint max_paths;
  gboolean takes_terms;
  const char *done;    /* Stands above the leases. May be NULL. */
  const char *nothing; /* Stands for them when there are none. */
} Form;

static const Form forms[] = {
  [C3_LOCKS_LIST] = { 0, 0, FALSE, NULL, N_ ("No leases are held.") },
  [C3_LOCKS_ACQUIRE] = { 1, C3_ANY_NUMBER, TRUE, N_ ("Acquired:") },
  [C3_LOCKS_RENEW] = { 0, C3_ANY_NUMBER, TRUE, N_ ("Renewed:"), N_ ("You hold no lease here.") },
  [C3_LOCKS_RELEASE] = { 0, C3_ANY_NUMBER, FALSE, N_ ("Released:"), N_ ("You hold no such lease.") },
  [C3_LOCKS_VERIFY] = { 1, 1, FALSE, N_ ("The token is current:") },
  [C3_LOCKS_SWEEP] = { 0, 0, FALSE,
                       N_ ("Removed these leases, which had expired or whose process had ended:"),
                       N_ ("No lease has expired.") },
};

static gboolean
parse (C3Cli *cli, C3LocksRequest *request, char **session, GError **error)
{
  const Form *form = &forms[request->action];
  g_autofree char *ttl = NULL;
  g_autofree char *token = NULL;
  const GOptionEntry holder = {
    "session", 0,
    0,         G_OPTION_ARG_FILENAME,
    session,   N_ ("Act as this lease holder instead of the calling agent or shell"),
    "ID"
  };
  const GOptionEntry with_terms[] = {
    { "intent", 0, 0, G_OPTION_ARG_FILENAME, &request->intent,
      N_ ("Tell other agents what you are going to do with the files"), "TEXT" },
    { "ttl", 0, 0, G_OPTION_ARG_FILENAME, &ttl, N_ ("End the lease after this long, such as 15m"), "TIME" },
    holder,
    { NULL },
  };
  const GOptionEntry with_token[] = {
    { "token", 0, 0, G_OPTION_ARG_FILENAME, &token, N_ ("The token that `c3 locks acquire` printed"), "N" },
    holder,
    { NULL },
  };
  const GOptionEntry *options =
      form->takes_terms ? with_terms : with_token + (request->action != C3_LOCKS_VERIFY);
  if (!c3_cli_parse (cli, options, form->min_paths, form->max_paths, error)
      || (ttl != NULL && !c3_duration_parse (ttl, &request->ttl_s, error)))
    return FALSE;
  if (*session != NULL && **session == '\0')
    return c3_cli_fail_usage (cli, error,
                              _ ("--session is empty. Name a lease holder, or leave the option out."));
  if (request->action == C3_LOCKS_VERIFY
      && (token == NULL || !g_ascii_string_to_signed (token, 10, 0, G_MAXINT64, &request->token, NULL)))
    return c3_cli_fail_usage (cli, error, _ ("--token needs the number that `c3 locks acquire` printed."));
  request->paths = g_strdupv (cli->operands);
  return TRUE;
}

static void
add_row (C3Table *table, JsonNode *lease, const char *own_session)
{
  const char *session = c3_json_member_string (lease, "session_id");
  const char *intent = c3_json_member_string (lease, "intent");
  const gint64 seconds = c3_json_integer (c3_json_member (lease, "expires_in_s"), 0);
  g_autofree char *left = seconds > 0 ? c3_duration_format (seconds) : NULL;
  g_autofree char *token =
      g_strdup_printf ("%" G_GINT64_FORMAT, c3_json_integer (c3_json_member (lease, "fencing_token"), 0));
  c3_table_add (table, C3_STYLE_PLAIN, c3_json_member_string (lease, "path"));
  c3_table_add (table, C3_STYLE_PLAIN, c3_json_member_string (lease, "agent_id"));
  c3_table_add (table, g_strcmp0 (session, own_session) == 0 ? C3_STYLE_GOOD : C3_STYLE_PLAIN, session);
  c3_table_add (table, C3_STYLE_PLAIN, left);
  c3_table_add (table, C3_STYLE_FAINT, token);
  c3_table_add (table, C3_STYLE_PLAIN, g_strcmp0 (intent, "") != 0 ? intent : NULL);
}

static void
print_reply (const Form *form, JsonNode *reply)
{
  JsonNode *leases = c3_json_member (reply, "locks");
  const char *note = c3_json_member_string (reply, "note");
  g_autoptr (C3Table) table = c3_table_new (
      C3_HEADINGS (N_ ("PATH"), N_ ("AGENT"), N_ ("SESSION"), N_ ("LEFT"), N_ ("TOKEN"), N_ ("INTENT")));
  for (guint i = 0; i < c3_json_length (leases); i++)
    add_row (table, c3_json_element (leases, i), c3_json_member_string (reply, "session_id"));

  if (c3_json_length (leases) > 0 && form->done != NULL)
    c3_print_line (C3_STYLE_GOOD, "%s", _ (form->done));
  if (c3_json_length (leases) > 0)
    c3_table_print (table);
  else if (note == NULL && form->nothing != NULL)
    c3_print_line (C3_STYLE_PLAIN, "%s", _ (form->nothing));
  if (note != NULL)
    c3_print_line (C3_STYLE_WARNING, "%s", note);
}

static int
run (C3Cli *cli, C3LocksAction action, GError **error)
{
  g_auto (C3LocksRequest) request = { action };
  g_autofree char *session = NULL;
  if (!parse (cli, &request, &session, error))
    return C3_EXIT_ERROR;
  if (session == NULL)
    session = c3_identity_of_shell ();
  const char *client = c3_identity_find_client ();
  g_autoptr (C3Gate) gate = c3_gate_new (
      &(C3Caller){ .cwd = cli->path, .client = client != NULL ? client : "cli", .session = session });

  g_autofree char *json = c3_gate_run_locks (gate, &request, error);
  g_autoptr (GString) text = g_string_new (json);
  g_autoptr (JsonNode) reply = json != NULL ? c3_json_parse (text, C3_JSON_STRICT, error) : NULL;
  if (reply == NULL)
    return c3_exit_for_error (*error);
  const char *refusal = c3_json_member_string (reply, "reason");
  if (cli->json)
    puts (json);
  else if (refusal != NULL)
    c3_print_problem ("%s", refusal);
  else
    print_reply (&forms[action], reply);
  return refusal != NULL ? C3_EXIT_REFUSED : C3_EXIT_OK;
}

#define DEFINE_COMMAND(word, action, summary_text, operand_text, example_text)                               \
  static int run_##word (C3Cli *cli, GError **error) { return run (cli, action, error); }                    \
  static const C3Command word##_command = { #word,        summary_text, operand_text,                        \
                                            example_text, run_##word,   .reports = TRUE }

DEFINE_COMMAND (list, C3_LOCKS_LIST, N_ ("List this project's leases and who holds them"), NULL,
                "c3 locks list");
DEFINE_COMMAND (acquire, C3_LOCKS_ACQUIRE,
                N_ ("Lease files or folders; if one of them is taken, none is leased"), "PATH...",
                "c3 locks acquire src/auth.c src/auth.h --intent 'Rework the login' --ttl 30m");
DEFINE_COMMAND (renew, C3_LOCKS_RENEW, N_ ("Extend your leases on the named paths, or all your leases"),
                "[PATH...]", "c3 locks renew --ttl 1h");
DEFINE_COMMAND (release, C3_LOCKS_RELEASE, N_ ("End your leases on the named paths, or all your leases"),
                "[PATH...]", "c3 locks release src/auth.c");
DEFINE_COMMAND (verify, C3_LOCKS_VERIFY, N_ ("Check that the lease with this token is still in force"),
                "PATH", "c3 locks verify src/auth.c --token 12");
DEFINE_COMMAND (sweep, C3_LOCKS_SWEEP, N_ ("Remove expired leases, and move a damaged lease file aside"),
                NULL, "c3 locks sweep");

const C3Command c3_locks_command = {
  .name = "locks",
  .summary = N_ ("Lease files, so that parallel agents do not overwrite each other"),
  .example = "c3 locks acquire src/auth.c --intent 'Rework the login'",
  .children =
      (const C3Command *const[]){
          &list_command,
          &acquire_command,
          &renew_command,
          &release_command,
          &verify_command,
          &sweep_command,
          &c3_locks_force_release_command,
          NULL,
      },
};
