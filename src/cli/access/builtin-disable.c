#include "base/clock.h"
#include "base/error.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "cli/access/builtin.h"
#include "cli/access/loosening.h"
#include "cli/output.h"
#include "stores/keyring/claims.h"
#include "stores/keyring/switches.h"

static gboolean
is_other_rule (const C3Rule *rule, const char *name G_GNUC_UNUSED, C3Op op G_GNUC_UNUSED, gpointer builtin)
{
  return !c3_builtin_includes (builtin, rule->builtin);
}

/* Whether the builtin, while it is on, has a say in a write to the one path. */
static gboolean
protects_path (const C3Cli *cli, const C3BuiltinChange *change)
{
  g_autoptr (C3Policy) policy = c3_policy_new (&(C3PolicyOptions){ .cwd = cli->path });
  c3_policy_set_exemptions (policy, &(C3Exemptions){ is_other_rule, .data = (gpointer) change->builtin });
  g_autoptr (C3Decision) decision = c3_policy_check (policy, change->claim.only, C3_OP_WRITE);
  return decision->verdict != C3_VERDICT_ALLOW;
}

static gboolean
require_switchable (C3Cli *cli, const C3BuiltinChange *change, GError **error)
{
  if (change->builtin == NULL)
    return c3_cli_fail_no_builtin (cli, change->name, error);
  const C3Config *pin = c3_policy_find_pin (c3_cli_get_policy (cli), change->builtin, NULL);
  if (pin != NULL && pin->scope == C3_SCOPE_PROJECT)
    c3_print_problem (_ ("%s pins the builtin '%s' on, so it will stay on in this project."), pin->file,
                      change->claim.glob);
  else if (pin != NULL)
    return c3_fail (error, C3_ERROR_REFUSED,
                    _ ("%s pins the builtin '%s' on, so only this machine's administrator can change that."),
                    C3_SYSTEM_CONFIG, change->claim.glob);
  for (const C3Builtin *member = c3_tier1_builtins; pin == NULL && member->glob != NULL; member++)
    if (member->group == change->builtin && c3_policy_is_pinned (c3_cli_get_policy (cli), member))
      c3_print_problem (_ ("'%s' is pinned by the system's or the project's config, so it will stay on."),
                        member->glob);
  return change->only == NULL || change->only->type == C3_FILE_FOLDER || protects_path (cli, change)
         || c3_fail (error, C3_ERROR_INVALID, _ ("%s is neither a folder nor a file that '%s' protects."),
                     change->claim.only, change->claim.glob);
}

static void
say_what_opens (const C3BuiltinChange *change)
{
  const gboolean is_secret = change->builtin->kind == C3_KIND_DENY;
  c3_print_problem (_ ("'%s' protects %s."), change->claim.glob, _ (change->builtin->about));
  for (const C3Builtin *member = c3_tier1_builtins; member->glob != NULL; member++)
    if (member->group == change->builtin)
      c3_print_problem ("  %s", member->glob);
  if (change->claim.mode == C3_MODE_CONFIRM)
    c3_print_problem ("%s", is_secret
                                ? _ ("Agents will be able to read and change these files once you approve.")
                                : _ ("Agents will be able to change these files once you approve."));
  else
    c3_print_problem ("%s", is_secret ? _ ("Agents will be able to read and change these files without "
                                           "asking. What they read goes to their model's provider.")
                                      : _ ("Agents will be able to change these files without asking."));

  g_autofree char *duration = c3_duration_format (change->seconds);
  const char *where =
      change->claim.only != NULL ? change->claim.only : _ ("every project, and your home folder");
  c3_print_problem (_ ("Where: %s. How long: %s."), where,
                    change->seconds != 0 ? duration : _ ("until you enable it again"));
  if (change->builtin->configures_agent)
    c3_print_problem ("%s", _ ("WARNING: these files configure the agent or c3 itself. An agent that can "
                               "change them can switch off every other rule."));
}

static gboolean
get_consent (const C3BuiltinChange *change, GError **error)
{
  if (!c3_loosening_require_keyring (&change->claim, error))
    return FALSE;
  say_what_opens (change);
  return c3_loosening_require_consent (change->name, change->claim.glob, error);
}

static gboolean
turn_both_keys (C3Cli *cli, const C3BuiltinChange *change, gint64 *expires_at, GError **error)
{
  g_autofree char *duration = change->seconds != 0 ? c3_duration_format (change->seconds) : NULL;
  g_autofree char *detail = g_strjoin (" for ", c3_mode_name (change->claim.mode), duration, NULL);
  const C3Loosening loosening = { change->claim,  change->seconds,
                                  c3_claim_write, c3_builtin_change_make_record (change, "disable", detail),
                                  "enable",       "c3 access builtin enable" };
  return c3_loosening_apply (&loosening, cli, expires_at, error);
}

/* Another rule, or another name of the same file, may still stand in the way. */
static void
note_other_rule (const C3Cli *cli, const C3BuiltinChange *change)
{
  g_autoptr (C3Gate) gate = c3_gate_new (&(C3Caller){ .cwd = cli->path });
  g_autoptr (C3Decision) decision =
      c3_policy_check (c3_gate_get_policy (gate), change->claim.only, C3_OP_WRITE);
  if (decision->verdict == C3_VERDICT_DENY && decision->rule != NULL)
    c3_print_problem (_ ("The %s rule '%s' still protects %s."), c3_scope_name (decision->scope),
                      decision->rule, decision->file);
}

static void
report_disabled (const C3Cli *cli, const C3BuiltinChange *change, gint64 expires_at)
{
  if (cli->json)
    {
      g_autoptr (GString) json = c3_builtin_change_begin_json (change, TRUE);
      c3_json_add_string (json, "mode", c3_mode_name (change->claim.mode));
      if (expires_at != 0)
        c3_json_add_integer (json, "expires_at", expires_at);
      else
        c3_json_add_raw (json, "expires_at", "null");
      c3_print_json (json);
      return;
    }

  g_autofree char *what = c3_builtin_change_describe (change);
  g_autofree char *until = c3_time_format (expires_at);
  c3_print_line (
      C3_STYLE_WARNING,
      change->claim.mode == C3_MODE_ALLOW ? _ ("Switched off: %s") : _ ("Now asks for approval: %s"), what);
  if (expires_at != 0)
    c3_print_line (C3_STYLE_PLAIN, _ ("The builtin switches on again at %s."), until);
  g_autofree char *undo = c3_switch_undo_command (change->claim.glob, change->claim.only);
  c3_print_line (C3_STYLE_PLAIN, _ ("To undo: %s"), undo);
}

static int
run_disable (C3Cli *cli, GError **error)
{
  g_autofree char *only = NULL;
  g_autofree char *duration = NULL;
  gboolean ask = FALSE;
  const GOptionEntry options[] = {
    { "only", 0, 0, G_OPTION_ARG_FILENAME, &only, N_ ("Switch the rule off only for this file or folder"),
      "PATH" },
    { "for", 0, 0, G_OPTION_ARG_FILENAME, &duration,
      N_ ("Switch the rule off only for this long, such as 15m or 2h"), "TIME" },
    { "ask", 0, 0, G_OPTION_ARG_NONE, &ask, N_ ("Make the rule ask for your approval instead of refusing") },
    { NULL },
  };
  g_auto (C3BuiltinChange) change = { 0 };
  if (!c3_cli_parse (cli, options, 1, 1, error)
      || (duration != NULL && !c3_duration_parse (duration, &change.seconds, error)))
    return C3_EXIT_ERROR;
  change.claim.mode = ask ? C3_MODE_CONFIRM : C3_MODE_ALLOW;

  gint64 expires_at = 0;
  if (!c3_cli_require_sound_config (cli, error) || !c3_builtin_change_read (cli, only, &change, error)
      || !require_switchable (cli, &change, error) || !c3_cli_require_person (cli, error)
      || !get_consent (&change, error) || !turn_both_keys (cli, &change, &expires_at, error))
    return c3_exit_for_error (*error);

  report_disabled (cli, &change, expires_at);
  if (change.only != NULL && change.only->type != C3_FILE_FOLDER)
    note_other_rule (cli, &change);
  return C3_EXIT_OK;
}

const C3Command c3_access_builtin_disable_command = {
  .name = "disable",
  .summary = N_ ("Switch off a built-in rule or a group of them; needs a terminal and a keyring"),
  .operands = "GLOB|GROUP",
  .example = "c3 access builtin disable '**/.env*' --only .env.test --for 1h",
  .run = run_disable,
  .reports = TRUE,
};
