/* What a session has changed, as its journal tells it. */
#pragma once

#include "stores/undo/record.h"
#include "stores/undo/store.h"

typedef struct
{
  const char *path; /* Absolute. */
  guint project_length;
  C3FileState first;  /* Before the session. */
  C3FileState before; /* What an undo goes back to: @first, unless @is_partial. */
  gint64 content;     /* Of @before. */
  C3FileState after;  /* Unknown while @is_open. */

  gboolean is_open;     /* The journal does not say yet what became of the latest call. */
  gboolean is_inferred; /* Nothing looked at the file right after that call. */
  gboolean is_doubtful; /* @after may be someone else's work. */
  gboolean is_partial;  /* Someone else changed it between two changes of the session. */

  guint32 call;        /* The latest. */
  guint32 found;       /* The text hash that it found, */
  guint32 announced;   /* and the one that it was to leave, or 0. */
  gint64 began_at;     /* When @before was seen. All four are in microseconds. */
  gint64 opened_at;    /* When it last became open. */
  gint64 announced_at; /* The latest call. */
  gint64 closed_at;
} C3Change;

/* Whether the session has left it other than it found it. */
gboolean c3_change_is_real (const C3Change *self);
gboolean c3_change_is_of_folder (const C3Change *self);
/* Notes that the file was in @state at @time, after the latest call. */
void c3_change_close (C3Change *self, const C3FileState *state, gint64 time, gboolean is_inferred);

typedef enum
{
  C3_CHANGE_CREATED,
  C3_CHANGE_MODIFIED,
  C3_CHANGE_DELETED,
  C3_N_CHANGE_KINDS,
} C3ChangeKind;

C3ChangeKind c3_change_get_kind (const C3Change *self);
/* In English, as a word that gettext knows. */
const char *c3_change_kind_name (C3ChangeKind kind);

typedef struct
{
  char *name;          /* As c3_undo_store_name(). */
  C3UndoHeader header; /* Its texts are NULL if it is damaged or not written yet. */
  char *damage;        /* A translated sentence, or NULL. Only the lines before the damage were read. */
  gboolean is_finished;
  gint64 time;        /* Of its latest call. */
  GPtrArray *changes; /* C3Change, by path, so that a folder comes before its files. */
  GHashTable *by_path;
  GString *text;
} C3Session;

/* Never NULL. A missing journal has no changes. */
C3Session *c3_session_load (const char *name);
void c3_session_free (C3Session *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Session, c3_session_free)

/* C3Session: all that the store has, the oldest first. What a journal leaves open is taken from the other
 * sessions and from the files as they are now. */
GPtrArray *c3_sessions_load (C3Policy *policy, GError **error);

/* C3Change: the real ones at or below one of the NULL-terminated absolute @paths. */
GPtrArray *c3_session_select (const C3Session *self, const char *const *paths);
/* For a damaged one: whether what could be read of it leaves that possible. */
gboolean c3_session_may_touch (const C3Session *self, const char *const *paths);
/* Those of @changes that a list shows: a folder that came or went with its files is left out. */
GPtrArray *c3_changes_without_parents (const GPtrArray *changes);
