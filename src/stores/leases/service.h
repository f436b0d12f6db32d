/* What `c3 locks` does, apart from a forced release. docs/leases.md has the replies. */
#pragma once

#include "base/json.h"
#include "stores/leases/batch.h"

typedef enum
{
  C3_LOCKS_LIST,
  C3_LOCKS_ACQUIRE,
  C3_LOCKS_RENEW,
  C3_LOCKS_RELEASE,
  C3_LOCKS_VERIFY,
  C3_LOCKS_SWEEP,
} C3LocksAction;

typedef struct
{
  C3LocksAction action;
  GStrv paths;  /* Never NULL. */
  char *intent; /* May be NULL. */
  gint64 ttl_s; /* 0: the config's. */
  gint64 token;
} C3LocksRequest;

void c3_locks_request_clear (C3LocksRequest *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3LocksRequest, c3_locks_request_clear)

gboolean c3_locks_request_parse (JsonNode *node, C3LocksRequest *request, GError **error);
char *c3_locks_request_format (const C3LocksRequest *self);

/* The reply, as one JSON object. A refusal is a reply too; only bad input or config is an error. */
char *c3_locks_serve (C3Policy *policy, C3Holder *holder, const C3LocksRequest *request, GError **error);

/* Adds the file that a person or an agent has typed to @batch, or tells why it can have no lease. */
gboolean c3_locks_add_typed (C3Policy *policy, const char *typed, GArray *batch, GError **error);
