/* The attestations in the user's keyring. Each call starts the helper, has a deadline, and never prompts. */
#pragma once

#include "policy/config/builtins.h"

typedef struct
{
  char *glob;
  char *only; /* NULL: the whole builtin. */
  C3Mode mode;
  gint64 made_at;
  gint64 expires_at; /* 0: never. */
} C3Attested;

/* What the keyring held for one config when it was read. */
typedef struct
{
  C3Attestation state; /* Valid when it could be read; else why not. */
  char *detail;        /* What the helper or the system said of a failure, or NULL. */
  GArray *attested;    /* C3Attested. */
} C3Keyring;

/* Never NULL. Also serves as a probe. */
C3Keyring *c3_keyring_read (const char *config);
void c3_keyring_free (C3Keyring *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Keyring, c3_keyring_free)

/* Fails with the cause and the way out, unless it could be read. */
gboolean c3_keyring_require_ready (const C3Keyring *self, GError **error);
/* For a claim of the config that it was read for. Expiry is judged now. @expires_at may be NULL. */
C3Attestation c3_keyring_check (const C3Keyring *self, const C3Claim *claim, gint64 *expires_at);
gboolean c3_attested_has_expired (const C3Attested *self);

/* Replaces what was attested of the claim's builtin and path. @seconds is 0 for no expiry; else it sets
 * *@expires_at. Standard input must be a terminal. */
gboolean c3_keyring_attest (const C3Claim *claim, gint64 seconds, gint64 *expires_at, GError **error);

typedef enum
{
  C3_REVOKE_ONE, /* The claim's own path, or the whole builtin where it has none. */
  C3_REVOKE_ALL, /* Every attestation of the claim's builtin. */
} C3Revocation;

/* Deletes them, whatever their mode. */
gboolean c3_keyring_revoke (const C3Claim *claim, C3Revocation which, GError **error);
