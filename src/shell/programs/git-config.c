/* Changes to git's settings: those that name a command, and those that choose files. */
#include "shell/programs/handlers.h"

#include "git/config.h"
#include "git/keys.h"
#include "shell/eval/fresh.h"
#include "shell/programs/repository.h"

#include <fnmatch.h>
#include <string.h>

/* @setting is KEY or KEY=VALUE. */
static gboolean
runs_code (const char *setting)
{
  g_autofree char *key = g_strndup (setting, strcspn (setting, "="));
  return c3_git_key_runs_code (key) || g_ascii_strcasecmp (key, "core.worktree") == 0
         || fnmatch ("submodule.*.update", key, FNM_CASEFOLD) == 0;
}

/* Whether the setting goes to a repository that the command has made in a fresh folder. */
static gboolean
stays_in_fresh_repository (const C3ProgramCall *call)
{
  return (c3_place_get_marks (&call->place, ".") & (C3_MARK_REPOSITORY | C3_MARK_BORROWED))
             == C3_MARK_REPOSITORY
         && call->git->source.checkout == NULL && !c3_call_has (call, "--global")
         && !c3_call_has (call, "-f");
}

/* Whichever file takes the setting, it is judged as a write to .git/config. */
void
c3_judge_git_setting (const C3ProgramCall *call, const char *setting)
{
  if (!runs_code (setting) || call->place.is_remote || stays_in_fresh_repository (call))
    return;
  const C3Selection *selection = c3_selection_new (call, 0);
  C3ShellPlace place = selection != NULL ? selection->top : call->place;
  /* No rule holds for the config of a fresh folder, but the setting lands elsewhere. */
  if (c3_place_get_marks (&place, ".") != 0)
    place.folder = c3_policy_get_project (call->shell->policy)->path;
  g_autoptr (C3Names) names = c3_place_resolve (&place, ".git/config");
  C3Decision *decision = c3_policy_decide_alone (call->shell->policy, names, C3_OP_WRITE);
  if (decision->verdict == C3_VERDICT_DENY && decision->cause == C3_CAUSE_RULE)
    c3_decision_set_finding (decision,
                             "You may not set git's '%.*s': it can make git run code later, so like "
                             ".git/config it is read-only by the %s rule '%s'. Do not work around this with "
                             "another tool, path or command. Tell the user the setting that you want.",
                             (int) strcspn (setting, "="), setting, c3_scope_name (decision->scope),
                             decision->rule);
  c3_shell_record (call->shell, decision);
}

/* Whether a change to @key, or to the section of that name, bears on which files git takes. */
static gboolean
chooses_files (const char *key)
{
  g_autofree char *lower = g_ascii_strdown (key, -1);
  return !c3_is_known (key) || g_str_has_prefix (lower, "include")
         || c3_is_one_of (lower, "core core.excludesfile core.ignorecase submodule submodule.recurse");
}

/* NULL where it is not known. */
static char *
find_global_config (const C3ProgramCall *call)
{
  const C3GitSource *source = &call->git->source;
  const char *named = c3_git_get_variable (source, "GIT_CONFIG_GLOBAL");
  return c3_git_expand_path (source, call->place.folder, named != NULL ? named : "~/.gitconfig");
}

/* A harmless setting, such as user.name, raises no question. But a rule that refuses the file holds. */
static void
judge_global_change (const C3ProgramCall *call, gboolean may_run_code)
{
  g_autofree char *path = call->place.is_remote ? NULL : find_global_config (call);
  g_autoptr (C3Names) names = path != NULL ? c3_place_resolve (&call->place, path) : NULL;
  g_autoptr (C3Decision) decision =
      names != NULL ? c3_policy_decide_alone (call->shell->policy, names, C3_OP_WRITE) : NULL;
  if (decision != NULL && (may_run_code || decision->verdict == C3_VERDICT_DENY))
    c3_place_touch_names (&call->place, names, C3_OP_WRITE);
}

/* From here on, c3 does not know what the config file that the call changes says. */
static void
forget_config (const C3ProgramCall *call)
{
  const C3Selection *selection = c3_selection_new (call, 0);
  g_autofree char *path = NULL;
  if (c3_call_has (call, "-f"))
    path = g_strdup (c3_call_get (call, "-f"));
  else if (c3_call_has (call, "--global"))
    path = find_global_config (call);
  else if (selection != NULL)
    path = g_strconcat (c3_selection_find_git_folder (selection), "/config", NULL);
  if (path != NULL)
    c3_place_assume_rewritten (&call->place, path);
}

void
c3_follow_git_config (C3ProgramCall *call)
{
  C3Fields operands = c3_call_list_operands (call);
  const char *verb = c3_fields_first (operands, "");
  const gboolean edits = c3_call_has (call, "-e") || strcmp (verb, "edit") == 0;
  const gboolean renames = c3_call_has (call, "--rename-section") || strcmp (verb, "rename-section") == 0;
  const gboolean unsets = c3_call_has (call, "--unset") || c3_is_one_of (verb, "unset remove-section");
  operands = c3_fields_from (operands, c3_is_one_of (verb, "set rename-section"));
  const gboolean sets =
      operands.n > 1 && !unsets && !c3_call_is (call, C3_FLAG_LISTS) && !c3_is_one_of (verb, "get list");

  const char *file = c3_call_get (call, "-f");
  if (file != NULL)
    c3_place_touch (&call->place, file, sets || unsets || edits ? C3_OP_WRITE : C3_OP_READ);
  const guint key = c3_is_one_of (verb, "unset remove-section");
  if (edits || renames || ((sets || unsets) && key < operands.n && chooses_files (operands.items[key].text)))
    forget_config (call);
  if (file != NULL && strstr (file, "gitconfig") == NULL && strstr (file, "git/config") == NULL)
    return;
  const char *setting = edits || renames ? "include.path" : sets ? operands.items[0].text : NULL;
  if (setting != NULL)
    c3_judge_git_setting (call, setting);
  if (c3_call_has (call, "--global") && (setting != NULL || unsets))
    judge_global_change (call, setting != NULL && (runs_code (setting) || !c3_is_known (setting)));
}

/* A setting for one run leaves nothing behind, but what it runs is followed. */
void
c3_follow_git_setting (C3ProgramCall *call, const char *setting)
{
  const char *value = strchr (setting, '=');
  if (value == NULL || strchr (++value, ' ') == NULL || !runs_code (setting))
    return;
  const gboolean is_git = g_ascii_strncasecmp (setting, "alias.", 6) == 0 && *value != '!';
  c3_call_run_script (
      call, c3_arena_concat (call->shell->arena, is_git ? "git " : "", value + (*value == '!'), ""));
}

/* For a subcommand that the table lacks. */
void
c3_follow_git_alias (C3ProgramCall *call)
{
  C3Shell *shell = call->shell;
  const C3Argument *name = NULL;
  C3_EACH_ARGUMENT (argument, call)
    name = name == NULL && argument->option == NULL ? argument : name;
  const C3Selection *selection = name != NULL ? c3_selection_new (call, 0) : NULL;
  if (selection == NULL)
    return;
  g_autoptr (C3GitConfig) config = c3_selection_load_config (selection);
  g_autofree char *lower = g_ascii_strdown (name->value, -1);
  g_autofree char *key = g_strconcat ("alias.", lower, NULL);
  const char *value = NULL;
  if (c3_git_config_get (config, key, &value) != C3_GIT_YES || value == NULL)
    return;

  /* A shell's command starts at the top. Git's own options, such as -C, stay in front of any other. */
  C3ProgramCall expanded = *call;
  C3Fields argv = { 0 };
  g_auto (GStrv) words = NULL;
  if (*value == '!')
    {
      expanded.place = selection->top;
      const char *script =
          c3_arena_concat (shell->arena, value + 1, name->index + 1 < call->argv.n ? " \"$@\"" : "", "");
      const char *const start[] = { "sh", "-c", script, "sh" };
      for (gsize i = 0; i < G_N_ELEMENTS (start); i++)
        c3_fields_add (shell, &argv, start[i], NULL);
    }
  else if (g_shell_parse_argv (value, NULL, &words, NULL) && strcmp (*words, name->value) != 0)
    {
      expanded.place = call->states->items[0].place;
      c3_fields_add_all (shell, &argv, (C3Fields){ call->argv.items, name->index });
      for (char **word = words; *word != NULL; word++)
        c3_fields_add (shell, &argv, c3_arena_dup (shell->arena, *word), NULL);
    }
  else
    return;
  c3_fields_add_all (shell, &argv, c3_fields_from (call->argv, name->index + 1));
  c3_call_run (&expanded, argv);
  call->has_printed = TRUE;
}
