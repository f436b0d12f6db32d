/* A mount covers only what exists. So what would make git run code, and has turned up by the end of a run, is
 * set aside then. It is renamed and not deleted, as a person outside may have made it. */
#pragma once

#include "sandbox/launch/backend.h"

typedef struct C3Leftovers C3Leftovers;

/* The mark of what this run sets aside, and the kind and path of each of the plan's git_places. */
#define C3_LEFTOVERS_ORDERS_TYPE "(ua(yay))"
GVariant *c3_leftovers_make_orders (const C3Plan *plan);

/* Notes what is there before the run. */
C3Leftovers *c3_leftovers_new (GVariant *orders, GError **error);
void c3_leftovers_free (C3Leftovers *self);

/* For when no process of the run is left. A second call with the same orders leaves the work of the first.
 * @notices may be NULL. */
void c3_leftovers_set_aside (C3Leftovers *self, GArray *notices);
