#include "shell/inline/value.h"

#include <string.h>

C3Value *
c3_value_new (C3Shell *shell, C3ValueKind kind, const char *text)
{
  C3Value *self = C3_ARENA_NEW (shell->arena, C3Value);
  *self = (C3Value){ kind, .doubt = shell->doubt, .text = text };
  if (shell->limit != NULL && (kind == C3_VALUE_UNKNOWN || (kind == C3_VALUE_TEXT && !c3_is_known (text))))
    self->limit = shell->limit;
  return self;
}

C3Value *
c3_value_new_given_up (C3Shell *shell, const char *limit)
{
  C3Value *self = c3_value_new (shell, C3_VALUE_UNKNOWN, NULL);
  self->limit = limit != NULL ? limit : self->limit;
  return self;
}

C3Value *
c3_value_new_like (C3Shell *shell, const C3Value *origin, const char *text)
{
  C3Value *self = c3_value_new (shell, C3_VALUE_TEXT, text);
  self->is_path = origin->is_path;
  self->is_listed = origin->is_listed;
  return self;
}

C3Value *
c3_value_new_truth (C3Shell *shell, C3Truth truth)
{
  return c3_value_new (shell,
                       truth == C3_TRUTH_TRUE    ? C3_VALUE_TRUE
                       : truth == C3_TRUTH_FALSE ? C3_VALUE_FALSE
                                                 : C3_VALUE_UNKNOWN,
                       NULL);
}

static gboolean
is_same (const C3Value *a, const C3Value *b)
{
  return a == b
         || (a->kind == b->kind && a->limit == b->limit && a->kind <= C3_VALUE_TEXT
             && g_strcmp0 (a->text, b->text) == 0);
}

static void
add_alternative (C3Shell *shell, C3Value *choice, C3Value *value)
{
  for (guint i = 0; value->kind == C3_VALUE_CHOICE && i < value->n; i++)
    add_alternative (shell, choice, value->items[i]);
  gboolean is_new = value->kind != C3_VALUE_CHOICE && choice->n <= C3_MAX_ALTERNATIVES;
  for (guint i = 0; is_new && i < choice->n; i++)
    is_new = !is_same (choice->items[i], value);
  if (is_new)
    c3_value_append (shell, choice,
                     choice->n < C3_MAX_ALTERNATIVES
                         ? value
                         : c3_value_new_given_up (
                             shell, "a variable in its code can have more values than the limit of 64"));
}

C3Value *
c3_value_pick (C3Shell *shell, const C3Value *list)
{
  C3Value *choice = c3_value_new (shell, C3_VALUE_CHOICE, NULL);
  for (guint i = 0;
       i < list->n && choice->n <= C3_MAX_ALTERNATIVES && ((i + 1) % 1024 != 0 || c3_shell_step (shell)); i++)
    add_alternative (shell, choice, list->items[i]);
  choice->kind = choice->n > 0 ? C3_VALUE_CHOICE : C3_VALUE_UNKNOWN;
  return choice->n == 1 ? choice->items[0] : choice;
}

C3Value *
c3_value_new_choice (C3Shell *shell, C3Value *first, C3Value *second)
{
  if (first == NULL || second == NULL || first == second)
    return first != NULL ? first : second;
  return c3_value_pick (shell, &(C3Value){ C3_VALUE_LIST, .n = 2, .items = (C3Value *[]){ first, second } });
}

const char *
c3_value_text (const C3Value *self)
{
  return self->kind == C3_VALUE_TEXT || self->kind == C3_VALUE_NUMBER ? self->text : C3_UNKNOWN;
}

gboolean
c3_value_is_known_text (const C3Value *self)
{
  return self->kind == C3_VALUE_TEXT && c3_is_known (self->text);
}

/* A list or a number may have changed in ways that are not followed. */
C3Truth
c3_value_truth (const C3Value *self)
{
  if (self->kind == C3_VALUE_CHOICE)
    {
      const C3Truth first = c3_value_truth (self->items[0]);
      for (guint i = 1; i < self->n; i++)
        if (c3_value_truth (self->items[i]) != first)
          return C3_TRUTH_UNKNOWN;
      return first;
    }
  if (self->kind == C3_VALUE_TRUE || self->kind == C3_VALUE_FALSE)
    return c3_truth (self->kind == C3_VALUE_TRUE);
  return c3_value_is_known_text (self) ? c3_truth (*self->text != '\0') : C3_TRUTH_UNKNOWN;
}

static gboolean
is_plain (const C3Value *self)
{
  return self->kind == C3_VALUE_FALSE || self->kind == C3_VALUE_TRUE || c3_value_is_known_text (self);
}

C3Truth
c3_value_equals (const C3Value *self, const C3Value *other)
{
  if (self->kind == C3_VALUE_NUMBER && other->kind == C3_VALUE_NUMBER)
    return c3_truth (strcmp (self->text, other->text) == 0);
  return is_plain (self) && is_plain (other) ? c3_truth (is_same (self, other)) : C3_TRUTH_UNKNOWN;
}

void
c3_value_append (C3Shell *shell, C3Value *list, C3Value *item)
{
  list->is_vague |= shell->doubt > list->doubt || list->n >= C3_MAX_ITEMS;
  list->is_listed |= item->is_listed;
  if (list->n > C3_MAX_ITEMS)
    return;
  if (list->n == C3_MAX_ITEMS)
    {
      if (list->kind == C3_VALUE_TABLE)
        c3_shell_exceed (shell, "has code with more keys in a table than the limit of 131,072");
      else
        item = c3_value_new_given_up (shell, "a list in its code is longer than the limit of 131,072");
    }
  list->limit = item->limit != NULL ? item->limit : list->limit;
  if (list->n >= list->capacity)
    {
      list->capacity = MAX (2, 2 * list->n);
      C3Value **items = c3_arena_alloc (shell->arena, list->capacity * sizeof (gpointer));
      list->items = list->n > 0 ? memcpy (items, list->items, list->n * sizeof (gpointer)) : items;
    }
  list->items[list->n++] = item;
}

void
c3_value_extend (C3Shell *shell, C3Value *list, const C3Value *more)
{
  const gboolean has_items = more->kind == C3_VALUE_LIST || more->kind == C3_VALUE_TABLE;
  list->is_vague |= !has_items || more->is_vague;
  if (!has_items)
    c3_value_append (shell, list, c3_value_new_given_up (shell, more->limit));
  for (guint i = 0, n = has_items && c3_shell_step (shell) ? more->n : 0; i < n; i++)
    c3_value_append (shell, list, more->items[i]);
}

/* A binary trie on the key's hash. Returns the link that leads to the key, or would. */
static C3Cell *const *
find_link (const C3Value *table, const char *key)
{
  C3Cell *const *link = &table->cells;
  for (guint hash = g_str_hash (key); *link != NULL && strcmp ((*link)->key, key) != 0; hash >>= 1)
    link = &(*link)->branches[hash & 1];
  return link;
}

C3Cell *
c3_value_find (const C3Value *table, const char *key)
{
  return table->kind == C3_VALUE_TABLE ? *find_link (table, key) : NULL;
}

C3Cell *
c3_value_ensure (C3Shell *shell, C3Value *table, const char *key)
{
  C3Cell **link = (C3Cell **) find_link (table, key);
  if (*link == NULL)
    {
      *link = C3_ARENA_NEW (shell->arena, C3Cell);
      (*link)->key = key;
      c3_value_append (shell, table, c3_value_new (shell, C3_VALUE_TEXT, key));
    }
  return *link;
}

C3Value *
c3_value_new_tail (C3Shell *shell, const C3Value *list)
{
  C3Value *tail = c3_value_new (shell, C3_VALUE_LIST, NULL);
  for (guint i = 1; i < list->n; i++)
    c3_value_append (shell, tail, list->items[i]);
  return tail;
}
