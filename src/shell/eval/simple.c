/* One simple command: its words, redirections and assignments, and the function or program that it calls. */
#include "shell/eval/run.h"

#include "shell/programs/call.h"

#include <string.h>

/* The end of a recursion is seldom known, and deeper calls do what the first ones did. */
#define MAX_RECURSION 4

static gboolean
is_descriptor (const char *word)
{
  return word[strspn (word, "0123456789-" C3_UNKNOWN)] == '\0';
}

static C3Stream *
open_redirect (C3ShellState *state, const C3Io *io, const C3Redirect *redirect, const char *path)
{
  if (redirect->kind == C3_REDIRECT_READ_WRITE)
    c3_place_touch (&state->place, path, C3_OP_WRITE);
  else if (redirect->kind != C3_REDIRECT_READ)
    return strcmp (path, "/dev/stdout") == 0
               ? io->output
               : c3_place_write (&state->place, path, redirect->kind == C3_REDIRECT_APPEND);
  c3_place_touch (&state->place, path, C3_OP_READ);
  return strcmp (path, "/dev/null") != 0 ? c3_place_open (&state->place, path) : NULL;
}

void
c3_run_redirects (C3ShellState *state, C3Io *io, const C3Redirect *redirects)
{
  for (const C3Redirect *redirect = redirects; redirect != NULL; redirect = redirect->next)
    {
      C3Stream *stream = NULL;
      C3Fields paths = { 0 };
      if (redirect->kind == C3_REDIRECT_DOCUMENT || redirect->kind == C3_REDIRECT_STRING)
        {
          stream = c3_stream_new (state->place.shell);
          c3_stream_add_text (stream, c3_expand_text (state, io, redirect->word));
          c3_stream_add_text (stream, redirect->kind == C3_REDIRECT_STRING ? "\n" : "");
        }
      else
        c3_expand_fields (state, io, redirect->word, &paths);

      for (guint i = 0; i < paths.n; i++)
        if (redirect->kind != C3_REDIRECT_DUPLICATE || !is_descriptor (paths.items[i].text))
          stream = open_redirect (state, io, redirect, paths.items[i].text);
      if (redirect->fd == 0)
        io->input = stream;
      else if (redirect->fd == 1)
        io->output = stream;
    }
}

static void
restore (C3ShellStates *states, const C3ShellState *before, const char *key)
{
  const C3Binding *binding = c3_state_find (before, key);
  for (guint i = 0; i < states->n; i++)
    c3_state_bind (&states->items[i], key, binding);
}

static void
call_function (C3ShellStates *states, const C3Io *io, const C3Node *body, C3Fields argv)
{
  const C3ShellState before = states->items[0];
  C3Shell *shell = before.place.shell;
  const C3Binding *callers = c3_state_find (&before, C3_KEY_CALLS);
  C3Fields calls = c3_fields_single (shell, argv.items[0].text);
  guint n_recursions = 0;
  for (guint i = 0; callers != NULL && i < callers->values.n; i++)
    n_recursions += strcmp (callers->values.items[i].text, argv.items[0].text) == 0;
  states->items[0].status = C3_TRUTH_UNKNOWN;
  if (n_recursions >= MAX_RECURSION)
    return;

  if (callers != NULL)
    c3_fields_add_all (shell, &calls, callers->values);
  if (calls.n > C3_MAX_NESTING)
    c3_shell_exceed_nesting (shell);
  c3_state_set_all (states->items, C3_KEY_CALLS, calls);
  c3_state_set_all (states->items, C3_KEY_ARGUMENTS, c3_fields_from (argv, 1));
  c3_run_node (states, io, body);
  for (guint i = 0; i < states->n; i++)
    states->items[i].flow = C3_FLOW_ON;
  restore (states, &before, C3_KEY_CALLS);
  restore (states, &before, C3_KEY_ARGUMENTS);
}

static C3Fields
expand_words (C3ShellState *state, const C3Io *io, const C3Word *words)
{
  const char *name = words != NULL ? c3_word_get_plain (words) : NULL;
  const gboolean declares = name != NULL && c3_is_one_of (name, "export local declare typeset readonly");
  C3Fields argv = { 0 };
  for (const C3Word *word = words; word != NULL; word = word->next)
    if (declares && c3_word_is_assignment (word))
      c3_expand_assignment (state, io, word);
    else
      c3_expand_fields (state, io, word, &argv);
  return argv;
}

void
c3_run_simple (C3ShellStates *states, const C3Io *outer, const C3Node *node)
{
  C3ShellState *state = states->items;
  C3Shell *shell = state->place.shell;
  C3Io io = *outer;
  const C3Fields argv = expand_words (state, outer, node->words);
  c3_run_redirects (state, &io, node->redirects);

  const C3ShellState before = *state;
  C3Fields assigned = { 0 };
  for (const C3Word *word = node->assignments; word != NULL; word = word->next)
    c3_fields_add (shell, &assigned, c3_expand_assignment (state, outer, word), NULL);
  state->status = C3_TRUTH_UNKNOWN;
  if (argv.n == 0)
    {
      /* $(< FILE) */
      if (node->assignments == NULL && io.input != outer->input)
        c3_stream_add_stream (io.output, io.input);
      return;
    }

  const C3Binding *function =
      c3_state_find (state, c3_arena_concat (shell->arena, C3_KEY_FUNCTION, argv.items[0].text, ""));
  if (function != NULL)
    call_function (states, &io, function->function, argv);
  else
    c3_call_program (states, &io, argv);
  for (guint i = 0; i < assigned.n; i++)
    restore (states, &before, assigned.items[i].text);
}
