/* `access builtin disable` and `access builtin enable`. */
#include "base/clock.h"
#include "base/error.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/access-builtin.h"
#include "cli/output.h"
#include "keyring/claims.h"

#include <stdio.h>

typedef struct
{
  char *name;               /* As typed, but with "~" where the shell has put the home folder. */
  const C3Builtin *builtin; /* NULL when @name is no tier-1 builtin. */
  C3Names *only;            /* May be NULL. */
  C3Claim claim;
  gint64 seconds; /* 0: until it is enabled. */
} Change;

static void
clear_change (Change *self)
{
  g_free (self->name);
  c3_names_free (self->only);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Change, clear_change)

static gboolean
read_change (C3Cli *cli, const char *only, Change *change, GError **error)
{
  C3Policy *policy = c3_cli_get_policy (cli);
  C3View *view = c3_policy_get_view (policy);
  const char *typed = cli->operands[0];
  const char *in_home = c3_path_below (c3_view_get_home (view)->absolute, typed);
  g_autofree char *from_home = in_home != NULL ? g_strconcat ("~/", in_home, NULL) : NULL;
  change->name = g_strdup (
      from_home != NULL && c3_builtin_find (c3_tier1_builtins, from_home) != NULL ? from_home : typed);
  change->builtin = c3_builtin_find (c3_tier1_builtins, change->name);
  change->claim.glob = change->builtin != NULL ? change->builtin->glob : change->name;
  change->claim.config = c3_policy_get_global (policy)->file;
  if (only == NULL)
    return TRUE;

  /* An unset shell variable must not open the whole working directory. */
  if (only[0] == '\0')
    return c3_cli_fail_usage (cli, error, _ ("--only needs a file or folder."));
  change->only = c3_view_resolve (view, NULL, only);
  if (change->only->problem != NULL)
    return c3_fail (error, C3_ERROR_INVALID, "--only %s: %s.", only, change->only->problem);
  /* What a folder holds is judged by its real place, and a link to a file by its own. */
  change->claim.only = change->only->type == C3_FILE_FOLDER ? change->only->real : change->only->entry;
  return g_utf8_validate (change->claim.only, -1, NULL)
         || c3_fail (error, C3_ERROR_INVALID,
                     _ ("The config can hold only UTF-8 names. Give --only a folder above '%s'."), only);
}

/* As if no builtin were off. */
static C3Decision *
check_write_with_all_on (const C3Cli *cli, const char *path)
{
  g_autoptr (C3Policy) policy = c3_policy_new (&(C3PolicyOptions){ .cwd = cli->path });
  return c3_policy_check (policy, path, C3_OP_WRITE);
}

static gboolean
fail_no_builtin (const C3Cli *cli, const char *name, GError **error)
{
  if (c3_builtin_find (c3_tier0_builtins, name) != NULL)
    return c3_fail (error, C3_ERROR_REFUSED, _ ("'%s' is a tier-0 builtin, which is always on."), name);

  g_autoptr (GPtrArray) globs = g_ptr_array_new ();
  for (const C3Builtin *builtin = c3_tier1_builtins; builtin->glob != NULL; builtin++)
    g_ptr_array_add (globs, (gpointer) builtin->glob);
  g_ptr_array_add (globs, NULL);
  const char *meant = c3_text_closest (name, (const char *const *) globs->pdata);

  g_autoptr (C3Decision) decision = check_write_with_all_on (cli, name);
  if (decision->rule != NULL && decision->scope == C3_SCOPE_BUILTIN)
    {
      g_autofree char *path = c3_text_shell_word (name);
      return c3_fail (error, C3_ERROR_INVALID, _ ("'%s' is no builtin. Did you mean `%s '%s' --only %s`?"),
                      name, cli->title, decision->rule, path);
    }
  if (meant != NULL)
    return c3_fail (error, C3_ERROR_INVALID, _ ("'%s' is no builtin. Did you mean '%s'?"), name, meant);
  return c3_fail (error, C3_ERROR_INVALID, _ ("'%s' is no builtin. See `c3 access builtin list`."), name);
}

static gboolean
record (C3Cli *cli, const Change *change, const char *op, const char *detail, GError **error)
{
  const C3AuditRecord record = {
    .event = c3_event_name (C3_EVENT_POLICY),
    .op = op,
    .path = change->claim.only != NULL ? change->claim.only : change->claim.config,
    .rule = change->claim.glob,
    .scope = c3_scope_name (C3_SCOPE_BUILTIN),
    .detail = detail,
  };
  return c3_gate_record (c3_cli_get_gate (cli), &record, error);
}

static GString *
begin_report (const Change *change, gboolean changed)
{
  GString *json = g_string_new (NULL);
  c3_json_begin_object (json, NULL);
  c3_json_add_boolean (json, "changed", changed);
  c3_json_add_string (json, "glob", change->claim.glob);
  c3_json_add_string (json, "path", change->claim.only);
  return json;
}

static char *
describe (const Change *change)
{
  return change->claim.only != NULL
             ? g_strdup_printf (_ ("'%s' at %s"), change->claim.glob, change->claim.only)
             : g_strdup_printf ("'%s'", change->claim.glob);
}

static gboolean
require_switchable (C3Cli *cli, const Change *change, GError **error)
{
  if (change->builtin == NULL)
    return fail_no_builtin (cli, change->name, error);
  if (c3_policy_is_pinned (c3_cli_get_policy (cli), change->builtin))
    return c3_fail (error, C3_ERROR_REFUSED, _ ("%s pins '%s' on. Ask this machine's administrator."),
                    C3_SYSTEM_CONFIG, change->claim.glob);
  if (change->only == NULL || change->only->type == C3_FILE_FOLDER)
    return TRUE;

  g_autoptr (C3Decision) decision = check_write_with_all_on (cli, change->claim.only);
  return decision->verdict != C3_VERDICT_ALLOW
         || c3_fail (error, C3_ERROR_INVALID, _ ("%s is no folder, and '%s' does not protect it."),
                     change->claim.only, change->claim.glob);
}

static void
say_what_opens (const Change *change)
{
  const gboolean is_secret = change->builtin->kind == C3_KIND_DENY;
  c3_print_problem (_ ("'%s' protects %s."), change->claim.glob, _ (change->builtin->about));
  if (change->claim.mode == C3_MODE_CONFIRM)
    c3_print_problem ("%s", is_secret ? _ ("Agents will be able to read and change these once you approve.")
                                      : _ ("Agents will be able to change these once you approve."));
  else
    c3_print_problem ("%s", is_secret ? _ ("Agents will be able to read and change these without asking. "
                                           "What they read goes to their model's provider.")
                                      : _ ("Agents will be able to change these without asking."));

  g_autofree char *duration = c3_duration_format (change->seconds);
  const char *where = change->claim.only != NULL ? change->claim.only : _ ("every project, and your home");
  c3_print_problem (_ ("Where: %s. How long: %s."), where,
                    change->seconds != 0 ? duration : _ ("until you enable it again"));
  if (change->builtin->configures_agent)
    c3_print_problem ("%s", _ ("WARNING: these files configure the agent or c3 itself. An agent that can "
                               "change them can switch off every other rule."));
}

/* The keyring is tried first, so that nobody retypes in vain. */
static gboolean
get_consent (const Change *change, GError **error)
{
  g_autoptr (C3Keyring) keyring = c3_keyring_read (change->claim.config);
  if (!c3_keyring_require_ready (keyring, error))
    {
      g_prefix_error (error, "%s ", _ ("Nothing was changed."));
      return FALSE;
    }
  say_what_opens (change);
  g_autofree char *name = g_strstrip (g_strdup (change->name));
  g_autofree char *safe = c3_text_safe (name);
  g_autofree char *prompt = g_strdup_printf (_ ("To go ahead, retype %s :"), safe);
  return c3_cli_require_retype (prompt, name, error);
}

static gboolean
turn_both_keys (C3Cli *cli, const Change *change, gint64 *expires_at, GError **error)
{
  /* Logged first: a loosening that cannot be logged does not happen. */
  g_autofree char *duration = change->seconds != 0 ? c3_duration_format (change->seconds) : NULL;
  g_autofree char *detail = g_strjoin (" for ", c3_mode_name (change->claim.mode), duration, NULL);
  if (!record (cli, change, "disable", detail, error))
    return FALSE;
  if (c3_keyring_attest (&change->claim, change->seconds, expires_at, error)
      && c3_claim_write (&change->claim, error))
    return TRUE;

  g_autoptr (GError) left_over = NULL;
  if (!c3_keyring_revoke (&change->claim, C3_REVOKE_ONE, &left_over))
    c3_print_problem ("%s", _ ("The keyring may hold an attestation now. Run `c3 access builtin enable`."));
  record (cli, change, "enable", "disable failed", NULL);
  return FALSE;
}

/* Another rule, or another name of the same file, may still stand in the way. */
static void
note_other_rule (const C3Cli *cli, const Change *change)
{
  g_autoptr (C3Gate) gate = c3_gate_new (&(C3Caller){ .cwd = cli->path });
  g_autoptr (C3Decision) decision =
      c3_policy_check (c3_gate_get_policy (gate), change->claim.only, C3_OP_WRITE);
  if (decision->verdict == C3_VERDICT_DENY && decision->rule != NULL)
    c3_print_problem (_ ("The %s rule '%s' still protects %s."), c3_scope_name (decision->scope),
                      decision->rule, decision->file);
}

static void
report_disabled (const C3Cli *cli, const Change *change, gint64 expires_at)
{
  if (cli->json)
    {
      g_autoptr (GString) json = begin_report (change, TRUE);
      c3_json_add_string (json, "mode", c3_mode_name (change->claim.mode));
      if (expires_at != 0)
        c3_json_add_integer (json, "expires_at", expires_at);
      else
        c3_json_add_raw (json, "expires_at", "null");
      c3_json_end_object (json);
      puts (json->str);
      return;
    }

  g_autofree char *what = describe (change);
  g_autofree char *until = c3_time_format (expires_at);
  c3_print_line (C3_STYLE_WARNING,
                 change->claim.mode == C3_MODE_ALLOW ? _ ("Switched off: %s") : _ ("Now asks: %s"), what);
  if (expires_at != 0)
    c3_print_line (C3_STYLE_PLAIN, _ ("It is back on at %s."), until);
  c3_print_line (C3_STYLE_PLAIN, _ ("To undo: c3 access builtin enable '%s'"), change->claim.glob);
}

static int
run_disable (C3Cli *cli, GError **error)
{
  g_autofree char *only = NULL;
  g_autofree char *duration = NULL;
  gboolean ask = FALSE;
  const GOptionEntry options[] = {
    { "only", 0, 0, G_OPTION_ARG_FILENAME, &only, N_ ("Open just this file or folder"), "PATH" },
    { "for", 0, 0, G_OPTION_ARG_FILENAME, &duration, N_ ("For this long, such as 15m or 2h"), "TIME" },
    { "ask", 0, 0, G_OPTION_ARG_NONE, &ask, N_ ("Turn its refusals into questions") },
    { NULL },
  };
  g_auto (Change) change = { 0 };
  if (!c3_cli_parse (cli, options, 1, 1, error)
      || (duration != NULL && !c3_duration_parse (duration, &change.seconds, error)))
    return C3_EXIT_ERROR;
  change.claim.mode = ask ? C3_MODE_CONFIRM : C3_MODE_ALLOW;

  gint64 expires_at = 0;
  if (!c3_cli_require_sound_config (cli, error) || !read_change (cli, only, &change, error)
      || !require_switchable (cli, &change, error) || !c3_cli_require_person (cli, error)
      || !get_consent (&change, error) || !turn_both_keys (cli, &change, &expires_at, error))
    return c3_exit_for_error (*error);

  report_disabled (cli, &change, expires_at);
  if (change.only != NULL && change.only->type != C3_FILE_FOLDER)
    note_other_rule (cli, &change);
  return C3_EXIT_OK;
}

static gboolean
holds_attestation (const C3Keyring *keyring, const C3Claim *claim)
{
  for (guint i = 0; i < keyring->attested->len; i++)
    {
      const C3Attested *attested = &g_array_index (keyring->attested, C3Attested, i);
      if (strcmp (attested->glob, claim->glob) == 0
          && (claim->only == NULL || g_strcmp0 (attested->only, claim->only) == 0))
        return TRUE;
    }
  return FALSE;
}

/* Closing one path does nothing against a switch of the whole builtin, or of a folder above. */
static gboolean
require_closed (const C3Cli *cli, const Change *change, GError **error)
{
  g_autoptr (C3Config) config = c3_config_load (change->claim.config, C3_SCOPE_GLOBAL);
  for (guint i = 0; change->builtin != NULL && change->only != NULL && i < config->switches->len; i++)
    {
      const C3Switch *entry = &g_array_index (config->switches, C3Switch, i);
      if (entry->builtin == change->builtin && entry->mode != C3_MODE_DENY
          && (entry->only == NULL || c3_path_below (entry->only, change->claim.only) != NULL))
        return c3_fail (error, C3_ERROR_REFUSED,
                        _ ("A wider switch still covers %s. Run `%s` without --only."), change->claim.only,
                        cli->title);
    }
  return TRUE;
}

static void
report_enabled (const C3Cli *cli, const Change *change, gboolean changed, gboolean keyring_cleared)
{
  if (cli->json)
    {
      g_autoptr (GString) json = begin_report (change, changed);
      c3_json_add_boolean (json, "keyring_cleared", keyring_cleared);
      c3_json_end_object (json);
      puts (json->str);
      return;
    }
  g_autofree char *what = describe (change);
  c3_print_line (C3_STYLE_GOOD,
                 change->builtin == NULL ? _ ("Removed: %s")
                 : changed               ? _ ("Switched on: %s")
                                         : _ ("Already on: %s"),
                 what);
}

/* Either key alone switches the builtin on, so each is taken away whatever becomes of the other. */
static int
run_enable (C3Cli *cli, GError **error)
{
  g_autofree char *only = NULL;
  const GOptionEntry options[] = {
    { "only", 0, 0, G_OPTION_ARG_FILENAME, &only, N_ ("Close just this file or folder"), "PATH" },
    { NULL },
  };
  g_auto (Change) change = { 0 };
  if (!c3_cli_parse (cli, options, 1, 1, error) || !read_change (cli, only, &change, error))
    return C3_EXIT_ERROR;

  const C3Revocation which = only != NULL ? C3_REVOKE_ONE : C3_REVOKE_ALL;
  gboolean changed = FALSE;
  const gboolean config_cleared = c3_claim_remove (&change.claim, which, &changed, error);

  g_autoptr (GError) keyring_error = NULL;
  g_autoptr (C3Keyring) keyring = c3_keyring_read (change.claim.config);
  if (c3_keyring_require_ready (keyring, &keyring_error) && holds_attestation (keyring, &change.claim))
    changed |= c3_keyring_revoke (&change.claim, which, &keyring_error);

  /* Tightening stands even when it cannot be logged. */
  g_autoptr (GError) unlogged = NULL;
  if (changed
      && !record (cli, &change, "enable", keyring_error != NULL ? "keyring not cleared" : NULL, &unlogged))
    c3_print_problem ("%s", unlogged->message);
  if (!config_cleared || (!changed && change.builtin == NULL && !fail_no_builtin (cli, change.name, error))
      || !require_closed (cli, &change, error))
    return c3_exit_for_error (*error);

  report_enabled (cli, &change, changed, keyring_error == NULL);
  if (keyring_error == NULL || change.builtin == NULL)
    return C3_EXIT_OK;
  c3_print_problem (
      _ ("Its attestation, if there is one, was not deleted, so an old copy of the config would "
         "switch it off again. Repeat this command once the keyring works. %s"),
      keyring_error->message);
  /* A machine may have no keyring at all, and then nothing is left to do. */
  return keyring->state == C3_ATTESTATION_NO_KEYRING ? C3_EXIT_OK : C3_EXIT_ERROR;
}

const C3Command c3_access_builtin_disable_command = {
  .name = "disable",
  .summary = N_ ("Switch a built-in rule off; needs a terminal and a keyring"),
  .operands = "GLOB",
  .example = "c3 access builtin disable '**/.env*' --only .env.test --for 1h",
  .run = run_disable,
  .reports = TRUE,
};

const C3Command c3_access_builtin_enable_command = {
  .name = "enable",
  .summary = N_ ("Switch a built-in rule on again, and delete its attestations"),
  .operands = "GLOB",
  .example = "c3 access builtin enable '**/.env*'",
  .run = run_enable,
  .reports = TRUE,
};
