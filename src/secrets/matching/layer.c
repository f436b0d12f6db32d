#include "secrets/matching/layer.h"

#include <string.h>

/* One escape that was undone. */
typedef struct
{
  guint64 start;
  guint64 end;
  guint64 start_below;
} Edit;

void
c3_layer_init (C3Layer *self, const C3Layer *below, const C3Escaping *escaping)
{
  *self =
      (C3Layer){ below, escaping, g_string_new (NULL), .edits = g_array_new (FALSE, FALSE, sizeof (Edit)) };
}

void
c3_layer_clear (C3Layer *self)
{
  g_string_free (self->text, TRUE);
  g_array_unref (self->edits);
}

static gsize
find_byte (const GString *text, gsize from, char byte)
{
  const char *found = byte != '\0' ? memchr (text->str + from, byte, text->len - from) : NULL;
  return found != NULL ? (gsize) (found - text->str) : text->len;
}

void
c3_layer_decode (C3Layer *self, gboolean is_over)
{
  const GString *source = self->below->text;
  const char *starts = self->escaping->starts;
  gsize copied = self->consumed - self->below->start;
  gsize length = self->text->len;
  char *out = g_string_set_size (self->text, length + source->len - copied)->str;

  gsize next[] = { find_byte (source, copied, starts[0]), find_byte (source, copied, starts[1]) };
  gsize at;
  while ((at = MIN (next[0], next[1])) < source->len)
    {
      const C3Escape escape = self->escaping->read (source, at);
      const gboolean is_whole = at + escape.length <= source->len;
      if (!is_whole && !is_over)
        break;
      if (is_whole && escape.length > 0)
        {
          memcpy (out + length, source->str + copied, at - copied);
          length += at - copied;
          const guint64 start = self->start + length;
          const Edit edit = { start, start + escape.n_decoded, self->below->start + at };
          g_array_append_val (self->edits, edit);
          for (guint i = 0; i < escape.n_decoded; i++)
            out[length++] = escape.decoded[i];
          copied = at + escape.length;
        }
      const gsize from = MAX (copied, at + 1);
      for (guint i = 0; i < G_N_ELEMENTS (next); i++)
        if (next[i] < from)
          next[i] = find_byte (source, from, starts[i]);
    }
  memcpy (out + length, source->str + copied, at - copied);
  g_string_truncate (self->text, length + at - copied);
  self->consumed = self->below->start + at;
}

gsize
c3_layer_count_shared (const C3Layer *self)
{
  if (self->below == NULL || self->consumed < self->below->start + self->below->text->len)
    return 0;
  const guint64 edited =
      self->edits->len > 0 ? g_array_index (self->edits, Edit, self->edits->len - 1).end : 0;
  return self->start + self->text->len - MAX (edited, self->start);
}

static guint
count_edits_before (const C3Layer *self, guint64 offset, gboolean is_end)
{
  guint low = 0;
  for (guint high = self->edits->len; low < high;)
    {
      const guint middle = (low + high) / 2;
      const Edit *edit = &g_array_index (self->edits, Edit, middle);
      if (is_end ? edit->start < offset : edit->end <= offset)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

/* It counts back from the next edit, so the earlier ones can be forgotten. */
guint64
c3_layer_locate (const C3Layer *self, guint64 offset, gboolean is_end)
{
  const guint index = count_edits_before (self, offset, is_end);
  if (index == self->edits->len)
    return self->consumed - (self->start + self->text->len - offset);
  const Edit *next = &g_array_index (self->edits, Edit, index);
  return next->start_below - (next->start - MIN (offset, next->start));
}

void
c3_layer_forget (C3Layer *self, guint64 offset)
{
  /* Moving the rest must cost no more than what is dropped. */
  const gsize unneeded = offset - self->start;
  if (unneeded < C3_ESCAPE_REACH + self->text->len / 2)
    return;
  const gsize length = unneeded - C3_ESCAPE_REACH;
  g_string_erase (self->text, 0, (gssize) length);
  self->start += length;
  self->cursor.at -= length;
  g_array_remove_range (self->edits, 0, count_edits_before (self, self->start, FALSE));
}
