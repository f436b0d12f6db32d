/* A bound host's response on its way to the run, redacted. A short one of known length is held until it is
 * whole, and so keeps a Content-Length. Any other goes on in chunks as it comes. */
#pragma once

#include "sandbox/proxy/program/inject.h"

typedef struct C3Response C3Response;

/* @message has its head. All that is given must outlive the response. */
C3Response *c3_response_new (const C3HttpMessage *message, const C3BoundRequest *request,
                             const C3Redactor *redactor, C3Peer *client, GError **error);
void c3_response_free (C3Response *self);

/* Takes the message's latest piece. */
gboolean c3_response_feed (C3Response *self, GError **error);
/* The server has no more for now: sends what should not wait. */
gboolean c3_response_pause (C3Response *self, GError **error);
/* The message has ended. *@keeps_alive says whether the client's connection can go on, and may be cleared. */
gboolean c3_response_finish (C3Response *self, gboolean *keeps_alive, GError **error);
/* Whether its head has been sent, after which a failure can only be told by cutting it off. Accepts NULL. */
gboolean c3_response_has_begun (const C3Response *self);
