/* Which of a repository's commits came from a run, and which from outside. It is a file in ~/.c3 that all
 * runs share and that only grows: see docs/git.md. Safe from any thread. A NULL one knows nothing, and what
 * it is told is lost. */
#pragma once

#include "git/objects.h"

typedef struct C3Provenance C3Provenance;

/* An id that a ref has held. */
typedef struct
{
  char id[C3_GIT_ID_SIZE];
  gboolean is_from_run;
} C3Tip;

/* @folder is the common git folder. A ".git" need not exist yet. */
C3Provenance *c3_provenance_open (const char *home, const char *folder, GError **error);
/* It ends what c3_provenance_begin_run() has begun. */
void c3_provenance_close (C3Provenance *self);

/* A run is about to start. Each id that turns up from now on counts as a run's, until the last run has ended,
 * or, if c3 is killed, until the next one has. */
void c3_provenance_begin_run (C3Provenance *self);
/* Notes where the refs stand now. */
void c3_provenance_note_refs (C3Provenance *self);

/* C3Tip, oldest first, and each id once. */
GArray *c3_provenance_list_tips (C3Provenance *self);

/* A fact is any text that later runs may rely on. Only its digest is kept. */
void c3_provenance_add_fact (C3Provenance *self, const char *fact);
gboolean c3_provenance_has_fact (C3Provenance *self, const char *fact);
