#include "base/clock.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "stores/audit/query.h"

#include <stdio.h>

typedef struct
{
  char *name; /* Empty when the record has none. */
  gint64 denied;
  gint64 asked;
} Count;

typedef struct
{
  const char *key; /* In JSON. */
  const char *list_key;
  const char *heading;
  GHashTable *by_name;
  GPtrArray *counts;
} Tally;

static void
free_count (Count *self)
{
  g_free (self->name);
  g_free (self);
}

static Tally
tally_new (const char *key, const char *list_key, const char *heading)
{
  return (Tally){ key, list_key, heading, g_hash_table_new (g_str_hash, g_str_equal),
                  g_ptr_array_new_with_free_func ((GDestroyNotify) free_count) };
}

static void
clear_tally (Tally *self)
{
  g_hash_table_unref (self->by_name);
  g_ptr_array_unref (self->counts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Tally, clear_tally)

static void
add_one (Count *count, C3Verdict verdict)
{
  ++*(verdict == C3_VERDICT_DENY ? &count->denied : &count->asked);
}

static Count *
find_count (Tally *self, const char *name)
{
  name = name != NULL ? name : "";
  Count *count = g_hash_table_lookup (self->by_name, name);
  if (count != NULL)
    return count;
  count = g_memdup2 (&(Count){ .name = g_strdup (name) }, sizeof (Count));
  g_hash_table_insert (self->by_name, count->name, count);
  g_ptr_array_add (self->counts, count);
  return count;
}

static int
busiest_first (gconstpointer first, gconstpointer second)
{
  const Count *a = *(const Count *const *) first;
  const Count *b = *(const Count *const *) second;
  const gint64 difference = b->denied + b->asked - a->denied - a->asked;
  return difference != 0 ? (difference > 0) - (difference < 0) : strcmp (a->name, b->name);
}

static void
add_numbers (GString *json, const Count *count)
{
  c3_json_add_integer (json, "denied", count->denied);
  c3_json_add_integer (json, "asked", count->asked);
}

static void
add_to_json (GString *json, const Tally *tally)
{
  c3_json_begin_array (json, tally->list_key);
  for (guint i = 0; i < tally->counts->len; i++)
    {
      const Count *count = tally->counts->pdata[i];
      c3_json_begin_object (json, NULL);
      c3_json_add_string (json, tally->key, *count->name != '\0' ? count->name : NULL);
      add_numbers (json, count);
      c3_json_end_object (json);
    }
  c3_json_end_array (json);
}

static void
print_table (const Tally *tally)
{
  g_autoptr (C3Table) table = c3_table_new (C3_HEADINGS (N_ ("DENIED"), N_ ("ASKED"), tally->heading));
  for (guint i = 0; i < tally->counts->len; i++)
    {
      const Count *count = tally->counts->pdata[i];
      g_autofree char *denied = g_strdup_printf ("%6" G_GINT64_FORMAT, count->denied);
      g_autofree char *asked = g_strdup_printf ("%5" G_GINT64_FORMAT, count->asked);
      c3_table_add (table, count->denied > 0 ? C3_STYLE_BAD : C3_STYLE_FAINT, denied);
      c3_table_add (table, count->asked > 0 ? C3_STYLE_WARNING : C3_STYLE_FAINT, asked);
      c3_table_add (table, C3_STYLE_PLAIN, *count->name != '\0' ? count->name : NULL);
    }
  c3_table_print (table);
}

static void
report (const C3Cli *cli, const Count *total, const Tally *rules, const Tally *clients)
{
  g_ptr_array_sort (rules->counts, busiest_first);
  g_ptr_array_sort (clients->counts, busiest_first);
  if (cli->json)
    {
      g_autoptr (GString) json = c3_json_output_new ();
      add_numbers (json, total);
      add_to_json (json, rules);
      add_to_json (json, clients);
      c3_print_json (json);
    }
  else if (rules->counts->len == 0)
    c3_print_line (C3_STYLE_PLAIN, "%s", _ ("The audit log holds no matching refusals."));
  else
    {
      print_table (rules);
      putchar ('\n');
      print_table (clients);
    }
}

static int
run (C3Cli *cli, GError **error)
{
  g_autofree char *since = NULL;
  gboolean here = FALSE;
  const GOptionEntry options[] = {
    { "since", 0, 0, G_OPTION_ARG_FILENAME, &since,
      N_ ("Include only the last 30m, 2h or 7d, or the time since a date"), "WHEN" },
    { "here", 0, 0, G_OPTION_ARG_NONE, &here, N_ ("Include only this project") },
    { NULL },
  };
  C3AuditFilter filter = { .event = c3_event_name (C3_EVENT_ACCESS) };
  if (!c3_cli_parse (cli, options, 0, 0, error)
      || (since != NULL && !c3_moment_parse (since, &filter.since, error)))
    return C3_EXIT_ERROR;
  filter.project = here ? c3_policy_get_project (c3_cli_get_policy (cli))->path : NULL;

  Count total = { 0 };
  g_auto (Tally) rules = tally_new ("rule", "rules", N_ ("RULE"));
  g_auto (Tally) clients = tally_new ("client", "clients", N_ ("CLIENT"));
  static const C3Verdict refusals[] = { C3_VERDICT_DENY, C3_VERDICT_ASK };
  for (gsize i = 0; i < G_N_ELEMENTS (refusals); i++)
    {
      filter.verdict = c3_verdict_name (refusals[i]);
      g_autoptr (C3AuditQuery) query =
          c3_audit_query_new (c3_gate_get_audit_folder (c3_cli_get_gate (cli)), &filter, error);
      for (C3AuditEntry *entry; query != NULL && (entry = c3_audit_query_next (query, error)) != NULL;)
        {
          const C3AuditRecord *record = &entry->record;
          add_one (&total, refusals[i]);
          add_one (find_count (&rules, record->rule != NULL ? record->rule : record->detail), refusals[i]);
          add_one (find_count (&clients, record->client), refusals[i]);
          c3_audit_entry_free (entry);
        }
      if (*error != NULL)
        return C3_EXIT_ERROR;
    }
  report (cli, &total, &rules, &clients);
  return C3_EXIT_OK;
}

const C3Command c3_access_stats_command = {
  .name = "stats",
  .summary = N_ ("Count refusals by rule and by client"),
  .example = "c3 access stats --since 7d",
  .run = run,
  .reports = TRUE,
};
