/* Conditions whose outcome is plain, so that a branch which cannot run refuses nothing. */
#include "shell/eval/run.h"

#include "shell/eval/regex.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

C3Truth
c3_test_pattern (const char *pattern, const char *text)
{
  if (strcmp (pattern, "*") == 0)
    return C3_TRUTH_TRUE;
  if (!c3_is_known (pattern) || !c3_is_known (text) || strchr (text, '\n') != NULL)
    return C3_TRUTH_UNKNOWN;
  if (!c3_pattern_matches (pattern, text, 0))
    return C3_TRUTH_FALSE;
  return c3_pattern_is_exact (pattern) ? C3_TRUTH_TRUE : C3_TRUTH_UNKNOWN;
}

/* A size or a mode is trusted only while the command has changed nothing. */
static C3Truth
test_metadata (const C3Shell *shell, char letter, const char *path)
{
  struct stat info;
  const gboolean holds = letter == 's' ? stat (path, &info) == 0 && info.st_size > 0
                                       : access (path, letter == 'r'   ? R_OK
                                                       : letter == 'w' ? W_OK
                                                                       : X_OK)
                                             == 0;
  return shell->decisions->len <= shell->n_allowed_reads ? c3_truth (holds) : C3_TRUTH_UNKNOWN;
}

/* A file that is missing now may be there by then, as any program can make it. */
static C3Truth
test_unary (const C3ShellPlace *place, const char *sign, const char *operand)
{
  if (c3_is_one_of (sign, "-n -z"))
    return *operand == '\0' || !c3_is_known (operand) ? C3_TRUTH_UNKNOWN : c3_truth (sign[1] == 'n');
  g_autoptr (C3Names) names = c3_is_one_of (sign, "-e -f -d -L -h -s -r -w -x") && c3_is_known (operand)
                                      && c3_is_known (place->folder)
                                  ? c3_place_resolve (place, operand)
                                  : NULL;
  if (names == NULL || names->problem != NULL || names->type == C3_FILE_MISSING)
    return C3_TRUTH_UNKNOWN;
  if (strchr ("srwx", sign[1]) != NULL)
    return test_metadata (place->shell, sign[1], names->real);
  if (sign[1] == 'L' || sign[1] == 'h')
    return c3_truth (names->entry_type == C3_FILE_LINK);
  return c3_truth (sign[1] == 'e' || names->type == (sign[1] == 'f' ? C3_FILE_REGULAR : C3_FILE_FOLDER));
}

static C3Truth
test_binary (const C3Shell *shell, const char *left, const char *sign, const char *right,
             gboolean has_patterns)
{
  if (!c3_is_one_of (sign, "= == != =~") || !c3_is_known (left) || !c3_is_known (right)
      || strchr (left, '\n') != NULL)
    return C3_TRUTH_UNKNOWN;
  if (strcmp (sign, "=~") == 0)
    {
      g_autoptr (GRegex) regex = c3_regex_new (right, FALSE, FALSE);
      return c3_regex_test (shell, regex, left);
    }
  const C3Truth is_equal =
      has_patterns ? c3_test_pattern (right, left) : c3_truth (strcmp (left, right) == 0);
  return sign[0] == '!' ? c3_truth_not (is_equal) : is_equal;
}

static C3Truth
test_primary (const C3ShellPlace *place, const C3Field *words, guint n, gboolean has_patterns)
{
  if (n >= 3 && n <= 4 && strcmp (words[0].text, "!") == 0)
    return c3_truth_not (test_primary (place, words + 1, n - 1, has_patterns));
  if (n == 2)
    return test_unary (place, words[0].text, words[1].text);
  return n == 3 ? test_binary (place->shell, words[0].text, words[1].text, words[2].text, has_patterns)
                : C3_TRUTH_UNKNOWN;
}

C3Truth
c3_test (const C3ShellPlace *place, C3Fields words, gboolean has_patterns)
{
  C3Truth any = C3_TRUTH_FALSE;
  C3Truth all = C3_TRUTH_TRUE;
  for (guint start = 0, i = 0; i <= words.n; i++)
    {
      const char *word = i < words.n ? words.items[i].text : "||";
      if (strcmp (word, "(") == 0 || words.n == 0)
        return C3_TRUTH_UNKNOWN;
      if (!c3_is_one_of (word, "&& || -a -o"))
        continue;
      all = c3_truth_and (all, test_primary (place, words.items + start, i - start, has_patterns));
      start = i + 1;
      if (c3_is_one_of (word, "|| -o"))
        {
          any = c3_truth_or (any, all);
          all = C3_TRUTH_TRUE;
        }
    }
  return any;
}
