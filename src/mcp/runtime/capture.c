#include "mcp/runtime/capture.h"

#define MAX_CONTINUATION_BYTES 3

C3Capture
c3_capture_make (C3CaptureLimits limits)
{
  return (C3Capture){ limits, g_string_new (NULL), g_string_new (NULL) };
}

void
c3_capture_clear (C3Capture *self)
{
  if (self->head == NULL)
    return;
  g_string_free (g_steal_pointer (&self->head), TRUE);
  g_string_free (g_steal_pointer (&self->tail), TRUE);
}

static gboolean
continues_character (char byte)
{
  return ((guchar) byte & 0xc0) == 0x80;
}

gsize
c3_cut_between_characters (const char *data, gsize length, gsize limit)
{
  if (length <= limit)
    return length;
  gsize cut = limit;
  while (cut > 0 && limit - cut < MAX_CONTINUATION_BYTES && continues_character (data[cut]))
    cut--;
  return cut;
}

gboolean
c3_capture_add (C3Capture *self, const char *data, gsize length)
{
  const gsize skipped = MIN (self->limits.skip, length);
  self->limits.skip -= skipped;
  data += skipped;
  length -= skipped;

  const gboolean was_full = self->total > self->limits.head_limit;
  self->total += length;
  g_string_append_len (was_full ? self->tail : self->head, data, (gssize) length);
  const gsize kept = c3_cut_between_characters (self->head->str, self->head->len, self->limits.head_limit);
  g_string_append_len (self->tail, self->head->str + kept, (gssize) (self->head->len - kept));
  g_string_truncate (self->head, kept);

  const gsize unwanted = self->tail->len - MIN (self->tail->len, self->limits.tail_limit);
  gsize dropped = unwanted;
  while (unwanted > 0 && dropped - unwanted < MAX_CONTINUATION_BYTES
         && continues_character (self->tail->str[dropped]))
    dropped++;
  g_string_erase (self->tail, 0, (gssize) dropped);
  return self->limits.tail_limit > 0 || self->total <= self->limits.head_limit;
}

gboolean
c3_capture_is_cut (const C3Capture *self)
{
  return self->total > self->head->len + self->tail->len;
}

gboolean
c3_append_valid_text (GString *out, const char *data, gsize length)
{
  const char *const start = data;
  const char *const end = data + length;
  for (const char *bad = NULL; !g_utf8_validate_len (data, end - data, &bad); data = bad + 1)
    g_string_append (g_string_append_len (out, data, bad - data), "\xef\xbf\xbd");
  g_string_append_len (out, data, end - data);
  return data == start;
}

void
c3_capture_append_text (const C3Capture *self, GString *out)
{
  c3_append_valid_text (out, self->head->str, self->head->len);
  if (c3_capture_is_cut (self) && self->tail->len > 0)
    g_string_append_printf (out, "\n[truncated: %" G_GUINT64_FORMAT " bytes are left out here]\n",
                            self->total - self->head->len - self->tail->len);
  c3_append_valid_text (out, self->tail->str, self->tail->len);
}
