#include "shell/eval/run.h"

#include "shell/eval/merge.h"
#include "shell/eval/readers.h"

#include <string.h>

/* A loop whose end is unknown is followed until this many rounds in a row bring no new value. */
#define REPEATED_ROUNDS 2
#define MAX_ROUNDS_WITHOUT_INPUT 64

/* Moves the states with status @wanted out of @states. One whose status is unknown goes both ways. */
static C3ShellStates
branch (C3ShellStates *states, C3Truth wanted)
{
  C3ShellStates taken = { 0 };
  C3ShellStates others = { 0 };
  for (guint i = 0; i < states->n; i++)
    {
      C3ShellState state = states->items[i];
      const C3Truth status = state.status;
      if (state.flow == C3_FLOW_ON && status != c3_truth_not (wanted))
        {
          state.status = wanted;
          c3_states_add (&taken, &state);
          state.status = c3_truth_not (wanted);
        }
      if (state.flow != C3_FLOW_ON || status != wanted)
        c3_states_add (&others, &state);
    }
  *states = others;
  return taken;
}

static void
run_in_doubt (C3Shell *shell, C3ShellStates *states, const C3Io *io, const C3Node *node, gboolean is_doubtful)
{
  shell->doubt += is_doubtful;
  c3_run_node (states, io, node);
  shell->doubt -= is_doubtful;
}

static void
run_chain (C3Shell *shell, C3ShellStates *states, const C3Io *io, const C3Node *node)
{
  c3_run_node (states, io, node->children);
  for (const C3Node *link = node->children->next; link != NULL; link = link->next)
    {
      C3ShellStates taken = branch (states, c3_truth (!link->after_or));
      run_in_doubt (shell, &taken, io, link, states->n > 0);
      c3_states_add_all (&taken, states);
      *states = taken;
    }
}

static gboolean
only_prints (const C3Node *command)
{
  const char *name =
      command->kind == C3_NODE_SIMPLE && command->words != NULL ? c3_word_get_plain (command->words) : NULL;
  return name != NULL && command->redirects == NULL && c3_is_one_of (name, "echo printf");
}

static void
run_pipeline (C3ShellState *state, const C3Io *io, const C3Node *node)
{
  C3Io stage = *io;
  C3Truth status = C3_TRUTH_TRUE;
  const gboolean is_in_loop = state->place.shell->n_loops > 0;
  const gboolean any_fails_it = is_in_loop && c3_state_has_option (state, "pipefail");
  for (const C3Node *command = node->children; command != NULL; command = command->next)
    {
      stage.output = command->next != NULL ? c3_stream_new (state->place.shell) : io->output;
      const C3Truth own = c3_run_subshell (state, &stage, command);
      status = !any_fails_it ? own : only_prints (command) ? status : c3_truth_and (status, own);
      stage.input = stage.output;
    }
  /* The agent's shell may have pipefail on already, so the status counts only where it picks a loop's names.
   */
  state->status = is_in_loop ? status : C3_TRUTH_UNKNOWN;
}

static void
run_if (C3Shell *shell, C3ShellStates *states, const C3Io *io, const C3Node *node)
{
  C3ShellStates done = { 0 };
  const C3Node *clause = node->children;
  for (; clause != NULL && clause->next != NULL; clause = clause->next->next)
    {
      run_in_doubt (shell, states, io, clause, clause != node->children);
      C3ShellStates taken = branch (states, C3_TRUTH_TRUE);
      run_in_doubt (shell, &taken, io, clause->next, TRUE);
      c3_states_add_all (&done, &taken);
    }
  for (guint i = 0; i < states->n; i++)
    states->items[i].status = C3_TRUTH_TRUE;
  if (clause != NULL)
    run_in_doubt (shell, states, io, clause, TRUE);
  c3_states_add_all (&done, states);
  *states = done;
}

/* Runs a loop's body once, and moves the states that leave the loop to @done. */
static void
run_round (C3Shell *shell, C3ShellStates *states, const C3Io *io, const C3Node *body, C3ShellStates *done)
{
  shell->n_loops++;
  run_in_doubt (shell, states, io, body, TRUE);
  shell->n_loops--;
  C3ShellStates staying = { 0 };
  for (guint i = 0; i < states->n; i++)
    {
      C3ShellState state = states->items[i];
      const gboolean leaves = state.flow >= C3_FLOW_BREAK;
      state.flow = state.flow == C3_FLOW_RETURN ? C3_FLOW_RETURN : C3_FLOW_ON;
      c3_states_add (leaves ? done : &staying, &state);
    }
  *states = staying;
}

static void
end_loop (C3ShellStates *states, const C3ShellStates *done)
{
  c3_states_add_all (states, done);
  for (guint i = 0; i < states->n; i++)
    states->items[i].status = C3_TRUTH_UNKNOWN;
}

static void
test_and_run_round (C3Shell *shell, C3ShellStates *states, const C3Io *io, const C3Node *node,
                    C3ShellStates *done)
{
  c3_run_node (states, io, node->children);
  const C3ShellStates taken = branch (states, C3_TRUTH_TRUE);
  c3_states_add_all (done, states);
  *states = taken;
  run_round (shell, states, io, node->children->next, done);
}

/* Returns whether any of @states was new. */
static gboolean
add_to_seen (C3ShellState *seen, const C3ShellStates *states)
{
  gboolean has_new = FALSE;
  for (guint i = 0; i < states->n && !has_new; i++)
    has_new = c3_state_is_new (&states->items[i], seen);
  for (guint i = 0; i < states->n; i++)
    c3_state_merge (seen, &states->items[i]);
  return has_new;
}

static void
run_while (C3Shell *shell, C3ShellStates *states, const C3Io *io, const C3Node *node)
{
  const C3ShellState start = states->items[0];
  C3ShellState seen = start;
  C3ShellStates done = { 0 };
  for (guint n_repeats = 0, n_idle = 0; states->n > 0 && n_repeats < REPEATED_ROUNDS && !shell->is_stopped;)
    {
      const guint n_lines_read = shell->n_lines_read;
      const C3ShellState before = states->items[0];
      const gboolean is_last = n_idle == MAX_ROUNDS_WITHOUT_INPUT;
      for (guint i = 0; is_last && i < states->n; i++)
        c3_state_give_up_changes (&states->items[i], &start,
                                  "a loop has more iterations than the limit of 64");
      test_and_run_round (shell, states, io, node, &done);
      if (is_last)
        break;
      if (shell->n_lines_read != n_lines_read)
        continue;
      n_idle++;
      if (add_to_seen (&seen, states))
        n_repeats = 0;
      else
        n_repeats += done.n > 0 || states->items[0].bindings == before.bindings;
    }
  end_loop (states, &done);
}

static void
run_for (C3Shell *shell, C3ShellStates *states, const C3Io *io, const C3Node *node)
{
  C3Fields values = { 0 };
  for (const C3Word *word = node->words; word != NULL; word = word->next)
    c3_expand_fields (states->items, io, word, &values);
  C3ShellStates done = { 0 };
  /* What gave no values here may give some when it really runs. */
  if (values.n == 0)
    values = c3_fields_single (shell, C3_UNKNOWN);
  for (guint i = 0; i < values.n && !shell->is_stopped; i++)
    {
      for (guint j = 0; j < states->n; j++)
        c3_state_set (&states->items[j], node->name, values.items[i].text);
      run_round (shell, states, io, node->children, &done);
    }
  end_loop (states, &done);
}

static void
run_case (C3Shell *shell, C3ShellStates *states, const C3Io *io, const C3Node *node)
{
  C3ShellState *state = states->items;
  const char *subject = c3_expand_text (state, io, node->words);
  C3ShellStates done = { 0 };
  gboolean falls_through = FALSE;
  for (const C3Node *item = node->children; item != NULL && states->n > 0; item = item->next)
    {
      C3Truth matches = falls_through ? C3_TRUTH_UNKNOWN : C3_TRUTH_FALSE;
      for (const C3Word *pattern = item->words; pattern != NULL; pattern = pattern->next)
        matches = c3_truth_or (matches, c3_test_pattern (c3_expand_pattern (state, io, pattern), subject));
      if (matches == C3_TRUTH_FALSE)
        continue;
      C3ShellStates taken = *states;
      run_in_doubt (shell, &taken, io, item, TRUE);
      c3_states_add_all (&done, &taken);
      falls_through = item->falls_through;
      states->n = matches == C3_TRUTH_TRUE && !falls_through ? 0 : 1;
    }
  state->status = C3_TRUTH_TRUE;
  c3_states_add_all (&done, states);
  *states = done;
}

static void
run_test (C3ShellState *state, const C3Io *io, const C3Node *node)
{
  C3Fields words = { 0 };
  for (const C3Word *word = node->words; word != NULL; word = word->next)
    {
      const gboolean is_pattern = words.n > 0 && c3_is_one_of (words.items[words.n - 1].text, "= == != =~");
      c3_fields_add (state->place.shell, &words,
                     is_pattern ? c3_expand_pattern (state, io, word) : c3_expand_text (state, io, word),
                     word);
    }
  state->status = c3_test (&state->place, words, TRUE);
}

/* Sums are not worked out, so each variable in one becomes unknown. */
static void
run_arithmetic (C3ShellState *state, const C3Io *io, const C3Node *node)
{
  for (const char *at = c3_expand_text (state, io, node->words); *at != '\0';)
    {
      const gsize length = c3_name_length (at);
      if (length > 0)
        c3_state_set (state, c3_arena_copy (state->place.shell->arena, at, length), C3_UNKNOWN);
      at += MAX (length, 1);
    }
  state->status = C3_TRUTH_UNKNOWN;
}

static void
define_function (C3ShellState *state, const C3Node *node)
{
  C3Arena *arena = state->place.shell->arena;
  C3Binding *binding = C3_ARENA_NEW (arena, C3Binding);
  binding->function = node->children;
  c3_state_bind (state, c3_arena_concat (arena, C3_KEY_FUNCTION, node->name, ""), binding);
  state->status = C3_TRUTH_TRUE;
}

static void
run_in_one_state (C3ShellStates *states, const C3Io *outer, const C3Node *node)
{
  C3ShellState *state = states->items;
  C3Shell *shell = state->place.shell;
  C3Io io = *outer;
  if (node->kind != C3_NODE_SIMPLE)
    c3_run_redirects (state, &io, node->redirects);

  switch (node->kind)
    {
    case C3_NODE_SIMPLE:
      c3_run_simple (states, &io, node);
      break;
    case C3_NODE_SEQUENCE:
      for (const C3Node *child = node->children; child != NULL; child = child->next)
        c3_run_node (states, &io, child);
      break;
    case C3_NODE_CHAIN:
      run_chain (shell, states, &io, node);
      break;
    case C3_NODE_PIPELINE:
      run_pipeline (state, &io, node);
      break;
    case C3_NODE_NOT:
      c3_run_node (states, &io, node->children);
      for (guint i = 0; i < states->n; i++)
        states->items[i].status = c3_truth_not (states->items[i].status);
      break;
    case C3_NODE_SUBSHELL:
      c3_run_subshell (state, &io, node->children);
      state->status = C3_TRUTH_UNKNOWN;
      break;
    case C3_NODE_IF:
      run_if (shell, states, &io, node);
      break;
    case C3_NODE_WHILE:
      run_while (shell, states, &io, node);
      break;
    case C3_NODE_FOR:
      run_for (shell, states, &io, node);
      break;
    case C3_NODE_CASE:
      run_case (shell, states, &io, node);
      break;
    case C3_NODE_FUNCTION:
      define_function (state, node);
      break;
    case C3_NODE_TEST:
      run_test (state, &io, node);
      break;
    case C3_NODE_ARITHMETIC:
      run_arithmetic (state, &io, node);
      break;
    }
}

static void
run_with_each_pick (const C3ShellState *state, const C3Io *io, const C3Node *node, C3ShellStates *after)
{
  C3Shell *shell = state->place.shell;
  C3Picks picks = { shell->picks, state, io->output != NULL };
  shell->picks = &picks;
  do
    {
      C3ShellStates one = c3_states_single (state);
      const struct C3Reader *readers = shell->readers;
      run_in_one_state (&one, io, node);
      c3_run_readers (&shell->readers, readers);
      c3_states_add_all (after, &one);
    }
  while (c3_picks_advance (&picks));
  shell->picks = picks.outer;
}

static void
run_in_each_folder (const C3ShellState *merged, const C3Io *io, const C3Node *node, C3ShellStates *after)
{
  C3ShellState state = *merged;
  state.other_folders = NULL;
  run_with_each_pick (&state, io, node, after);
  for (const C3Folder *folder = merged->other_folders; folder != NULL && c3_shell_step (state.place.shell);
       folder = folder->next)
    {
      state.place.folder = folder->path;
      run_with_each_pick (&state, io, node, after);
    }
}

void
c3_run_node (C3ShellStates *states, const C3Io *io, const C3Node *node)
{
  if (states->n == 0)
    return;
  C3Shell *shell = states->items[0].place.shell;
  const gboolean nests = node->kind == C3_NODE_SEQUENCE;
  if (nests && shell->depth++ > C3_MAX_NESTING)
    c3_shell_exceed_nesting (shell);

  C3ShellStates after = { 0 };
  for (guint i = 0; i < states->n && c3_shell_step (shell); i++)
    if (states->items[i].flow == C3_FLOW_ON)
      run_in_each_folder (&states->items[i], io, node, &after);
    else
      c3_states_add (&after, &states->items[i]);
  *states = after;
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
  c3_shell_record (
      shell, c3_decision_new_finding (C3_VERDICT_ASK, C3_CAUSE_UNKNOWN,
                                      "The user must approve this command, as c3 does not understand it: at "
                                      "line %u, column %u%s, %s. Fix the command, or write it more simply.",
                                      line_number, (guint) (where - line + 1),
                                      shell->depth > 0 ? " of the script in it" : "", parse->problem));
}

/* Text that is only guessed to be a command, or is for another shell, must not ask. Instead, whatever in it
 * looks like a simple command is followed. */
static void
run_fragments (const C3ShellState *state, const C3Io *io, const char *text)
{
  C3Shell *shell = state->place.shell;
  const C3Fields fragments = c3_fields_split (shell, text, "\n;&|()`");
  for (guint i = 0; i < fragments.n && c3_shell_step (shell); i++)
    {
      C3Fields words = c3_fields_split (shell, fragments.items[i].text, " \t'\"");
      while (words.n > 0 && c3_is_one_of (words.items[0].text, "{ ! if then elif else while until do"))
        words = c3_fields_from (words, 1);
      const C3Parse parse = c3_parse (shell->arena, c3_fields_join (shell, words, " "), shell->depth);
      c3_run_subshell (state, io, parse.tree);
    }
}

void
c3_run_text (C3ShellStates *states, const C3Io *io, const char *text)
{
  C3Shell *shell = states->items[0].place.shell;
  if (!c3_shell_step (shell))
    return;
  const C3Parse parse = c3_parse (shell->arena, text, shell->depth);
  shell->spells_unknown |= parse.spells_unknown;
  shell->uses_last_argument |= strstr (text, "$_") != NULL || strstr (text, "${_}") != NULL;
  c3_shell_rely_on (shell, text);
  if (parse.is_too_deep)
    c3_shell_exceed_nesting (shell);
  else if (parse.problem != NULL && !states->items[0].place.is_remote && shell->n_guesses == 0)
    report_problem (shell, text, &parse);
  else if (parse.problem != NULL)
    run_fragments (states->items, io, text);
  c3_run_node (states, io, parse.tree);
}

C3Truth
c3_run_subshell (const C3ShellState *state, const C3Io *io, const C3Node *node)
{
  C3ShellStates one = c3_states_single (state);
  c3_run_node (&one, io, node);
  return one.n == 1 ? one.items[0].status : C3_TRUTH_UNKNOWN;
}

void
c3_run_script (const C3ShellState *state, const C3Io *io, const char *text)
{
  C3ShellStates one = c3_states_single (state);
  C3Shell *shell = state->place.shell;
  const struct C3Reader *readers = shell->lasting_readers;
  c3_run_text (&one, io, text);
  c3_run_readers (&shell->lasting_readers, readers);
}
