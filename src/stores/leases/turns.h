/* The projects in which a holder has leases that end with its turn. An agent's last event tells only where it
 * stands by then. The notes are in ~/.c3/run/turns/, one file for each holder. */
#pragma once

#include "stores/leases/lease.h"

gboolean c3_turn_note (const char *home, const C3Holder *holder, const char *root, GError **error);
/* The roots noted, each once. */
GPtrArray *c3_turn_list (const char *home, const C3Holder *holder);
/* Also removes the old notes of agents that never ended their turn. */
void c3_turn_forget (const char *home, const C3Holder *holder);
