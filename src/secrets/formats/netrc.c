/* ~/.netrc, as curl and Python read it. */
#include "base/error.h"
#include "base/i18n.h"
#include "secrets/formats/formats.h"
#include "secrets/formats/settings.h"
#include "secrets/words.h"

#include <string.h>

#define SPACES " \t\r\n\f\v"

typedef struct
{
  char *keyword;
  char *value; /* NULL after "default". */
  guint line;
} Pair;

typedef struct
{
  C3Masker *masker;
  const char *at;
  guint line;
  GArray *entry; /* The pairs of one machine, since its password decides whether its login shows. */
} Reader;

static void
clear_pair (Pair *self)
{
  g_free (self->keyword);
  g_free (self->value);
}

static void
skip_spaces (Reader *self)
{
  for (; *self->at != '\0' && strchr (SPACES, *self->at) != NULL; self->at++)
    self->line += *self->at == '\n' || (*self->at == '\r' && self->at[1] != '\n');
}

static void
skip_line (Reader *self)
{
  self->at += strcspn (self->at, "\r\n");
}

/* NULL when a quote is not closed on its line. */
static char *
read_word (Reader *self)
{
  static const char letters[] = "nrt";
  skip_spaces (self);
  const char *start = self->at;
  if (*start != '"')
    {
      self->at += strcspn (start, SPACES);
      return g_strndup (start, self->at - start);
    }
  g_autoptr (GString) word = g_string_new (NULL);
  for (self->at++; *self->at != '"'; self->at++)
    {
      const gboolean is_escaped = *self->at == '\\';
      self->at += is_escaped;
      if (strchr ("\r\n", *self->at) != NULL)
        return NULL;
      const char *letter = is_escaped ? strchr (letters, *self->at) : NULL;
      g_string_append_c (word, letter != NULL ? "\n\r\t"[letter - letters] : *self->at);
    }
  self->at++;
  return g_strdup (word->str);
}

/* A macro is a script of ftp's commands, which may log in, and ends at an empty line. */
static void
leave_out_macro (Reader *self)
{
  for (guint before = self->line; *self->at != '\0' && self->line <= before + 1; skip_spaces (self))
    {
      c3_masker_leave_out (self->masker, before = self->line);
      skip_line (self);
    }
}

static gboolean
is_keyword (const Pair *pair, const char *keywords)
{
  return c3_list_has (keywords, pair->keyword);
}

static char *
show (C3Masker *masker, const char *key, const Pair *pair, const char *password)
{
  const gboolean is_name = is_keyword (pair, " login user ") && !c3_login_is_secret (pair->value, password)
                           && strpbrk (pair->value, "\"\r\n\t") == NULL;
  const gboolean is_setting = is_keyword (pair, " port protocol ") && c3_is_short_name (pair->value);
  return is_name || is_setting ? g_strdup (pair->value) : c3_masker_hide (masker, key, pair->value);
}

static void
write_word (GString *copy, const char *word)
{
  const char *quote = *word == '\0' || strchr (word, ' ') != NULL ? "\"" : "";
  g_string_append_printf (copy, " %s%s%s", quote, word, quote);
}

static void
finish_entry (Reader *self)
{
  if (self->entry->len == 0)
    return;
  C3Masker *masker = self->masker;
  const Pair *pairs = &g_array_index (self->entry, Pair, 0);
  const char *password = NULL;
  for (guint i = 1; i < self->entry->len; i++)
    password = is_keyword (&pairs[i], " password ") ? pairs[i].value : password;

  g_autofree char *machine = pairs->value != NULL ? c3_masker_show_name (masker, "", pairs->value) : NULL;
  g_string_append (masker->copy, pairs->keyword);
  if (machine != NULL)
    write_word (masker->copy, machine);
  for (guint i = 1; i < self->entry->len && c3_masker_spend (masker, 0); i++)
    {
      const char *path[] = { machine != NULL ? machine : "default", pairs[i].keyword, NULL };
      g_autofree char *key = g_strjoinv (".", (GStrv) path);
      g_autofree char *shown = show (masker, key, &pairs[i], password);
      c3_masker_add_field (masker, path, pairs[i].value, shown, pairs[i].line);
      g_string_append_printf (masker->copy, "%s%s", pairs[i].line > pairs[i - 1].line ? "\n  " : " ",
                              pairs[i].keyword);
      write_word (masker->copy, shown);
    }
  g_string_append_c (masker->copy, '\n');
  g_array_set_size (self->entry, 0);
}

static gboolean
read_pair (Reader *self, GError **error)
{
  const gsize length = strcspn (self->at, SPACES);
  Pair pair = { g_ascii_strdown (self->at, (gssize) length), NULL, self->line };
  const gboolean starts_entry = is_keyword (&pair, " machine default ");
  if (!starts_entry
      && (self->entry->len == 0 || !is_keyword (&pair, " login user password account port protocol ")))
    {
      /* Such as the second half of a password with a space in it. */
      if (is_keyword (&pair, " macdef "))
        leave_out_macro (self);
      else
        {
          c3_masker_leave_out (self->masker, self->line);
          skip_line (self);
        }
      clear_pair (&pair);
      return TRUE;
    }

  if (starts_entry)
    finish_entry (self);
  self->at += length;
  const gboolean has_value = !is_keyword (&pair, " default ");
  pair.value = has_value ? read_word (self) : NULL;
  g_array_append_val (self->entry, pair);
  if (has_value && pair.value == NULL)
    return c3_fail (error, C3_ERROR_INVALID, _ ("line %u: a quote is not closed"), self->line);
  if (has_value && starts_entry && strpbrk (pair.value, "\"\\\r\n\t") != NULL)
    return c3_fail (error, C3_ERROR_INVALID, _ ("line %u: this is not the name of a machine"), self->line);
  return TRUE;
}

gboolean
c3_format_read_netrc (C3Masker *masker, const char *text, GError **error)
{
  g_autoptr (GArray) entry = g_array_new (FALSE, FALSE, sizeof (Pair));
  g_array_set_clear_func (entry, (GDestroyNotify) clear_pair);
  Reader self = { masker, text, 1, entry };
  for (skip_spaces (&self); *self.at != '\0'; skip_spaces (&self))
    if (*self.at == '#')
      skip_line (&self);
    else if (!read_pair (&self, error))
      return FALSE;
  finish_entry (&self);
  return TRUE;
}
