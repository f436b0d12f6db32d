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
open_redirect (C3World *world, const C3Io *io, const C3Redirect *redirect, const char *path)
{
  if (redirect->kind == C3_REDIRECT_READ_WRITE)
    c3_place_touch (&world->place, path, C3_OP_WRITE);
  else if (redirect->kind != C3_REDIRECT_READ)
    return strcmp (path, "/dev/stdout") == 0
               ? io->output
               : c3_place_write (&world->place, path, redirect->kind == C3_REDIRECT_APPEND);
  c3_place_touch (&world->place, path, C3_OP_READ);
  return strcmp (path, "/dev/null") != 0 ? c3_place_open (&world->place, path) : NULL;
}

void
c3_run_redirects (C3World *world, C3Io *io, const C3Redirect *redirects)
{
  for (const C3Redirect *redirect = redirects; redirect != NULL; redirect = redirect->next)
    {
      C3Stream *stream = NULL;
      C3Fields paths = { 0 };
      if (redirect->kind == C3_REDIRECT_DOCUMENT || redirect->kind == C3_REDIRECT_STRING)
        {
          stream = c3_stream_new (world->place.shell);
          c3_stream_add_text (stream, c3_expand_text (world, io, redirect->word));
          c3_stream_add_text (stream, redirect->kind == C3_REDIRECT_STRING ? "\n" : "");
        }
      else
        c3_expand_fields (world, io, redirect->word, &paths);

      for (guint i = 0; i < paths.n; i++)
        if (redirect->kind != C3_REDIRECT_DUPLICATE || !is_descriptor (paths.items[i].text))
          stream = open_redirect (world, io, redirect, paths.items[i].text);
      if (redirect->fd == 0)
        io->input = stream;
      else if (redirect->fd == 1)
        io->output = stream;
    }
}

static void
restore (C3Worlds *worlds, const C3World *before, const char *key)
{
  const C3Binding *binding = c3_world_find (before, key);
  for (guint i = 0; i < worlds->n; i++)
    c3_world_bind (&worlds->items[i], key, binding);
}

static void
call_function (C3Worlds *worlds, const C3Io *io, const C3Node *body, C3Fields argv)
{
  const C3World before = worlds->items[0];
  C3Shell *shell = before.place.shell;
  const C3Binding *callers = c3_world_find (&before, C3_KEY_CALLS);
  C3Fields calls = c3_fields_single (shell, argv.items[0].text);
  guint n_recursions = 0;
  for (guint i = 0; callers != NULL && i < callers->values.n; i++)
    n_recursions += strcmp (callers->values.items[i].text, argv.items[0].text) == 0;
  worlds->items[0].status = C3_TRUTH_UNKNOWN;
  if (n_recursions >= MAX_RECURSION)
    return;

  if (callers != NULL)
    c3_fields_add_all (shell, &calls, callers->values);
  if (calls.n > C3_MAX_NESTING)
    c3_shell_exceed_nesting (shell);
  c3_world_set_all (worlds->items, C3_KEY_CALLS, calls);
  c3_world_set_all (worlds->items, C3_KEY_ARGUMENTS, c3_fields_from (argv, 1));
  c3_run_node (worlds, io, body);
  for (guint i = 0; i < worlds->n; i++)
    worlds->items[i].flow = C3_FLOW_ON;
  restore (worlds, &before, C3_KEY_CALLS);
  restore (worlds, &before, C3_KEY_ARGUMENTS);
}

static C3Fields
expand_words (C3World *world, const C3Io *io, const C3Word *words)
{
  const char *name = words != NULL ? c3_word_get_plain (words) : NULL;
  const gboolean declares = name != NULL && c3_is_one_of (name, "export local declare typeset readonly");
  C3Fields argv = { 0 };
  for (const C3Word *word = words; word != NULL; word = word->next)
    if (declares && c3_word_is_assignment (word))
      c3_expand_assignment (world, io, word);
    else
      c3_expand_fields (world, io, word, &argv);
  return argv;
}

void
c3_run_simple (C3Worlds *worlds, const C3Io *outer, const C3Node *node)
{
  C3World *world = worlds->items;
  C3Shell *shell = world->place.shell;
  C3Io io = *outer;
  const C3Fields argv = expand_words (world, outer, node->words);
  c3_run_redirects (world, &io, node->redirects);

  const C3World before = *world;
  C3Fields assigned = { 0 };
  for (const C3Word *word = node->assignments; word != NULL; word = word->next)
    c3_fields_add (shell, &assigned, c3_expand_assignment (world, outer, word), NULL);
  world->status = C3_TRUTH_UNKNOWN;
  if (argv.n == 0)
    {
      /* $(< FILE) */
      if (node->assignments == NULL && io.input != outer->input)
        c3_stream_add_stream (io.output, io.input);
      return;
    }

  const C3Binding *function =
      c3_world_find (world, c3_arena_concat (shell->arena, C3_KEY_FUNCTION, argv.items[0].text, ""));
  if (function != NULL)
    call_function (worlds, &io, function->function, argv);
  else
    c3_call_program (worlds, &io, argv);
  for (guint i = 0; i < assigned.n; i++)
    restore (worlds, &before, assigned.items[i].text);
}
