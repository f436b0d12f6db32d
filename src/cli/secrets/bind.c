/* `c3 secrets bind`, `unbind` and `bindings`. */
#include "base/error.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "cli/access/loosening.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/secrets/secrets.h"
#include "gate/ordering.h"
#include "secrets/keys.h"
#include "stores/keyring/bindings.h"

#include <stdio.h>

/* What the command line names. */
typedef struct
{
  char *typed_host;
  char *host; /* NULL without --host. */
  char *file; /* NULL with --variable. */
} Target;

static void
clear_target (Target *self)
{
  g_free (self->typed_host);
  g_free (self->host);
  g_free (self->file);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Target, clear_target)

static gboolean
name_file (C3Cli *cli, char *typed, Target *target, GError **error)
{
  g_auto (GStrv) paths = c3_secrets_name_files (cli, (char *[]){ typed, NULL });
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (c3_cli_get_policy (cli)), NULL, paths[0]);
  if (names->problem != NULL)
    return c3_fail (error, C3_ERROR_INVALID, "%s: %s.", paths[0], names->problem);
  /* A link goes by its own name, which tells the project that it serves. */
  target->file = g_strdup (names->entry);
  return TRUE;
}

static gboolean
parse (C3Cli *cli, const char *about_host, Target *target, GError **error)
{
  g_autofree char *file = NULL;
  gboolean is_variable = FALSE;
  const GOptionEntry options[] = {
    { "host", 0, 0, G_OPTION_ARG_FILENAME, &target->typed_host, about_host, "HOST" },
    { "file", 0, 0, G_OPTION_ARG_FILENAME, &file,
      N_ ("The file that has the key (default: the project's .env)"), "FILE" },
    { "variable", 0, 0, G_OPTION_ARG_NONE, &is_variable,
      N_ ("KEY is an environment variable, and the binding applies to every project") },
    { NULL },
  };
  C3Host host;
  if (!c3_cli_parse (cli, options, 1, 1, error)
      || (target->typed_host != NULL && !c3_bound_host_parse (target->typed_host, &host, error)))
    return FALSE;
  if (is_variable && file != NULL)
    return c3_cli_fail_usage (cli, error, _ ("--file and --variable cannot be combined."));
  /* The text is not repeated, as it may hold the secret. */
  if (!c3_key_is_name (cli->operands[0]))
    return c3_cli_fail_usage (cli, error,
                              _ ("Give only the name of the key, such as API_KEY, and no value."));
  target->host = target->typed_host != NULL ? c3_host_format (&host) : NULL;
  return is_variable || name_file (cli, file, target, error);
}

static char *
describe (C3Cli *cli, const C3BindingEntry *entry)
{
  g_autofree char *place =
      entry->file != NULL ? c3_cli_abbreviate (cli, entry->file) : g_strdup (_ ("the environment"));
  return g_strdup_printf (_ ("%s from %s to %s"), entry->key, place, entry->host);
}

static C3AuditRecord
make_record (const C3BindingEntry *entry, const char *op, const char *config)
{
  return (C3AuditRecord){ .event = c3_event_name (C3_EVENT_POLICY),
                          .op = op,
                          .path = entry->file != NULL ? entry->file : config,
                          .rule = entry->name,
                          .scope = c3_scope_name (C3_SCOPE_GLOBAL) };
}

static void
add_entry (GString *json, const C3BindingEntry *entry)
{
  c3_json_add_string (json, "key", entry->key);
  c3_json_add_string (json, "file", entry->file);
  c3_json_add_string (json, "host", entry->host);
}

static gboolean
require_secret (C3Cli *cli, const C3BindingEntry *entry, GError **error)
{
  if (!g_utf8_validate (entry->key, -1, NULL)
      || (entry->file != NULL && !g_utf8_validate (entry->file, -1, NULL)))
    return c3_fail (error, C3_ERROR_INVALID, _ ("The config can hold only UTF-8 names."));
  if (entry->file == NULL)
    return g_getenv (entry->key) != NULL
           || c3_fail (error, C3_ERROR_NOT_FOUND, _ ("The variable %s cannot be bound, as it is not set."),
                       entry->key);

  g_autoptr (C3Decision) decision =
      c3_gate_admit_file (c3_cli_get_gate (cli), entry->file, C3_OP_READ, error);
  g_autoptr (C3Document) document = decision != NULL ? c3_secrets_load (cli, decision, error) : NULL;
  if (document == NULL)
    return FALSE;
  g_autofree char *name = c3_cli_abbreviate (cli, entry->file);
  if (decision->effect != C3_EFFECT_MASK)
    return c3_fail (error, C3_ERROR_INVALID,
                    _ ("Programs in a run can read the real %s, so its secrets have no stand-ins."), name);
  g_autoptr (GArray) keys = c3_key_notes_list (document, NULL);
  g_autofree char *obstacle = c3_key_notes_explain (keys, entry->key, name);
  return obstacle == NULL
         || c3_fail (error, C3_ERROR_INVALID, _ ("%s cannot be bound. %s"), entry->key, obstacle);
}

static void
report_bound (const C3Cli *cli, const C3BindingEntry *entry, const char *what, const char *undo)
{
  if (!cli->json)
    {
      c3_print_line (C3_STYLE_WARNING, _ ("Bound: %s"), what);
      c3_print_line (C3_STYLE_PLAIN, _ ("To undo: %s"), undo);
      return;
    }
  g_autoptr (GString) json = c3_json_output_new ();
  add_entry (json, entry);
  c3_print_json (json);
}

static int
run_bind (C3Cli *cli, GError **error)
{
  g_auto (Target) target = { 0 };
  if (!parse (cli, N_ ("The only host that receives the real value, such as api.example.com"), &target, error)
      || (target.host == NULL && !c3_cli_fail_usage (cli, error, _ ("Missing --host.")))
      || !c3_cli_require_person (cli, error))
    return C3_EXIT_ERROR;

  g_auto (C3BindingEntry) entry = c3_binding_entry_new (cli->operands[0], target.host, target.file);
  const char *config = c3_policy_get_global (c3_cli_get_policy (cli))->file;
  g_autofree char *undo = c3_binding_entry_undo_command (&entry);
  const C3Loosening loosening = { .claim = c3_binding_entry_claim (&entry, config),
                                  .write = c3_binding_write,
                                  .record = make_record (&entry, "bind", config),
                                  .undo_op = "unbind",
                                  .undo_command = undo };
  if (!c3_cli_require_sound_config (cli, error) || !require_secret (cli, &entry, error)
      || !c3_loosening_require_keyring (&loosening.claim, error))
    return c3_exit_for_error (*error);

  g_autofree char *what = describe (cli, &entry);
  c3_print_problem (_ ("This binds %s, until you unbind it."), what);
  c3_print_problem ("%s", _ ("That host will get the real value, and an agent in a run will be able to do "
                             "anything at that host that the secret permits."));
  if (!c3_loosening_require_consent (target.typed_host, target.host, error)
      || !c3_loosening_apply (&loosening, cli, &(gint64){ 0 }, error))
    return c3_exit_for_error (*error);
  report_bound (cli, &entry, what, undo);
  return C3_EXIT_OK;
}

/* Either key alone is inert, so each is taken away whatever becomes of the other. Keeps the first error of
 * each. */
static void
unbind (C3Cli *cli, const C3BindingState *state, GError **config_error, GError **keyring_error)
{
  const char *config = c3_policy_get_global (c3_cli_get_policy (cli))->file;
  const C3Claim claim = c3_binding_entry_claim (&state->entry, config);
  const gboolean is_unlisted =
      !state->is_listed || (*config_error == NULL && c3_binding_remove (&claim, config_error));
  const gboolean is_revoked =
      *keyring_error == NULL && c3_keyring_revoke (&claim, C3_REVOKE_ONE, keyring_error);
  if (!is_unlisted && !is_revoked)
    return;

  /* Tightening stands even when it cannot be logged. */
  C3AuditRecord record = make_record (&state->entry, "unbind", config);
  record.detail = is_revoked ? NULL : "keyring not cleared";
  c3_cli_record (cli, &record);
  g_autofree char *what = describe (cli, &state->entry);
  if (!cli->json)
    c3_print_line (C3_STYLE_GOOD, _ ("Unbound: %s"), what);
}

static int
run_unbind (C3Cli *cli, GError **error)
{
  g_auto (Target) target = { 0 };
  if (!parse (cli, N_ ("Remove only the binding to this host (default: all hosts)"), &target, error))
    return C3_EXIT_ERROR;

  const C3Config *global = c3_policy_get_global (c3_cli_get_policy (cli));
  g_autoptr (C3Keyring) keyring = c3_keyring_read (global->file);
  g_autoptr (GError) keyring_error = NULL;
  c3_keyring_require_ready (keyring, &keyring_error);
  g_autoptr (GArray) states = c3_bindings_compare (global, keyring);
  gboolean changed = FALSE;
  for (guint i = 0; i < states->len; i++)
    {
      const C3BindingState *state = &g_array_index (states, C3BindingState, i);
      if (strcmp (state->entry.key, cli->operands[0]) != 0 || g_strcmp0 (state->entry.file, target.file) != 0
          || (target.host != NULL && strcmp (state->entry.host, target.host) != 0))
        continue;
      unbind (cli, state, error, &keyring_error);
      changed = TRUE;
    }
  if (*error != NULL || (global->problem != NULL && !c3_cli_require_sound_config (cli, error)))
    return C3_EXIT_ERROR;

  if (cli->json)
    printf ("{\"changed\":%s,\"keyring_cleared\":%s}\n", changed ? "true" : "false",
            keyring_error == NULL ? "true" : "false");
  else if (!changed)
    c3_print_line (C3_STYLE_PLAIN, "%s",
                   _ ("There is no such binding. `c3 secrets bindings` lists the bindings."));
  if (keyring_error == NULL || (!changed && keyring->state == C3_ATTESTATION_NO_KEYRING))
    return C3_EXIT_OK;
  c3_print_problem (
      _ ("c3 could not delete the binding's attestation, if there is one, from the keyring, so an old copy "
         "of the config would bind the secret again. Repeat this command once the keyring works. %s"),
      keyring_error->message);
  /* A machine may have no keyring at all, and then nothing is left to do. */
  return keyring->state == C3_ATTESTATION_NO_KEYRING ? C3_EXIT_OK : C3_EXIT_ERROR;
}

static void
print_json (const GArray *states)
{
  g_autoptr (GString) json = c3_json_output_new ();
  c3_json_begin_array (json, "bindings");
  for (guint i = 0; i < states->len; i++)
    {
      const C3BindingState *state = &g_array_index (states, C3BindingState, i);
      c3_json_begin_object (json, NULL);
      add_entry (json, &state->entry);
      c3_json_add_boolean (json, "in_force", c3_binding_state_explain (state) == NULL);
      c3_json_add_boolean (json, "in_config", state->is_listed);
      c3_json_add_string (json, "attestation", c3_attestation_name (state->attestation));
      c3_json_add_string (json, "problem", c3_binding_state_explain (state));
      c3_json_end_object (json);
    }
  c3_json_end_array (json);
  c3_print_json (json);
}

static void
print_table (C3Cli *cli, const GArray *states)
{
  g_autoptr (C3Table) table = c3_table_new (C3_HEADINGS (N_ ("KEY"), N_ ("FILE"), N_ ("HOST"), N_ ("STATE")));
  for (guint i = 0; i < states->len; i++)
    {
      const C3BindingState *state = &g_array_index (states, C3BindingState, i);
      const char *why = c3_binding_state_explain (state);
      g_autofree char *file = state->entry.file != NULL ? c3_cli_abbreviate (cli, state->entry.file) : NULL;
      g_autofree char *word =
          why != NULL ? g_strdup_printf (_ ("inert. %s"), _ (why)) : g_strdup (_ ("in force"));
      c3_table_add (table, C3_STYLE_PLAIN, state->entry.key);
      c3_table_add (table, C3_STYLE_FAINT, file != NULL ? file : _ ("(a variable)"));
      c3_table_add (table, C3_STYLE_PLAIN, state->entry.host);
      c3_table_add (table, why != NULL ? C3_STYLE_WARNING : C3_STYLE_GOOD, word);
    }
  c3_table_print (table);
}

static int
run_list (C3Cli *cli, GError **error)
{
  if (!c3_cli_parse (cli, NULL, 0, 0, error) || !c3_cli_require_sound_config (cli, error))
    return C3_EXIT_ERROR;
  const C3Config *global = c3_policy_get_global (c3_cli_get_policy (cli));
  g_autoptr (C3Keyring) keyring = c3_keyring_read (global->file);
  g_autoptr (GArray) states = c3_bindings_compare (global, keyring);
  if (cli->json)
    print_json (states);
  else if (states->len > 0)
    print_table (cli, states);
  else
    c3_print_line (C3_STYLE_PLAIN, "%s",
                   _ ("There is no lasting binding. `c3 plan` shows the bindings that come from credential "
                      "files such as ~/.npmrc."));
  return C3_EXIT_OK;
}

const C3Command c3_secrets_bind_command = {
  .name = "bind",
  .summary = N_ ("Let every run use a secret at one host without seeing it; needs a terminal and a keyring"),
  .operands = "KEY",
  .example = "c3 secrets bind API_KEY --host api.example.com",
  .run = run_bind,
  .reports = TRUE,
};

const C3Command c3_secrets_unbind_command = {
  .name = "unbind",
  .summary = N_ ("Remove a lasting binding from the config and from the keyring"),
  .operands = "KEY",
  .example = "c3 secrets unbind API_KEY",
  .run = run_unbind,
  .reports = TRUE,
};

const C3Command c3_secrets_bindings_command = {
  .name = "bindings",
  .summary = N_ ("List the lasting bindings of secrets to hosts, and whether each is in force"),
  .example = "c3 secrets bindings",
  .run = run_list,
  .reports = TRUE,
};
