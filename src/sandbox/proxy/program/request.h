/* Reading what a client asks of the egress proxy. Nothing here touches the network. */
#pragma once

#include "policy/config/host.h"

typedef struct
{
  C3Host host;
  GString *forwarded; /* The head to send on, or NULL for CONNECT. */
  gboolean is_npms;   /* It has C3_PROXY_NPM_LOGIN. */
} C3ProxyRequest;

/* A C3Service's measure(). */
gssize c3_proxy_measure (const guint8 *bytes, gsize length);
/* Reads "CONNECT host:port" or "METHOD http://host/path", and its headers. */
gboolean c3_proxy_request_parse (const char *head, gsize length, C3ProxyRequest *request);
/* Makes a forwarded @head one for the next proxy, with the header lines @login. */
void c3_proxy_request_readdress (GString *head, const char *login);
void c3_proxy_request_clear (C3ProxyRequest *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3ProxyRequest, c3_proxy_request_clear)
