/* From a pattern in gitignore syntax to a glob of c3's. */
#include "policy/config/ignore-file.h"

#include "base/i18n.h"

#include <string.h>

gboolean
c3_ignore_rule_is_void (const C3IgnoreRule *self)
{
  g_autofree char *framed = g_strconcat ("/", self->glob, "/", NULL);
  const char *at = self->glob;
  while (*at != '\0' && (at[0] != '\\' || at[1] != '\0'))
    at += at[0] == '\\' ? 2 : 1;
  return *at != '\0' || strstr (framed, "//") != NULL || strstr (framed, "/./") != NULL
         || strstr (framed, "/../") != NULL || c3_git_pattern_has_open_bracket (self->glob);
}

const char *
c3_ignore_line_find_doubt (const C3IgnoreLine *self)
{
  static const struct
  {
    const char *sign;
    const char *doubt;
  } doubts[] = {
    { "\\\\[^] !#*?[\\\\]|\\w\\\\\\*",
      N_ ("a backslash only escapes the next character; write / between folders") },
    { "^\\.\\.?/|^~/", N_ ("a pattern cannot start with ./, ../ or ~/") },
    { "\\s#", N_ ("a comment needs a line of its own") },
    { "^\\s|\\t$",
      N_ ("a space at the start of the line, or a tab at its end, counts as a part of the name") },
    { "\\r|\\xef\\xbb\\xbf", N_ ("the line holds a stray carriage return or byte order mark") },
    { "\\xef\\xb7\\x90", N_ ("the line holds U+FDD0, which no rule can hold") },
  };
  for (gsize i = 0; i < G_N_ELEMENTS (doubts); i++)
    if (strpbrk (self->pattern.glob, "\\.~ \t\r\xef") != NULL
        && g_regex_match_simple (doubts[i].sign, self->pattern.glob, G_REGEX_RAW, 0))
      return _ (doubts[i].doubt);
  if (!g_utf8_validate (self->written, -1, NULL))
    return _ ("the line is not UTF-8; save the file as UTF-8");
  return c3_ignore_rule_is_void (&self->pattern) ? _ ("the pattern is malformed, so it matches nothing")
                                                 : NULL;
}

static void
append_star (GString *out)
{
  if (!g_str_has_suffix (out->str, "*"))
    g_string_append_c (out, '*');
}

/* A glob has no escapes, and loses the spaces at its ends. Returns whether that is exact. */
static gboolean
append_literal (GString *out, const char *at)
{
  if (strchr ("*?[{", *at) != NULL || (g_ascii_isspace (*at) && (out->len == 0 || at[1] == '\0')))
    g_string_append_printf (out, "[%c]", *at);
  else
    g_string_append_c (out, *at == '\\' ? '?' : *at);
  return *at != '\\';
}

char *
c3_glob_escape (const char *path)
{
  GString *out = g_string_new (NULL);
  for (; *path != '\0'; path++)
    append_literal (out, path);
  return g_string_free (out, FALSE);
}

gboolean
c3_glob_names_git (const char *glob)
{
  g_autofree char *framed = g_strconcat ("/", glob, "/", NULL);
  return strstr (framed, "/.git/") != NULL;
}

/* Past the "]" of the class at @open. */
static const char *
skip_class (const char *open)
{
  const char *at = open + 1 + (open[1] == '!' || open[1] == '^');
  for (gboolean is_first = TRUE; *at != '\0' && (*at != ']' || is_first); is_first = FALSE)
    {
      const char *close = g_str_has_prefix (at, "[:") ? strchr (at + 2, ']') : NULL;
      at = close != NULL && close > at + 2 && close[-1] == ':' ? close + 1
                                                               : at + 1 + (at[0] == '\\' && at[1] != '\0');
    }
  return at + (*at != '\0');
}

/* A glob ignores case, so its negated classes would leave out more than git's. */
static gboolean
is_plain_class (const char *open, const char *end)
{
  const gboolean is_negated = open[1] == '!' || open[1] == '^';
  for (const char *at = open + 1; at < end; at++)
    if (*at == '\\' || *at == '/' || g_str_has_prefix (at, "[:") || (is_negated && g_ascii_isalpha (*at)))
      return FALSE;
  return end[-1] == ']';
}

/* Returns whether that is exact. */
static gboolean
append_pattern (GString *out, const char *glob, C3Translation how)
{
  gboolean is_exact = TRUE;
  for (const char *at = glob, *end; *at != '\0'; at = end)
    {
      end = *at == '[' ? skip_class (at) : at + (*at == '\\' ? 2 : MAX (strspn (at, "*"), 1));
      if (*at == '*' && end - at > 1 && (at == glob || at[-1] == '/') && (*end == '/' || *end == '\0'))
        g_string_append (out, "**");
      else if (*at == '*' || (how == C3_TRANSLATION_WIDE && (*at == '?' || *at == '[')))
        append_star (out);
      else if (*at == '?' || (*at == '[' && is_plain_class (at, end)))
        g_string_append_len (out, at, end - at);
      else if (*at == '[')
        {
          g_string_append_c (out, '?');
          is_exact = FALSE;
        }
      else
        is_exact &= append_literal (out, end - 1);
    }
  return is_exact;
}

char *
c3_ignore_rule_translate (const C3IgnoreRule *self, const char *folder, C3Translation how, gboolean *is_exact)
{
  g_autoptr (GString) own = g_string_new (NULL);
  if (!append_pattern (own, self->glob, how) && is_exact != NULL)
    *is_exact = FALSE;

  /* Above the root, a name at any depth is of interest only within the root. */
  g_autofree char *way =
      c3_glob_escape (!self->is_anchored && g_str_has_prefix (folder, "../") ? "" : folder);
  g_autofree char *glob = g_strconcat (way, *way != '\0' && !self->is_anchored ? "**/" : "", own->str,
                                       self->only_folders ? "/" : "", NULL);
  const gboolean needs_start =
      *glob == '!' || *glob == '~' || (*way == '\0' && self->is_anchored && strchr (own->str, '/') == NULL);
  return g_strconcat (!needs_start ? "" : self->is_anchored || *way != '\0' ? "./" : "**/", glob, NULL);
}
