/* The second key, for one request. */
#pragma once

#include "policy/builtins.h"

typedef struct C3Attester C3Attester;

C3Attester *c3_attester_new (void);
void c3_attester_free (C3Attester *self);
/* A C3AttestFunc. */
C3Attestation c3_attester_check (const C3Claim *claim, gpointer attester);
