/* A mount covers only what exists. So what would make git run code, and has turned up by the end of a run, is
 * set aside then. It is renamed and not deleted, as a person outside may have made it. */
#pragma once

#include "sandbox/launch/backend.h"

typedef struct C3Leftovers C3Leftovers;

/* Notes what is there before the run. @places are the paths of the plan's git_places. */
C3Leftovers *c3_leftovers_new (const char *const *places, GError **error);
void c3_leftovers_free (C3Leftovers *self);

/* For when no process of the run is left. @notices may be NULL. */
void c3_leftovers_set_aside (C3Leftovers *self, GArray *notices);
