/* Maven's settings.xml. It needs none of its attributes, so the copy has only elements and their text. */
#include "base/error.h"
#include "base/i18n.h"
#include "secrets/formats/formats.h"
#include "secrets/formats/settings.h"
#include "secrets/formats/tree.h"
#include "secrets/formats/url.h"
#include "secrets/lists.h"
#include "secrets/words.h"

#include "base/text.h"

#include <string.h>

typedef struct
{
  C3Tree tree;
  GString *text;    /* Of the innermost element. */
  gboolean is_leaf; /* That element has had no child. */
} Reader;

static void
start_element (GMarkupParseContext *context G_GNUC_UNUSED, const char *name,
               const char **attributes G_GNUC_UNUSED, const char **values G_GNUC_UNUSED, gpointer data,
               GError **error)
{
  Reader *self = data;
  const guint depth = self->tree.path->len;
  if (depth == C3_TREE_MAX_DEPTH || !c3_masker_spend (self->tree.masker, depth))
    {
      g_set_error_literal (error, G_MARKUP_ERROR, G_MARKUP_ERROR_INVALID_CONTENT, "too large");
      return;
    }
  g_string_append_printf (self->tree.masker->copy, "%s%*s<%s>", depth > 0 ? "\n" : "", 2 * (int) depth, "",
                          c3_tree_push (&self->tree, name));
  g_string_truncate (self->text, 0);
  self->is_leaf = TRUE;
}

static void
add_text (GMarkupParseContext *context G_GNUC_UNUSED, const char *text, gsize length, gpointer data,
          GError **error G_GNUC_UNUSED)
{
  g_string_append_len (((Reader *) data)->text, text, (gssize) length);
}

/* Below these two, people choose the names of the elements themselves. */
static gboolean
is_mavens_own (const C3Tree *tree)
{
  return !c3_texts_contain (tree->path, "properties") && !c3_texts_contain (tree->path, "configuration");
}

static char *
show (C3Tree *tree, const char *name, const char *value)
{
  g_autofree char *setting = g_ascii_strdown (name, -1);
  g_autoptr (GPtrArray) path = g_ptr_array_copy (tree->path, NULL, NULL);
  g_ptr_array_set_free_func (path, NULL);
  g_ptr_array_add (path, NULL);
  g_autofree char *key = g_strjoinv (".", (char **) path->pdata);
  char *shown = NULL;
  if (is_mavens_own (tree) && strcmp (setting, "url") == 0)
    shown =
        c3_url_is_plain (value) ? g_strdup (value) : c3_url_mask (tree->masker, key, value, C3_URL_SERVER);
  else if (is_mavens_own (tree) && c3_list_has (c3_list_maven_settings, setting)
           && strstr (value, "://") == NULL
           && (strchr ("/$", *value) != NULL || !c3_looks_like_token (value)))
    shown = g_strdup (value);
  if (shown == NULL)
    return c3_tree_add_value (tree, value, FALSE);
  c3_masker_add_field (tree->masker, (const char *const *) path->pdata, value, shown, tree->line);
  return shown;
}

static void
end_element (GMarkupParseContext *context, const char *name, gpointer data, GError **error G_GNUC_UNUSED)
{
  Reader *self = data;
  const guint depth = self->tree.path->len - 1;
  GString *copy = self->tree.masker->copy;
  g_markup_parse_context_get_position (context, (int *) &self->tree.line, NULL);
  if (!self->is_leaf)
    g_string_append_printf (copy, "\n%*s", 2 * (int) depth, "");
  else if (*g_strstrip (self->text->str) != '\0')
    {
      g_autofree char *shown = show (&self->tree, name, self->text->str);
      g_autofree char *escaped = g_markup_escape_text (shown, -1);
      g_string_append (copy, escaped);
    }
  g_string_append_printf (copy, "</%s>%s", (const char *) self->tree.path->pdata[depth],
                          depth == 0 ? "\n" : "");
  c3_tree_pop (&self->tree, 1);
  self->is_leaf = FALSE;
}

gboolean
c3_format_read_maven (C3Masker *masker, const char *text, GError **error)
{
  static const GMarkupParser parser = { start_element, end_element, add_text };
  g_autoptr (GString) content = g_string_new (NULL);
  Reader self = { c3_tree_init (masker, text), content };
  g_autoptr (GMarkupParseContext) context =
      g_markup_parse_context_new (&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, &self, NULL);
  /* The parser's message may quote the file. */
  const gboolean is_read = text[strspn (text, " \t\r\n")] == '\0'
                           || (g_markup_parse_context_parse (context, text, -1, NULL)
                               && g_markup_parse_context_end_parse (context, NULL));
  int line = 0;
  g_markup_parse_context_get_position (context, &line, NULL);
  c3_tree_clear (&self.tree);
  return is_read
         || c3_fail (error, C3_ERROR_INVALID, _ ("line %u: this is not XML in UTF-8, or it nests too deeply"),
                     (guint) line);
}
