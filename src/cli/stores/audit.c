#include "base/clock.h"
#include "base/i18n.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "stores/audit/query.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#define DEFAULT_LIMIT 50
#define ROWS_ALIGNED_TOGETHER 1000
#define FOLLOW_PAUSE_MS 200

typedef struct
{
  C3Cli *cli;
  C3AuditQuery *query;
  C3Table *table;
  guint64 n_shown;
} Listing;

static void
add_row (const Listing *self, const C3AuditEntry *entry)
{
  const C3AuditRecord *record = &entry->record;
  C3Verdict verdict = C3_VERDICT_ALLOW;
  const gboolean has_verdict = record->verdict != NULL && c3_verdict_parse (record->verdict, &verdict);
  g_autofree char *time = c3_time_format (c3_audit_time_parse (entry->time) / G_USEC_PER_SEC);
  g_autofree char *path = record->path != NULL   ? c3_cli_abbreviate (self->cli, record->path)
                          : record->tool != NULL ? g_strdup_printf ("(%s)", record->tool)
                                                 : NULL;
  g_autofree char *why = record->rule != NULL && record->detail != NULL
                             ? g_strdup_printf ("%s (%s)", record->rule, record->detail)
                             : g_strdup (record->rule != NULL ? record->rule : record->detail);

  c3_table_add (self->table, C3_STYLE_FAINT, time);
  c3_table_add (self->table, has_verdict ? c3_style_for_verdict (verdict) : C3_STYLE_HEADING,
                has_verdict ? record->verdict : record->event);
  c3_table_add (self->table, C3_STYLE_PLAIN, record->op);
  c3_table_add (self->table, C3_STYLE_PLAIN, record->client);
  c3_table_add (self->table, C3_STYLE_PLAIN, path);
  c3_table_add (self->table, C3_STYLE_FAINT, why);
}

static gboolean
print_to_end (Listing *self, GError **error)
{
  for (C3AuditEntry *entry; !ferror (stdout) && (entry = c3_audit_query_next (self->query, error)) != NULL;)
    {
      if (self->cli->json)
        puts (entry->json);
      else
        add_row (self, entry);
      c3_audit_entry_free (entry);
      if (++self->n_shown % ROWS_ALIGNED_TOGETHER == 0 && !self->cli->json)
        c3_table_print (self->table);
    }
  if (self->n_shown > 0 && !self->cli->json)
    c3_table_print (self->table);
  fflush (stdout);
  return *error == NULL;
}

static void
print_remarks (const Listing *self, gboolean follow)
{
  if (c3_audit_query_met_damage (self->query))
    c3_print_problem ("%s", _ ("Some lines of the audit log are not valid records. Run `c3 audit verify`."));
  if (self->cli->json || follow)
    return;
  if (self->n_shown == 0)
    c3_print_line (C3_STYLE_PLAIN, "%s", _ ("No records."));
  else if (c3_audit_query_has_older (self->query))
    c3_print_line (C3_STYLE_FAINT, "%s", _ ("There are older records: --limit 0 shows all."));
}

static gboolean
list (C3Cli *cli, const C3AuditFilter *filter, gboolean follow, GError **error)
{
  g_autoptr (C3AuditQuery) query =
      c3_audit_query_new (c3_gate_get_audit_folder (c3_cli_get_gate (cli)), filter, error);
  g_autoptr (C3Table) table = c3_table_new (
      C3_HEADINGS (N_ ("TIME"), N_ ("EVENT"), N_ ("OP"), N_ ("CLIENT"), N_ ("PATH"), N_ ("RULE")));
  Listing self = { cli, query, table };
  if (query == NULL || !print_to_end (&self, error))
    return FALSE;
  print_remarks (&self, follow);

  /* Polled, as a shared home holds other hosts' logs, and inotify does not see their writes. The pause ends
   * early only when the reader has gone, as `grep -m1` does. */
  while (follow && !ferror (stdout) && poll (&(struct pollfd){ STDOUT_FILENO }, 1, FOLLOW_PAUSE_MS) <= 0)
    if (!c3_audit_query_refresh (query, error) || !print_to_end (&self, error))
      return FALSE;
  return TRUE;
}

static int
run (C3Cli *cli, GError **error)
{
  if (c3_cli_names_command (cli))
    return c3_run_group (cli, error);

  g_autofree char *since = NULL;
  g_autofree char *verdict = NULL;
  g_autofree char *rule = NULL;
  g_autofree char *session = NULL;
  g_autofree char *client = NULL;
  int limit = G_MININT;
  gboolean here = FALSE;
  gboolean follow = FALSE;
  const GOptionEntry options[] = {
    { "since", 0, 0, G_OPTION_ARG_FILENAME, &since,
      N_ ("Include only the last 30m, 2h or 7d, or the time since a date"), "WHEN" },
    { "verdict", 0, 0, G_OPTION_ARG_FILENAME, &verdict, N_ ("Show only this verdict: allow, deny or ask"),
      "VERDICT" },
    { "rule", 0, 0, G_OPTION_ARG_FILENAME, &rule, N_ ("Show only what this rule decided"), "GLOB" },
    { "session", 0, 0, G_OPTION_ARG_FILENAME, &session, N_ ("Show only this agent session"), "ID" },
    { "client", 0, 0, G_OPTION_ARG_FILENAME, &client, N_ ("Show only this client, such as claude"), "NAME" },
    { "here", 0, 0, G_OPTION_ARG_NONE, &here, N_ ("Include only this project") },
    { "limit", 'n', 0, G_OPTION_ARG_INT, &limit,
      N_ ("Show the last N records, or all if N is 0 (default: 50 in a table)"), "N" },
    { "follow", 'f', 0, G_OPTION_ARG_NONE, &follow, N_ ("Keep printing new records") },
    { NULL },
  };
  if (!c3_cli_parse (cli, options, 0, 0, error))
    return C3_EXIT_ERROR;

  /* A program that reads JSON would not notice that records were left out. */
  if (limit == G_MININT)
    limit = cli->json && !follow ? 0 : DEFAULT_LIMIT;
  C3AuditFilter filter = {
    .verdict = verdict,
    .rule = rule,
    .session = session,
    .client = client,
    .project = here ? c3_policy_get_project (c3_cli_get_policy (cli))->path : NULL,
    .limit = MAX (limit, 0),
  };
  C3Verdict known;
  if (limit < 0)
    c3_cli_fail_usage (cli, error, _ ("--limit takes 0 or more, not %d."), limit);
  else if (verdict != NULL && !c3_verdict_parse (verdict, &known))
    c3_cli_fail_usage (cli, error, _ ("--verdict takes allow, deny or ask, not '%s'."), verdict);
  else if (since == NULL || c3_moment_parse (since, &filter.since, error))
    {
      filter.verdict = verdict != NULL ? c3_verdict_name (known) : NULL;
      list (cli, &filter, follow, error);
    }
  return *error == NULL ? C3_EXIT_OK : C3_EXIT_ERROR;
}

const C3Command c3_audit_command = {
  .name = "audit",
  .summary = N_ ("Show the audit log: refusals, requests for approval, and the writes that were allowed"),
  .example = "c3 audit --since 2h --verdict deny",
  .run = run,
  .children = (const C3Command *const[]){ &c3_audit_verify_command, NULL },
  .reports = TRUE,
};
