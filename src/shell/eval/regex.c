#include "shell/eval/regex.h"

#include "base/file.h"

#include <string.h>

/* PCRE counts afresh at each place in the text, so the work between two looks at the clock is their product.
 */
#define MATCH_LIMIT "(*LIMIT_MATCH=5000)"
#define MAX_PIECE_LENGTH (8 * C3_KIB)
#define MAX_WHOLE_LENGTH (32 * C3_KIB)

GRegex *
c3_regex_new_perl (const char *pattern, GRegexCompileFlags flags)
{
  /* The group keeps the pattern from setting a limit of its own. */
  g_autofree char *bounded = g_strconcat (MATCH_LIMIT "(?:", pattern, ")", NULL);
  return g_regex_new (bounded, flags | G_REGEX_RAW, 0, NULL);
}

GRegex *
c3_regex_new (const char *pattern, gboolean is_basic, gboolean ignores_case)
{
  g_autoptr (GString) perl = g_string_new (NULL);
  for (const char *at = pattern; *at != '\0'; at++)
    {
      const gboolean is_escaped = at[0] == '\\' && at[1] != '\0';
      at += is_escaped;
      if (is_escaped && (*at == '<' || *at == '>'))
        g_string_append (perl, "\\b");
      else if (is_escaped != (is_basic && strchr ("(){}|+?", *at) != NULL))
        g_string_append_c (g_string_append_c (perl, '\\'), *at);
      else
        g_string_append_c (perl, *at == '\n' ? '|' : *at);
    }
  return c3_is_known (pattern)
             ? c3_regex_new_perl (perl->str, G_REGEX_MULTILINE | (ignores_case ? G_REGEX_CASELESS : 0))
             : NULL;
}

/* Whether a match may be too long to lie within one piece. Only DOTALL is used for more than a line. */
static gboolean
may_span_pieces (const GRegex *regex, const char *text, gsize length)
{
  const char *pattern = g_regex_get_pattern (regex) + strlen (MATCH_LIMIT);
  if (strpbrk (pattern, "*+{") == NULL && strlen (pattern) < MAX_PIECE_LENGTH / 2)
    return FALSE;
  if ((g_regex_get_compile_flags (regex) & G_REGEX_DOTALL) != 0)
    return TRUE;
  for (const char *line = text; (gsize) (text + length - line) > MAX_PIECE_LENGTH / 2; line++)
    if ((line = memchr (line, '\n', MAX_PIECE_LENGTH / 2)) == NULL)
      return TRUE;
  return FALSE;
}

C3Truth
c3_regex_test_bytes (const C3Shell *shell, const GRegex *regex, const char *text, gsize length)
{
  /* The pieces overlap by half, so only a longer match can be missed. */
  const gboolean may_span =
      regex != NULL && length > MAX_PIECE_LENGTH && may_span_pieces (regex, text, length);
  const gboolean is_whole = may_span && length <= MAX_WHOLE_LENGTH;
  for (gsize start = 0;; start += MAX_PIECE_LENGTH / 2)
    {
      if (regex == NULL || g_get_monotonic_time () > shell->walk_deadline)
        return C3_TRUTH_UNKNOWN;
      const gsize end = is_whole ? length : MIN (start + MAX_PIECE_LENGTH, length);
      g_autoptr (GError) error = NULL;
      const gboolean matches = g_regex_match_full (regex, text, (gssize) end, (int) start,
                                                   end < length ? G_REGEX_MATCH_NOTEOL : 0, NULL, &error);
      if (matches || error != NULL || end == length)
        return error == NULL && (matches || is_whole || !may_span) ? c3_truth (matches) : C3_TRUTH_UNKNOWN;
    }
}

C3Truth
c3_regex_test (const C3Shell *shell, const GRegex *regex, const char *text)
{
  return c3_regex_test_bytes (shell, regex, text, strlen (text));
}
