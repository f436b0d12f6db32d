#include "policy/glob/segment.h"

#include <string.h>

#define FIRST_RAW_BYTE 0x110000 /* Bytes that are not UTF-8 count as characters past Unicode's end. */

static gboolean
is_negated (const char *open)
{
  return open[1] == '!' || open[1] == '^';
}

const char *
c3_segment_class_end (const char *open)
{
  const char *at = open + 1 + is_negated (open);
  at += *at == ']';
  at += strcspn (at, "]/");
  return *at == ']' ? at + 1 : NULL;
}

static gunichar
next_char (const char **at, const char *end)
{
  const guchar first = **at;
  const gunichar c = first < 0x80 ? first : g_utf8_get_char_validated (*at, end - *at);
  if (c >= FIRST_RAW_BYTE)
    {
      (*at)++;
      return FIRST_RAW_BYTE + first;
    }
  *at = g_utf8_next_char (*at);
  return c;
}

static gboolean
class_holds (const char *open, const char *end, gunichar c)
{
  const char *close = end - 1;
  for (const char *at = open + 1 + is_negated (open); at < close;)
    {
      const gunichar low = next_char (&at, close);
      gunichar high = low;
      if (*at == '-' && at + 1 < close)
        {
          at++;
          high = next_char (&at, close);
        }
      if (c >= low && c <= high)
        return !is_negated (open);
    }
  return is_negated (open);
}

/* Every offset in the name that the glob so far can end at. Tracking them all at once takes the place of
 * backtracking. */
typedef struct
{
  const char *name;
  gsize length;
  guint8 *live; /* length + 1 flags. */
  gsize first;
  gsize last;
} Offsets;

static void
spread_star (Offsets *self)
{
  const char *end = self->name + self->length;
  for (const char *at = self->name + self->first; at < end;)
    {
      next_char (&at, end);
      self->live[at - self->name] = TRUE;
    }
  self->last = self->length;
}

static void
mark (Offsets *self, gsize offset)
{
  self->live[offset] = TRUE;
  self->first = MIN (self->first, offset);
  self->last = MAX (self->last, offset);
}

/* Moves each offset over a "?", a class or literal text. Returns whether any is left. */
static gboolean
advance (Offsets *self, const char *token, const char *token_end)
{
  const gsize token_length = token_end - token;
  const gsize first = self->first;
  gsize offset = self->last + 1;
  self->first = G_MAXSIZE;
  self->last = 0;
  /* Backwards, so that an offset just marked is not moved again. */
  while (offset-- > first)
    {
      const gboolean was_live = self->live[offset];
      self->live[offset] = FALSE;
      if (!was_live || offset == self->length)
        continue;

      const char *at = self->name + offset;
      /* Serves a class too, which also matches its own text: "app/[id]" is a real folder name. */
      if (token_length <= self->length - offset && memcmp (at, token, token_length) == 0)
        mark (self, offset + token_length);
      if (*token != '?' && *token != '[')
        continue;
      const gunichar c = next_char (&at, self->name + self->length);
      if (*token == '?' || class_holds (token, token_end, c))
        mark (self, at - self->name);
    }
  return self->first != G_MAXSIZE;
}

static const char *
token_end (const char *token)
{
  if (*token == '[')
    return c3_segment_class_end (token);
  return token + MAX (strcspn (token, "*?["), 1);
}

gboolean
c3_segment_matches (const char *segment, const char *name, gsize length)
{
  guint8 usual[256] = { 0 };
  g_autofree guint8 *large = length >= sizeof usual ? g_malloc0 (length + 1) : NULL;
  Offsets offsets = { name, length, large != NULL ? large : usual, 0, 0 };
  offsets.live[0] = TRUE;

  for (const char *token = segment; *token != '\0'; token = token_end (token))
    if (*token == '*')
      spread_star (&offsets);
    else if (!advance (&offsets, token, token_end (token)))
      return FALSE;
  return offsets.live[length];
}

void
c3_segment_sketch (const char *segment, C3Sketch *sketch)
{
  for (const char *token = segment, *end; *token != '\0'; token = end)
    {
      end = token_end (token);
      if (strchr ("*?[", *token) == NULL)
        c3_sketch_add (sketch, token, end - token, token == segment, *end == '\0');
    }
}
