#include "shell/eval/stream.h"

#include <string.h>

typedef struct Piece
{
  struct Piece *next;
  C3Producer produce;
  gconstpointer data;
} Piece;

struct C3Stream
{
  C3Shell *shell;
  const char *text; /* Worked out, and not yet read. */
  Piece *pending;
  Piece *last;
};

C3Stream *
c3_stream_new (C3Shell *shell)
{
  C3Stream *self = C3_ARENA_NEW (shell->arena, C3Stream);
  *self = (C3Stream){ shell, "" };
  return self;
}

void
c3_stream_add (C3Stream *self, C3Producer produce, gconstpointer data)
{
  if (self == NULL)
    return;
  Piece *piece = C3_ARENA_NEW (self->shell->arena, Piece);
  *piece = (Piece){ NULL, produce, data };
  *(self->pending != NULL ? &self->last->next : &self->pending) = piece;
  self->last = piece;
}

static void
produce_text (gconstpointer text, GString *out)
{
  g_string_append (out, text);
}

void
c3_stream_add_text (C3Stream *self, const char *text)
{
  c3_stream_add (self, produce_text, text);
}

static void
produce_stream (gconstpointer other, GString *out)
{
  g_string_append (out, c3_stream_peek ((C3Stream *) other));
}

void
c3_stream_add_stream (C3Stream *self, const C3Stream *other)
{
  c3_stream_add (self, produce_stream, other);
}

const char *
c3_stream_peek (C3Stream *self)
{
  if (self == NULL)
    return C3_UNKNOWN "\n";
  if (self->pending == NULL)
    return self->text;

  C3Shell *shell = self->shell;
  if (++shell->depth > C3_MAX_NESTING)
    c3_shell_exceed_nesting (shell);
  GString *text = g_string_new (self->text);
  for (const Piece *piece = g_steal_pointer (&self->pending);
       piece != NULL && c3_shell_step (shell) && c3_shell_has_room (shell, text); piece = piece->next)
    piece->produce (piece->data, text);
  shell->depth--;
  return self->text = c3_arena_take (shell->arena, g_string_free (text, FALSE));
}

const char *
c3_stream_read_line (C3Stream *self)
{
  const char *text = c3_stream_peek (self);
  if (self == NULL || *text == '\0')
    return self == NULL ? C3_UNKNOWN : NULL;
  const gsize length = strcspn (text, "\n");
  self->text = text + length + (text[length] == '\n');
  self->shell->n_lines_read++;
  return c3_arena_copy (self->shell->arena, text, length);
}
