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

/* Moves each offset over any text. One star stops at a slash, and two do not. Two and a slash take nothing,
 * or a text that ends in a slash. */
static void
spread_stars (Offsets *self, gsize token_length)
{
  const char *end = self->name + self->length;
  gboolean is_spreading = FALSE;
  for (const char *at = self->name + self->first; at < end;)
    {
      const gboolean is_slash = *at == '/';
      is_spreading = (is_spreading || self->live[at - self->name]) && (token_length > 1 || !is_slash);
      next_char (&at, end);
      self->live[at - self->name] |= is_spreading && (token_length < 3 || is_slash);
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
      if ((*token != '?' && *token != '[') || *at == '/')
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
  if (token[0] == '*' && token[1] == '*')
    return token + 2 + (token[2] == '/');
  return token + MAX (strcspn (token, "*?["), 1);
}

static gboolean
follow (Offsets *self, const char *glob)
{
  for (const char *token = glob, *end; *token != '\0'; token = end)
    {
      end = token_end (token);
      if (*token == '*')
        spread_stars (self, end - token);
      else if (!advance (self, token, end))
        return FALSE;
    }
  return TRUE;
}

gboolean
c3_segment_matches (const char *segment, const char *name, gsize length)
{
  guint8 usual[256] = { 0 };
  g_autofree guint8 *large = length >= sizeof usual ? g_malloc0 (length + 1) : NULL;
  Offsets offsets = { name, length, large != NULL ? large : usual, 0, 0 };
  offsets.live[0] = TRUE;
  return follow (&offsets, segment) && offsets.live[length];
}

gboolean
c3_segment_has_double_star (const char *segment)
{
  for (const char *token = segment; *token != '\0'; token = token_end (token))
    if (token[0] == '*' && token[1] == '*')
      return TRUE;
  return FALSE;
}

int
c3_segments_match_across (const char *glob, const C3Key *key, guint first, guint limit, guint min_depth)
{
  g_autoptr (GString) path = g_string_new (NULL);
  for (guint i = first; i < c3_key_get_depth (key); i++)
    {
      gsize length = 0;
      const char *name = c3_key_get_component (key, i, &length);
      g_string_append_len (i > first ? g_string_append_c (path, '/') : path, name, (gssize) length);
    }

  g_autofree guint8 *live = g_malloc0 (path->len + 1);
  Offsets offsets = { path->str, path->len, live, 0, 0 };
  for (gsize start = 0, i = first; start < path->len && i < limit; i++)
    {
      mark (&offsets, start);
      start += strcspn (path->str + start, "/") + 1;
    }
  if (!follow (&offsets, glob))
    return -1;

  for (gsize end = 0, depth = first + 1; end < path->len; end++, depth++)
    {
      end += strcspn (path->str + end, "/");
      if (live[end] && depth >= min_depth)
        return (int) depth;
    }
  return -1;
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
