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
  "-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY[A-Z ]{0,8}-----(?:[^-]++|-(?!----END))*+"                           \
  "(?:-----END[A-Z0-9 ]*+-*+)?"

#define URL_USER "[^\\s/:@\"']"
/* It is no port, and people leave any character in it unescaped. */
#define URL_PASSWORD "(?!\\d++[/?,])(?:[^\\s\"@:]++|:(?!//)|@(?=[^\\s\"@:]*+@))++(?=@)"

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
  "|\\\\?[\"']?\\]?(?:\\s++value)?[ \\t]*+(?:=>|:?=|:)" VALUE "|>\\K[^<]{1,512}+(?=</))"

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
#define MAX_NAME_LENGTH 96
#define MAX_SMALL_SIZE 512
#define ASCII_DELETE 0x7f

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
      return prefix > 0 && length - prefix >= MIN_TOKEN_LENGTH && c3_looks_like_token (word);
    }
  suspect->is_certain = length >= MIN_CERTAIN_LENGTH && c3_has_token_beside_hex (word);
  return c3_looks_like_token (word);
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

static gboolean
apply (const char *pattern, Certainty certainty, const GString *text, const char *ascii, GArray *found)
{
  /* Machine code searches eight times faster, but making it takes longer than searching a small file. */
  g_autoptr (GRegex) regex = g_regex_new (
      pattern, G_REGEX_RAW | G_REGEX_NEWLINE_ANYCRLF | (text->len > MAX_SMALL_SIZE ? G_REGEX_OPTIMIZE : 0), 0,
      NULL);
  /* A quote that closes a text may pass for one that opens a value, which then ends in the next name. */
  for (int from = 0, start, end; from < (gssize) text->len; from = MAX (start + 1, end - MAX_NAME_LENGTH))
    {
      g_autoptr (GMatchInfo) match = NULL;
      g_autoptr (GError) error = NULL;
      if (!g_regex_match_full (regex, ascii, (gssize) text->len, from, 0, &match, &error))
        return error == NULL;
      g_match_info_fetch_pos (match, 0, &start, &end);
      C3Suspect suspect = { start, end };
      if (weigh (&suspect, text, certainty))
        g_array_append_val (found, suspect);
    }
  return TRUE;
}

GArray *
c3_detect (const GString *text, GError **error)
{
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (C3Suspect));
  /* GRegex would read the bytes of UTF-8 as Latin-1, where some are letters and some are spaces. */
  g_autofree char *ascii = g_memdup2 (text->str, text->len + 1);
  for (gsize i = 0; i < text->len; i++)
    ascii[i] = (char) MIN ((guchar) ascii[i], ASCII_DELETE);
  for (gsize i = 0; i < G_N_ELEMENTS (rules); i++)
    if (!apply (rules[i].pattern, rules[i].certainty, text, ascii, found))
      {
        c3_fail (error, C3_ERROR_LIMIT, _ ("the text is too complex to search for secrets"));
        return NULL;
      }
  return merge (found, text);
}
