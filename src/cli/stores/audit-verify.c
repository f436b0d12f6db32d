#include "base/i18n.h"
#include "base/json-writer.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "stores/audit/verify.h"

static void
add_to_json (GString *json, const C3ChainReport *chain)
{
  c3_json_begin_object (json, NULL);
  c3_json_add_string (json, "host", chain->host);
  c3_json_add_boolean (json, "intact", chain->is_intact);
  c3_json_add_integer (json, "records", (gint64) chain->n_records);
  c3_json_add_integer (json, "last_seq", (gint64) chain->head.seq);
  c3_json_add_string (json, "last_hash", chain->head.hash);
  c3_json_begin_array (json, "findings");
  for (guint i = 0; i < chain->findings->len; i++)
    {
      const C3AuditFinding *finding = &g_array_index (chain->findings, C3AuditFinding, i);
      c3_json_begin_object (json, NULL);
      c3_json_add_string (json, "kind", c3_finding_name (finding->kind));
      c3_json_add_string (json, "file", finding->file);
      c3_json_add_integer (json, "line", (gint64) finding->line);
      c3_json_add_integer (json, "first_seq", (gint64) finding->first_seq);
      c3_json_add_integer (json, "last_seq", (gint64) finding->last_seq);
      c3_json_end_object (json);
    }
  c3_json_end_array (json);
  c3_json_end_object (json);
}

static void
print_finding (const C3AuditFinding *finding)
{
  static const char *const texts[] = {
    [C3_FINDING_EDITED] = N_ ("edited: the hashes do not match"),
    [C3_FINDING_REMOVED] = N_ ("removed before this line"),
    [C3_FINDING_REORDERED] = N_ ("reordered or repeated"),
    [C3_FINDING_TORN] =
        N_ ("cut off by a crash or a full disk, which is not tampering; the next record repairs the log"),
    [C3_FINDING_EXPIRED] = N_ ("expired to keep the log within its size limit, which is not tampering"),
  };
  const unsigned long long first = finding->first_seq;
  const unsigned long long last = finding->last_seq;
  g_autofree char *records = first == last ? g_strdup_printf (_ ("record %llu"), first)
                                           : g_strdup_printf (_ ("records %llu to %llu"), first, last);
  c3_print_line (c3_finding_is_tampering (finding->kind) ? C3_STYLE_BAD : C3_STYLE_FAINT,
                 "%s:%" G_GUINT64_FORMAT ": %s %s", finding->file, finding->line, records,
                 _ (texts[finding->kind]));
}

static void
print_chain (const C3ChainReport *chain)
{
  for (guint i = 0; i < chain->findings->len; i++)
    print_finding (&g_array_index (chain->findings, C3AuditFinding, i));
  if (chain->findings->len == C3_AUDIT_MAX_FINDINGS)
    c3_print_line (C3_STYLE_FAINT, "%s", _ ("Further findings are left out."));
  const unsigned long long count = chain->n_records;
  if (chain->is_intact)
    c3_print_line (C3_STYLE_GOOD,
                   g_dngettext (GETTEXT_PACKAGE, "%s: intact, %llu record, last hash %s",
                                "%s: intact, %llu records, last hash %s", count),
                   chain->host, count, chain->head.hash);
  else
    c3_print_line (C3_STYLE_BAD, _ ("%s: the log was tampered with"), chain->host);
}

static int
run (C3Cli *cli, GError **error)
{
  if (!c3_cli_parse (cli, NULL, 0, 0, error))
    return C3_EXIT_ERROR;
  g_autoptr (GArray) chains = c3_audit_verify (c3_gate_get_audit_folder (c3_cli_get_gate (cli)), error);
  if (chains == NULL)
    return C3_EXIT_ERROR;

  gboolean is_intact = TRUE;
  g_autoptr (GString) json = c3_json_output_new ();
  c3_json_begin_array (json, "hosts");
  for (guint i = 0; i < chains->len; i++)
    {
      const C3ChainReport *chain = &g_array_index (chains, C3ChainReport, i);
      is_intact &= chain->is_intact;
      if (cli->json)
        add_to_json (json, chain);
      else
        print_chain (chain);
    }
  c3_json_end_array (json);
  c3_json_add_boolean (json, "intact", is_intact);

  if (cli->json)
    c3_print_json (json);
  else if (chains->len == 0)
    c3_print_line (C3_STYLE_PLAIN, "%s", _ ("No records."));
  return is_intact ? C3_EXIT_OK : C3_EXIT_REFUSED;
}

const C3Command c3_audit_verify_command = {
  .name = "verify",
  .summary = N_ ("Check the audit log for edited, removed and reordered records"),
  .example = "c3 audit verify",
  .run = run,
  .reports = TRUE,
};
