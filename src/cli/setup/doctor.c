/* `c3 doctor`. */
#include "cli/setup/doctor.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "base/os/program.h"
#include "base/replace.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "stores/audit/log.h"
#include "stores/audit/verify.h"
#include "stores/keyring/bindings.h"
#include "stores/keyring/switches.h"
#include "stores/leases/store.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define HEALTH_WIDTH 6
#define CHECK_WIDTH 13

struct C3Doctor
{
  const char *check;
  GString *json;
  gboolean prints;
  guint counts[C3_HEALTH_OK + 1];
};

void
c3_doctor_report (C3Doctor *self, C3Health health, const char *subject, const char *fix, const char *format,
                  ...)
{
  static const char *const names[] = { "fail", "warn", "ok" };
  static const C3Style styles[] = { C3_STYLE_BAD, C3_STYLE_WARNING, C3_STYLE_GOOD };
  va_list args;
  va_start (args, format);
  g_autofree char *detail = g_strdup_vprintf (format, args);
  va_end (args);

  self->counts[health]++;
  c3_json_begin_object (self->json, NULL);
  c3_json_add_string (self->json, "check", self->check);
  c3_json_add_string (self->json, "subject", subject);
  c3_json_add_string (self->json, "status", names[health]);
  c3_json_add_string (self->json, "detail", detail);
  c3_json_add_string (self->json, "fix", fix);
  c3_json_end_object (self->json);
  if (!self->prints)
    return;

  const gboolean colour = c3_wants_colour (STDOUT_FILENO);
  g_autofree char *text = subject != NULL ? g_strconcat (subject, ": ", detail, NULL) : g_strdup (detail);
  g_autoptr (GString) line = g_string_new (NULL);
  c3_append_styled (line, colour, styles[health], names[health], HEALTH_WIDTH);
  c3_append_styled (line, colour, C3_STYLE_HEADING, self->check, CHECK_WIDTH);
  c3_append_styled (line, colour, C3_STYLE_PLAIN, text, 0);
  puts (line->str);
  if (fix != NULL)
    c3_print_line (C3_STYLE_PLAIN, "%*s%s %s", HEALTH_WIDTH + CHECK_WIDTH, "", _ ("Fix:"), fix);
  fflush (stdout);
}

static void
check_config (C3Doctor *self, C3Cli *cli)
{
  g_autoptr (GArray) sources = c3_policy_list_sources (c3_cli_get_policy (cli), NULL);
  guint n_rules = 0;
  for (guint i = 0; i < sources->len; i++)
    {
      const C3Config *config = g_array_index (sources, C3Source, i).config;
      n_rules += config->file != NULL ? config->rules->len : 0;
      if (config->problem != NULL)
        c3_doctor_report (self, C3_HEALTH_FAIL, c3_scope_name (config->scope),
                          _ ("Fix the file. Until then, c3 refuses every access."), "%s", config->problem);
    }
  if (c3_policy_find_corrupt (c3_cli_get_policy (cli)) == NULL)
    c3_doctor_report (self, C3_HEALTH_OK, NULL, NULL,
                      g_dngettext (GETTEXT_PACKAGE, "The builtins and %u rule of your own are in force.",
                                   "The builtins and %u rules of your own are in force.", n_rules),
                      n_rules);
}

/* Refusals send an agent to `c3 secrets`, by that bare name. */
static void
check_path (C3Doctor *self, C3Cli *cli G_GNUC_UNUSED)
{
  g_autofree char *own = c3_program_path (NULL);
  g_autofree char *found = g_find_program_in_path ("c3");
  g_autofree char *real = found != NULL ? realpath (found, NULL) : NULL;
  if (own == NULL || g_strcmp0 (real, own) == 0)
    return;
  g_autofree char *folder = g_path_get_dirname (own);
  g_autofree char *fix =
      g_strdup_printf (_ ("Put %s first on the PATH, in your shell's start-up file."), folder);
  c3_doctor_report (
      self, C3_HEALTH_WARN, NULL, fix, "%s",
      _ ("The name `c3` does not start this program, so an agent may fail to run `c3 secrets`."));
}

static void
check_audit (C3Doctor *self, C3Cli *cli)
{
  const C3AuditLog log = {
    .folder = c3_gate_get_audit_folder (c3_cli_get_gate (cli)),
    .max_bytes = c3_policy_get_setting (c3_cli_get_policy (cli), NULL, C3_SETTING_AUDIT_MAX_MB) * C3_MIB,
  };
  g_autoptr (GError) error = NULL;
  /* Appending nothing takes the lock and opens the newest segment. */
  g_autoptr (GArray) chains =
      c3_audit_append (&log, NULL, 0, NULL, &error) && c3_folder_try_write (log.folder, &error)
          ? c3_audit_verify (log.folder, &error)
          : NULL;
  if (chains == NULL)
    {
      g_autofree char *fix = g_strdup_printf (
          _ ("Make sure that %s is a folder that you can write to, and that its disk has free space."),
          log.folder);
      c3_doctor_report (self, C3_HEALTH_FAIL, NULL, fix, "%s.", error->message);
      return;
    }

  gboolean is_intact = TRUE;
  for (guint i = 0; i < chains->len; i++)
    is_intact &= g_array_index (chains, C3ChainReport, i).is_intact;
  if (is_intact)
    c3_doctor_report (self, C3_HEALTH_OK, NULL, NULL, "%s",
                      _ ("The audit log can be written, and its hash chain is intact."));
  else
    c3_doctor_report (
        self, C3_HEALTH_FAIL, NULL,
        _ ("Run `c3 audit verify` to see which records, then move that host's log files aside."), "%s",
        _ ("Records were edited, removed or reordered."));
}

static void
check_bindings (C3Doctor *self, const C3Config *global, const C3Keyring *keyring)
{
  g_autoptr (GArray) states = c3_bindings_compare (global, keyring);
  for (guint i = 0; i < states->len; i++)
    {
      const C3BindingState *state = &g_array_index (states, C3BindingState, i);
      const char *why = c3_binding_state_explain (state);
      g_autofree char *undo = c3_binding_entry_undo_command (&state->entry);
      if (why != NULL)
        c3_doctor_report (self, C3_HEALTH_WARN, state->entry.name, undo,
                          _ ("This binding is inert, so no run uses it. %s"), _ (why));
      else
        c3_doctor_report (self, C3_HEALTH_OK, state->entry.name, NULL, "%s",
                          _ ("Runs can use this secret at the host to which it is bound."));
    }
}

static void
check_keyring (C3Doctor *self, C3Cli *cli)
{
  C3Policy *policy = c3_cli_get_policy (cli);
  g_autoptr (C3Keyring) keyring = c3_keyring_read (c3_policy_get_global (policy)->file);
  g_autoptr (GError) error = NULL;
  if (!c3_keyring_require_ready (keyring, &error))
    {
      c3_doctor_report (self, C3_HEALTH_WARN, NULL, error->message, "%s",
                        _ ("Without the keyring no builtin can be switched off, so all of them are on."));
      check_bindings (self, c3_policy_get_global (policy), keyring);
      return;
    }

  c3_doctor_report (self, C3_HEALTH_OK, NULL, NULL, "%s", _ ("The keyring answers, and is unlocked."));
  check_bindings (self, c3_policy_get_global (policy), keyring);
  g_autoptr (GArray) switches = c3_switches_compare (policy, keyring);
  for (guint i = 0; i < switches->len; i++)
    {
      const C3SwitchState *state = &g_array_index (switches, C3SwitchState, i);
      const char *why = c3_switch_state_explain (state);
      g_autofree char *undo = c3_switch_undo_command (state->glob, state->only);
      if (why != NULL)
        c3_doctor_report (self, C3_HEALTH_WARN, state->glob, undo, "%s", _ (why));
      else if (state->only != NULL)
        c3_doctor_report (self, C3_HEALTH_WARN, state->glob, undo,
                          _ ("This builtin is switched off, or only asks for approval, for %s."),
                          state->only);
      else
        c3_doctor_report (self, C3_HEALTH_WARN, state->glob, undo, "%s",
                          _ ("This builtin is switched off, or only asks for approval."));
    }
}

static gboolean
can_save_leases (C3Cli *cli, GError **error)
{
  const C3Root *home = c3_leases_find_home (c3_policy_get_project (c3_cli_get_policy (cli)));
  g_autofree char *folder = g_build_filename (home->path, C3_STATE_FOLDER, NULL);
  return c3_gate_is_remote (c3_cli_get_gate (cli)) || c3_folder_try_write (folder, error);
}

static void
check_leases (C3Doctor *self, C3Cli *cli)
{
  C3Policy *policy = c3_cli_get_policy (cli);
  g_autofree char *fix = NULL;
  const C3LeaseHealth health = c3_leases_check (policy, c3_policy_get_project (policy), &fix);
  g_autoptr (GError) error = NULL;
  if (health == C3_LEASES_SOUND && !can_save_leases (cli, &error))
    c3_doctor_report (self, C3_HEALTH_FAIL, NULL,
                      _ ("Make sure that you can write to that folder, and that its disk has free space."),
                      _ ("%s. No lease can be saved, so parallel agents may overwrite each other."),
                      error->message);
  else if (health == C3_LEASES_SOUND)
    c3_doctor_report (self, C3_HEALTH_OK, NULL, NULL, "%s",
                      _ ("Leases work, so agents in this project take turns to edit a file."));
  else if (health == C3_LEASES_DAMAGED)
    c3_doctor_report (self, C3_HEALTH_FAIL, NULL, fix, "%s", _ ("Every edit is refused."));
  else
    c3_doctor_report (self, C3_HEALTH_WARN, NULL, fix, "%s", _ ("Parallel agents may overwrite each other."));
}

static const struct
{
  const char *name;
  void (*run) (C3Doctor *self, C3Cli *cli);
} checks[] = {
  { "config", check_config },         { "credentials", c3_doctor_check_credentials },
  { "hooks", c3_doctor_check_hooks }, { "path", check_path },
  { "audit", check_audit },           { "keyring", check_keyring },
  { "leases", check_leases },         { "sandbox", c3_doctor_check_sandbox },
};

static int
run_doctor (C3Cli *cli, GError **error)
{
  if (!c3_cli_parse (cli, NULL, 0, 0, error))
    return C3_EXIT_ERROR;

  g_autoptr (GString) json = c3_json_output_new ();
  C3Doctor doctor = { .json = json, .prints = !cli->json };
  c3_json_begin_array (json, "checks");
  for (gsize i = 0; i < G_N_ELEMENTS (checks); i++)
    {
      doctor.check = checks[i].name;
      checks[i].run (&doctor, cli);
    }
  const guint n_failures = doctor.counts[C3_HEALTH_FAIL];
  c3_json_end_array (json);
  c3_json_add_boolean (json, "ok", n_failures == 0);

  if (cli->json)
    c3_print_json (json);
  else
    {
      putchar ('\n');
      c3_print_line (n_failures > 0 ? C3_STYLE_BAD : C3_STYLE_GOOD, _ ("Failures: %u. Warnings: %u."),
                     n_failures, doctor.counts[C3_HEALTH_WARN]);
    }
  if (c3_policy_find_corrupt (c3_cli_get_policy (cli)) != NULL)
    return C3_EXIT_ERROR;
  return n_failures > 0 ? C3_EXIT_REFUSED : C3_EXIT_OK;
}

const C3Command c3_doctor_command = {
  .name = "doctor",
  .summary = N_ (
      "Test the config, credentials, hooks, log, keyring, leases and sandbox, and say how to fix what fails"),
  .example = "c3 doctor",
  .run = run_doctor,
  .reports = TRUE,
};
