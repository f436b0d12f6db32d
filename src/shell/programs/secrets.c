/* `c3 secrets`, which may use a denied file that has a masked copy. */
#include "shell/programs/handlers.h"

#include "base/text.h"

static C3Fields
list_files (C3ProgramCall *call)
{
  c3_call_enter_path (call);
  const C3Fields files = c3_call_list (call, C3_ROLE_PATH);
  g_autoptr (C3Names) here = files.n == 0 ? c3_place_resolve (&call->place, ".") : NULL;
  if (here == NULL || call->place.is_remote)
    return files;
  const C3Root *project = c3_policy_find_root (call->shell->policy, here->real);
  return c3_fields_single (
      call->shell, c3_place_join (&call->place, project != NULL ? project->path : here->real, ".env"));
}

/* Only a file with a copy is left out of the call's accesses. */
static void
judge (const C3ProgramCall *call, C3Fields files, C3Op op)
{
  for (guint i = 0; i < files.n && c3_shell_step (call->shell); i++)
    {
      g_autoptr (C3Names) names = c3_place_resolve (&call->place, files.items[i].text);
      g_autoptr (C3Decision) decision =
          names != NULL ? c3_policy_decide_alone (call->shell->policy, names, op) : NULL;
      if (decision != NULL
          && (decision->verdict == C3_VERDICT_ALLOW || !c3_decision_admits_orders (decision)))
        c3_place_touch_names (&call->place, names, op);
    }
}

void
c3_follow_secrets_read (C3ProgramCall *call)
{
  if (c3_call_has (call, "--input"))
    c3_shell_record (call->shell,
                     c3_decision_new_finding (C3_VERDICT_DENY, C3_CAUSE_RESERVED,
                                              "The flags --input and --keys of 'c3 secrets show' are for "
                                              "c3's own use. Name the file instead."));
  judge (call, list_files (call), C3_OP_READ);
}

void
c3_follow_secrets_scan (C3ProgramCall *call)
{
  c3_call_enter_path (call);
  judge (call, c3_call_list (call, C3_ROLE_PATH), C3_OP_READ);
}

/* NULL where a part of it is not known. A request is stored, so it never has the value. */
static char *
spell_order (const C3ProgramCall *call, const char *key, const char *path)
{
  g_autoptr (C3Names) names = c3_place_resolve (&call->place, path);
  if (names == NULL || *key == '\0' || !c3_is_known (names->absolute))
    return NULL;
  g_autofree char *file = c3_text_shell_word (names->absolute);
  return g_strdup_printf ("c3 secrets set %s=... --file %s", key, file);
}

void
c3_follow_secrets_set (C3ProgramCall *call)
{
  const C3Fields files = list_files (call);
  judge (call, files, C3_OP_WRITE);

  const C3Fields operands = c3_call_list_operands (call);
  const char *assignment = c3_fields_first (operands, "");
  const gsize length = c3_name_length (assignment);
  g_autofree char *key = g_strndup (assignment, assignment[length] == '=' ? length : 0);
  char *order = files.n > 0 ? spell_order (call, key, files.items[files.n - 1].text) : NULL;
  C3Decision *question = c3_decision_new_finding (
      C3_VERDICT_ASK, C3_CAUSE_SECRET, "The user must approve before you change a secret file with `%s`.",
      order != NULL ? order : "c3 secrets set");
  question->order = order;
  c3_shell_record (call->shell, question);
}
