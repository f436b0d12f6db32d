/* Writing claims into the global config, and taking them out. */
#pragma once

#include "stores/keyring/client.h"

/* Replaces what the config said of the claim's builtin and path. */
gboolean c3_claim_write (const C3Claim *claim, GError **error);
/* A mode of "deny" stays, as it only tightens. The claim's glob may be a name that is no builtin. */
gboolean c3_claim_remove (const C3Claim *claim, C3Revocation which, gboolean *changed, GError **error);
