/* The builtins that change the shell's own state. */
#include "shell/programs/handlers.h"

#include <stdlib.h>
#include <string.h>

static C3ShellState *
state_of (const C3ProgramCall *call)
{
  return call->states->items;
}

static const char *
first_operand (const C3ProgramCall *call, const char *fallback)
{
  return c3_fields_first (c3_call_list_operands (call), fallback);
}

void
c3_follow_true (C3ProgramCall *call)
{
  state_of (call)->status = C3_TRUTH_TRUE;
}

void
c3_follow_false (C3ProgramCall *call)
{
  state_of (call)->status = C3_TRUTH_FALSE;
}

void
c3_follow_exit (C3ProgramCall *call)
{
  call->states->n = 0;
}

void
c3_follow_jump (C3ProgramCall *call)
{
  const char *name = call->program->name;
  /* Outside a loop or a function these do nothing. */
  if (*name == 'r' ? c3_state_find (state_of (call), C3_KEY_IN_FUNCTION) != NULL : call->shell->n_loops > 0)
    state_of (call)->flow = *name == 'r' ? C3_FLOW_RETURN : *name == 'b' ? C3_FLOW_BREAK : C3_FLOW_CONTINUE;
}

void
c3_follow_test (C3ProgramCall *call)
{
  C3Fields words = c3_fields_from (call->argv, 1);
  words.n -= words.n > 0 && *call->program->name == '[';
  state_of (call)->status = c3_test (&call->place, words, FALSE);
}

/* A folder that is missing now may have been made by then, so the change may succeed or fail. */
static void
change_folder (C3ProgramCall *call, const char *path, const C3Fields *stack)
{
  C3ShellState *state = state_of (call);
  C3ShellState failed = *state;
  C3ShellPlace place = c3_place_enter (&state->place, path);
  const gboolean is_there = c3_place_get_type (&place, ".") == C3_FILE_FOLDER;
  g_autoptr (C3Names) names = !place.is_remote && (c3_call_has (call, "-P") || !is_there)
                                  ? c3_place_resolve (&state->place, path)
                                  : NULL;
  if (names != NULL && names->type == C3_FILE_FOLDER)
    place = c3_place_enter (&state->place, names->real);

  c3_state_set (state, "OLDPWD", state->place.folder);
  if (stack != NULL)
    c3_state_set_all (state, C3_KEY_FOLDER_STACK, *stack);
  state->place = place;
  state->status = C3_TRUTH_TRUE;
  failed.status = C3_TRUTH_FALSE;
  if (!is_there && c3_is_known (place.folder))
    c3_states_add (call->states, &failed);
}

void
c3_follow_cd (C3ProgramCall *call)
{
  const C3ShellState *state = state_of (call);
  const char *path = first_operand (call, c3_variable_get (state, "HOME"));
  const C3Binding *below = c3_state_find (state, C3_KEY_FOLDER_STACK);
  const gboolean pushes = *call->program->name == 'p';
  C3Fields stack = c3_fields_single (call->shell, state->place.folder);
  if (pushes && below != NULL)
    c3_fields_add_all (call->shell, &stack, below->values);
  change_folder (call, strcmp (path, "-") == 0 ? c3_variable_get (state, "OLDPWD") : path,
                 pushes ? &stack : NULL);
}

void
c3_follow_popd (C3ProgramCall *call)
{
  const C3Binding *stack = c3_state_find (state_of (call), C3_KEY_FOLDER_STACK);
  if (stack == NULL || stack->values.n == 0)
    return;
  const C3Fields rest = c3_fields_from (stack->values, 1);
  change_folder (call, stack->values.items[0].text, &rest);
}

void
c3_follow_shopt (C3ProgramCall *call)
{
  C3_EACH_ARGUMENT (argument, call)
    if (argument->option == NULL)
      c3_state_set_option (state_of (call), argument->value, c3_call_has (call, "-s"));
}

void
c3_follow_set (C3ProgramCall *call)
{
  for (guint i = 1; i < call->argv.n; i++)
    {
      const char *word = call->argv.items[i].text;
      const gboolean is_dashes = strcmp (word, "--") == 0;
      if (is_dashes || (*word != '-' && *word != '+'))
        {
          c3_state_set_all (state_of (call), C3_KEY_ARGUMENTS, c3_fields_from (call->argv, i + is_dashes));
          return;
        }
      if (strchr (word, 'a') != NULL)
        c3_state_set_option (state_of (call), "allexport", *word == '-');
      if (g_str_has_suffix (word, "o") && ++i < call->argv.n)
        c3_state_set_option (state_of (call), call->argv.items[i].text, *word == '-');
    }
}

void
c3_follow_shift (C3ProgramCall *call)
{
  const C3Binding *arguments = c3_state_find (state_of (call), C3_KEY_ARGUMENTS);
  const guint count = (guint) strtoul (first_operand (call, "1"), NULL, 10);
  if (arguments != NULL)
    c3_state_set_all (state_of (call), C3_KEY_ARGUMENTS, c3_fields_from (arguments->values, count));
}

void
c3_follow_unset (C3ProgramCall *call)
{
  C3ShellState *state = state_of (call);
  C3_EACH_ARGUMENT (argument, call)
    {
      if (c3_call_has (call, "-f"))
        c3_state_bind (state, c3_arena_concat (call->shell->arena, C3_KEY_FUNCTION, argument->value, ""),
                       NULL);
      else if (strcmp (argument->value, "IFS") == 0)
        c3_state_bind (state, "IFS", NULL);
      else
        c3_state_set_all (state, argument->value, (C3Fields){ 0 });
    }
}

void
c3_follow_read (C3ProgramCall *call)
{
  C3ShellState *state = state_of (call);
  C3Stream *input = !c3_call_has (call, "-u") ? call->io.input : NULL;
  const char *line = c3_stream_read_line (input);
  state->status = input == NULL ? C3_TRUTH_UNKNOWN : c3_truth (line != NULL);

  const char *separators = c3_variable_get (state, "IFS");
  const char *rest = line != NULL ? line : "";
  if (c3_call_has (call, "-a"))
    c3_state_set_all (state, c3_call_get (call, "-a"), c3_fields_split (call->shell, rest, separators));
  C3Fields names = c3_fields_or (call->shell, c3_call_list_operands (call), "REPLY");
  for (guint i = 0; i < names.n; i++)
    {
      rest += strspn (rest, separators);
      const gsize length = i + 1 < names.n ? strcspn (rest, separators) : strlen (rest);
      c3_state_set (state, names.items[i].text,
                    length == 0 && line != NULL && !c3_is_known (line)
                        ? C3_UNKNOWN
                        : c3_arena_copy (call->shell->arena, rest, length));
      rest += length;
    }
}

void
c3_follow_mapfile (C3ProgramCall *call)
{
  c3_state_set_all (state_of (call), first_operand (call, "MAPFILE"),
                    c3_fields_split (call->shell, c3_stream_peek (call->io.input), "\n"));
}

void
c3_follow_builtin (C3ProgramCall *call)
{
  const C3Fields argv = c3_call_list_operands (call);
  if (c3_call_has (call, "-v"))
    c3_stream_add_text (call->io.output,
                        c3_arena_concat (call->shell->arena, C3_UNKNOWN "/", first_operand (call, ""), "\n"));
  else if (argv.n > 0)
    c3_call_program (call->states, &call->io, argv);
  call->has_printed = TRUE;
}

void
c3_follow_eval (C3ProgramCall *call)
{
  call->has_printed = TRUE;
  c3_run_text (call->states, &call->io, c3_fields_join (call->shell, c3_fields_from (call->argv, 1), " "));
}

void
c3_follow_source (C3ProgramCall *call)
{
  const char *path = first_operand (call, "");
  C3Stream *script =
      strcmp (path, "/dev/stdin") == 0 ? call->io.input : c3_place_find_written (&call->place, path);
  if (script != NULL)
    c3_run_text (call->states, &call->io, c3_stream_peek (script));
}

/* The action is followed at once, with the variables as they are now. */
void
c3_follow_trap (C3ProgramCall *call)
{
  call->shell->doubt++;
  if (c3_call_list_operands (call).n > 1)
    c3_call_run_script (call, first_operand (call, ""));
  call->shell->doubt--;
}
