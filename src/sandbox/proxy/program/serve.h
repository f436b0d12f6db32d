#pragma once

#include "sandbox/launch/listener.h"

/* A C3Service's serve(), for a C3ProxyContext. */
void c3_proxy_serve_connection (const C3Connection *connection, gpointer data);
