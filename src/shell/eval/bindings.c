/* The variables, functions and options of one shell state. */
#include "shell/eval/state.h"

#include "shell/eval/merge.h"

#include <string.h>

/* A binary trie on the key's hash. A change copies one path of it, and shares the rest. */
typedef struct C3Bindings
{
  const struct C3Bindings *branches[2];
  const char *key;
  const C3Binding *binding;
} C3Bindings;

const C3Binding *
c3_state_peek (const C3ShellState *self, const char *key)
{
  guint hash = g_str_hash (key);
  for (const C3Bindings *node = self->bindings; node != NULL; node = node->branches[hash & 1], hash >>= 1)
    if (strcmp (node->key, key) == 0)
      return node->binding;
  return NULL;
}

const C3Binding *
c3_state_find (const C3ShellState *self, const char *key)
{
  const C3Binding *binding = c3_state_peek (self, key);
  if (binding != NULL && binding->n_alternatives > 0)
    binding = c3_picks_get (self->place.shell->picks, key, binding);
  if (binding != NULL && binding->limit != NULL)
    c3_shell_give_up (self->place.shell, binding->limit);
  return binding;
}

const char *
c3_state_get (const C3ShellState *self, const char *key)
{
  const C3Binding *binding = c3_state_find (self, key);
  return binding != NULL && binding->values.n > 0 ? binding->values.items[0].text : NULL;
}

void
c3_state_bind (C3ShellState *self, const char *key, const C3Binding *binding)
{
  const C3Bindings **link = &self->bindings;
  for (guint hash = g_str_hash (key);; hash >>= 1)
    {
      C3Bindings *copy = C3_ARENA_NEW (self->place.shell->arena, C3Bindings);
      *copy = *link != NULL ? **link : (C3Bindings){ .key = key };
      *link = copy;
      if (strcmp (copy->key, key) == 0)
        {
          copy->binding = binding;
          return;
        }
      link = &copy->branches[hash & 1];
    }
}

void
c3_state_set_all (C3ShellState *self, const char *key, C3Fields values)
{
  C3Binding *binding = C3_ARENA_NEW (self->place.shell->arena, C3Binding);
  binding->values = c3_fields_from (values, 0);
  for (guint i = 0; self->place.shell->limit != NULL && i < values.n; i++)
    binding->limit = c3_is_known (values.items[i].text) ? binding->limit : self->place.shell->limit;
  c3_state_bind (self, key, binding);
}

void
c3_state_set (C3ShellState *self, const char *key, const char *value)
{
  const C3Binding *old = c3_state_peek (self, key);
  if (old == NULL || old->values.n != 1 || strcmp (old->values.items[0].text, value) != 0
      || (old->limit != self->place.shell->limit && !c3_is_known (value)))
    c3_state_set_all (self, key, c3_fields_single (self->place.shell, value));
}

void
c3_state_mark_list (C3ShellState *self, const char *key)
{
  C3Binding *binding = C3_ARENA_NEW (self->place.shell->arena, C3Binding);
  *binding = *c3_state_peek (self, key);
  binding->is_list = TRUE;
  c3_state_bind (self, key, binding);
}

const char *
c3_state_export (C3ShellState *self, const char *name)
{
  const char *key = c3_arena_concat (self->place.shell->arena, C3_KEY_EXPORTED, name, "");
  c3_state_set (self, key, "");
  return key;
}

gboolean
c3_state_passes_on (const C3ShellState *self, const char *name)
{
  if (c3_state_find (self, name) == NULL)
    return FALSE;
  g_autofree char *key = g_strconcat (C3_KEY_EXPORTED, name, NULL);
  return g_getenv (name) != NULL || c3_state_peek (self, key) != NULL
         || c3_state_has_option (self, "allexport");
}

void
c3_state_set_option (C3ShellState *self, const char *name, gboolean is_on)
{
  c3_state_set (self, c3_arena_concat (self->place.shell->arena, C3_KEY_OPTION, name, ""),
                is_on ? "on" : "off");
}

gboolean
c3_state_has_option (const C3ShellState *self, const char *name)
{
  g_autofree char *key = g_strconcat (C3_KEY_OPTION, name, NULL);
  return g_strcmp0 (c3_state_get (self, key), "on") == 0;
}

/* One state's keys against @other. When reversed, only those that it lacks are left to visit. */
typedef struct
{
  const C3ShellState *other;
  gboolean is_reversed;
  C3Difference *visit;
  gpointer data;
} Comparison;

static void
compare_nodes (const Comparison *self, const C3Bindings *own, const C3Bindings *counterpart)
{
  if (own == NULL || own == counterpart)
    return;
  const C3Binding *other = counterpart != NULL && counterpart->key == own->key
                               ? counterpart->binding
                               : c3_state_peek (self->other, own->key);
  if (own->binding != NULL && !self->is_reversed && other != own->binding)
    self->visit (own->key, own->binding, other, self->data);
  else if (own->binding != NULL && self->is_reversed && other == NULL)
    self->visit (own->key, NULL, own->binding, self->data);
  for (gsize i = 0; i < G_N_ELEMENTS (own->branches); i++)
    compare_nodes (self, own->branches[i], counterpart != NULL ? counterpart->branches[i] : NULL);
}

void
c3_state_compare (const C3ShellState *self, const C3ShellState *other, C3Difference *visit, gpointer data)
{
  compare_nodes (&(Comparison){ other, FALSE, visit, data }, self->bindings, other->bindings);
  compare_nodes (&(Comparison){ self, TRUE, visit, data }, other->bindings, self->bindings);
}
