/* Where an interpreter takes its code from. */
#include "shell/programs/handlers.h"

#include "shell/inline/machine.h"

void
c3_follow_interpreter (C3ProgramCall *call)
{
  const C3Fields scripts = c3_call_list (call, C3_ROLE_SCRIPT);
  const C3Fields lines = c3_call_list (call, C3_ROLE_CODE);
  const C3ProgramCall start = *call;
  const char *path = c3_fields_first (scripts, "-");
  if (call->program->dialect == C3_DIALECT_AWK)
    {
      const C3Fields files = c3_call_list (call, C3_ROLE_INPUT);
      for (guint i = 0; g_strcmp0 (c3_call_get (call, "-i"), "inplace") == 0 && i < files.n; i++)
        c3_place_touch (&call->place, files.items[i].text, C3_OP_WRITE);
      c3_code_run (call, path);
    }
  else if (lines.n > 0)
    c3_code_run (call, c3_fields_join (call->shell, lines, "\n"));
  else if (!c3_call_is (call, C3_FLAG_HAS_SCRIPT))
    {
      c3_place_read_if_file (&call->place, path);
      C3Stream *code =
          c3_is_one_of (path, "- /dev/stdin") ? call->io.input : c3_place_find_written (&call->place, path);
      if (code != NULL)
        c3_code_run (call, c3_stream_peek (code));
    }
  /* Only now, as the code may show that it wants no more than a file's size. */
  C3_EACH_ARGUMENT (argument, call)
    if (argument->role == C3_ROLE_PATH)
      c3_call_apply_maybe (&start, argument->value);
  call->has_printed = FALSE;
}
