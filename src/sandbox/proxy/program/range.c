#include "sandbox/proxy/program/range.h"

#include <string.h>

/* No encoding that the redactor knows makes a value longer than this many times. */
#define MAX_GROWTH 12
#define MAX_OFFSET (G_MAXINT64 / 2)

/* Reads the numbers after @prefix, of which a missing one is -1. */
static gboolean
read_numbers (const char *text, const char *prefix, gint64 *numbers, guint n_numbers)
{
  if (text == NULL || g_ascii_strncasecmp (text, prefix, strlen (prefix)) != 0)
    return FALSE;
  g_auto (GStrv) words = g_strsplit_set (text + strlen (prefix), "-/", -1);
  gboolean is_valid = g_strv_length (words) == n_numbers;
  for (guint i = 0; is_valid && i < n_numbers; i++)
    {
      numbers[i] = -1;
      is_valid =
          words[i][0] == '\0' || g_ascii_string_to_signed (words[i], 10, 0, MAX_OFFSET, &numbers[i], NULL);
    }
  return is_valid;
}

gboolean
c3_range_counts_bytes (const char *header)
{
  return header != NULL && strcasestr (header, "byte") != NULL;
}

gboolean
c3_range_parse (const char *header, gsize longest, C3Range *range)
{
  gint64 ends[2];
  if (!read_numbers (header, "bytes=", ends, G_N_ELEMENTS (ends)))
    return FALSE;
  *range = (C3Range){ ends[0], ends[1] >= 0 ? ends[1] : G_MAXINT64, MAX_GROWTH * ((gint64) longest + 1) };
  return ends[0] >= 0 ? range->first <= range->last : ends[1] > 0;
}

char *
c3_range_widen (const C3Range *self)
{
  GString *header = g_string_new ("bytes=");
  if (self->first >= 0)
    g_string_append_printf (header, "%" G_GINT64_FORMAT, MAX (self->first - self->margin, 0));
  g_string_append_c (header, '-');
  if (self->last != G_MAXINT64)
    g_string_append_printf (header, "%" G_GINT64_FORMAT, self->last + self->margin);
  return g_string_free (header, FALSE);
}

gboolean
c3_range_slice (const C3Range *self, const char *content_range, C3Slice *slice)
{
  gint64 got[3];
  if (!read_numbers (content_range, "bytes ", got, G_N_ELEMENTS (got)) || got[0] < 0 || got[1] < got[0]
      || got[2] <= got[1])
    return FALSE;
  const gint64 total = got[2];
  const gint64 first = self->first >= 0 ? self->first : MAX (total - self->last, 0);
  /* A server may send less than was asked for. */
  const gint64 searched = got[1] == total - 1 ? got[1] : got[1] - self->margin;
  const gint64 last = self->first >= 0 ? MIN (self->last, searched) : searched;
  *slice = (C3Slice){ first - got[0], first, MAX (last - first + 1, 0), total };
  return got[0] <= MAX (first - self->margin, 0) && (slice->length > 0 || first >= total);
}
