/* Merging states, so that their number stays small and none is lost. A variable of a merged state is a
 * choice, and a command that uses choices is followed once for each way to pick from them. */
#pragma once

#include "shell/eval/state.h"

void c3_state_merge (C3ShellState *self, const C3ShellState *other);
/* Whether another round or call could do more in this state than in @seen. A value that has only grown is
 * nothing new: how often it grows depends on what cannot be known. */
gboolean c3_state_is_new (const C3ShellState *self, const C3ShellState *seen);
/* Gives up on all that differs from @before. */
void c3_state_give_up_changes (C3ShellState *self, const C3ShellState *before, const char *limit);

/* The picks for one node in one state. */
typedef struct C3Picks
{
  struct C3Picks *outer;
  const C3ShellState *start;
  gboolean has_output; /* The outer node takes it for one text, and so must do the picking. */

  GPtrArray *choices; /* Those that have been used, or NULL. */
  guint n_planned;    /* How many of them the runs go through. */
  guint n_values;     /* Of the largest of those. */
  guint run;
  guint n_runs;
  gboolean is_pairwise; /* The runs bring every two values together, but not every three. */
} C3Picks;

/* The value that @choice, which is bound to @key, has in this run. */
const C3Binding *c3_picks_get (C3Picks *self, const char *key, const C3Binding *choice);
/* Returns FALSE after the last run. */
gboolean c3_picks_advance (C3Picks *self);
