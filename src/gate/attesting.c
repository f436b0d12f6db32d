#include "gate/attesting.h"
C3Attester *
c3_attester_new (void)
{
  return NULL;
}

void
c3_attester_free (C3Attester *self G_GNUC_UNUSED)
{
}

C3Attestation
c3_attester_check (const C3Claim *claim G_GNUC_UNUSED, gpointer attester G_GNUC_UNUSED)
{
  return C3_ATTESTATION_NO_KEYRING;
}
