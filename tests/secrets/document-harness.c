#include "secrets/document-harness.h"

#include "secrets/document.h"
#include "secrets/dotenv-edit.h"

#define ROW(...) ((const char *const[]){ __VA_ARGS__, NULL })

void
c3_harness_mask (const char *file, const char *text, size_t length, const char *template_text,
                 C3HarnessRow add, void *data)
{
  g_autoptr (GString) example = g_string_new (template_text);
  g_autoptr (C3Document) template = c3_document_parse (example, C3_MASK_DOTENV, "/example", NULL, NULL);
  g_autoptr (GString) bytes = g_string_new_len (text, (gssize) length);
  g_autoptr (GError) error = NULL;
  g_autoptr (C3Document) document =
      c3_document_parse (bytes, c3_mask_guess_format (file, C3_MASK_DOTENV), file, template, &error);
  if (document == NULL)
    {
      add (ROW ("error", error->message), data);
      return;
    }
  add (ROW ("copy", document->copy->str), data);
  for (guint i = 0; i < document->fields->len; i++)
    {
      const C3Field *field = &g_array_index (document->fields, C3Field, i);
      g_autofree char *path = g_strjoinv ("|", field->path);
      g_autofree char *line = g_strdup_printf ("%u", field->line);
      add (ROW ("field", path, field->value, field->shown, line), data);
    }
  for (guint i = 0; i < document->secrets->len; i++)
    {
      const C3Secret *secret = &g_array_index (document->secrets, C3Secret, i);
      add (ROW ("secret", secret->key, secret->value, secret->stand_in), data);
    }
  for (guint i = 0; i < document->left_out->len; i++)
    {
      g_autofree char *line = g_strdup_printf ("%u", g_array_index (document->left_out, guint, i));
      add (ROW ("left out", line), data);
    }
}

char *
c3_harness_dotenv_set (const char *text, const char *key, const char *value)
{
  g_autoptr (GString) edited = g_string_new (text);
  g_autoptr (GError) error = NULL;
  if (c3_dotenv_set (edited, key, value, &error))
    return g_strdup (edited->str);
  g_assert_cmpstr (edited->str, ==, text);
  return g_strconcat ("error: ", error->message, NULL);
}

char *
c3_harness_stand_in (const char *file, const char *key, const char *value)
{
  return c3_stand_in_new (file, key, value);
}
