/* The two keys of the lasting bindings: listing them side by side, and changing the config's. */
#pragma once

#include "policy/config/binding.h"
#include "policy/config/config.h"
#include "stores/keyring/client.h"

typedef struct
{
  C3BindingEntry entry;
  gboolean is_listed; /* In the config. */
  C3Attestation attestation;
} C3BindingState;

/* C3BindingState, for each entry of the @global config and each attestation that it does not list. */
GArray *c3_bindings_compare (const C3Config *global, const C3Keyring *keyring);
/* Why it has no effect. English, marked for translation; NULL when it is in force. */
const char *c3_binding_state_explain (const C3BindingState *self);

/* Both take the claim of a C3BindingEntry. */
gboolean c3_binding_write (const C3Claim *claim, GError **error);
gboolean c3_binding_remove (const C3Claim *claim, GError **error);
