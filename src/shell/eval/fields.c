/* Lists of words in the arena. */
#include "shell/eval/state.h"

#include <stdlib.h>
#include <string.h>

void
c3_fields_add (C3Shell *shell, C3Fields *self, const char *text, const C3Word *origin)
{
  if (self->n >= self->capacity)
    {
      if (self->n > 0 && !c3_shell_step (shell))
        return;
      self->capacity = MAX (4, 2 * self->n);
      C3Field *items = c3_arena_alloc (shell->arena, self->capacity * sizeof (C3Field));
      self->items = self->n > 0 ? memcpy (items, self->items, self->n * sizeof (C3Field)) : items;
    }
  self->items[self->n++] = (C3Field){ text, origin };
}

void
c3_fields_add_all (C3Shell *shell, C3Fields *self, C3Fields more)
{
  for (guint i = 0; i < more.n; i++)
    c3_fields_add (shell, self, more.items[i].text, more.items[i].origin);
}

C3Fields
c3_fields_single (C3Shell *shell, const char *text)
{
  C3Field *field = C3_ARENA_NEW (shell->arena, C3Field);
  field->text = text;
  return (C3Fields){ field, 1 };
}

C3Fields
c3_fields_or (C3Shell *shell, C3Fields self, const char *fallback)
{
  return self.n > 0 ? self : c3_fields_single (shell, fallback);
}

const char *
c3_fields_first (C3Fields self, const char *fallback)
{
  return self.n > 0 ? self.items[0].text : fallback;
}

C3Fields
c3_fields_from (C3Fields self, guint first)
{
  return first < self.n ? (C3Fields){ self.items + first, self.n - first } : (C3Fields){ 0 };
}

C3Fields
c3_fields_split (C3Shell *shell, const char *text, const char *separators)
{
  C3Fields fields = { 0 };
  while (*(text += strspn (text, separators)) != '\0' && !shell->is_stopped)
    {
      const gsize length = strcspn (text, separators);
      c3_fields_add (shell, &fields, c3_arena_copy (shell->arena, text, length), NULL);
      text += length;
    }
  return fields;
}

const char *
c3_fields_join (C3Shell *shell, C3Fields self, const char *separator)
{
  if (self.n == 1)
    return self.items[0].text;
  GString *text = g_string_new (NULL);
  for (guint i = 0; i < self.n && c3_shell_has_room (shell, text); i++)
    g_string_append (g_string_append (text, i > 0 ? separator : ""), self.items[i].text);
  return c3_arena_take (shell->arena, g_string_free (text, FALSE));
}

static int
compare_fields (const void *a, const void *b)
{
  return strcmp (((const C3Field *) a)->text, ((const C3Field *) b)->text);
}

void
c3_fields_sort (C3Fields self)
{
  if (self.n > 1)
    qsort (self.items, self.n, sizeof (C3Field), compare_fields);
}
