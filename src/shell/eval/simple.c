/* One simple command: its words, redirections and assignments, and the function or program that it calls. */
#include "shell/eval/run.h"

#include "shell/eval/merge.h"
#include "shell/eval/readers.h"
#include "shell/programs/call.h"

#include <string.h>

/* The end of a recursion is seldom known. Past this depth, only a call that brings a new value is followed.
 */
#define MAX_REPEATED_CALLS 4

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
  const C3Binding *binding = c3_state_peek (before, key);
  for (guint i = 0; i < states->n; i++)
    c3_state_bind (&states->items[i], key, binding);
}

typedef struct C3FunctionCall
{
  const struct C3FunctionCall *outer;
  const C3Node *body;
  C3ShellState seen; /* The states in which it and the calls of it around it began. */
  guint n_recursions;
  guint depth;
} C3FunctionCall;

static void
call_function (C3ShellStates *states, const C3Io *io, const C3Node *body, C3Fields argv)
{
  const C3ShellState before = states->items[0];
  C3Shell *shell = before.place.shell;
  C3ShellState start = before;
  c3_state_set (&start, C3_KEY_IN_FUNCTION, "");
  c3_state_set_all (&start, C3_KEY_ARGUMENTS, c3_fields_from (argv, 1));

  C3FunctionCall call = { shell->calls, body, start, 0, shell->calls != NULL ? shell->calls->depth + 1 : 1 };
  const C3FunctionCall *same = shell->calls;
  while (same != NULL && same->body != body)
    same = same->outer;
  if (same != NULL)
    {
      call.n_recursions = same->n_recursions + 1;
      if (call.n_recursions >= MAX_REPEATED_CALLS && !c3_state_is_new (&start, &same->seen))
        return;
      c3_state_merge (&call.seen, &same->seen);
    }
  if (call.depth > C3_MAX_NESTING)
    c3_shell_exceed_nesting (shell);

  states->items[0] = start;
  shell->calls = &call;
  c3_run_node (states, io, body);
  shell->calls = call.outer;
  for (guint i = 0; i < states->n; i++)
    states->items[i].flow = C3_FLOW_ON;
  restore (states, &before, C3_KEY_IN_FUNCTION);
  restore (states, &before, C3_KEY_ARGUMENTS);
}

static C3Fields
expand_words (C3ShellState *state, const C3Io *io, const C3Word *words)
{
  const char *name = words != NULL ? c3_word_get_plain (words) : NULL;
  const gboolean declares = name != NULL && c3_is_one_of (name, "export local declare typeset readonly");
  C3Fields argv = { 0 };
  gboolean exports = g_strcmp0 (name, "export") == 0;
  for (const C3Word *word = words; word != NULL; word = word->next)
    {
      const char *declared = declares && word != words ? c3_word_get_plain (word) : NULL;
      if (declares && c3_word_is_assignment (word))
        declared = c3_expand_assignment (state, io, word);
      else
        c3_expand_fields (state, io, word, &argv);
      if (declared != NULL && *declared == '-')
        exports |= strchr (declared, 'x') != NULL;
      else if (declared != NULL && exports)
        c3_state_export (state, declared);
    }
  return argv;
}

gconstpointer
c3_identify_program (const char *name)
{
  return c3_program_find_unversioned (c3_last_name (name));
}

void
c3_run_simple (C3ShellStates *states, const C3Io *outer, const C3Node *node)
{
  C3ShellState *state = states->items;
  C3Shell *shell = state->place.shell;
  const char *limit = shell->limit;
  C3Io io = { outer->input, outer->output != NULL ? outer->output : c3_get_lasting_output (shell) };
  const guint start = outer->input != NULL ? shell->pipeline_start : shell->decisions->len;
  const C3Fields argv = expand_words (state, outer, node->words);
  shell->pipeline_start = start;
  c3_run_redirects (state, &io, node->redirects);
  if (argv.n == 1 && strcmp (argv.items[0].text, "exec") == 0)
    c3_keep_reader (shell, io.output);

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
      /* A variable remembers by itself that c3 gave up on it. */
      shell->limit = limit;
      return;
    }

  for (guint i = 0, n = assigned.n; i < n; i++)
    c3_fields_add (shell, &assigned, c3_state_export (state, assigned.items[i].text), NULL);
  const C3Binding *function =
      c3_state_find (state, c3_arena_concat (shell->arena, C3_KEY_FUNCTION, argv.items[0].text, ""));
  if (function != NULL && function->limit != NULL)
    c3_shell_ask (shell, function->limit);
  else if (function != NULL)
    call_function (states, &io, function->function, argv);
  else
    c3_call_program (states, &io, argv);
  if (shell->limit != limit && function == NULL && io.output == NULL
      && c3_is_one_of (argv.items[0].text, C3_TEXT_BUILTINS))
    shell->limit = limit;
  for (guint i = 0; i < assigned.n; i++)
    restore (states, &before, assigned.items[i].text);
  for (guint i = 0; shell->uses_last_argument && i < states->n; i++)
    c3_state_set (&states->items[i], "_", argv.items[argv.n - 1].text);
}
