#include "secrets/words.h"

#include "secrets/lists.h"
#include "secrets/secret.h"

#include <string.h>

#define MAX_LISTED_LENGTH 64
#define MAX_WORD_LENGTH 15
#define MAX_NUMBER_LENGTH 5
#define MAX_PHRASE_LENGTH 200
#define MAX_NAME_LENGTH 24
#define MIN_TOKEN_LENGTH 16
#define MIN_UNBROKEN_TOKEN_LENGTH 32
#define UUID_LENGTH 36

gboolean
c3_list_has (const char *list, const char *word)
{
  char needle[MAX_LISTED_LENGTH + 3] = " ";
  gsize length = 0;
  for (; word[length] != '\0'; length++)
    {
      if (length == MAX_LISTED_LENGTH || word[length] == ' ')
        return FALSE;
      needle[length + 1] = g_ascii_tolower (word[length]);
    }
  needle[length + 1] = ' ';
  return strstr (list, needle) != NULL;
}

gsize
c3_vendor_prefix_length (const char *text)
{
  const char start[] = { ' ', *text, '\0' };
  gsize longest = 0;
  for (const char *at = c3_list_prefixes; *text != '\0' && (at = strstr (at, start)) != NULL;)
    {
      const gsize length = strcspn (++at, " ");
      if (length > longest && strncmp (text, at, length) == 0 && text[length] != '\0')
        longest = length;
    }
  return longest;
}

gboolean
c3_consists_of (const char *text, const char *characters)
{
  return text[strspn (text, characters)] == '\0';
}

/* Letters and digits in a row, cut where the case or the kind changes: "myHTTPPort2" has four pieces. */
typedef struct
{
  gsize length;
  gsize n_pieces;
  gsize n_numbers;
  gsize n_digits;
  gsize longest_piece;
} Run;

static Run
measure_run (const char *text)
{
  Run run = { 0 };
  while (g_ascii_isalnum (text[run.length]))
    {
      const char *piece = text + run.length;
      const char *end = piece + 1;
      if (g_ascii_isdigit (*piece))
        {
          end = piece + strspn (piece, G_CSET_DIGITS);
          run.n_numbers++;
          run.n_digits += end - piece;
        }
      else if (g_ascii_isupper (*piece) && g_ascii_isupper (*end))
        while (g_ascii_isupper (*end) && !g_ascii_islower (end[1]))
          end++;
      else
        while (g_ascii_islower (*end))
          end++;
      run.n_pieces++;
      run.longest_piece = MAX (run.longest_piece, (gsize) (end - piece));
      run.length = end - text;
    }
  return run;
}

static gboolean
is_word (const char *text, Run run)
{
  if (run.n_digits == run.length)
    return run.length <= MAX_NUMBER_LENGTH;
  /* Such as "e2e", "i18n" and "4o", and the one longer name of that kind that many projects need. */
  if ((run.length <= 5 && run.n_numbers == 1) || (run.length == 7 && g_str_has_prefix (text, "utf8mb")))
    return TRUE;
  const gsize n_words = run.n_pieces - run.n_numbers;
  return run.longest_piece <= MAX_WORD_LENGTH
         && (n_words == 1 || run.length - run.n_digits >= n_words * 5 / 2) && n_words <= 4
         && run.n_digits <= 3
         && (run.n_numbers == 0 || (run.n_numbers == 1 && g_ascii_isdigit (text[run.length - 1])));
}

gboolean
c3_is_phrase (const char *text, const char *punctuation)
{
  for (const char *at = text + strspn (text, punctuation); *at != '\0'; at += strspn (at, punctuation))
    {
      const Run run = measure_run (at);
      if (run.length == 0 || !is_word (at, run))
        return FALSE;
      at += run.length;
    }
  return strlen (text) <= MAX_PHRASE_LENGTH;
}

gboolean
c3_is_short_name (const char *text)
{
  return strlen (text) <= MAX_NAME_LENGTH && c3_is_phrase (text, "-_.,");
}

static gboolean
is_random (Run run)
{
  return run.length >= MIN_TOKEN_LENGTH
         && (run.n_numbers > 2 || run.n_digits > 8 || run.length < run.n_pieces * 3
             || run.longest_piece >= MIN_UNBROKEN_TOKEN_LENGTH);
}

static gboolean
starts_with_uuid (const char *text)
{
  char uuid[UUID_LENGTH + 1] = "";
  memcpy (uuid, text, strnlen (text, UUID_LENGTH));
  return g_uuid_string_is_valid (uuid);
}

gboolean
c3_looks_like_token (const char *text)
{
  /* Names such as npm_config_cache and ASIA_URL start as tokens do. */
  const char *rest = text + c3_vendor_prefix_length (text);
  if (rest > text && !g_str_has_prefix (rest, C3_STAND_IN_MARK) && strlen (rest) >= MIN_TOKEN_LENGTH / 2
      && !c3_is_phrase (rest, "-_."))
    return TRUE;
  for (const char *at = text; *at != '\0';)
    {
      const Run run = measure_run (at);
      const gboolean is_stand_in =
          run.length == C3_STAND_IN_LENGTH && g_str_has_prefix (at, C3_STAND_IN_MARK);
      if ((is_random (run) && !is_stand_in) || (run.length == 8 && starts_with_uuid (at)))
        return TRUE;
      at += MAX (run.length, 1);
    }
  return FALSE;
}

gboolean
c3_has_token_beside_hex (const char *word)
{
  g_auto (GStrv) parts = g_strsplit_set (word, "/-_", -1);
  for (char **part = parts; *part != NULL; part++)
    if (c3_looks_like_token (*part) && !c3_consists_of (*part, G_CSET_DIGITS "abcdefABCDEF"))
      return TRUE;
  return FALSE;
}

char *
c3_decode_base64_text (const char *text)
{
  gsize length = 0;
  g_autofree char *padded = g_strconcat (text, &"==="[(strlen (text) + 3) % 4], NULL);
  g_autofree char *bytes =
      c3_consists_of (text, C3_ALPHANUMERICS "+/=") ? (char *) g_base64_decode (padded, &length) : NULL;
  return length > 0 && g_utf8_validate_len (bytes, length, NULL) ? g_strndup (bytes, length) : NULL;
}
