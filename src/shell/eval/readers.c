#include "shell/eval/readers.h"

#include "shell/eval/run.h"

typedef struct C3Reader
{
  struct C3Reader *next;
  C3ShellState state;
  C3Io io;
  const C3Node *body;
} C3Reader;

C3Stream *
c3_add_reader (const C3ShellState *state, C3Stream *output, const C3Node *body)
{
  C3Shell *shell = state->place.shell;
  C3Reader *reader = C3_ARENA_NEW (shell->arena, C3Reader);
  *reader = (C3Reader){ shell->readers, *state, { c3_stream_new (shell), output }, body };
  shell->readers = reader;
  return reader->io.input;
}

void
c3_run_readers (C3Reader **readers, const C3Reader *outer)
{
  while (*readers != outer)
    {
      const C3Reader *reader = *readers;
      *readers = reader->next;
      /* A program may write to it in ways that c3 does not follow. */
      c3_stream_add_text (reader->io.input, "\n" C3_UNKNOWN "\n");
      c3_run_subshell (&reader->state, &reader->io, reader->body);
    }
}

void
c3_keep_reader (C3Shell *shell, const C3Stream *output)
{
  C3Reader *reader = shell->readers;
  if (reader == NULL || reader->io.input != output)
    return;
  shell->readers = reader->next;
  reader->next = shell->lasting_readers;
  shell->lasting_readers = reader;
}

C3Stream *
c3_get_lasting_output (const C3Shell *shell)
{
  return shell->lasting_readers != NULL ? shell->lasting_readers->io.input : NULL;
}
