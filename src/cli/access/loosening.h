/* A change that takes both keys, an entry in the global config and an attestation, and so a person. */
#pragma once

#include "cli/cli.h"

typedef struct
{
  C3Claim claim;
  gint64 seconds;                                           /* 0: it lasts. */
  gboolean (*write) (const C3Claim *claim, GError **error); /* Puts it into the config. */
  C3AuditRecord record;
  const char *undo_op;      /* For the log, if it fails. */
  const char *undo_command; /* For the person, if it fails halfway. */
} C3Loosening;

/* Call it before the question, so that nobody retypes in vain. */
gboolean c3_loosening_require_keyring (const C3Claim *claim, GError **error);
/* Fails with C3_ERROR_REFUSED unless the person types @text, or its @other_spelling. */
gboolean c3_loosening_require_consent (const char *text, const char *other_spelling, GError **error);
/* Turns both keys, or neither. Sets *@expires_at. */
gboolean c3_loosening_apply (const C3Loosening *self, C3Cli *cli, gint64 *expires_at, GError **error);
