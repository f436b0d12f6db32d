#include "base/toml.h"
#include "base/json-writer.h"
#include "secrets/formats/formats.h"
#include "secrets/formats/tree.h"
#include "secrets/words.h"

#include <string.h>

typedef struct
{
  C3Tree *tree;
  guint depth; /* Of arrays and inline tables. */
  gboolean needs_comma;
} Reader;

/* A JSON string is one of TOML too. */
static void
write_text (GString *copy, const char *text, gboolean is_bare)
{
  g_autofree char *written = is_bare ? g_strdup (text) : c3_json_quote (text);
  g_string_append (copy, written);
}

static void
read_key (C3Tree *tree, C3TomlPath steps, const char *before, const char *after)
{
  GString *copy = tree->masker->copy;
  for (C3TomlPath step = steps; *step != NULL; step++)
    {
      const char *name = c3_tree_push (tree, *step);
      write_text (g_string_append (copy, step == steps ? before : "."), name,
                  *name != '\0' && c3_consists_of (name, C3_ALPHANUMERICS "_-"));
    }
  g_string_append (copy, after);
}

static void
read_scalar (C3Tree *tree, const char *value, gboolean is_literal)
{
  g_autofree char *shown = c3_tree_add_value (tree, value, is_literal);
  write_text (tree->masker->copy, shown, is_literal && strcmp (shown, value) == 0);
}

static void
read_event (C3TomlEvent event, const char *at, C3TomlPath words, gpointer data)
{
  Reader *self = data;
  C3Tree *tree = self->tree;
  GString *copy = tree->masker->copy;
  const gboolean is_end = event == C3_TOML_CLOSE || event == C3_TOML_END_OF_PAIR;
  c3_tree_advance (tree, at);
  if (self->needs_comma && self->depth > 0 && !is_end)
    g_string_append (copy, ", ");
  self->needs_comma = is_end || event == C3_TOML_STRING || event == C3_TOML_LITERAL;
  switch (event)
    {
    case C3_TOML_TABLE:
    case C3_TOML_TABLE_LIST:
      c3_tree_pop (tree, tree->path->len);
      g_string_append (copy, copy->len > 0 ? "\n" : "");
      read_key (tree, words, event == C3_TOML_TABLE ? "[" : "[[", event == C3_TOML_TABLE ? "]\n" : "]]\n");
      break;
    case C3_TOML_KEY:
      read_key (tree, words, "", " = ");
      break;
    case C3_TOML_END_OF_PAIR:
      c3_tree_pop (tree, g_strv_length ((GStrv) words));
      g_string_append (copy, self->depth == 0 ? "\n" : "");
      break;
    case C3_TOML_STRING:
    case C3_TOML_LITERAL:
      read_scalar (tree, *words, event == C3_TOML_LITERAL);
      break;
    case C3_TOML_OPEN:
    case C3_TOML_CLOSE:
      self->depth += event == C3_TOML_OPEN ? 1 : -1;
      g_string_append_c (copy, *at);
      break;
    }
}

gboolean
c3_format_read_toml (C3Masker *masker, const char *text, GError **error)
{
  g_auto (C3Tree) tree = c3_tree_init (masker, text);
  return c3_toml_walk (text, read_event, &(Reader){ &tree }, error);
}
