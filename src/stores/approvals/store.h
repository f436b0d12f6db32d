/* The requests of all projects, in one bounded file under ~/.c3/requests/. @home is the real home folder. */
#pragma once

#include "base/file.h"
#include "policy/config/config.h"
#include "stores/approvals/request.h"

#define C3_REQUESTS_FOLDER C3_STATE_FOLDER "/requests"
#define C3_REQUEST_WAIT_S 3600
#define C3_REQUEST_ANSWER_S 600

/* Makes the folder, and returns the descriptor that holds its lock, or -1. */
C3Fd c3_requests_lock (const char *home, GError **error);

/* C3Request, oldest first, without those that have expired. Takes no lock and writes nothing. */
GPtrArray *c3_requests_list (const char *home, GError **error);
/* The one with @id, in any letter case, or NULL. */
C3Request *c3_requests_find (const GPtrArray *requests, const char *id);
/* The holder's request in @state that covers @question, or NULL. */
const C3Request *c3_requests_find_cover (const GPtrArray *requests, const char *holder, C3RequestState state,
                                         const C3Question *question);

/* Returns the id of the holder's waiting request for these questions, which is filed if there is none. The
 * draft's id, state and times are ignored. A damaged file is replaced: that takes approvals away, no more. */
char *c3_requests_file (const char *home, const C3Request *draft, GError **error);
/* Returns the request in its new state. One that is unknown or has expired is C3_ERROR_REFUSED. */
C3Request *c3_requests_answer (const char *home, const char *id, C3RequestState state, GError **error);
gboolean c3_requests_fail_unknown (const char *id, GError **error);
