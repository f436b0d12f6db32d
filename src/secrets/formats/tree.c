#include "secrets/formats/tree.h"

#include "secrets/formats/settings.h"
#include "secrets/words.h"

#include <string.h>

C3Tree
c3_tree_init (C3Masker *masker, const char *text)
{
  return (C3Tree){ masker, g_ptr_array_new_with_free_func (g_free), text, 1 };
}

void
c3_tree_clear (C3Tree *self)
{
  g_ptr_array_unref (self->path);
}

void
c3_tree_advance (C3Tree *self, const char *at)
{
  for (; self->counted < at; self->counted++)
    self->line += *self->counted == '\n';
}

static char *
join_path (const C3Tree *self)
{
  GString *key = g_string_new (NULL);
  for (guint i = 0; i < self->path->len && c3_masker_spend (self->masker, 0); i++)
    g_string_append (g_string_append (key, i > 0 ? "." : ""), self->path->pdata[i]);
  c3_masker_spend (self->masker, key->len);
  return g_string_free (key, FALSE);
}

const char *
c3_tree_push (C3Tree *self, const char *name)
{
  g_autofree char *parent = join_path (self);
  char *shown = c3_masker_show_name (self->masker, parent, name);
  g_ptr_array_add (self->path, shown);
  return shown;
}

void
c3_tree_pop (C3Tree *self, guint n_steps)
{
  g_ptr_array_set_size (self->path, (int) (self->path->len - n_steps));
}

static const char *
get_step (const C3Tree *self, guint from_end)
{
  return self->path->len > from_end ? self->path->pdata[self->path->len - 1 - from_end] : "";
}

static char *
show (const C3Tree *self, const char *key, const char *value, gboolean is_literal)
{
  const char *name = get_step (self, 0);
  const char *parent = get_step (self, 1);
  /* A program that expects a boolean rejects a string. */
  if (is_literal && c3_list_has (" true false null ~ ", value))
    return g_strdup (value);
  /* As in {"passwords": {"user": …}}. A parent with a dot is a host, whatever it sounds like. */
  if (strchr (parent, '.') == NULL && c3_key_sounds_secret (parent))
    return c3_masker_show_nothing (self->masker, key, value);
  g_autofree char *shown = c3_masker_show (self->masker, key, name, value);
  /* Docker rejects the file unless this decodes to a text with a colon in it. */
  const gboolean is_dockers = strcmp (name, "auth") == 0 && strcmp (get_step (self, 2), "auths") == 0;
  if (is_dockers)
    c3_masker_hide_basic (self->masker, key, value);
  return g_strconcat (shown, is_dockers && c3_is_stand_in (shown) ? "OmMz" : "", NULL);
}

char *
c3_tree_add_value (C3Tree *self, const char *value, gboolean is_literal)
{
  g_autofree char *key = join_path (self);
  if (!c3_masker_spend (self->masker, 0))
    return g_strdup ("");
  char *shown = show (self, key, value, is_literal);
  const gboolean has_key = self->path->len > 0;
  g_ptr_array_add (self->path, NULL);
  c3_masker_add_field (self->masker,
                       has_key ? (const char **) self->path->pdata : (const char *[]){ "", NULL }, value,
                       shown, self->line);
  c3_tree_pop (self, 1);
  return shown;
}
