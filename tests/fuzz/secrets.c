/* Masked copies and redaction. */
#include "fuzz/subjects.h"
#include "secrets/dotenv-edit.h"
#include "secrets/formats/table.h"
#include "secrets/formats/url.h"
#include "secrets/hosts.h"
#include "secrets/presets.h"
#include "secrets/redactor.h"

/* Only the first mark becomes the token, as the same text may be a secret in one place and none in another.
 */
static GString *
read_file (const char *text, size_t length)
{
  GString *bytes = c3_fuzz_rest (text, length);
  g_string_replace (bytes, C3_FUZZ_TOKEN_MARK, C3_FUZZ_TOKEN, 1);
  return bytes;
}

static gboolean
has_token (const char *text)
{
  return strstr (text, C3_FUZZ_TOKEN) != NULL;
}

/* Node ends a URL at "#". That spelling is hidden as a whole, although a host is no secret. */
static gboolean
is_token_a_host (const C3Secret *secret)
{
  g_autoptr (C3Url) url = c3_url_split (secret->value);
  return url != NULL && !url->is_in_doubt && has_token (url->host) && c3_is_stand_in (secret->stand_in);
}

/* What the copy hides in one place it shows in no other, and the supervisor is not told either. */
static void
check_hidden (const C3Document *document, C3Binder binder)
{
  g_autoptr (GArray) notes = c3_key_notes_list (document, NULL);
  g_autoptr (GArray) hosts = c3_hosts_find (document, binder, NULL, NULL);
  g_autoptr (GString) told = c3_key_notes_format (hosts != NULL && hosts->len > 0 ? hosts : notes);
  for (guint i = 0; i < document->secrets->len; i++)
    {
      const C3Secret *secret = &g_array_index (document->secrets, C3Secret, i);
      if (!has_token (secret->value) || has_token (secret->stand_in) || is_token_a_host (secret))
        continue;
      g_assert_false (has_token (document->copy->str));
      g_assert_null (memmem (told->str, told->len, C3_FUZZ_TOKEN, strlen (C3_FUZZ_TOKEN)));
    }
}

/* A character from "0" on that picks the format, then the file. Its copy reads as the same keys, with the
 * values that were said to show. */
int
c3_fuzz_document (const char *text, size_t length, const char *home G_GNUC_UNUSED)
{
  static const struct
  {
    const char *name;
    C3Binder binder;
  } files[] = { { "/.env" },
                { "/.envrc" },
                { "/a.ini", C3_BINDER_PYPI },
                { "/.my.cnf" },
                { "/.npmrc", C3_BINDER_NPM },
                { "/a.json" },
                { "/a.yml", C3_BINDER_GH },
                { "/a.toml", C3_BINDER_CARGO },
                { "/.netrc", C3_BINDER_NETRC },
                { "/.git-credentials", C3_BINDER_GIT },
                { "/.m2/settings.xml" } };
  const guint kind = c3_fuzz_pick (text, G_N_ELEMENTS (files));
  const char *file = files[kind].name;
  const C3MaskKind format = c3_mask_guess_format (file, C3_MASK_DOTENV);
  g_autoptr (GString) bytes = read_file (text, length);
  g_autoptr (C3Document) document = c3_document_parse (bytes, format, file, NULL, NULL);
  if (document == NULL)
    return FALSE;
  g_autoptr (C3Document) again = c3_document_parse (document->copy, format, file, NULL, NULL);
  g_assert_true (again != NULL && again->left_out->len == 0 && again->fields->len == document->fields->len);
  for (guint i = 0; i < again->fields->len; i++)
    {
      const C3Field *first = &g_array_index (document->fields, C3Field, i);
      const C3Field *second = &g_array_index (again->fields, C3Field, i);
      g_assert_cmpstr (second->key, ==, first->key);
      g_assert_true (strstr (first->shown, C3_STAND_IN_MARK) == NULL
                     || strstr (second->shown, C3_STAND_IN_MARK) != NULL);
    }
  /* The fuzzer learns the token from the comparisons above, and may then spell it out a second time. */
  if (!has_token (text))
    check_hidden (document, files[kind].binder);
  if (format == C3_MASK_DOTENV)
    c3_dotenv_set_in (file, bytes, "A", "it's", NULL);
  return TRUE;
}

/* Below the header, each cell of the column "b" is empty or a stand-in. */
static void
check_column (const GString *copy, const char *file)
{
  g_auto (C3Table) table = c3_table_open (copy, file);
  g_assert_true (c3_table_read (&table, NULL));
  guint column = 0;
  for (; column < table.cells->len; column++)
    {
      g_autofree char *name = c3_cell_get_text (&g_array_index (table.cells, C3Cell, column));
      if (strcmp (name, "b") == 0)
        break;
    }
  const gboolean is_there = column < table.cells->len;
  while (is_there && table.cells->len > 0)
    {
      g_assert_true (c3_table_read (&table, NULL));
      g_autofree char *cell =
          column < table.cells->len ? c3_cell_get_text (&g_array_index (table.cells, C3Cell, column)) : NULL;
      g_assert_true (cell == NULL || *cell == '\0' || c3_is_stand_in (cell));
    }
}

/* A digit that picks the preset, then the file. No copy holds a token that stands by itself. */
int
c3_fuzz_preset (const char *text, size_t length, const char *home G_GNUC_UNUSED)
{
  static const struct
  {
    const char *file;
    C3Mask mask;
  } kinds[] = {
    { "/a.txt", { C3_MASK_REDACT_SECRETS } },
    { "/a.csv", { C3_MASK_REDACT_COLUMNS, .columns = (char *) "b" } },
    { "/a.csv", { C3_MASK_SAMPLE_ROWS, 1 } },
    { "/a.log", { C3_MASK_SAMPLE_ROWS, 2, TRUE } },
  };
  const guint kind = c3_fuzz_pick (text, G_N_ELEMENTS (kinds));
  g_autoptr (GString) bytes = c3_fuzz_rest (text, length);
  g_string_replace (bytes, C3_FUZZ_TOKEN_MARK, " " C3_FUZZ_TOKEN " ", 0);
  g_autoptr (GString) copy = c3_preset_apply (&kinds[kind].mask, bytes, kinds[kind].file, NULL);
  if (copy == NULL)
    return FALSE;
  g_assert_true (g_utf8_validate_len (copy->str, copy->len, NULL));
  g_assert_true (has_token (text) || !has_token (copy->str));
  if (kinds[kind].mask.kind == C3_MASK_REDACT_COLUMNS)
    check_column (copy, kinds[kind].file);
  return TRUE;
}

static GString *
redact_in_chunks (const C3Redactor *redactor, const GString *stream, gsize size)
{
  GString *out = g_string_new (NULL);
  g_autoptr (C3Redaction) redaction = c3_redaction_new (redactor, NULL, NULL);
  for (gsize at = 0; at < stream->len; at += size)
    {
      g_autofree char *chunk = g_memdup2 (stream->str + at, MIN (size, stream->len - at));
      c3_redaction_feed (redaction, chunk, MIN (size, stream->len - at), out);
    }
  c3_redaction_finish (redaction, out);
  return out;
}

static char *
spell_in_hex (const char *value)
{
  GString *hex = g_string_new (NULL);
  for (; *value != '\0'; value++)
    g_string_append_printf (hex, "%02x", (guchar) *value);
  return g_string_free (hex, FALSE);
}

/* A line of secrets with tabs between them, then a stream, in which the bytes from 1 on stand for the
 * spellings of the first. None of those gets through, and it does not matter how the stream is cut into
 * chunks. */
int
c3_fuzz_redactor (const char *text, size_t length, const char *home G_GNUC_UNUSED)
{
  g_autofree char *line = g_strndup (text, MIN (strcspn (text, "\n"), 100));
  g_auto (GStrv) values = g_strsplit (line, "\t", -1);
  if (values[0] == NULL || strlen (values[0]) < C3_REDACT_MIN_LENGTH)
    return FALSE;
  g_autoptr (GArray) secrets = c3_secrets_new ();
  for (char **value = values; *value != NULL; value++)
    c3_secrets_add (secrets, &(C3Secret){ NULL, (char *) "KEY", *value, (char *) "\t" });
  g_autoptr (C3Redactor) redactor = c3_redactor_new (secrets);

  g_autofree char *base64 = g_base64_encode ((const guchar *) values[0], strlen (values[0]));
  g_autofree char *hex = spell_in_hex (values[0]);
  g_autofree char *escaped = g_uri_escape_string (values[0], NULL, FALSE);
  const char *const spellings[] = { values[0], base64, hex, escaped };
  g_autoptr (GString) stream = g_string_new (NULL);
  for (const char *at = text + strlen (line); at < text + length; at++)
    if (*at >= 1 && *at <= (int) G_N_ELEMENTS (spellings))
      g_string_append (stream, spellings[*at - 1]);
    else
      g_string_append_c (stream, *at);

  g_autoptr (GString) whole = redact_in_chunks (redactor, stream, stream->len);
  g_autoptr (GString) cut = redact_in_chunks (redactor, stream, 1 + g_str_hash (text) % (1U << length % 9));
  g_assert_true (g_string_equal (whole, cut));
  /* What stands before an escape can change its meaning, so that spelling is only held to the chunks. */
  for (gsize i = 0; spellings[i] != escaped; i++)
    g_assert_null (memmem (whole->str, whole->len, spellings[i], strlen (spellings[i])));
  return !g_string_equal (whole, stream);
}
