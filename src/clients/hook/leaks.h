/* Finding the known secrets in what passes between a client and its model. */
#pragma once

#include "base/json.h"
#include "gate/gate.h"
#include "secrets/secret.h"

gboolean c3_is_inside_run (void);

typedef struct C3Leaks C3Leaks;

/* Reads the secrets, which takes a walk of the project. Inside a run it knows none, as it may read none.
 * An ordinary value counts only if @context, which may be NULL, assigns to its key or holds its stand-in. */
C3Leaks *c3_leaks_new (C3Gate *gate, const char *context);
void c3_leaks_free (C3Leaks *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Leaks, c3_leaks_free)

/* From now on the secrets of the resolved @file pass. */
void c3_leaks_excuse (C3Leaks *self, const char *file);

/* Each of these adds each secret that it meets to @found (const C3Secret), once. */
void c3_leaks_find (C3Leaks *self, const GString *text, GPtrArray *found);
/* @node may be NULL. */
void c3_leaks_find_in_json (C3Leaks *self, JsonNode *node, GPtrArray *found);

/* @node as JSON, with a stand-in for each secret. */
char *c3_leaks_redact_json (C3Leaks *self, JsonNode *node);

/* Such as "API_KEY in .env and GH_TOKEN in the environment". Safe text. */
char *c3_leaks_name (const C3Leaks *self, const GPtrArray *found);
/* Logs @record once for each, with its file and its key. */
gboolean c3_leaks_record (const C3Leaks *self, const GPtrArray *found, C3AuditRecord record, GError **error);
