#include "stores/undo/record.h"

#include "base/error.h"
#include "base/i18n.h"

#include <string.h>

#define VERSION "c3-undo 1"
#define CHECK_LENGTH 8

enum
{
  TIME,
  PROJECT_LENGTH,
  CALL,
  CONTENT,
  MODE,
  OWNER,
  GROUP,
  SIZE,
  CHANGED_AT,
  TEXT_HASH,
  ANNOUNCED,
  N_NUMBERS,
};

/* FNV-1a. It is against damage, as no agent can write the store. */
static guint32
compute_check (const char *text)
{
  guint32 hash = 2166136261U;
  for (; *text != '\0'; text++)
    hash = (hash ^ (guchar) *text) * 16777619U;
  return hash;
}

static void
append_text (GString *out, const char *text)
{
  g_string_append_c (out, '\t');
  for (gsize plain = 0; *text != '\0'; text += plain)
    if ((plain = strcspn (text, "\\\t\n")) > 0)
      g_string_append_len (out, text, (gssize) plain);
    else
      g_string_append_printf (out, "\\%03o", (guint) *text++);
}

static void
append_number (GString *out, gint64 number)
{
  char digits[24];
  char *at = digits + sizeof digits;
  guint64 rest = number < 0 ? -(guint64) number : (guint64) number;
  do
    *--at = (char) ('0' + rest % 10);
  while ((rest /= 10) > 0);
  g_string_append (out, number < 0 ? "\t-" : "\t");
  g_string_append_len (out, at, digits + sizeof digits - at);
}

static void
end_line (GString *out, gsize start)
{
  char check[CHECK_LENGTH + 3];
  g_snprintf (check, sizeof check, "\t%08x\n", compute_check (out->str + start));
  g_string_append (out, check);
}

/* Cuts the check off. No field that c3 writes ends in a backslash, of which g_strcompress() would warn. */
static gboolean
is_intact (char *line)
{
  char *check = strrchr (line, '\t');
  if (check == NULL || strlen (check + 1) != CHECK_LENGTH)
    return FALSE;
  *check = '\0';
  return g_ascii_strtoull (check + 1, NULL, 16) == compute_check (line) && !g_str_has_suffix (line, "\\")
         && strstr (line, "\\\t") == NULL;
}

void
c3_undo_header_clear (C3UndoHeader *self)
{
  g_free (self->session);
  g_free (self->client);
  g_free (self->undone);
}

void
c3_undo_header_format (const C3UndoHeader *self, GString *out)
{
  const gsize start = out->len;
  g_string_append (out, VERSION);
  append_text (out, self->session);
  append_text (out, self->client);
  append_text (out, self->undone);
  end_line (out, start);
}

gboolean
c3_undo_header_parse (C3UndoHeader *self, char *line, GError **error)
{
  g_auto (GStrv) fields = is_intact (line) ? g_strsplit (line, "\t", -1) : NULL;
  if (fields == NULL || g_strv_length (fields) < 4)
    return c3_fail (error, C3_ERROR_INVALID, _ ("line %u is damaged"), 1);
  *self = (C3UndoHeader){ g_strcompress (fields[1]), g_strcompress (fields[2]), g_strcompress (fields[3]) };
  return strcmp (fields[0], VERSION) == 0
         || c3_fail (error, C3_ERROR_INVALID, _ ("a newer c3 wrote that file"));
}

void
c3_undo_record_format (const C3UndoRecord *self, GString *out)
{
  const C3FileState *state = &self->state;
  const gint64 numbers[N_NUMBERS] = { self->time,        self->project_length, self->call,     self->content,
                                      state->mode,       state->owner,         state->group,   state->size,
                                      state->changed_at, state->text_hash,     self->announced };
  const gsize start = out->len;
  g_string_append_c (out, (char) self->kind);
  for (gsize i = 0; i < N_NUMBERS; i++)
    append_number (out, numbers[i]);
  append_text (out, state->digest);
  append_text (out, self->path);
  end_line (out, start);
}

static gboolean
is_plain_path (const char *path)
{
  return path[0] == '/' && strstr (path, "/../") == NULL && !g_str_has_suffix (path, "/..");
}

gboolean
c3_undo_record_parse (C3UndoRecord *self, char *line)
{
  if (!is_intact (line) || line[0] == '\0' || strchr ("BATF", line[0]) == NULL)
    return FALSE;
  gint64 numbers[N_NUMBERS] = { 0 };
  char *at = line + 1;
  for (gsize i = 0; i < N_NUMBERS && *at == '\t'; i++)
    numbers[i] = g_ascii_strtoll (at + 1, &at, 10);
  char *path = *at == '\t' ? strchr (at + 1, '\t') : NULL;
  if (path == NULL)
    return FALSE;
  *path++ = '\0';
  if (strchr (path, '\\') != NULL)
    {
      g_autofree char *plain = g_strcompress (path);
      g_strlcpy (path, plain, strlen (path) + 1);
    }

  *self = (C3UndoRecord){ line[0],
                          path,
                          { (mode_t) numbers[MODE], (uid_t) numbers[OWNER], (gid_t) numbers[GROUP],
                            numbers[SIZE], numbers[CHANGED_AT], .text_hash = (guint32) numbers[TEXT_HASH] },
                          numbers[TIME],
                          (guint) numbers[PROJECT_LENGTH],
                          (guint32) numbers[CALL],
                          numbers[CONTENT],
                          (guint32) numbers[ANNOUNCED] };
  g_strlcpy (self->state.digest, at + 1, sizeof self->state.digest);
  return self->kind == C3_RECORD_FINISHED
         || (is_plain_path (path) && self->project_length <= strlen (path) && self->state.size >= 0
             && self->time >= 0);
}
