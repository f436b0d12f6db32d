/* One line of a session's journal. docs/undo.md has the format. */
#pragma once

#include "stores/undo/state.h"

/* Where a content is, if not at an offset in the session's data file. */
#define C3_CONTENT_NOWHERE (-1)
#define C3_CONTENT_IN_GIT (-2)

typedef enum
{
  C3_RECORD_BEFORE = 'B',   /* The path is about to be changed. */
  C3_RECORD_AFTER = 'A',    /* What the session has left there. */
  C3_RECORD_TURN_END = 'T', /* What is there at the end of a turn, which is most likely the same. */
  C3_RECORD_FINISHED = 'F', /* An undo has done all that it could. It has no path. */
} C3RecordKind;

typedef struct
{
  C3RecordKind kind;
  const char *path;
  C3FileState state;
  gint64 time; /* In microseconds. */
  /* These count only before a change. */
  guint project_length; /* How much of @path names the project. */
  guint32 call;         /* Tells the hook call from others, or is 0. */
  gint64 content;
  guint32 announced; /* The text hash of what the call says it will leave, or 0 if that is unknown. */
} C3UndoRecord;

/* The first line. */
typedef struct
{
  char *session;
  char *client;
  char *undone; /* The session that this one undoes, or "". */
} C3UndoHeader;

void c3_undo_header_clear (C3UndoHeader *self);

/* Both append a line with its newline. */
void c3_undo_header_format (const C3UndoHeader *self, GString *out);
void c3_undo_record_format (const C3UndoRecord *self, GString *out);

/* Both take a line without its newline, and write into it. The record's path then points into it. */
gboolean c3_undo_header_parse (C3UndoHeader *self, char *line, GError **error);
gboolean c3_undo_record_parse (C3UndoRecord *self, char *line);
