/* The clones and worktrees made during the run. Safe from any thread; past a limit it exempts less. */
#pragma once

#include "sandbox/launch/backend.h"

typedef struct C3Clones C3Clones;

C3Clones *c3_clones_new (void);
void c3_clones_free (C3Clones *self);

void c3_clones_add (C3Clones *self, const char *folder);
/* The folder @from is now @to, or is gone when that is NULL. Whatever was at @to is gone. */
void c3_clones_move (C3Clones *self, const char *from, const char *to);

/* How many components of @path lie below the outermost clone that it is in, or -1. */
int c3_clones_count_below (C3Clones *self, const char *path);
/* Whether @path is in a clone or holds one. */
gboolean c3_clones_touch (C3Clones *self, const char *path);

/* Git reads back what it checks out. A file that the run has made holds nothing that the run did not know,
 * until someone changes it. */
void c3_clones_add_own_file (C3Clones *self, int fd);
gboolean c3_clones_is_own_file (C3Clones *self, const char *path);
/* Tells the file from every other. NULL if it has changed since it was first written. As for statx(). */
char *c3_identify_new_file (int at, const char *path, int flags);

/* The run may write @path, although @rule protects it. */
void c3_clones_note_protected (C3Clones *self, const char *path, const char *rule);
/* Adds a notice for each such file that is still there. For when the run has ended. */
void c3_clones_report (C3Clones *self, GArray *notices);
