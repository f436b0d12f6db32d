/* Plain TCP from a run that has a network of its own to a port of this machine. */
#pragma once

#include "base/file.h"

/* Takes @socket, which listens in the run's network. For as long as the process lasts, each connection to it
 * is joined to the same address and port of this machine. */
void c3_forward_start (C3Fd socket);
