#include "sandbox/broker/judge/hold.h"

#include "base/os/process.h"
#include "base/text.h"

/* NULL under `c3 secrets run`, where an argument may hold a real value. */
static char *
describe_command (pid_t caller)
{
  if (c3_process_is_entrusted (caller))
    return NULL;
  g_auto (GStrv) words = c3_process_read_arguments (caller);
  GString *line = g_string_new ("$");
  for (char **word = words; *word != NULL; word++)
    {
      g_autofree char *quoted = c3_text_shell_word (*word);
      g_string_append (g_string_append_c (line, ' '), quoted);
    }
  return g_string_free (line, *words == NULL);
}

void
c3_hold_note (C3Hold *self, const C3Decision *refusal)
{
  if (self == NULL)
    return;
  c3_decision_free (self->refusal);
  self->refusal = c3_decision_copy (refusal);
}

gboolean
c3_hold_begin (C3Hold *self, C3Gate *gate, const GPtrArray *decisions)
{
  if (self == NULL || self->caller == 0 || self->inquiry != NULL || !c3_gate_needs_approval (gate, decisions))
    return FALSE;
  g_autofree char *command = describe_command (self->caller);
  self->inquiry = c3_gate_inquire (gate, decisions, command, c3_patience_make (C3_MAX_WAIT_S, -1).deadline);
  return self->inquiry != NULL;
}
