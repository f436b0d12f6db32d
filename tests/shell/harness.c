#include "shell/harness.h"

#include "base/path.h"
#include "shell/shell.h"

static C3Policy *
open_policy (const char *home)
{
  g_autofree char *project = c3_path_join (home, "app");
  g_autofree char *system_config = c3_path_join (home, "no-system-config");
  return c3_policy_new (&(C3PolicyOptions){ project, home, system_config });
}

static char *
describe (C3Policy *policy, C3Judgement *taken)
{
  g_autoptr (C3Judgement) judgement = taken;
  C3Verdict verdict = C3_VERDICT_ALLOW;
  g_autoptr (GString) lines = g_string_new (NULL);
  for (guint i = 0; i < judgement->decisions->len; i++)
    {
      const C3Decision *decision = judgement->decisions->pdata[i];
      g_autofree char *file =
          decision->file != NULL ? c3_view_abbreviate (c3_policy_get_view (policy), decision->file) : NULL;
      g_autofree char *reason = c3_policy_word (policy, decision);
      verdict = MIN (verdict, decision->verdict);
      if (file != NULL)
        g_string_append_printf (lines, "\n%s %s %s", c3_verdict_name (decision->verdict),
                                c3_op_name (decision->op), file);
      else
        g_string_append_printf (lines, "\n%s", reason);
    }
  if (judgement->suggestion != NULL)
    g_string_append_printf (lines, "\nsuggestion %s", judgement->suggestion);
  return g_strconcat (c3_verdict_name (verdict), lines->str, NULL);
}

char *
c3_harness_command (const char *home, const char *cwd, const char *session, const char *command)
{
  g_autoptr (C3Policy) policy = open_policy (home);
  return describe (policy, c3_judge_command (policy, cwd, session, command));
}

char *
c3_harness_patch (const char *home, const char *patch)
{
  g_autoptr (C3Policy) policy = open_policy (home);
  return c3_is_agent_patch (patch) ? describe (policy, c3_judge_patch (policy, NULL, patch))
                                   : g_strdup ("no patch");
}

char *
c3_harness_search (const char *home, const char *path, const char *glob, const char *type, int splits_glob)
{
  g_autoptr (C3Policy) policy = open_policy (home);
  const C3SearchCall call = {
    (const char *const[]){ path, NULL }, glob, type, "glob", splits_glob, .skips_ignored = TRUE
  };
  return describe (policy, c3_judge_search (policy, NULL, &call));
}
