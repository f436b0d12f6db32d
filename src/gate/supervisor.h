/* The gate of a sandboxed run, as the supervisor serves it to the hooks inside.
 *
 * The run's id comes in a variable, but the socket is looked for only in c3's own state, and an answer never
 * lifts a refusal: whoever sets the variable gains nothing. The supervisor in turn decides each access again,
 * and puts the run's identity in place of whatever session a hook names.
 */
#pragma once

#include "gate/gate.h"

#define C3_RUN_VARIABLE "C3_RUN"
#define C3_RUN_ID_LENGTH 16
#define C3_RUN_SOCKET_SUFFIX ".sock"
#define C3_SUPERVISOR_MAX_REQUEST (2 * C3_MIB)

char *c3_supervisor_socket_path (C3View *view, const char *run_id);

typedef struct
{
  const C3Caller *caller;
  /* Leases are taken only in this project, as a run can plant links in a .c3/ of its own making. May be NULL.
   */
  const char *lease_root;
  void (*on_refusal) (const C3Decision *decision, gpointer data);
  gpointer data;
  /* `c3 secrets set` can change a file only through an errand, which asks. So a hook need not ask too. */
  gboolean asks_about_orders;
  int connection; /* Of the request at hand. A wait ends when the hook hangs up. */
} C3Supervisor;

/* The size of the request that @data starts: 0 while that is not known, -1 when it is no request. */
gssize c3_supervisor_measure (const guint8 *data, gsize length);
/* Whether a whole request asks for an errand, which is not the gate's to serve. */
gboolean c3_supervisor_wants_errand (const guint8 *data);
/* The reply to one whole request. Any thread may call it. */
GBytes *c3_supervisor_answer (const C3Supervisor *self, const guint8 *data, gsize length);
