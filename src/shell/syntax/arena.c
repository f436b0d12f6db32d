#include "shell/syntax/arena.h"

#include "base/file.h"

#include <string.h>

/* ASan knows only the blocks, so it is told which bytes are given out, and a gap follows each piece. */
#if defined(__SANITIZE_ADDRESS__) || g_macro__has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define GAP 8
#else
#define ASAN_POISON_MEMORY_REGION(start, size)
#define ASAN_UNPOISON_MEMORY_REGION(start, size)
#define GAP 0
#endif

#define SMALLEST_BLOCK (4 * C3_KIB)
#define LARGEST_BLOCK (256 * C3_KIB)

typedef struct Owned
{
  struct Owned *next;
  gpointer object;
  GDestroyNotify destroy;
} Owned;

struct C3Arena
{
  GSList *blocks;
  Owned *owned;
  char *free_space;
  gsize n_free;
  gsize size;
};

C3Arena *
c3_arena_new (void)
{
  return g_new0 (C3Arena, 1);
}

void
c3_arena_free (C3Arena *self)
{
  if (self == NULL)
    return;
  for (const Owned *owned = self->owned; owned != NULL; owned = owned->next)
    owned->destroy (owned->object);
  g_slist_free_full (self->blocks, g_free);
  g_free (self);
}

static gpointer
add_block (C3Arena *self, gsize size)
{
  self->blocks = g_slist_prepend (self->blocks, g_malloc (size));
  self->size += size;
  ASAN_POISON_MEMORY_REGION (self->blocks->data, size);
  return self->blocks->data;
}

static gpointer
reserve (C3Arena *self, gsize size)
{
  if (size > SMALLEST_BLOCK)
    return add_block (self, size);
  if (size > self->n_free)
    {
      self->n_free = CLAMP (self->size, SMALLEST_BLOCK, LARGEST_BLOCK);
      self->free_space = add_block (self, self->n_free);
    }
  self->n_free -= size;
  self->free_space += size;
  return self->free_space - size;
}

gpointer
c3_arena_alloc (C3Arena *self, gsize size)
{
  gpointer piece = reserve (self, (MAX (size, 1) + GAP + sizeof (gint64) - 1) & ~(sizeof (gint64) - 1));
  ASAN_UNPOISON_MEMORY_REGION (piece, size);
  return memset (piece, 0, size);
}

char *
c3_arena_copy (C3Arena *self, const char *text, gsize length)
{
  return memcpy (c3_arena_alloc (self, length + 1), text, length);
}

char *
c3_arena_dup (C3Arena *self, const char *text)
{
  return c3_arena_copy (self, text, strlen (text));
}

char *
c3_arena_take (C3Arena *self, char *text)
{
  char *copy = c3_arena_dup (self, text);
  g_free (text);
  return copy;
}

char *
c3_arena_concat (C3Arena *self, const char *first, const char *second, const char *third)
{
  char *text = c3_arena_alloc (self, strlen (first) + strlen (second) + strlen (third) + 1);
  g_stpcpy (g_stpcpy (g_stpcpy (text, first), second), third);
  return text;
}

gpointer
c3_arena_own (C3Arena *self, gpointer object, GDestroyNotify destroy)
{
  Owned *owned = C3_ARENA_NEW (self, Owned);
  *owned = (Owned){ self->owned, object, destroy };
  self->owned = owned;
  return object;
}

GArray *
c3_arena_new_array (C3Arena *self, guint element_size)
{
  return c3_arena_own (self, g_array_new (FALSE, FALSE, element_size), (GDestroyNotify) g_array_unref);
}

GHashTable *
c3_arena_new_table (C3Arena *self)
{
  return c3_arena_own (self, g_hash_table_new (g_str_hash, g_str_equal), (GDestroyNotify) g_hash_table_unref);
}

gsize
c3_arena_get_size (const C3Arena *self)
{
  return self->size;
}
