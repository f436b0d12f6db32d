/* The folder of the undo store, with a journal and a data file for each session, and its limits. */
#pragma once

#include "policy/policy.h"

#define C3_UNDO_FOLDER C3_STATE_FOLDER "/undo"
#define C3_JOURNAL_SUFFIX ".journal"
#define C3_DATA_SUFFIX ".data"

typedef struct
{
  char *folder;
  gint64 max_bytes;
  gint64 max_age_s;
} C3UndoStore;

/* Touches nothing. */
C3UndoStore c3_undo_store_locate (C3Policy *policy);
void c3_undo_store_clear (C3UndoStore *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3UndoStore, c3_undo_store_clear)

/* The path of a session's two files, without their suffixes. */
char *c3_undo_store_name (const C3UndoStore *self, const char *session);
/* Those paths for the sessions that have not expired, the oldest first. */
GPtrArray *c3_undo_store_list (const C3UndoStore *self, GError **error);

/* Removes the sessions that have expired, and then the oldest until @needed more bytes fit. It leaves the
 * NULL-terminated paths @spared, and any that is being written. Returns how many bytes are then free. */
gint64 c3_undo_store_make_room (const C3UndoStore *self, gint64 needed, const char *const *spared);
