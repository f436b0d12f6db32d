/* A secret's tie to one host. */
#pragma once

#include "base/json-doc.h"
#include "policy/config/builtins.h"
#include "policy/config/host.h"

#define C3_HTTPS_PORT 443
#define C3_BINDINGS_PATH C3_JSON_PATH ("secrets", "bindings")
#define C3_BINDING_NAME_PREFIX "secret "

/* One host, with or without a port. A wildcard is refused: whoever can get a name below it would get the
 * secret. */
gboolean c3_bound_host_parse (const char *text, C3Host *host, GError **error);

/* A lasting binding, as the global config lists it. It counts only with an attestation. */
typedef struct
{
  char *key;
  char *host; /* As c3_host_format() spells it. */
  char *file; /* Absolute. NULL where @key is a variable. */
  char *name; /* What its attestation has in place of a builtin's glob. */
} C3BindingEntry;

/* It copies the texts. */
C3BindingEntry c3_binding_entry_new (const char *key, const char *host, const char *file);
/* FALSE when @node is malformed. */
gboolean c3_binding_entry_read (JsonNode *node, C3BindingEntry *entry);
/* The entry that an attestation of @name is for. FALSE when that is no binding's name. */
gboolean c3_binding_entry_from_name (const char *name, const char *file, C3BindingEntry *entry);
gboolean c3_binding_entry_equals (const C3BindingEntry *self, const C3BindingEntry *other);
void c3_binding_entry_clear (C3BindingEntry *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3BindingEntry, c3_binding_entry_clear)

/* What a person must have attested: the key, the host and the file. It borrows the texts. */
C3Claim c3_binding_entry_claim (const C3BindingEntry *self, const char *config);
/* The command that takes it back. */
char *c3_binding_entry_undo_command (const C3BindingEntry *self);
/* Why a binding in the config is inert. English, marked for translation; NULL when valid. */
const char *c3_binding_explain (C3Attestation state);
