/* Putting a session's files back. */
#pragma once

#include "stores/undo/journal.h"
#include "stores/undo/session.h"

typedef enum
{
  C3_STEP_READY,
  C3_STEP_DONE,
  C3_STEP_NEEDLESS, /* It is as it was before. */
  C3_STEP_KEPT,     /* A new folder that also holds what the session is not known to have made. */
  /* The rest are skipped. */
  C3_STEP_CHANGED_SINCE,
  C3_STEP_UNSAVED,
  C3_STEP_DENIED, /* A rule now denies the file, so the store may not hold what an undo would replace. */
  C3_STEP_LEASED,
  C3_STEP_FAILED,
  C3_N_STEP_STATES,
} C3StepState;

typedef struct
{
  const C3Change *change;
  C3StepState state;
  char *problem; /* With C3_STEP_FAILED, a translated text. With C3_STEP_LEASED, the holder. */
  struct stat info;
  C3FileState now;
} C3UndoStep;

#define C3_STEP_AT(steps, index) (&g_array_index ((steps), C3UndoStep, (index)))

/* C3UndoStep: one for each of @changes (C3Change, by path), from the files as they are now. With @forces, a
 * file that someone has changed since is ready too. */
GArray *c3_undo_plan (const GPtrArray *changes, gboolean forces);

/* Saves the present files in @journal, and then takes the steps that are ready. Each file is replaced at
 * once. Fails, with nothing changed, only if the journal cannot be written. */
gboolean c3_undo_perform (GArray *steps, const C3Session *session, C3Journal *journal, C3Policy *policy,
                          GError **error);

/* What the file held before @change, checked against its digest. */
GString *c3_undo_read_before (const C3Session *session, const C3Change *change, GError **error);
