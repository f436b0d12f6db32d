#include "shell/eval/run.h"

#include <string.h>

/* A loop whose end is unknown is followed twice, for the values that one round leaves to the next. */
#define UNKNOWN_ROUNDS 2
#define MAX_ROUNDS_WITHOUT_INPUT 64

/* Moves the states with status @wanted out of @worlds. One whose status is unknown goes both ways. */
static C3Worlds
branch (C3Worlds *worlds, C3Truth wanted)
{
  C3Worlds taken = { 0 };
  C3Worlds others = { 0 };
  for (guint i = 0; i < worlds->n; i++)
    {
      C3World world = worlds->items[i];
      const C3Truth status = world.status;
      if (world.flow == C3_FLOW_ON && status != c3_truth_not (wanted))
        {
          world.status = wanted;
          c3_worlds_add (&taken, &world);
          world.status = c3_truth_not (wanted);
        }
      if (world.flow != C3_FLOW_ON || status != wanted)
        c3_worlds_add (&others, &world);
    }
  *worlds = others;
  return taken;
}

static void
run_in_doubt (C3Shell *shell, C3Worlds *worlds, const C3Io *io, const C3Node *node, gboolean is_doubtful)
{
  shell->doubt += is_doubtful;
  c3_run_node (worlds, io, node);
  shell->doubt -= is_doubtful;
}

static void
run_chain (C3Shell *shell, C3Worlds *worlds, const C3Io *io, const C3Node *node)
{
  c3_run_node (worlds, io, node->children);
  for (const C3Node *link = node->children->next; link != NULL; link = link->next)
    {
      C3Worlds taken = branch (worlds, c3_truth (!link->after_or));
      run_in_doubt (shell, &taken, io, link, worlds->n > 0);
      c3_worlds_add_all (&taken, worlds);
      *worlds = taken;
    }
}

static void
run_pipeline (C3World *world, const C3Io *io, const C3Node *node)
{
  C3Io stage = *io;
  C3Truth status = C3_TRUTH_UNKNOWN;
  for (const C3Node *command = node->children; command != NULL; command = command->next)
    {
      stage.output = command->next != NULL ? c3_stream_new (world->place.shell) : io->output;
      status = c3_run_subshell (world, &stage, command);
      stage.input = stage.output;
    }
  /* Under pipefail any stage may fail it, so its status counts only where it picks the names of a loop. */
  world->status = world->place.shell->n_loops > 0 ? status : C3_TRUTH_UNKNOWN;
}

static void
run_if (C3Shell *shell, C3Worlds *worlds, const C3Io *io, const C3Node *node)
{
  C3Worlds done = { 0 };
  const C3Node *clause = node->children;
  for (; clause != NULL && clause->next != NULL; clause = clause->next->next)
    {
      run_in_doubt (shell, worlds, io, clause, clause != node->children);
      C3Worlds taken = branch (worlds, C3_TRUTH_TRUE);
      run_in_doubt (shell, &taken, io, clause->next, TRUE);
      c3_worlds_add_all (&done, &taken);
    }
  for (guint i = 0; i < worlds->n; i++)
    worlds->items[i].status = C3_TRUTH_TRUE;
  if (clause != NULL)
    run_in_doubt (shell, worlds, io, clause, TRUE);
  c3_worlds_add_all (&done, worlds);
  *worlds = done;
}

/* Runs a loop's body once, and moves the states that leave the loop to @done. */
static void
run_round (C3Shell *shell, C3Worlds *worlds, const C3Io *io, const C3Node *body, C3Worlds *done)
{
  shell->n_loops++;
  run_in_doubt (shell, worlds, io, body, TRUE);
  shell->n_loops--;
  C3Worlds staying = { 0 };
  for (guint i = 0; i < worlds->n; i++)
    {
      C3World world = worlds->items[i];
      const gboolean leaves = world.flow >= C3_FLOW_BREAK;
      world.flow = world.flow == C3_FLOW_RETURN ? C3_FLOW_RETURN : C3_FLOW_ON;
      c3_worlds_add (leaves ? done : &staying, &world);
    }
  *worlds = staying;
}

static void
end_loop (C3Worlds *worlds, const C3Worlds *done)
{
  c3_worlds_add_all (worlds, done);
  for (guint i = 0; i < worlds->n; i++)
    worlds->items[i].status = C3_TRUTH_UNKNOWN;
}

static void
run_while (C3Shell *shell, C3Worlds *worlds, const C3Io *io, const C3Node *node)
{
  C3Worlds done = { 0 };
  for (guint n_unknown = 0, n_idle = 0; worlds->n > 0 && n_unknown < UNKNOWN_ROUNDS
                                        && n_idle < MAX_ROUNDS_WITHOUT_INPUT && !shell->is_stopped;)
    {
      const guint n_lines_read = shell->n_lines_read;
      const C3World before = worlds->items[0];
      c3_run_node (worlds, io, node->children);
      C3Worlds taken = branch (worlds, C3_TRUTH_TRUE);
      const gboolean may_end = worlds->n > 0;
      c3_worlds_add_all (&done, worlds);
      *worlds = taken;
      run_round (shell, worlds, io, node->children->next, &done);

      const gboolean has_read = shell->n_lines_read != n_lines_read;
      n_idle += !has_read;
      n_unknown += !has_read && (may_end || worlds->items[0].bindings == before.bindings);
    }
  end_loop (worlds, &done);
}

static void
run_for (C3Shell *shell, C3Worlds *worlds, const C3Io *io, const C3Node *node)
{
  C3Fields values = { 0 };
  for (const C3Word *word = node->words; word != NULL; word = word->next)
    c3_expand_fields (worlds->items, io, word, &values);
  C3Worlds done = { 0 };
  /* What gave no values here may give some when it really runs. */
  if (values.n == 0)
    values = c3_fields_single (shell, C3_UNKNOWN);
  for (guint i = 0; i < values.n && !shell->is_stopped; i++)
    {
      for (guint j = 0; j < worlds->n; j++)
        c3_world_set (&worlds->items[j], node->name, values.items[i].text);
      run_round (shell, worlds, io, node->children, &done);
    }
  end_loop (worlds, &done);
}

static void
run_case (C3Shell *shell, C3Worlds *worlds, const C3Io *io, const C3Node *node)
{
  C3World *world = worlds->items;
  const char *subject = c3_expand_text (world, io, node->words);
  C3Worlds done = { 0 };
  gboolean falls_through = FALSE;
  for (const C3Node *item = node->children; item != NULL && worlds->n > 0; item = item->next)
    {
      C3Truth matches = falls_through ? C3_TRUTH_UNKNOWN : C3_TRUTH_FALSE;
      for (const C3Word *pattern = item->words; pattern != NULL; pattern = pattern->next)
        matches = c3_truth_or (matches, c3_test_pattern (c3_expand_pattern (world, io, pattern), subject));
      if (matches == C3_TRUTH_FALSE)
        continue;
      C3Worlds taken = *worlds;
      run_in_doubt (shell, &taken, io, item, TRUE);
      c3_worlds_add_all (&done, &taken);
      falls_through = item->falls_through;
      worlds->n = matches == C3_TRUTH_TRUE && !falls_through ? 0 : 1;
    }
  world->status = C3_TRUTH_TRUE;
  c3_worlds_add_all (&done, worlds);
  *worlds = done;
}

static void
run_test (C3World *world, const C3Io *io, const C3Node *node)
{
  C3Fields words = { 0 };
  for (const C3Word *word = node->words; word != NULL; word = word->next)
    {
      const gboolean is_pattern = words.n > 0 && c3_is_one_of (words.items[words.n - 1].text, "= == != =~");
      c3_fields_add (world->place.shell, &words,
                     is_pattern ? c3_expand_pattern (world, io, word) : c3_expand_text (world, io, word),
                     word);
    }
  world->status = c3_test (&world->place, words, TRUE);
}

/* Sums are not worked out, so each variable in one becomes unknown. */
static void
run_arithmetic (C3World *world, const C3Io *io, const C3Node *node)
{
  for (const char *at = c3_expand_text (world, io, node->words); *at != '\0';)
    {
      const gsize length = c3_name_length (at);
      if (length > 0)
        c3_world_set (world, c3_arena_copy (world->place.shell->arena, at, length), C3_UNKNOWN);
      at += MAX (length, 1);
    }
  world->status = C3_TRUTH_UNKNOWN;
}

static void
define_function (C3World *world, const C3Node *node)
{
  C3Arena *arena = world->place.shell->arena;
  C3Binding *binding = C3_ARENA_NEW (arena, C3Binding);
  binding->function = node->children;
  c3_world_bind (world, c3_arena_concat (arena, C3_KEY_FUNCTION, node->name, ""), binding);
  world->status = C3_TRUTH_TRUE;
}

static void
run_in_one_world (C3Worlds *worlds, const C3Io *outer, const C3Node *node)
{
  C3World *world = worlds->items;
  C3Shell *shell = world->place.shell;
  C3Io io = *outer;
  if (node->kind != C3_NODE_SIMPLE)
    c3_run_redirects (world, &io, node->redirects);

  switch (node->kind)
    {
    case C3_NODE_SIMPLE:
      c3_run_simple (worlds, &io, node);
      break;
    case C3_NODE_SEQUENCE:
      for (const C3Node *child = node->children; child != NULL; child = child->next)
        c3_run_node (worlds, &io, child);
      break;
    case C3_NODE_CHAIN:
      run_chain (shell, worlds, &io, node);
      break;
    case C3_NODE_PIPELINE:
      run_pipeline (world, &io, node);
      break;
    case C3_NODE_NOT:
      c3_run_node (worlds, &io, node->children);
      for (guint i = 0; i < worlds->n; i++)
        worlds->items[i].status = c3_truth_not (worlds->items[i].status);
      break;
    case C3_NODE_SUBSHELL:
      c3_run_subshell (world, &io, node->children);
      world->status = C3_TRUTH_UNKNOWN;
      break;
    case C3_NODE_IF:
      run_if (shell, worlds, &io, node);
      break;
    case C3_NODE_WHILE:
      run_while (shell, worlds, &io, node);
      break;
    case C3_NODE_FOR:
      run_for (shell, worlds, &io, node);
      break;
    case C3_NODE_CASE:
      run_case (shell, worlds, &io, node);
      break;
    case C3_NODE_FUNCTION:
      define_function (world, node);
      break;
    case C3_NODE_TEST:
      run_test (world, &io, node);
      break;
    case C3_NODE_ARITHMETIC:
      run_arithmetic (world, &io, node);
      break;
    }
}

void
c3_run_node (C3Worlds *worlds, const C3Io *io, const C3Node *node)
{
  if (worlds->n == 0)
    return;
  C3Shell *shell = worlds->items[0].place.shell;
  const gboolean nests = node->kind == C3_NODE_SEQUENCE;
  if (nests && shell->depth++ > C3_MAX_NESTING)
    c3_shell_exceed_nesting (shell);

  C3Worlds after = { 0 };
  for (guint i = 0; i < worlds->n && c3_shell_step (shell); i++)
    {
      C3Worlds one = c3_worlds_single (&worlds->items[i]);
      if (one.items[0].flow == C3_FLOW_ON)
        run_in_one_world (&one, io, node);
      c3_worlds_add_all (&after, &one);
    }
  *worlds = after;
  shell->depth -= nests;
}

static void
report_problem (C3Shell *shell, const char *text, const C3Parse *parse)
{
  const char *where = text + parse->problem_offset;
  const char *line = text;
  guint line_number = 1;
  for (const char *end; (end = memchr (line, '\n', where - line)) != NULL; line = end + 1)
    line_number++;
  /* The text itself stays out of the message, as it may hold a secret. */
  c3_shell_record (shell, c3_decision_new_finding (
                              C3_VERDICT_ASK, C3_CAUSE_UNKNOWN,
                              "The user must approve this command, as c3 does not understand it: at line %u, "
                              "column %u%s, %s. Mend it, or write it more simply.",
                              line_number, (guint) (where - line + 1),
                              shell->depth > 0 ? " of the script in it" : "", parse->problem));
}

void
c3_run_text (C3Worlds *worlds, const C3Io *io, const char *text)
{
  C3Shell *shell = worlds->items[0].place.shell;
  if (!c3_shell_step (shell))
    return;
  const C3Parse parse = c3_parse (shell->arena, text, shell->depth);
  if (parse.is_too_deep)
    c3_shell_exceed_nesting (shell);
  else if (parse.problem != NULL && !worlds->items[0].place.is_remote && shell->n_guesses == 0)
    report_problem (shell, text, &parse);
  c3_run_node (worlds, io, parse.tree);
}

C3Truth
c3_run_subshell (const C3World *world, const C3Io *io, const C3Node *node)
{
  C3Worlds one = c3_worlds_single (world);
  c3_run_node (&one, io, node);
  return one.n == 1 ? one.items[0].status : C3_TRUTH_UNKNOWN;
}

void
c3_run_script (const C3World *world, const C3Io *io, const char *text)
{
  C3Worlds one = c3_worlds_single (world);
  c3_run_text (&one, io, text);
}
