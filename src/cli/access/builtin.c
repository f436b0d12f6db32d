#include "cli/access/builtin.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "stores/keyring/switches.h"

void
c3_builtin_change_clear (C3BuiltinChange *self)
{
  g_free (self->name);
  c3_names_free (self->only);
}

gboolean
c3_builtin_change_read (C3Cli *cli, const char *only, C3BuiltinChange *change, GError **error)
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
                     _ ("The config can hold only UTF-8 names, and '%s' is not UTF-8. Give --only a folder "
                        "above it."),
                     only);
}

gboolean
c3_cli_fail_no_builtin (const C3Cli *cli, const char *name, GError **error)
{
  if (c3_builtin_find (c3_tier0_builtins, name) != NULL)
    return c3_fail (error, C3_ERROR_REFUSED, _ ("'%s' is a tier-0 builtin, which is always on."), name);

  g_autoptr (GPtrArray) globs = g_ptr_array_new ();
  for (const C3Builtin *builtin = c3_tier1_builtins; builtin->glob != NULL; builtin++)
    g_ptr_array_add (globs, (gpointer) builtin->glob);
  for (const C3Builtin *group = c3_builtin_groups; group->glob != NULL; group++)
    g_ptr_array_add (globs, (gpointer) group->glob);
  g_ptr_array_add (globs, NULL);
  const char *meant = c3_text_closest (name, (const char *const *) globs->pdata);

  /* Without the keyring, every builtin is on. */
  g_autoptr (C3Policy) policy = c3_policy_new (&(C3PolicyOptions){ .cwd = cli->path });
  g_autoptr (C3Decision) decision = c3_policy_check (policy, name, C3_OP_WRITE);
  if (decision->rule != NULL && decision->scope == C3_SCOPE_BUILTIN)
    {
      g_autofree char *path = c3_text_shell_word (name);
      return c3_fail (error, C3_ERROR_INVALID, _ ("'%s' is not a builtin. Did you mean `%s '%s' --only %s`?"),
                      name, cli->title, decision->rule, path);
    }
  if (meant != NULL)
    return c3_fail (error, C3_ERROR_INVALID, _ ("'%s' is not a builtin. Did you mean '%s'?"), name, meant);
  return c3_fail (error, C3_ERROR_INVALID, _ ("'%s' is not a builtin. See `c3 access builtin list`."), name);
}

C3AuditRecord
c3_builtin_change_make_record (const C3BuiltinChange *change, const char *op, const char *detail)
{
  return (C3AuditRecord){
    .event = c3_event_name (C3_EVENT_POLICY),
    .op = op,
    .path = change->claim.only != NULL ? change->claim.only : change->claim.config,
    .rule = change->claim.glob,
    .scope = c3_scope_name (C3_SCOPE_BUILTIN),
    .detail = detail,
  };
}

GString *
c3_builtin_change_begin_json (const C3BuiltinChange *change, gboolean changed)
{
  GString *json = c3_json_output_new ();
  c3_json_add_boolean (json, "changed", changed);
  c3_json_add_string (json, "glob", change->claim.glob);
  c3_json_add_string (json, "path", change->claim.only);
  return json;
}

char *
c3_builtin_change_describe (const C3BuiltinChange *change)
{
  return change->claim.only != NULL
             ? g_strdup_printf (_ ("'%s' for %s"), change->claim.glob, change->claim.only)
             : g_strdup_printf ("'%s'", change->claim.glob);
}

const C3Command c3_access_builtin_command = {
  .name = "builtin",
  .summary = N_ ("List the built-in rules, and switch one off or on again"),
  .example = "c3 access builtin disable '**/.env*' --only .env.test --for 1h",
  .children =
      (const C3Command *const[]){
          &c3_access_builtin_list_command,
          &c3_access_builtin_disable_command,
          &c3_access_builtin_enable_command,
          NULL,
      },
};
