#include "gate/attesting.h"

#include "keyring/client.h"

struct C3Attester
{
  char *config;
  C3Keyring *keyring; /* Read on first use. A failure is remembered too, so a hung keyring costs one wait. */
};

C3Attester *
c3_attester_new (void)
{
  return g_new0 (C3Attester, 1);
}

void
c3_attester_free (C3Attester *self)
{
  if (self == NULL)
    return;
  g_free (self->config);
  c3_keyring_free (self->keyring);
  g_free (self);
}

C3Attestation
c3_attester_check (const C3Claim *claim, gpointer attester)
{
  C3Attester *self = attester;
  if (g_strcmp0 (self->config, claim->config) != 0)
    {
      g_free (self->config);
      c3_keyring_free (self->keyring);
      self->config = g_strdup (claim->config);
      self->keyring = c3_keyring_read (claim->config);
    }
  return c3_keyring_check (self->keyring, claim, NULL);
}
