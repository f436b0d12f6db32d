/* Variables, patterns and parameters, and what a branch leaves of them. */
#include "shell/inline/machine.h"

#include <string.h>

typedef struct
{
  C3Cell *cell;
  C3Value *old;
} Change;

C3Cell *
c3_code_find_variable (const C3Machine *self, const char *name)
{
  C3Cell *cell = NULL;
  for (const C3Value *scope = self->scope; scope != NULL && cell == NULL; scope = scope->outer)
    cell = c3_value_find (scope, name);
  return cell;
}

static void
set_cell (C3Machine *self, C3Cell *cell, C3Value *value)
{
  if (self->branch != 0 && cell->branch != self->branch && cell->value != NULL)
    {
      if (self->changes == NULL)
        self->changes = c3_arena_new_array (self->shell->arena, sizeof (Change));
      g_array_append_vals (self->changes, &(Change){ cell, cell->value }, 1);
    }
  cell->branch = self->branch;
  cell->value = value;
}

void
c3_code_set (C3Machine *self, C3Value *table, const char *key, C3Value *value)
{
  set_cell (self, c3_value_ensure (self->shell, table, key), value);
}

void
c3_code_update (C3Machine *self, C3Value *table, const C3Value *more)
{
  if (more->kind != C3_VALUE_TABLE)
    c3_code_set (self, table, C3_UNKNOWN, self->unknown);
  for (guint i = 0; more->kind == C3_VALUE_TABLE && i < more->n && c3_shell_step (self->shell); i++)
    c3_code_set (self, table, more->items[i]->text, c3_value_find (more, more->items[i]->text)->value);
}

static guint
count_changes (const C3Machine *self)
{
  return self->changes != NULL ? self->changes->len : 0;
}

static C3Value *
evaluate_branch (C3Machine *self, C3Code *code)
{
  const guint outer = self->branch;
  self->branch = ++self->n_branches;
  self->shell->doubt++;
  C3Value *value = c3_code_evaluate (self, code);
  self->shell->doubt--;
  self->branch = outer;
  return value;
}

C3Value *
c3_code_evaluate_in_doubt (C3Machine *self, C3Code *code)
{
  const guint first = count_changes (self);
  C3Value *value = evaluate_branch (self, code);
  for (; count_changes (self) > first; g_array_set_size (self->changes, self->changes->len - 1))
    {
      const Change *change = &g_array_index (self->changes, Change, self->changes->len - 1);
      change->cell->value = c3_value_new_choice (self->shell, change->cell->value, change->old);
    }
  return value;
}

C3Value *
c3_code_evaluate_either (C3Machine *self, C3Code *one, C3Code *other)
{
  /* The first branch is undone, and its changes then hold what it has left. */
  const guint first = count_changes (self);
  C3Value *value = evaluate_branch (self, one);
  const guint middle = count_changes (self);
  for (guint i = middle; i-- > first;)
    {
      Change *change = &g_array_index (self->changes, Change, i);
      C3Value *left = change->cell->value;
      change->cell->value = change->old;
      change->old = left;
    }
  const C3Flow flow = self->flow;
  self->flow = C3_FLOW_ON;
  value = c3_value_new_choice (self->shell, value, evaluate_branch (self, other));
  self->flow = MIN (self->flow, flow);

  /* What both have set loses its old value, which only a branch around them may still want. */
  const guint mark = ++self->n_branches;
  guint n_kept = first;
  for (guint i = first; i < count_changes (self); i++)
    {
      const Change change = g_array_index (self->changes, Change, i);
      if (i < middle)
        change.cell->branch = mark;
      if (i < middle || change.cell->branch != mark)
        change.cell->value = c3_value_new_choice (self->shell, change.cell->value, change.old);
      else if (self->branch != 0)
        g_array_index (self->changes, Change, n_kept++) = change;
    }
  if (self->changes != NULL)
    g_array_set_size (self->changes, n_kept);
  return value;
}

/* Of a parameter with a type, the name is the target, and a default follows the type. */
static void
bind_one (C3Machine *self, C3Code *item, C3Value *value, const C3Value *keywords, gboolean declares)
{
  C3Code *target = item->kind == C3_CODE_PAIR || item->kind == C3_CODE_ASSIGN ? item->first : item;
  const C3Code *tail = item->kind == C3_CODE_PAIR ? item->second : item;
  const C3Cell *named =
      keywords != NULL && target->text != NULL ? c3_value_find (keywords, target->text) : NULL;
  if (value == NULL && named != NULL)
    value = named->value;
  c3_code_assign (self, target,
                  value != NULL ? value
                                : c3_code_evaluate (self, tail->kind == C3_CODE_ASSIGN ? tail->second : NULL),
                  declares);
}

void
c3_code_bind (C3Machine *self, C3Code *targets, C3Value *list, const C3Value *keywords, gboolean declares)
{
  if (list->kind == C3_VALUE_TEXT && speaks (self, C3_PERL))
    list = new_list (self, list, NULL);
  guint i = 0;
  for (C3Code *item = targets != NULL ? targets->first : NULL; item != NULL; item = item->next, i++)
    if (item->kind == C3_CODE_KEYWORDS)
      {
        C3Value *rest = new_table (self, NULL);
        c3_code_update (self, rest, keywords != NULL ? keywords : self->unknown);
        c3_code_assign (self, item->first, rest, declares);
      }
    else if (item->kind == C3_CODE_SPREAD)
      {
        C3Value *rest = new_list (self, NULL, NULL);
        while (list->kind == C3_VALUE_LIST && i < list->n)
          c3_value_append (self->shell, rest, list->items[i++]);
        c3_code_assign (self, item->first, rest, declares);
      }
    else if (list->kind == C3_VALUE_LIST)
      bind_one (self, item, i < list->n ? list->items[i] : NULL, keywords, declares);
    else
      {
        const char *index = c3_arena_take (self->shell->arena, g_strdup_printf ("%u", i));
        bind_one (self, item,
                  c3_code_get_item (self, list, c3_value_new (self->shell, C3_VALUE_NUMBER, index)), NULL,
                  declares);
      }
}

/* { a, b: c, d = 1 } */
static void
bind_members (C3Machine *self, const C3Code *targets, C3Value *owner, gboolean declares)
{
  for (C3Code *item = targets->first; item != NULL; item = item->next)
    {
      const C3Code *key = item->kind == C3_CODE_PAIR || item->kind == C3_CODE_ASSIGN ? item->first : item;
      if (key->text == NULL)
        continue;
      /* What is taken from an unknown object may be a module's function. */
      C3Value *member = owner->kind == C3_VALUE_UNKNOWN && !owner->is_listed
                            ? c3_code_resolve (self, C3_UNKNOWN, key->text)
                            : c3_code_get_item (self, owner, new_text (self, key->text));
      bind_one (self, item->kind == C3_CODE_PAIR ? item->second : item, member, NULL, declares);
    }
}

/* Also LIST[:] = ITEMS, by which a loop prunes os.walk(). */
static void
assign_inside (C3Machine *self, const C3Code *target, C3Value *value)
{
  const gboolean is_slice = target->kind == C3_CODE_CALL;
  C3Value *owner = c3_code_evaluate (self, is_slice ? target->first->first : target->first);
  const char *key =
      target->kind == C3_CODE_INDEX ? c3_value_text (c3_code_evaluate (self, target->second)) : target->text;
  if (owner->kind == C3_VALUE_TABLE && !is_slice)
    c3_code_set (self, owner, key, value);
  else if (owner->kind == C3_VALUE_LIST && is_slice && owner != value)
    {
      owner->n = 0;
      c3_value_extend (self->shell, owner, value);
    }
  else if (owner->kind == C3_VALUE_LIST && target->kind == C3_CODE_INDEX)
    {
      c3_value_append (self->shell, owner, value);
      owner->is_vague = TRUE;
    }
}

void
c3_code_assign (C3Machine *self, C3Code *target, C3Value *value, gboolean declares)
{
  if (target == NULL)
    return;
  if (target->kind == C3_CODE_NAME || target->kind == C3_CODE_TEXT)
    {
      C3Cell *cell = declares || (speaks (self, C3_PYTHON) && !self->scope->sets_outer)
                         ? NULL
                         : c3_code_find_variable (self, target->text);
      set_cell (self, cell != NULL ? cell : c3_value_ensure (self->shell, self->scope, target->text), value);
    }
  else if (target->kind == C3_CODE_DECLARE)
    c3_code_assign (self, target->first, value, TRUE);
  else if (target->kind == C3_CODE_LIST)
    c3_code_bind (self, target, value, NULL, declares);
  else if (target->kind == C3_CODE_TABLE)
    bind_members (self, target, value, declares);
  else if (target->kind == C3_CODE_MEMBER || target->kind == C3_CODE_INDEX
           || (target->kind == C3_CODE_CALL && target->first->kind == C3_CODE_MEMBER))
    assign_inside (self, target, value);
}
