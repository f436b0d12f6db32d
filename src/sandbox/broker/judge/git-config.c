#include "sandbox/broker/judge/git-config.h"

#include "git/keys.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* It follows git's own parser step for step, as a key that only git sees would pass unchecked. */
typedef struct
{
  const char *at;
  gboolean is_submodule;
  GString *section;
  GString *found;
} Parser;

/* NUL at the end. */
static char
next (Parser *self)
{
  if (self->at[0] == '\r' && self->at[1] == '\n')
    self->at++;
  return (char) (*self->at != '\0' ? *self->at++ : '\0');
}

static gboolean
ends_line (char c)
{
  return c == '\n' || c == '\0';
}

static gboolean
is_name_char (char c)
{
  return g_ascii_isalnum (c) || c == '-';
}

static void
skip_line (Parser *self)
{
  while (!ends_line (next (self)))
    continue;
}

static gboolean
read_subsection (Parser *self, char c)
{
  while (c != '\n' && g_ascii_isspace (c))
    c = next (self);
  if (c != '"')
    return FALSE;
  g_string_append_c (self->section, '.');
  while ((c = next (self)) != '"')
    {
      if (c == '\\')
        c = next (self);
      if (ends_line (c))
        return FALSE;
      g_string_append_c (self->section, c);
    }
  return next (self) == ']';
}

static gboolean
read_section (Parser *self)
{
  g_string_truncate (self->section, 0);
  char c = next (self);
  for (; is_name_char (c) || c == '.'; c = next (self))
    g_string_append_c (self->section, g_ascii_tolower (c));
  return c == ']' || read_subsection (self, c);
}

/* Quotes and escapes are kept as written: git leaves alone the lines that it does not change. */
static gboolean
read_value (Parser *self, GString *value)
{
  gboolean in_quotes = FALSE;
  for (char c; !ends_line (c = next (self));)
    {
      if (!in_quotes && (c == '#' || c == ';'))
        {
          skip_line (self);
          break;
        }
      in_quotes ^= c == '"';
      g_string_append_c (value, c);
      if (c == '\\' && *self->at != '\0')
        g_string_append_c (value, next (self));
    }
  return !in_quotes;
}

static gboolean
runs_code (const Parser *self, const char *key, const char *value)
{
  g_autofree char *lower = g_ascii_strdown (key, -1);
  if (c3_git_key_runs_code (key))
    return TRUE;
  /* A checkout into another folder could replace a shell's start-up file. */
  if (strcmp (lower, "core.worktree") == 0)
    return !self->is_submodule;
  return g_pattern_match_simple ("submodule.*.update", lower) && strchr (value, '!') != NULL;
}

static gboolean
read_entry (Parser *self, char c)
{
  g_autoptr (GString) key = g_string_append_c (g_string_new (self->section->str), '.');
  for (; is_name_char (c); c = next (self))
    g_string_append_c (key, g_ascii_tolower (c));
  while (c == ' ' || c == '\t')
    c = next (self);

  g_autoptr (GString) value = g_string_new (NULL);
  if (!ends_line (c) && (c != '=' || !read_value (self, value)))
    return FALSE;
  if (runs_code (self, key->str, value->str))
    g_string_append_printf (self->found, "%s\n%zu:%s", key->str, strlen (g_strstrip (value->str)),
                            value->str);
  return TRUE;
}

static GString *
list_code (const GString *text, gboolean is_submodule)
{
  /* Git would cut a key short at a NUL, into another key. */
  if (strlen (text->str) != text->len)
    return NULL;
  g_autoptr (GString) section = g_string_new (NULL);
  g_autoptr (GString) found = g_string_new (NULL);
  Parser self = { text->str, is_submodule, section, found };
  self.at += g_str_has_prefix (self.at, BYTE_ORDER_MARK) ? strlen (BYTE_ORDER_MARK) : 0;
  for (char c; (c = next (&self)) != '\0';)
    if (c == '#' || c == ';')
      skip_line (&self);
    else if (!g_ascii_isspace (c)
             && !(c == '[' ? read_section (&self) : g_ascii_isalpha (c) && read_entry (&self, c)))
      return NULL;
  return g_steal_pointer (&found);
}

gboolean
c3_git_config_runs_same_code (const GString *before, const GString *after, gboolean is_submodule)
{
  g_autoptr (GString) old_code = list_code (before, is_submodule);
  g_autoptr (GString) new_code = list_code (after, is_submodule);
  return old_code != NULL && new_code != NULL && g_string_equal (old_code, new_code);
}
