/* The values that redaction looks for. */
#pragma once

#include "policy/policy.h"
#include "secrets/secret.h"

/* Adds to @secrets (C3Secret) those of the protected files in the project and at the builtins' places. A file
 * that cannot be read or understood is passed over, with a sentence in @problems, which may be NULL. */
void c3_secrets_gather (C3Policy *policy, GArray *secrets, GPtrArray *problems);
/* Adds the tokens that this process has in variables whose names sound secret, unless @secrets has them. */
void c3_secrets_gather_variables (GArray *secrets);
