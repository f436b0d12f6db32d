#include "secrets/presets.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/text.h"
#include "secrets/commonplace.h"
#include "secrets/detect.h"
#include "secrets/document.h"
#include "secrets/formats/table.h"
#include "secrets/redactor.h"

#include <string.h>

/* Past this many bytes of values, looking for their repetitions would take too much memory. */
#define MAX_REPEATED_SIZE (64 * C3_KIB)

typedef struct
{
  const char *file;
  const char *copied; /* The end of the text that is dealt with. */
  GString *out;
  GHashTable *stand_ins; /* By value. */
} Copy;

static void
copy_until (Copy *copy, const char *end)
{
  g_string_append_len (copy->out, copy->copied, end - copy->copied);
  copy->copied = end;
}

/* A digest of the value could be found by trying, whatever is known of its salt. This one is made from the
 * number of different values before it, so it tells only which are equal. Takes @value. */
static const char *
replace (Copy *copy, const char *start, const char *end, char *value, gboolean keeps_prefix)
{
  char *stand_in = g_hash_table_lookup (copy->stand_ins, value);
  if (stand_in == NULL)
    {
      g_autofree char *key = g_strdup_printf ("#%u", g_hash_table_size (copy->stand_ins));
      stand_in = c3_stand_in_new (copy->file, key, keeps_prefix ? value : "");
      g_hash_table_insert (copy->stand_ins, value, stand_in);
    }
  else
    g_free (value);
  copy_until (copy, start);
  g_string_append (copy->out, stand_in);
  copy->copied = end;
  return stand_in;
}

static gboolean
redact_secrets (Copy *copy, const C3Mask *mask G_GNUC_UNUSED, const GString *text, GError **error)
{
  g_autoptr (GArray) suspects = c3_detect (text, error);
  if (suspects == NULL)
    return FALSE;
  g_autoptr (GArray) secrets = c3_secrets_new ();
  gsize size = 0;
  for (guint i = 0; i < suspects->len; i++)
    {
      const C3Suspect *suspect = &g_array_index (suspects, C3Suspect, i);
      g_autofree char *value = g_strndup (text->str + suspect->start, suspect->end - suspect->start);
      const gboolean is_new = !g_hash_table_contains (copy->stand_ins, value);
      const char *stand_in =
          replace (copy, text->str + suspect->start, text->str + suspect->end, g_strdup (value), TRUE);
      const C3Secret secret = { .key = (char *) "", .value = value, .stand_in = (char *) stand_in };
      if (is_new && suspect->is_certain && !c3_secret_is_commonplace (&secret)
          && (size += strlen (value)) <= MAX_REPEATED_SIZE)
        c3_secrets_add (secrets, &secret);
    }
  copy_until (copy, text->str + text->len);

  /* A password may stand again where nothing marks it as one. */
  g_autoptr (C3Redactor) redactor = c3_redactor_new (secrets);
  c3_redact (redactor, copy->out);
  return TRUE;
}

/* For each cell of the header, whether it is one of @columns. */
static GByteArray *
find_columns (const GArray *header, const char *columns, GError **error)
{
  g_auto (GStrv) wanted = g_strsplit (columns, "\n", -1);
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GByteArray) is_hidden = g_byte_array_new ();
  for (guint i = 0; i < header->len; i++)
    {
      C3Cell cell = g_array_index (header, C3Cell, i);
      while (cell.start < cell.end && *cell.start == ' ')
        cell.start++;
      g_autofree char *text = c3_cell_get_text (&cell);
      char *name = g_strstrip (g_utf8_casefold (text, -1));
      g_byte_array_append (is_hidden, &(guint8){ g_strv_contains ((const char *const *) wanted, name) != 0 },
                           1);
      g_hash_table_add (names, name);
    }
  for (char **name = wanted; *name != NULL; name++)
    if (!g_hash_table_contains (names, *name))
      {
        c3_fail (error, C3_ERROR_INVALID, _ ("the file has no column “%s”, which its mask rule names"),
                 *name);
        return NULL;
      }
  return g_steal_pointer (&is_hidden);
}

static gboolean
redact_columns (Copy *copy, const C3Mask *mask, const GString *text, GError **error)
{
  g_auto (C3Table) table = c3_table_open (text, copy->file);
  g_autoptr (GByteArray) is_hidden =
      c3_table_read (&table, error) ? find_columns (table.cells, mask->columns, error) : NULL;
  if (is_hidden == NULL)
    return FALSE;
  while (table.cells->len > 0)
    {
      if (!c3_table_read (&table, error))
        return FALSE;
      /* In a row with too few or too many cells, any of them may belong to a hidden column. */
      const gboolean is_ragged = table.cells->len != is_hidden->len;
      for (guint i = 0; i < table.cells->len; i++)
        {
          const C3Cell *cell = &g_array_index (table.cells, C3Cell, i);
          g_autofree char *value = is_ragged || is_hidden->data[i] ? c3_cell_get_text (cell) : NULL;
          if (value != NULL && *value != '\0')
            replace (copy, cell->start, cell->end, g_steal_pointer (&value), FALSE);
        }
    }
  copy_until (copy, table.end);
  return TRUE;
}

static gboolean
sample_rows (Copy *copy, const C3Mask *mask, const GString *text, GError **error)
{
  g_auto (C3Table) table = c3_table_open (text, copy->file);
  g_autoptr (GPtrArray) ends = g_ptr_array_new (); /* Of the header, and then of each row. */
  do
    {
      if (!c3_table_read (&table, error))
        return FALSE;
      if (table.cells->len > 0 || ends->len == 0)
        g_ptr_array_add (ends, (gpointer) table.at);
    }
  while (table.cells->len > 0);

  const guint n_rows = ends->len - 1;
  /* It would pass for a header, and be shown whole. */
  if (n_rows == 0 && table.delimiter != '\0'
      && strspn (text->str + strspn (text->str, C3_BOM " \r\n"), "[{<") > 0)
    return c3_fail (error, C3_ERROR_INVALID, _ ("the file is one line of JSON or XML, and so has no rows"));
  const guint n_shown = MIN (mask->count, n_rows);
  const guint first = mask->takes_last ? n_rows - n_shown : 0;
  copy_until (copy, ends->pdata[0]);
  const char *line_break = g_str_has_suffix (copy->out->str, "\r\n") ? "\r\n" : "\n";
  copy->copied = ends->pdata[first];
  copy_until (copy, ends->pdata[first + n_shown]);
  if (copy->out->len > 0 && !g_str_has_suffix (copy->out->str, "\n"))
    g_string_append (copy->out, line_break);
  g_string_append_printf (copy->out, "# " C3_STAND_IN_MARK ": %u %s withheld%s", n_rows - n_shown,
                          n_rows - n_shown == 1 ? "row" : "rows", line_break);
  return TRUE;
}

static gboolean
check_clean (const GString *text, GError **error)
{
  g_autoptr (GArray) suspects = c3_detect (text, error);
  for (guint i = 0; suspects != NULL && i < suspects->len; i++)
    if (g_array_index (suspects, C3Suspect, i).is_certain)
      return c3_fail (error, C3_ERROR_REFUSED, _ ("line %u of the masked copy would still hold a secret"),
                      g_array_index (suspects, C3Suspect, i).line);
  return suspects != NULL;
}

static gboolean
check_text (const GString *text, GError **error)
{
  if (text->len > C3_PRESET_MAX_SIZE)
    return c3_fail (error, C3_ERROR_LIMIT, _ ("the file is larger than %u MiB"),
                    (guint) (C3_PRESET_MAX_SIZE / C3_MIB));
  return g_utf8_validate_len (text->str, text->len, NULL)
         || c3_fail (error, C3_ERROR_INVALID, _ ("the file is not text in UTF-8"));
}

GString *
c3_preset_apply (const C3Mask *mask, const GString *text, const char *file, GError **error)
{
  static gboolean (*const presets[C3_N_MASK_KINDS]) (Copy *, const C3Mask *, const GString *, GError **) = {
    [C3_MASK_REDACT_SECRETS] = redact_secrets,
    [C3_MASK_REDACT_COLUMNS] = redact_columns,
    [C3_MASK_SAMPLE_ROWS] = sample_rows,
  };
  g_autoptr (GString) out = g_string_new (NULL);
  g_autoptr (GHashTable) stand_ins = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  Copy copy = { file, text->str, out, stand_ins };
  if (check_text (text, error) && presets[mask->kind](&copy, mask, text, error) && check_clean (out, error))
    return g_steal_pointer (&out);
  return NULL;
}
