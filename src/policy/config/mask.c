#include "policy/config/mask.h"

#include "base/text.h"

#include <string.h>

static const char *const names[C3_N_MASK_KINDS] = {
  [C3_MASK_DOTENV] = "dotenv",
  [C3_MASK_INI] = "ini",
  [C3_MASK_NPMRC] = "npmrc",
  [C3_MASK_JSON] = "json",
  [C3_MASK_YAML] = "yaml",
  [C3_MASK_TOML] = "toml",
  [C3_MASK_NETRC] = "netrc",
  [C3_MASK_MAVEN] = "maven",
  [C3_MASK_URLS] = "urls",
  [C3_MASK_REDACT_SECRETS] = "redact_secrets",
  [C3_MASK_REDACT_COLUMNS] = "redact_columns",
  [C3_MASK_SAMPLE_ROWS] = "sample_rows",
};

const char *
c3_mask_name (C3MaskKind kind)
{
  return names[kind];
}

C3MaskKind
c3_mask_guess_format (const char *path, C3MaskKind fallback)
{
  static const struct
  {
    char ending[20];
    C3MaskKind format;
  } endings[] = {
    { ".json", C3_MASK_JSON },
    { ".jsonc", C3_MASK_JSON },
    { ".yaml", C3_MASK_YAML },
    { ".yml", C3_MASK_YAML },
    { ".toml", C3_MASK_TOML },
    { ".ini", C3_MASK_INI },
    { ".cnf", C3_MASK_INI },
    { ".pypirc", C3_MASK_INI },
    { ".npmrc", C3_MASK_NPMRC },
    { ".netrc", C3_MASK_NETRC },
    { ".env", C3_MASK_DOTENV },
    { ".git-credentials", C3_MASK_URLS },
    { "/.m2/settings.xml", C3_MASK_MAVEN },
  };
  g_autofree char *lower = g_ascii_strdown (path, -1);
  for (gsize i = 0; i < G_N_ELEMENTS (endings); i++)
    if (g_str_has_suffix (lower, endings[i].ending))
      return endings[i].format;
  return fallback;
}

gboolean
c3_mask_is_preset (C3MaskKind kind)
{
  return kind >= C3_MASK_REDACT_SECRETS;
}

static C3Mask
read_columns (JsonNode *list)
{
  g_autoptr (GPtrArray) columns = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < c3_json_length (list); i++)
    {
      const char *name = c3_json_string (c3_json_element (list, i));
      if (name == NULL || *name == '\0' || strchr (name, '\n') != NULL)
        return (C3Mask){ C3_MASK_NONE };
      g_ptr_array_add (columns, g_strstrip (g_utf8_casefold (name, -1)));
    }
  if (columns->len == 0)
    return (C3Mask){ C3_MASK_NONE };
  c3_texts_sort (columns);
  g_ptr_array_add (columns, NULL);
  return (C3Mask){ C3_MASK_REDACT_COLUMNS, .columns = g_strjoinv ("\n", (char **) columns->pdata) };
}

static C3Mask
read_sample (JsonNode *params)
{
  const gint64 count = c3_json_integer (c3_json_member (params, "count"), -1);
  JsonNode *strategy = c3_json_member (params, "strategy");
  const gboolean takes_last = g_strcmp0 (c3_json_string (strategy), "last") == 0;
  if (count < 0 || count > G_MAXINT
      || (strategy != NULL && !takes_last && g_strcmp0 (c3_json_string (strategy), "first") != 0))
    return (C3Mask){ C3_MASK_NONE };
  return (C3Mask){ C3_MASK_SAMPLE_ROWS, (guint) count, takes_last };
}

C3Mask
c3_mask_read (JsonNode *entry)
{
  const char *preset = c3_json_member_string (entry, "preset");
  JsonNode *params = c3_json_member (entry, "params");
  if (g_strcmp0 (preset, names[C3_MASK_REDACT_COLUMNS]) == 0)
    return read_columns (c3_json_member (params, "columns"));
  if (g_strcmp0 (preset, names[C3_MASK_SAMPLE_ROWS]) == 0)
    return read_sample (params);
  return (C3Mask){ g_strcmp0 (preset, names[C3_MASK_REDACT_SECRETS]) == 0 ? C3_MASK_REDACT_SECRETS
                                                                          : C3_MASK_NONE };
}

/* A format hides all that is not plainly harmless, and so all that redact_secrets would. */
static gboolean
satisfies (const C3Mask *self, const C3Mask *other)
{
  return (!c3_mask_is_preset (self->kind) && other->kind == C3_MASK_REDACT_SECRETS)
         || (self->kind == other->kind && self->count == other->count && self->takes_last == other->takes_last
             && g_strcmp0 (self->columns, other->columns) == 0);
}

const C3Mask *
c3_mask_join (const C3Mask *a, const C3Mask *b)
{
  if (a == NULL || b == NULL || a->kind == C3_MASK_NONE || b->kind == C3_MASK_NONE)
    return NULL;
  return satisfies (a, b) ? a : satisfies (b, a) ? b : NULL;
}

char *
c3_mask_format (const C3Mask *self)
{
  return g_strdup_printf ("%s:%u:%s:%s", names[self->kind], self->count, self->takes_last ? "last" : "first",
                          self->columns != NULL ? self->columns : "");
}

C3Mask
c3_mask_parse (const char *text)
{
  g_auto (GStrv) parts = g_strsplit (text, ":", 4);
  guint64 count = 0;
  if (g_strv_length (parts) != 4 || !g_ascii_string_to_unsigned (parts[1], 10, 0, G_MAXINT, &count, NULL))
    return (C3Mask){ C3_MASK_NONE };
  const C3MaskKind kind = 1 + c3_text_index (parts[0], names + 1, C3_N_MASK_KINDS - 1);
  return (C3Mask){ kind, (guint) count, strcmp (parts[2], "last") == 0,
                   kind == C3_MASK_REDACT_COLUMNS ? g_strdup (parts[3]) : NULL };
}
