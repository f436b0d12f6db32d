#include "secrets/keys.h"

#include "base/i18n.h"
#include "secrets/words.h"

#include <string.h>

gboolean
c3_key_is_name (const char *text)
{
  /* The key of a tool's file holds a host or a path, which may look random. */
  return *text != '\0' && strchr (text, '=') == NULL
         && (strpbrk (text, ".:") != NULL || g_getenv (text) != NULL || !c3_looks_like_token (text));
}

static void
clear_note (C3KeyNote *self)
{
  g_free (self->key);
  g_free (self->host);
}

GArray *
c3_key_notes_new (void)
{
  GArray *notes = g_array_new (FALSE, FALSE, sizeof (C3KeyNote));
  g_array_set_clear_func (notes, (GDestroyNotify) clear_note);
  return notes;
}

void
c3_key_notes_add (GArray *notes, C3KeyState state, const char *key, const char *host)
{
  const C3KeyNote note = { state, g_strdup (key), g_strdup (host) };
  g_array_append_val (notes, note);
}

static gboolean
is_computed (const C3Field *field, const C3Document *bare, guint index)
{
  return field->needs_shell
         || (bare != NULL && index < bare->fields->len
             && strcmp (g_array_index (bare->fields, C3Field, index).value, field->value) != 0);
}

GArray *
c3_key_notes_list (const C3Document *document, const C3Document *bare)
{
  GArray *notes = c3_key_notes_new ();
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) hidden = g_hash_table_new (g_str_hash, g_str_equal);
  for (guint i = 0; i < document->secrets->len; i++)
    g_hash_table_add (hidden, g_array_index (document->secrets, C3Secret, i).key);
  /* Of a key that is set twice, the last value counts. */
  for (guint i = document->fields->len; i-- > 0;)
    {
      const C3Field *field = &g_array_index (document->fields, C3Field, i);
      const C3KeyState state =
          field->value[0] == '\0'                    ? C3_KEY_EMPTY
          : strcmp (field->value, field->shown) == 0 ? C3_KEY_PLAIN
          : !g_hash_table_contains (hidden, field->key) || strstr (field->shown, C3_STAND_IN_MARK) == NULL
              ? C3_KEY_REFERENCE
          : is_computed (field, bare, i) ? C3_KEY_COMPUTED
                                         : C3_KEY_SECRET;
      if (g_hash_table_add (seen, field->key))
        c3_key_notes_add (notes, state, field->key, "");
    }
  return notes;
}

const C3KeyNote *
c3_key_notes_find (const GArray *notes, const char *key)
{
  for (guint i = 0; i < notes->len; i++)
    if (strcmp (g_array_index (notes, C3KeyNote, i).key, key) == 0)
      return &g_array_index (notes, C3KeyNote, i);
  return NULL;
}

char *
c3_key_notes_explain (const GArray *notes, const char *key, const char *name)
{
  const C3KeyNote *note = c3_key_notes_find (notes, key);
  if (note == NULL)
    return g_strdup_printf (_ ("%s has no such key. `c3 secrets list` shows the file's keys."), name);
  if (note->state == C3_KEY_EMPTY)
    return g_strdup_printf (_ ("Its value in %s is empty."), name);
  if (note->state == C3_KEY_PLAIN)
    return g_strdup_printf (_ ("Its value in %s is not a secret: the masked copy shows the value."), name);
  if (note->state == C3_KEY_REFERENCE)
    return g_strdup_printf (
        _ ("Its value in %s only refers to another key or a variable. Bind that key or variable instead."),
        name);
  if (note->state == C3_KEY_COMPUTED)
    return g_strdup_printf (_ ("Part of its value in %s comes from a variable or a command."), name);
  return NULL;
}

G_STATIC_ASSERT (C3_N_KEY_STATES <= 10);

/* Each is a digit for its state, the host, a space, the key and a NUL. */
GString *
c3_key_notes_format (const GArray *notes)
{
  GString *bytes = g_string_new (NULL);
  for (guint i = 0; i < notes->len; i++)
    {
      const C3KeyNote *note = &g_array_index (notes, C3KeyNote, i);
      g_string_append_printf (bytes, "%u%s %s", note->state, note->host, note->key);
      g_string_append_c (bytes, '\0');
    }
  return bytes;
}

GArray *
c3_key_notes_parse (const GString *bytes)
{
  GArray *notes = c3_key_notes_new ();
  for (const char *at = bytes->str; at < bytes->str + bytes->len; at += strlen (at) + 1)
    {
      const int state = g_ascii_digit_value (*at);
      const char *space = strchr (at, ' ');
      if (state < 0 || state >= C3_N_KEY_STATES || space == NULL)
        break;
      g_autofree char *host = g_strndup (at + 1, space - at - 1);
      c3_key_notes_add (notes, (C3KeyState) state, space + 1, host);
    }
  return notes;
}
