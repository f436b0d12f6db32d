#include "policy/glob/key.h"

#include <string.h>

typedef struct
{
  gsize end;       /* Of this many components, in the text. */
  C3Sketch sketch; /* Of this many components. */
} Level;

struct C3Key
{
  GString *text; /* The components, with nothing between them. */
  Level *levels; /* depth + 1 of them. */
  guint depth;
  guint capacity;
};

static void
add_trigram (C3Sketch *self, guint32 window)
{
  const guint32 bit = ((window & 0xffffff) * 0x9e3779b1U) >> 24;
  self->bits[bit / 64] |= G_GUINT64_CONSTANT (1) << (bit % 64);
}

void
c3_sketch_add (C3Sketch *self, const char *run, gsize length, gboolean at_start, gboolean at_end)
{
  guint32 window = at_start ? '/' : 0;
  gsize seen = at_start ? 1 : 0;
  for (gsize i = 0; i < length; i++)
    {
      window = window << 8 | (guchar) run[i];
      if (++seen >= 3)
        add_trigram (self, window);
    }
  if (at_end && seen >= 2)
    add_trigram (self, window << 8 | '/');
}

static void
push (C3Key *self, const char *name, gsize length)
{
  if (self->depth + 2 > self->capacity)
    {
      self->capacity *= 2;
      self->levels = g_renew (Level, self->levels, self->capacity);
    }
  Level level = self->levels[self->depth];
  self->text->len = level.end;
  c3_fold_append (self->text, name, length);
  c3_sketch_add (&level.sketch, self->text->str + level.end, self->text->len - level.end, TRUE, TRUE);
  level.end = self->text->len;
  self->levels[++self->depth] = level;
}

void
c3_key_set (C3Key *self, const char *path)
{
  self->depth = 0;
  while (*path == '/' && path[1] != '\0')
    {
      const gsize length = strcspn (++path, "/");
      push (self, path, length);
      path += length;
    }
}

C3Key *
c3_key_new (const char *path)
{
  C3Key *self = g_new0 (C3Key, 1);
  self->text = g_string_new (NULL);
  self->capacity = 8;
  self->levels = g_new0 (Level, self->capacity);
  c3_key_set (self, path);
  return self;
}

void
c3_key_free (C3Key *self)
{
  if (self == NULL)
    return;
  g_string_free (self->text, TRUE);
  g_free (self->levels);
  g_free (self);
}

void
c3_key_descend (C3Key *self, guint depth, const char *name)
{
  self->depth = depth;
  push (self, name, strlen (name));
}

guint
c3_key_get_depth (const C3Key *self)
{
  return self->depth;
}

const C3Sketch *
c3_key_get_sketch (const C3Key *self)
{
  return &self->levels[self->depth].sketch;
}

const char *
c3_key_get_component (const C3Key *self, guint index, gsize *length)
{
  *length = self->levels[index + 1].end - self->levels[index].end;
  return self->text->str + self->levels[index].end;
}

guint
c3_key_shared_depth (const C3Key *a, const C3Key *b)
{
  guint depth = 0;
  for (; depth < MIN (a->depth, b->depth); depth++)
    {
      const gsize start = a->levels[depth].end;
      const gsize end = a->levels[depth + 1].end;
      if (end != b->levels[depth + 1].end
          || memcmp (a->text->str + start, b->text->str + start, end - start) != 0)
        break;
    }
  return depth;
}
