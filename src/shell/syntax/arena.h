/* Memory that lives as long as one judgement. Parse trees, values and states share their parts freely. */
#pragma once

#include <glib.h>

typedef struct C3Arena C3Arena;

C3Arena *c3_arena_new (void);
void c3_arena_free (C3Arena *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Arena, c3_arena_free)

/* Zeroed. */
gpointer c3_arena_alloc (C3Arena *self, gsize size);
#define C3_ARENA_NEW(arena, Type) ((Type *) c3_arena_alloc (arena, sizeof (Type)))

char *c3_arena_copy (C3Arena *self, const char *text, gsize length);
char *c3_arena_dup (C3Arena *self, const char *text);
/* Copies @text, and frees it. */
char *c3_arena_take (C3Arena *self, char *text);
char *c3_arena_concat (C3Arena *self, const char *first, const char *second, const char *third);
/* Frees @object with the arena, and returns it. */
gpointer c3_arena_own (C3Arena *self, gpointer object, GDestroyNotify destroy);
GArray *c3_arena_new_array (C3Arena *self, guint element_size);
/* Its keys are strings, which it does not free. */
GHashTable *c3_arena_new_table (C3Arena *self);

gsize c3_arena_get_size (const C3Arena *self);
