/* The runs of a command that uses the choices of a merged state. */
#include "shell/eval/merge.h"

#define MAX_COMBINATIONS 256
#define MAX_RUNS 4096

/* Pairwise, the choices fall into two groups by one bit of their index, and each group picks alike. Any two
 * choices differ in some bit. */
static guint
pick (const C3Picks *self, guint index)
{
  guint digits = self->run;
  if (self->is_pairwise)
    {
      const guint bit = self->run / (self->n_values * self->n_values);
      return (index >> bit & 1) != 0 ? digits / self->n_values % self->n_values : digits % self->n_values;
    }
  for (guint i = 0; i < index; i++)
    digits /= ((const C3Binding *) self->choices->pdata[i])->n_alternatives;
  return digits;
}

const C3Binding *
c3_picks_get (C3Picks *self, const char *key, const C3Binding *choice)
{
  while (self->has_output && self->outer != NULL && c3_state_peek (self->outer->start, key) == choice)
    self = self->outer;
  C3Shell *shell = self->start->place.shell;
  if (self->choices == NULL)
    self->choices = g_ptr_array_new ();
  guint index = 0;
  if (!g_ptr_array_find (self->choices, choice, &index))
    {
      index = self->choices->len;
      g_ptr_array_add (self->choices, (gpointer) choice);
    }
  shell->n_pairwise_picks += self->is_pairwise;
  return choice->alternatives[index < self->n_planned ? pick (self, index) % choice->n_alternatives : 0];
}

static void
plan (C3Picks *self)
{
  guint n_combinations = 1;
  for (guint i = 0; i < self->choices->len; i++)
    {
      const guint n = ((const C3Binding *) self->choices->pdata[i])->n_alternatives;
      n_combinations = MIN (n_combinations * n, MAX_RUNS + 1);
      self->n_values = MAX (self->n_values, n);
    }
  const guint n_pairwise = g_bit_storage (self->choices->len - 1) * self->n_values * self->n_values;
  self->is_pairwise = n_combinations > MAX (MAX_COMBINATIONS, n_pairwise);
  self->n_runs = self->is_pairwise ? n_pairwise : n_combinations;
  self->n_planned = self->choices->len;
  /* The run that found the choices has taken the first of each. */
  self->run = 0;
}

gboolean
c3_picks_advance (C3Picks *self)
{
  if (self->choices == NULL)
    return FALSE;
  C3Shell *shell = self->start->place.shell;
  if (self->choices->len > self->n_planned)
    plan (self);
  if (self->n_runs > MAX_RUNS)
    c3_shell_ask (shell, "its variables can be combined in more ways than the limit of 4,096");
  else if (++self->run < self->n_runs && c3_shell_step (shell))
    return TRUE;
  g_clear_pointer (&self->choices, g_ptr_array_unref);
  return FALSE;
}
