/* `access add` and `access remove`. */
#include "policy/config/edit.h"
#include "base/error.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "cli/access/project.h"
#include "cli/commands.h"
#include "cli/output.h"

typedef struct
{
  const char *glob;
  C3Kind kind;
  C3Scope scope;
  char *file;
  gboolean is_optional;
} Request;

static void
clear_request (Request *self)
{
  g_free (self->file);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Request, clear_request)

static gboolean
read_request (C3Cli *cli, gboolean adds, Request *request, GError **error)
{
  g_autofree char *kind = NULL;
  gboolean global = FALSE;
  const GOptionEntry options[] = {
    { "kind", 0, 0, G_OPTION_ARG_FILENAME, &kind, N_ ("The kind of rule: deny, read_only or confirm"),
      "KIND" },
    { "global", 0, 0, G_OPTION_ARG_NONE, &global,
      N_ ("Change ~/.c3/config.json, which applies to every project") },
    { adds ? "optional" : NULL, 0, 0, G_OPTION_ARG_NONE, &request->is_optional,
      N_ ("Do not warn if the glob matches no file") },
    { NULL },
  };
  if (!c3_cli_parse (cli, options, 1, 1, error))
    return FALSE;
  if (kind == NULL || !c3_kind_parse (g_strdelimit (kind, "-", '_'), &request->kind))
    return c3_cli_fail_usage (cli, error, _ ("Give --kind deny, --kind read_only or --kind confirm."));

  C3Policy *policy = c3_cli_get_policy (cli);
  const char *global_file = c3_policy_get_global (policy)->file;
  request->glob = cli->operands[0];
  request->scope = global ? C3_SCOPE_GLOBAL : C3_SCOPE_PROJECT;
  request->file =
      global ? g_strdup (global_file) : c3_path_join (c3_policy_get_project (policy)->path, C3_CONFIG_FILE);
  if (!global && strcmp (request->file, global_file) == 0)
    return c3_fail (error, C3_ERROR_INVALID,
                    _ ("The home folder is not a project. Add --global, or change to a project's folder."));
  return TRUE;
}

static gboolean
record (C3Cli *cli, const Request *request, const char *change, GError **error)
{
  const C3AuditRecord record = {
    .event = c3_event_name (C3_EVENT_POLICY),
    .op = change,
    .path = request->file,
    .rule = request->glob,
    .scope = c3_scope_name (request->scope),
    .detail = c3_kind_name (request->kind),
  };
  return c3_gate_record (c3_cli_get_gate (cli), &record, error);
}

static void
report (C3Cli *cli, const Request *request, gboolean changed, const char *outcome)
{
  if (!cli->json)
    {
      g_autofree char *file = c3_cli_abbreviate (cli, request->file);
      c3_print_line (C3_STYLE_PLAIN, "%s: %s %s (%s)", outcome, c3_kind_name (request->kind), request->glob,
                     file);
      return;
    }
  g_autoptr (GString) json = c3_json_output_new ();
  c3_json_add_boolean (json, "changed", changed);
  c3_json_add_string (json, "glob", request->glob);
  c3_json_add_string (json, "kind", c3_kind_name (request->kind));
  c3_json_add_string (json, "scope", c3_scope_name (request->scope));
  c3_json_add_string (json, "file", request->file);
  c3_print_json (json);
}

/* In a subfolder, people type a path as their shell completes it, and that rule would protect nothing. */
static void
note_anchor (C3Cli *cli, const Request *request)
{
  C3Policy *policy = c3_cli_get_policy (cli);
  const char *below = c3_path_below (c3_policy_get_project (policy)->path,
                                     c3_view_get_cwd (c3_policy_get_view (policy))->real);
  const char *glob = cli->operands[0];
  const char *slash = strchr (glob, '/');
  if (request->scope != C3_SCOPE_PROJECT || below == NULL || *below == '\0' || slash == NULL
      || slash[1] == '\0' || strchr ("/~", glob[0]) != NULL || g_str_has_prefix (glob, "**/")
      || c3_path_below (below, glob) != NULL)
    return;
  g_autofree char *joined = c3_path_join (below, glob);
  g_autofree char *meant = c3_path_normalize ("/", joined);
  c3_print_problem (_ ("'%s' is matched from the project's root, not from this folder. For the path in this "
                       "folder, write '%s%s'."),
                    glob, strchr (meant + 1, '/') != NULL ? "" : "./", meant + 1);
}

static int
run_add (C3Cli *cli, GError **error)
{
  g_auto (Request) request = { 0 };
  gboolean changed = FALSE;
  if (!read_request (cli, TRUE, &request, error)
      || !c3_config_file_add_rule (request.file, request.scope,
                                   &(C3NewRule){ request.kind, cli->operands[0], NULL, request.is_optional },
                                   &changed, error))
    return C3_EXIT_ERROR;

  /* Tightening stands even when it cannot be logged. */
  g_autoptr (GError) unlogged = NULL;
  if (changed && !record (cli, &request, "add", &unlogged))
    c3_print_problem ("%s", unlogged->message);
  if (request.scope == C3_SCOPE_PROJECT)
    c3_cli_ignore_new_state (cli);
  report (cli, &request, changed, changed ? _ ("Added") : _ ("Already there"));
  note_anchor (cli, &request);
  return C3_EXIT_OK;
}

static const C3Rule *
find_rule (const C3Config *config, const char *glob, const C3Kind *kind)
{
  for (guint i = 0; i < config->rules->len; i++)
    {
      const C3Rule *rule = &g_array_index (config->rules, C3Rule, i);
      if (c3_config_same_glob (rule->text, glob) && (kind == NULL || rule->kind == *kind))
        return rule;
    }
  return NULL;
}

static gboolean
require_rule (C3Cli *cli, const Request *request, GError **error)
{
  g_autoptr (C3Config) config = c3_config_load (request->file, request->scope);
  if (config->problem != NULL)
    return c3_fail (error, C3_ERROR_INVALID, "%s", config->problem);
  if (find_rule (config, request->glob, &request->kind) != NULL)
    return TRUE;

  if (c3_builtin_find (c3_tier1_builtins, request->glob) != NULL)
    return c3_fail (error, C3_ERROR_REFUSED,
                    _ ("'%s' is a builtin, which can be switched off but not removed. See `c3 access builtin "
                       "disable --help`."),
                    request->glob);
  g_autoptr (GArray) sources = c3_policy_list_sources (c3_cli_get_policy (cli), NULL);
  for (guint i = 0; i < sources->len; i++)
    {
      const C3Config *other = g_array_index (sources, C3Source, i).config;
      const C3Rule *rule = other->file != NULL ? find_rule (other, request->glob, NULL) : NULL;
      if (rule != NULL && rule->guards_source)
        return c3_fail (error, C3_ERROR_REFUSED,
                        _ ("Nothing was removed: '%s' is read-only for as long as %s extends it."),
                        request->glob, other->extended_by->file);
      if (rule != NULL)
        return c3_fail (error, C3_ERROR_REFUSED,
                        _ ("Nothing was removed: '%s' is a %s rule of the %s scope, in %s."), request->glob,
                        c3_kind_name (rule->kind), c3_scope_name (other->scope), other->file);
    }
  return c3_fail (error, C3_ERROR_REFUSED, _ ("%s has no rule '%s'. See `c3 access list`."), request->file,
                  request->glob);
}

static int
run_remove (C3Cli *cli, GError **error)
{
  g_auto (Request) request = { 0 };
  gboolean changed = FALSE;
  /* Logged first: a loosening that cannot be logged does not happen. */
  if (!read_request (cli, FALSE, &request, error) || !c3_cli_require_person (cli, error)
      || !require_rule (cli, &request, error) || !record (cli, &request, "remove", error)
      || !c3_config_file_remove_rule (request.file, request.scope, request.kind, request.glob, &changed,
                                      error))
    return c3_exit_for_error (*error);
  report (cli, &request, changed, _ ("Removed"));
  return C3_EXIT_OK;
}

const C3Command c3_access_add_command = {
  .name = "add",
  .summary = N_ ("Add a rule to this project, or to all projects"),
  .operands = "GLOB",
  .example = "c3 access add 'secrets/**' --kind deny",
  .run = run_add,
  .reports = TRUE,
};

const C3Command c3_access_remove_command = {
  .name = "remove",
  .summary = N_ ("Remove a rule; needs a terminal"),
  .operands = "GLOB",
  .example = "c3 access remove 'secrets/**' --kind deny",
  .run = run_remove,
  .reports = TRUE,
};
