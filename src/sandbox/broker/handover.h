/* Gets the filter's listener from the process that installs it to the broker. */
#pragma once

#include <glib.h>

/* Installs the filters, sends the listener over @channel, and keeps no copy. Async-signal-safe.
 * Returns NULL, or the name of the call that failed, with errno set. */
const char *c3_handover_send (int channel, gboolean traps_sockets);
/* -1 if the other side has ended without sending one. */
int c3_handover_receive (int channel);
