#pragma once

#include "sandbox/proxy/program/peer.h"
#include "secrets/redactor.h"

/* Carries an open WebSocket until either side ends. The server's messages are redacted, and the client's
 * bytes go on untouched. A frame that cannot be searched, such as a compressed one, ends it. */
void c3_websocket_relay (C3Peer *client, C3Peer *server, const C3Redactor *redactor);
