/* Git's settings that name a command. */
#include "shell/programs/handlers.h"

#include "git/keys.h"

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

/* Whichever file takes the setting, it is judged as a write to .git/config: the same builtin opens both. */
void
c3_judge_git_setting (const C3ProgramCall *call, const char *setting)
{
  if (!runs_code (setting) || call->place.is_remote)
    return;
  const C3Selection *selection = c3_selection_new (&call->place, 0);
  g_autoptr (C3Names) names =
      c3_place_resolve (selection != NULL ? &selection->top : &call->place, ".git/config");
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

void
c3_follow_git_config (C3ProgramCall *call)
{
  C3Fields operands = c3_call_list_operands (call);
  const char *verb = operands.n > 0 ? operands.items[0].text : "";
  const gboolean edits = c3_call_has (call, "-e") || strcmp (verb, "edit") == 0;
  const gboolean renames = c3_call_has (call, "--rename-section") || strcmp (verb, "rename-section") == 0;
  const gboolean unsets = c3_call_has (call, "--unset") || c3_is_one_of (verb, "unset remove-section");
  operands = c3_fields_from (operands, c3_is_one_of (verb, "set rename-section"));
  const gboolean sets =
      operands.n > 1 && !unsets && !c3_call_is (call, C3_FLAG_LISTS) && !c3_is_one_of (verb, "get list");

  const char *file = c3_call_get (call, "-f");
  if (file != NULL)
    c3_place_touch (&call->place, file, sets || unsets || edits ? C3_OP_WRITE : C3_OP_READ);
  if (file != NULL && strstr (file, "gitconfig") == NULL && strstr (file, "git/config") == NULL)
    return;
  if (edits || renames)
    c3_judge_git_setting (call, "include.path");
  else if (sets)
    c3_judge_git_setting (call, operands.items[0].text);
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
