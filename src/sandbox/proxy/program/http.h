/* Reading one HTTP/1 message from a peer, with llhttp. What is sent on is always written anew from these
 * fields, so the two sides cannot read the same bytes differently. */
#pragma once

#include "sandbox/proxy/program/peer.h"

#define C3_HTTP_PORT 80

typedef struct
{
  GString *name;
  GString *value;
} C3HttpField;

typedef struct
{
  const char *method; /* Of a request. */
  guint status;       /* Of a response. */
  GString *subject;   /* A request's target, or a response's reason. */
  GArray *headers;    /* C3HttpField. */
  gboolean is_old;    /* HTTP/1.0, which knows no chunks. */
  gboolean keeps_alive;
  gboolean has_body;
  gboolean is_chunked;
  gint64 length; /* -1 when it is not stated. */
  GString *body; /* The latest piece. */
  GArray *trailers;
} C3HttpMessage;

typedef enum
{
  C3_HTTP_REQUEST,
  C3_HTTP_RESPONSE,
  C3_HTTP_RESPONSE_TO_HEAD,
} C3HttpKind;

typedef enum
{
  C3_HTTP_WAIT,
  C3_HTTP_HEAD,
  C3_HTTP_BODY,
  C3_HTTP_END,
  C3_HTTP_CLOSED, /* Before its first byte. */
  C3_HTTP_MALFORMED,
} C3HttpEvent;

typedef struct C3HttpReader C3HttpReader;

C3HttpReader *c3_http_reader_new (C3HttpKind kind);
void c3_http_reader_free (C3HttpReader *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3HttpReader, c3_http_reader_free)

/* It does not wait, and leaves in @peer what follows the message. */
C3HttpEvent c3_http_reader_next (C3HttpReader *self, C3Peer *peer);
const C3HttpMessage *c3_http_reader_get_message (const C3HttpReader *self);

/* All the headers of that name, joined by commas. NULL when there is none. */
char *c3_http_get_header (const C3HttpMessage *self, const char *name);
/* Whether the list @header, which may be NULL, has @token, with or without parameters. */
gboolean c3_http_lists (const char *header, const char *token);
/* @names is in lower case, and ends in NULL. */
gboolean c3_http_field_is (const C3HttpField *self, const char *const *names);
/* Appends each of @fields as a line, but for those that @left_out names. */
void c3_http_append_fields (GString *out, const GArray *fields, const char *const *left_out);
/* Queues @piece as one chunk, unless it is empty. */
void c3_http_queue_chunk (C3Peer *peer, const GString *piece);
/* Answers with @error, as context.h says, and ends the connection. */
void c3_http_send_error (C3Peer *client, const GError *error);
