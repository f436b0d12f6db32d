/* The stage that saves a file before it changes, and later notes what the session has left in it.
 * One saver serves one hook call, one MCP call or one whole run. Any thread may call it. */
#pragma once

#include "gate/preview.h"
#include "stores/undo/state.h"

typedef struct C3Saver C3Saver;

typedef struct
{
  const char *session; /* It and the next must outlive the saver. */
  const char *client;
  const char *call_id; /* The client's name for the call, which its hook after the call repeats. Or NULL. */
  gint64 deadline;     /* As g_get_monotonic_time(). 0: none. */
  gboolean takes_any_project; /* Else only that of the working directory. */
  const C3Opener *opener;     /* For the project's files. May be NULL. */
  C3CallText text;            /* Of a hook's call. It tells the call's work from a later edit. */
} C3SaverOptions;

/* Touches nothing yet. */
C3Saver *c3_saver_new (const C3SaverOptions *options);
void c3_saver_free (C3Saver *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Saver, c3_saver_free)

/* Makes the store's folder, so that a back end that covers only the names that exist can hide it. */
void c3_saver_make_folder (C3Policy *policy);

/* The repositories at or below the absolute @folder are being deleted file by file, so git's own files there
 * count as work from now on. */
void c3_saver_include_history (C3Saver *self, const char *folder);

/* For a broker's worker, which may not open the store. Returns whether an allowed access can go on without
 * c3_saver_save(), as it needs no saving, or has been saved here. @self may be NULL. */
gboolean c3_saver_save_quickly (C3Saver *self, C3Policy *policy, const C3Decision *decision);
/* Saves what the @decisions (C3Decision) of one call would change. Returns those for which something would be
 * lost for good. @warning gets the first cause that a person should know of. */
GPtrArray *c3_saver_save (C3Saver *self, C3Policy *policy, const GPtrArray *decisions, GError **warning);

/* For a broker, at a moment when it is in the middle of no call: all that was saved so far has been changed,
 * except through descriptors. */
guint64 c3_saver_mark (C3Saver *self);
/* Notes what is in the files from before @mark that nobody has open for writing. */
void c3_saver_note_idle (C3Saver *self, guint64 mark);
/* Whether it has files to note. */
gboolean c3_saver_is_waiting (C3Saver *self);

/* The hook call with the same id is over. Without an id it notes those of the session's files that have
 * changed. */
gboolean c3_saver_end_call (C3Saver *self, C3Policy *policy, GError **error);
gboolean c3_saver_end_turn (C3Saver *self, C3Policy *policy, GError **error);
/* The run or the MCP call is over. Fails with a summary if any of its files could not be saved. */
gboolean c3_saver_finish (C3Saver *self, GError **error);
