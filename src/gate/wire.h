/* What crosses the supervisor's socket: one request and one reply for each connection. Each is a header and a
 * GVariant, which is safe to read whoever wrote it, and carries names that are not UTF-8. */
#pragma once

#include <glib.h>

#define C3_WIRE_VERSION 1

typedef enum
{
  C3_WIRE_FAILURE, /* Only as a reply: an error's code and message. */
  C3_WIRE_PASS,
  C3_WIRE_ATTEST,
  C3_WIRE_END_TURN,
  C3_WIRE_LOCKS,
  C3_WIRE_ERRAND, /* It has no reply: the connection goes to another process. */
  C3_WIRE_WAIT,
  C3_N_WIRE_KINDS,
} C3WireKind;

typedef struct
{
  char magic[2]; /* "c3" */
  guint8 version;
  guint8 kind;
  guint32 size; /* Of what follows, in this machine's byte order. */
} C3WireHeader;

/* Client, tool, working directory, digest of the call, whether it takes leases, and the accesses. */
#define C3_WIRE_PASS_TYPE "(ayayayayba" C3_WIRE_ACCESS_TYPE ")"
/* The call, its preview and the deadline. */
#define C3_WIRE_WAIT_TYPE "(" C3_WIRE_PASS_TYPE "ayx)"
/* Op, verdict, cause, path, file, tree, reason. */
#define C3_WIRE_ACCESS_TYPE "(yyyayayayay)"

/* Takes a floating @body. */
GBytes *c3_wire_pack (C3WireKind kind, GVariant *body);
/* @data is a whole message of this version. Malformed parts read as empty. */
GVariant *c3_wire_unpack (const guint8 *data, gsize length, gboolean is_reply);

/* NULL crosses as the empty text, and the empty text comes back as NULL. */
GVariant *c3_wire_text (const char *text);
/* Valid as long as @tuple. */
const char *c3_wire_get_text (GVariant *tuple, gsize index);
