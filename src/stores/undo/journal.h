/* Adding to a session's journal and data. Several processes may do so at once, each with one of these. */
#pragma once

#include "stores/undo/record.h"
#include "stores/undo/store.h"

typedef struct C3Journal C3Journal;

/* Touches nothing yet. @undone is the session that this one undoes, or NULL. */
C3Journal *c3_journal_new (const C3UndoStore *store, const char *session, const char *client,
                           const char *undone);
void c3_journal_free (C3Journal *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Journal, c3_journal_free)

/* Notes that the file of a measured @look is about to change, and keeps its content. On failure it is still
 * noted, without one. @record gives the project, the call and what it announces. With @trusts_git it need not
 * copy what git holds. Other processes wait from now until the next commit. */
gboolean c3_journal_save (C3Journal *self, const C3Look *look, C3UndoRecord record, gboolean trusts_git,
                          GError **error);
/* Saves and commits at once, but only where that takes no more than a line in a journal that is open. That
 * holds for a missing name, a folder, and a file that is as the session left it. Returns whether it has. */
gboolean c3_journal_save_line (C3Journal *self, const C3Look *look, C3UndoRecord record);
/* Notes anything else. */
void c3_journal_add (C3Journal *self, C3RecordKind kind, const char *path, const C3FileState *state);
/* Writes all that was noted, or none of it. */
gboolean c3_journal_commit (C3Journal *self, GError **error);
