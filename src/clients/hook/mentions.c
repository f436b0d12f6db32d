#include "clients/hook/mentions.h"

#include "policy/paths/view.h"

#include <string.h>

#define SPACES " \t\r\n"
/* Each may follow a path in prose, in Markdown or in a shell command. */
#define PATH_ENDS "#,;:!?()[]{}<>*`'\"\\"
/* Of "@" in one path, as in node_modules/@types. Without a limit, each would be measured to the word's end.
 */
#define MAX_INNER_SIGNS 4

static GHashTable *
new_set (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

static void
add_path (GHashTable *paths, const char *start, gsize length)
{
  if (length == 0 || length > C3_PATH_MAX_LENGTH)
    return;
  GString *path = g_string_new_len (start, (gssize) length);
  g_string_replace (path, "\\ ", " ", 0);
  g_hash_table_add (paths, g_string_free (path, FALSE));
}

/* Clients differ in where a path ends, so each likely end gives one. */
static void
add_mention (GHashTable *paths, const char *start, gsize length)
{
  add_path (paths, start, length);
  gsize end = 0;
  while (end < length && (strchr (PATH_ENDS, start[end]) == NULL || g_str_has_prefix (start + end, "\\ ")))
    end++;
  add_path (paths, start, end);
  const char *fragment = memchr (start, '#', length);
  add_path (paths, start, fragment != NULL ? (gsize) (fragment - start) : 0);
  while (end > 0 && strchr ("._~", start[end - 1]) != NULL)
    end--;
  add_path (paths, start, end);
  /* Claude Code ends it at the last ASCII letter or digit, and Chinese or Japanese follows without a space.
   */
  end = fragment != NULL ? (gsize) (fragment - start) : length;
  while (end > 0 && !g_ascii_isalnum (start[end - 1]) && start[end - 1] != '_')
    end--;
  add_path (paths, start, end);
}

static gsize
measure_word (const char *word)
{
  gsize length = 0;
  guint n_signs = 0;
  while (length <= C3_PATH_MAX_LENGTH && word[length] != '\0' && n_signs <= MAX_INNER_SIGNS
         && (strchr (SPACES, word[length]) == NULL
             || (word[length] == ' ' && word[(gssize) length - 1] == '\\')))
    n_signs += word[length++] == '@';
  return length;
}

/* Not in an e-mail address, and not in a span of code, which is how a text speaks of a mention. A shell's
 * printf spells a line break as "\n". */
static gboolean
starts_mention (const char *text, const char *sign, gsize length)
{
  if (sign == text)
    return TRUE;
  if (sign[-1] == '`')
    return memchr (sign, '`', length + 1) == NULL;
  return !g_ascii_isalnum (sign[-1]) || (sign - text >= 2 && sign[-2] == '\\');
}

GHashTable *
c3_mentions_list (const char *text)
{
  GHashTable *paths = new_set ();
  for (const char *sign = strchr (text, '@'); sign != NULL; sign = strchr (sign + 1, '@'))
    {
      const gsize length = measure_word (sign + 1);
      if (!starts_mention (text, sign, length))
        continue;
      add_mention (paths, sign + 1, length);
      const char *quote =
          sign[1] == '"' ? memchr (sign + 2, '"', strnlen (sign + 2, C3_PATH_MAX_LENGTH)) : NULL;
      if (quote != NULL)
        add_mention (paths, sign + 2, quote - sign - 2);
    }
  return paths;
}

GHashTable *
c3_inline_commands_list (const char *text)
{
  static const struct
  {
    const char *opening;
    const char *closing;
  } forms[] = { { "!`", "`" }, { "```!", "```" } };
  GHashTable *commands = new_set ();
  for (gsize i = 0; i < G_N_ELEMENTS (forms); i++)
    for (const char *at = text; (at = strstr (at, forms[i].opening)) != NULL;)
      {
        /* After a word it only ends a span of code, as in `println!`. */
        const gboolean follows_word = at > text && (g_ascii_isalnum (at[-1]) || at[-1] == '`');
        at += strlen (forms[i].opening);
        const char *end = strstr (at, forms[i].closing);
        if (end != NULL && end > at && (!follows_word || i > 0))
          g_hash_table_add (commands, g_strndup (at, end - at));
      }
  return commands;
}
