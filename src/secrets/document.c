#include "secrets/document.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/text.h"
#include "secrets/formats/dotenv-syntax.h"
#include "secrets/formats/formats.h"

#include <string.h>

static C3FormatReader *const readers[C3_N_MASK_KINDS] = {
  [C3_MASK_DOTENV] = c3_format_read_dotenv, [C3_MASK_INI] = c3_format_read_ini,
  [C3_MASK_NPMRC] = c3_format_read_npmrc,   [C3_MASK_JSON] = c3_format_read_json,
  [C3_MASK_YAML] = c3_format_read_yaml,     [C3_MASK_TOML] = c3_format_read_toml,
  [C3_MASK_NETRC] = c3_format_read_netrc,   [C3_MASK_URLS] = c3_format_read_urls,
  [C3_MASK_MAVEN] = c3_format_read_maven,
};

static void
clear_field (C3Field *self)
{
  g_strfreev (self->path);
  g_free (self->key);
  g_free (self->value);
  g_free (self->shown);
}

static C3Document *
document_new (void)
{
  C3Document *self = g_new (C3Document, 1);
  *self = (C3Document){ g_string_new (NULL), g_array_new (FALSE, FALSE, sizeof (C3Field)), c3_secrets_new (),
                        g_array_new (FALSE, FALSE, sizeof (guint)) };
  g_array_set_clear_func (self->fields, (GDestroyNotify) clear_field);
  return self;
}

void
c3_document_free (C3Document *self)
{
  if (self == NULL)
    return;
  g_string_free (self->copy, TRUE);
  g_array_unref (self->fields);
  g_array_unref (self->secrets);
  g_array_unref (self->left_out);
  g_free (self);
}

static gboolean
check_text (const GString *text, GError **error)
{
  if (text->len > C3_DOCUMENT_MAX_SIZE)
    return c3_fail (error, C3_ERROR_LIMIT, _ ("the file is larger than the limit of %d MiB"),
                    C3_DOCUMENT_MAX_MIB);
  if (c3_has_utf16_bom (text->str))
    return c3_fail (error, C3_ERROR_INVALID, _ ("the file is in UTF-16; save it as UTF-8"));
  if (strlen (text->str) != text->len)
    return c3_fail (error, C3_ERROR_INVALID, _ ("the file is not text, as it holds a NUL byte"));
  return TRUE;
}

/* A comment in another encoding does no harm, as it is dropped. */
static gboolean
check_result (const C3Masker *masker, const GString *text, GError **error)
{
  const C3Document *document = masker->document;
  if (masker->spent > C3_DOCUMENT_MAX_GROWTH)
    return c3_fail (error, C3_ERROR_LIMIT,
                    _ ("the full paths of the keys and their values add up to more than the limit of %d MiB"),
                    (int) (C3_DOCUMENT_MAX_GROWTH / C3_MIB));
  for (guint i = 0; i < document->fields->len; i++)
    {
      const C3Field *field = &g_array_index (document->fields, C3Field, i);
      if (!g_utf8_validate (field->key, -1, NULL) || !g_utf8_validate (field->value, -1, NULL))
        return c3_fail (error, C3_ERROR_INVALID, _ ("line %u: this is not text in UTF-8"), field->line);
    }
  if (!g_utf8_validate (document->copy->str, -1, NULL)
      || (document->left_out->len > 0 && !g_utf8_validate (text->str, -1, NULL)))
    return c3_fail (error, C3_ERROR_INVALID, _ ("the file is not text in UTF-8"));
  /* A script may be all commands, such as "use flake". */
  if (document->fields->len == 0 && document->left_out->len > 0
      && (masker->is_of_tool || !c3_dotenv_is_script (masker->file)))
    return c3_fail (error, C3_ERROR_INVALID,
                    _ ("line %u: c3 finds no key with a value, on this line or on any other"),
                    g_array_index (document->left_out, guint, 0));
  return TRUE;
}

C3Document *
c3_document_parse_after (GHashTable *variables, const GString *text, C3MaskKind format, const char *file,
                         const C3Document *template, GError **error)
{
  if (readers[format] == NULL)
    {
      c3_fail (error, C3_ERROR_INVALID, _ ("the file is not in a format of keys and values"));
      return NULL;
    }
  if (!check_text (text, error))
    return NULL;

  g_autoptr (GHashTable) template_values = g_hash_table_new (g_str_hash, g_str_equal);
  for (guint i = 0; template != NULL && i < template->fields->len; i++)
    {
      const C3Field *field = &g_array_index (template->fields, C3Field, i);
      g_hash_table_insert (template_values, field->key, field->value);
    }
  g_autoptr (GHashTable) uses = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (C3Document) self = document_new ();
  C3Masker masker = { self, self->copy, file, format != C3_MASK_DOTENV, template_values, uses, variables };
  const gsize start = c3_bom_length (text->str);
  if (!readers[format](&masker, text->str + start, error) || !check_result (&masker, text, error))
    return NULL;
  return g_steal_pointer (&self);
}

C3Document *
c3_document_parse (const GString *text, C3MaskKind format, const char *file, const C3Document *template,
                   GError **error)
{
  return c3_document_parse_after (NULL, text, format, file, template, error);
}

const C3Field *
c3_document_find (const C3Document *self, const char *key)
{
  for (guint i = self->fields->len; i > 0; i--)
    if (strcmp (g_array_index (self->fields, C3Field, i - 1).key, key) == 0)
      return &g_array_index (self->fields, C3Field, i - 1);
  return NULL;
}
