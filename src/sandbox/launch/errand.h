/* A `c3 secrets` command that a process outside carries out for a program in a run.
 *
 * The supervisor only starts that process, as `c3 run` with the run's own flags, and leaves the connection to
 * it. The program then sends its order and its three standard streams, and gets an exit status back.
 * Meanwhile it may send the number of a signal. When either side goes away, the other ends too.
 */
#pragma once

#include "base/file.h"
#include "gate/gate.h"
#include "sandbox/plan/plan.h"
#include "secrets/order.h"

/* As in `c3 run --errand=SESSION CLIENT TMPDIR FLAG...`, with the connection as standard input. */
#define C3_ERRAND_OPTION "--errand"

/* The supervisor's side. @flags are those of `c3 run`, and end in NULL. */
gboolean c3_errand_start (int connection, const C3Caller *caller, const C3Plan *plan,
                          const char *const *flags, GError **error);

/* The program's side. The first sends the order, and the second waits for the status, which is -1 if none
 * comes. */
gboolean c3_errand_send (int connection, const C3Order *order, const int stdio[3], GError **error);
int c3_errand_await (int connection, GError **error);

/* The errand's side. It takes the program's streams as its own, and returns the connection, or -1. */
C3Fd c3_errand_receive (C3Order *order);
void c3_errand_conclude (int connection, int status);
