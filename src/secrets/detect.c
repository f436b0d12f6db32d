#include "secrets/detect.h"

#include "base/error.h"
#include "base/i18n.h"
#include "secrets/lists.h"
#include "secrets/secret.h"
#include "secrets/words.h"

#include <string.h>

/* In each pattern, \K marks where the secret starts. Repeats are possessive or bounded, so that the time
 * stays linear. */

#define PRIVATE_KEY                                                                                          \
  "-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY[A-Z ]{0,8}-----(?:[^-]++|-(?!----END))*+(?:-----END[A-Z0-9 "        \
  "]*+-*+)?"
#define URL_USER "[^\\s/:@\"']"
#define URL_PASSWORD "(?!\\d*+[/?,])[^\\s\"]{1,256}(?=@)"

#define SECRET_WORD                                                                                          \
  "(?i:pass(?:word|wd|phrase)|secret(?!ar)|token(?!iz|s\\W{1,4}\\d++\\b)|credential|authorization"           \
  "|(?:api|access|account|private|signing|encryption|master)[_.-]?key)[\\w.-]{0,40}+"
#define DOUBTFUL_WORD                                                                                        \
  "(?:(?<![A-Za-z])(?i:pass|pwd?|pin|auth|salt|dsn|cookie)|[_.-](?i:key)|(?<=[a-z])(?:Key|Pass|Pwd))"
#define QUOTED                                                                                               \
  "\"\"\"\\K(?:[^\"]++|\"(?!\"\"))*+|'''\\K(?:[^']++|'(?!''))*+|\"\\K(?:[^\"\\\\]++|\\\\[\\s\\S]|\"\")*+"    \
  "|'\\K(?:[^'\\\\]++|\\\\[\\s\\S]|'')*+|\\\\\"\\K(?:[^\\\\\\n]++|\\\\[^\"])*+|\\[\\K[^\\]]*+"
#define YAML_BLOCK "[|>][-+\\d]*+(?:[ \\t\\r]*+\\n)++( ++)\\K.*+(?:(?:\\r?\\n)++\\g-1.*+)*+"
#define YAML_BELOW "\\r?\\n +(?:- )?+\\K(?![^\\n]*:\\s)\\S.*+(?:\\r?\\n ++(?![^\\n]*:\\s).++)*+"
#define REST_OF_LINE "\\K(?!\\{[\\s\"'}])\\S(?:\\\\\\r?\\n|.)*+"
#define VALUE "[ \\t]*+(?:" QUOTED "|" YAML_BLOCK "|" YAML_BELOW "|" REST_OF_LINE ")"
/* In JSON a bare value ends at a comma, and in a query at the next parameter. */
#define ASSIGNED                                                                                             \
  "(?:\\\\?\":[ \\t]*+\\K[\\w.+-]++(?=\\s*+[,}])|=\\K[\\w.%+/=-]++(?=&[\\w-]++=)"                            \
  "|\\\\?[\"']?\\]?(?:\\s++value)?[ \\t]*+(?:=>|:?=|:)" VALUE "|>\\K[^<]++(?=</))"

typedef enum
{
  DOUBTFUL,
  CERTAIN,
  IF_PREFIXED,
  IF_RANDOM,
} Certainty;

static const struct
{
  const char *pattern;
  Certainty certainty;
} rules[] = {
  { PRIVATE_KEY, CERTAIN },
  { "(?<![\\w.-])[\\w.-]{20,}+", IF_PREFIXED },
  { "(?<![\\w-])eyJ[\\w-]{8,}+\\.[\\w.-]{8,}+", CERTAIN },
  { "hooks\\.slack\\.com/services/\\K[\\w/]++", CERTAIN },
  { "://" URL_USER "*+:\\K" URL_PASSWORD, CERTAIN },
  { "://\\K(?:" URL_USER "++(?=:" URL_PASSWORD ")|" URL_USER "{16,}+(?=@))", DOUBTFUL },
  { SECRET_WORD ASSIGNED, CERTAIN },
  { DOUBTFUL_WORD ASSIGNED, DOUBTFUL },
  { "Bearer \\K[\\w.~+/=-]{16,}+", CERTAIN },
  { "define ?\\( ?[\"']\\w{0,40}?(?:" SECRET_WORD "|_KEY|_SALT)[\"'], ?(?:" QUOTED ")", CERTAIN },
  { "(?:--(?:password|token|secret|api-key)|login \\S++\\s++password) ++(?:" QUOTED "|\\K[^\\s-]\\S*+)",
    CERTAIN },
  { "(?<![\\w+/-])[\\w+/-]{24,}+={0,2}", IF_RANDOM },
};

#define MIN_TOKEN_LENGTH 16 /* After its prefix. */
#define MIN_CERTAIN_LENGTH 32

static guint
class_of (char c)
{
  return g_ascii_islower (c) ? 1 : g_ascii_isupper (c) ? 2 : g_ascii_isdigit (c) ? 4 : 0;
}

/* Names and paths keep to one class of characters for a whole word, and repeat their letters. */
static gboolean
is_random (const char *word, gsize length)
{
  guint counts[128] = { 0 };
  guint classes = 0;
  guint64 changes = 0;
  guint64 equal_pairs = 0;
  for (gsize i = 0; i < length; i++)
    {
      const guint before = i > 0 ? class_of (word[i - 1]) : 0;
      const guint class = class_of (word[i]);
      const gboolean starts_word = i > 0 && g_ascii_isupper (word[i - 1]) && g_ascii_islower (word[i]);
      changes += before != 0 && class != 0 && class != before && !starts_word;
      classes |= class;
      equal_pairs += counts[word[i] & 127]++;
    }
  const gboolean is_mixed = (classes & (classes - 1)) != 0;
  const gboolean is_varied = equal_pairs * 40 <= (guint64) length * (length - 1) / 2;
  return is_mixed && (changes * 4 > length || (length >= MIN_CERTAIN_LENGTH && is_varied));
}

static gboolean
is_harmless (const char *value)
{
  const gboolean is_reference = g_str_has_prefix (value, "${")
                                && strcmp (value + 2 + strspn (value + 2, C3_ALPHANUMERICS "_"), "}") == 0;
  return *value == '\0' || is_reference || c3_is_stand_in (value) || c3_list_has (c3_list_booleans, value);
}

/* Returns whether it stays a suspect. */
static gboolean
weigh (C3Suspect *suspect, const GString *text, Certainty certainty)
{
  g_autofree char *word = g_strchomp (g_strndup (text->str + suspect->start, suspect->end - suspect->start));
  const gsize length = strlen (word);
  suspect->is_certain = certainty != DOUBTFUL;
  if (certainty == DOUBTFUL || certainty == CERTAIN)
    return !is_harmless (word);
  if (strstr (word, C3_STAND_IN_MARK) != NULL)
    return FALSE;
  if (certainty == IF_PREFIXED)
    {
      const gsize prefix = c3_vendor_prefix_length (word);
      return prefix > 0 && length - prefix >= MIN_TOKEN_LENGTH
             && (strpbrk (word + prefix, "._-") == NULL || !c3_is_phrase (word + prefix, "._-"));
    }
  const gboolean is_long = length >= MIN_CERTAIN_LENGTH;
  const gboolean is_hex = c3_consists_of (word, G_CSET_DIGITS "abcdefABCDEF-");
  suspect->is_certain = is_long && !is_hex;
  return (is_long && is_hex && !c3_consists_of (word, G_CSET_DIGITS "-")) || is_random (word, length);
}

static int
compare_starts (gconstpointer a, gconstpointer b)
{
  return (((const C3Suspect *) a)->start > ((const C3Suspect *) b)->start)
         - (((const C3Suspect *) a)->start < ((const C3Suspect *) b)->start);
}

static GArray *
merge (GArray *found, const GString *text)
{
  GArray *merged = g_array_new (FALSE, FALSE, sizeof (C3Suspect));
  g_array_sort (found, compare_starts);
  guint line = 1;
  gsize counted = 0;
  for (guint i = 0; i < found->len;)
    {
      C3Suspect suspect = g_array_index (found, C3Suspect, i++);
      for (; i < found->len && g_array_index (found, C3Suspect, i).start < suspect.end; i++)
        {
          suspect.end = MAX (suspect.end, g_array_index (found, C3Suspect, i).end);
          suspect.is_certain |= g_array_index (found, C3Suspect, i).is_certain;
        }
      for (; counted < suspect.start; counted++)
        line += text->str[counted] == '\n';
      suspect.line = line;
      g_array_append_val (merged, suspect);
    }
  return merged;
}

GArray *
c3_detect (const GString *text, GError **error)
{
  const GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_NEWLINE_ANYCRLF;
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (C3Suspect));
  for (gsize i = 0; i < G_N_ELEMENTS (rules); i++)
    {
      g_autoptr (GRegex) regex = g_regex_new (rules[i].pattern, flags, 0, NULL);
      g_autoptr (GMatchInfo) match = NULL;
      g_autoptr (GError) cause = NULL;
      g_regex_match_full (regex, text->str, (gssize) text->len, 0, 0, &match, &cause);
      for (int start, end; cause == NULL && g_match_info_matches (match); g_match_info_next (match, &cause))
        {
          g_match_info_fetch_pos (match, 0, &start, &end);
          C3Suspect suspect = { start, end };
          if (weigh (&suspect, text, rules[i].certainty))
            g_array_append_val (found, suspect);
        }
      if (cause != NULL)
        {
          c3_fail (error, C3_ERROR_LIMIT, _ ("its text is too intricate to search for secrets"));
          return NULL;
        }
    }
  return merge (found, text);
}
