/* A surface that cannot ask, for calls of any shape. It prints the refusal, if there is one.
 *
 * usage: approvals-caller SESSION CALL [OP PATH]...    (with no access, the call is not understood)
 */
#include "gate/gate.h"

#include <stdio.h>

int
main (int argc, char **argv)
{
  if (argc < 3 || argc % 2 == 0)
    return 1;
  g_autoptr (C3Gate) gate =
      c3_gate_new (&(C3Caller){ .session = argv[1], .call = argv[2][0] != '\0' ? argv[2] : NULL });
  g_autoptr (GPtrArray) decisions = g_ptr_array_new_with_free_func ((GDestroyNotify) c3_decision_free);
  if (argc == 3)
    g_ptr_array_add (decisions,
                     c3_decision_new_finding (C3_VERDICT_ASK, C3_CAUSE_UNKNOWN, "Not understood."));
  for (int i = 3; i < argc; i += 2)
    {
      C3Op op = C3_OP_READ;
      if (!c3_op_parse (argv[i], &op))
        return 1;
      g_ptr_array_add (decisions, c3_policy_check (c3_gate_get_policy (gate), argv[i + 1], op));
    }

  g_autoptr (C3Answer) answer = c3_gate_pass (gate, decisions);
  return answer->verdict != C3_VERDICT_ALLOW && fputs (answer->reason, stdout) < 0;
}
