#pragma once

#include <glib.h>

/* Sends @first to @server, and then copies bytes both ways, untouched, until both sides have ended. */
void c3_tunnel_relay (int client, int server, const GString *first);
