/* INI as Python's configparser reads it, for ~/.aws/credentials and ~/.pypirc, and as MySQL reads a .cnf. */
#include "secrets/formats/formats.h"
#include "secrets/formats/lines.h"
#include "secrets/formats/settings.h"
#include "secrets/lists.h"
#include "secrets/words.h"

#include <string.h>

#define SPACES " \t"
#define KEY_CHARACTERS C3_ALPHANUMERICS "_-. "

typedef struct
{
  C3Masker *masker;
  GStrv lines;
  gboolean is_mysql;
  const char *section; /* NULL before the first. */
} Reader;

static gboolean
is_blank (const char *line)
{
  return strchr ("#;", line[strspn (line, SPACES)]) != NULL;
}

/* Cuts @line after the key, and returns the value. NULL when the line has no pair. */
static char *
split_pair (char *line)
{
  char *sign = line + strspn (line, KEY_CHARACTERS);
  if (sign == line || (*sign != '=' && *sign != ':') || g_str_has_prefix (sign, "://"))
    return NULL;
  const gboolean is_spaced = sign[-1] == ' ';
  *sign = '\0';
  char *value = g_strstrip (sign + 1);
  return c3_looks_like_token (g_strchomp (line)) || (!is_spaced && c3_pair_may_be_base64 (line, value))
             ? NULL
             : value;
}

static char *
unquote (const char *text)
{
  const char *end = *text == '"' || *text == '\'' ? strrchr (text + 1, *text) : NULL;
  if (end != NULL && is_blank (end + 1))
    return g_strndup (text + 1, end - text - 1);
  return g_strchomp (g_strndup (text, strcspn (text, "#")));
}

/* A list on several lines stays if each of them would. */
static gboolean
is_plain_list (const char *setting, const char *value)
{
  g_auto (GStrv) items = c3_lines_split (value);
  for (char **item = items; *item != NULL; item++)
    if (**item != '\0' && !c3_setting_is_plain (setting, *item, TRUE))
      return FALSE;
  return strchr (value, '\n') != NULL && !c3_key_sounds_secret (setting);
}

/* @parent is the key that this one is indented below, or NULL. A value's first line stays beside its key if
 * it was there, or the lines might read as nested settings. */
static void
add_pair (const Reader *self, const char *parent, const char *name, const char *text, guint index,
          gboolean starts_below)
{
  const char *steps[] = { self->section, parent != NULL ? parent : name, parent != NULL ? name : NULL, NULL };
  const char *const *path = steps + (self->section == NULL);
  g_autofree char *key = g_strjoinv (".", (GStrv) path);
  g_autofree char *bare = unquote (text);
  const char *value = self->is_mysql ? bare : text;
  g_autofree char *shown =
      is_plain_list (name, value) ? g_strdup (value) : c3_masker_show (self->masker, key, name, value);
  if (strcmp (shown, value) != 0 && strcmp (bare, text) != 0)
    c3_masker_hide_too (self->masker, key, self->is_mysql ? text : bare);
  c3_masker_add_field (self->masker, path, value, shown, index + 1);

  GString *copy = self->masker->copy;
  g_string_append_printf (copy, "%s%s =", parent != NULL ? "    " : "", name);
  g_auto (GStrv) items = c3_lines_split (shown);
  for (char **item = items; *item != NULL; item++)
    g_string_append_printf (copy, "%s%s", item > items || (starts_below && items[1] != NULL) ? "\n    " : " ",
                            *item);
  g_string_append_c (copy, '\n');
}

/* The AWS tools nest settings, such as those below "s3 =". */
static gboolean
has_nested_pairs (const Reader *self, guint first, guint end)
{
  for (guint i = first; i < end; i++)
    {
      g_autofree char *line = g_strchug (g_strdup (self->lines[i]));
      const char *value = split_pair (line);
      if (!is_blank (self->lines[i]) && (value == NULL || *value == '\0' || !c3_is_phrase (line, "_")))
        return FALSE;
    }
  return first < end;
}

/* After the last line that continues the one at @index by being indented more. */
static guint
find_end (const Reader *self, guint index)
{
  const gsize indent = strspn (self->lines[index], SPACES);
  guint end = index + 1;
  for (guint i = end; !self->is_mysql && self->lines[i] != NULL; i++)
    if (!is_blank (self->lines[i]) && strspn (self->lines[i], SPACES) <= indent)
      break;
    else if (!is_blank (self->lines[i]))
      end = i + 1;
  return end;
}

static void
read_entry (const Reader *self, guint index, guint end)
{
  char *name = g_strstrip (self->lines[index]);
  const gboolean is_flag = c3_list_has (c3_list_flags, name);
  const char *first = split_pair (name);
  if (is_flag)
    g_string_append_printf (self->masker->copy, "%s\n", name);
  if (first == NULL)
    {
      for (guint i = index + is_flag; i < end; i++)
        c3_masker_leave_out (self->masker, i + 1);
      return;
    }

  const gboolean is_nested =
      *first == '\0' && !c3_key_sounds_secret (name) && has_nested_pairs (self, index + 1, end);
  if (is_nested)
    g_string_append_printf (self->masker->copy, "%s =\n", name);
  g_autoptr (GString) value = g_string_new (first);
  for (guint i = index + 1; i < end && c3_masker_spend (self->masker, 0); i++)
    {
      char *line = g_strstrip (self->lines[i]);
      if (is_nested && !is_blank (line))
        add_pair (self, name, line, split_pair (line), i, FALSE);
      else if (*line != '#' && *line != ';')
        g_string_append (g_string_append (value, value->len > 0 ? "\n" : ""), line);
    }
  if (!is_nested)
    add_pair (self, NULL, name, value->str, index, *first == '\0');
}

/* NULL when the line is no header. */
static char *
read_header (C3Masker *masker, const char *line)
{
  const char *end = strchr (line, ']');
  if (end == NULL || !is_blank (end + 1))
    return NULL;
  g_autofree char *name = g_strndup (line + 1, end - line - 1);
  char *shown = c3_masker_show_name (masker, "", name);
  g_string_append_printf (masker->copy, "[%s]\n", shown);
  return shown;
}

gboolean
c3_format_read_ini (C3Masker *masker, const char *text, G_GNUC_UNUSED GError **error)
{
  g_auto (GStrv) lines = c3_lines_split (text);
  g_autofree char *section = NULL;
  Reader self = { masker, lines, masker->file != NULL && g_str_has_suffix (masker->file, ".cnf") };
  /* The keys below a broken header must not pass for those of the section before it. */
  gboolean is_lost = FALSE;
  for (guint i = 0, end; lines[i] != NULL && c3_masker_spend (masker, 0); i = end)
    {
      const char *start = lines[i] + strspn (lines[i], SPACES);
      end = i + 1;
      if (*start == '[')
        {
          g_free (section);
          self.section = section = read_header (masker, start);
          is_lost = section == NULL;
        }
      if (*start == '\0')
        g_string_append_c (masker->copy, '\n');
      else if (is_lost && !is_blank (start))
        c3_masker_leave_out (masker, i + 1);
      else if (*start != '[' && !is_blank (start))
        {
          end = find_end (&self, i);
          read_entry (&self, i, end);
        }
    }
  return TRUE;
}
