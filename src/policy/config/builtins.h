/* The rules that c3 is built with, and what it takes to switch one off. */
#pragma once

#include "policy/config/rule.h"

struct C3Builtin
{
  const char *glob;
  C3Kind kind;
  const char *about;              /* What it protects, as a noun phrase. */
  const char *const *spares;      /* Names that the glob's last component leaves open. */
  const char *spares_folder_with; /* So is a folder that holds a file of this name. */
  const char *const *places;      /* More folders to look for links in, besides those that the glob names. */
  gboolean configures_agent;      /* With it off, an agent can switch c3 off. */
  C3MaskKind format;              /* Of its files, which then have masked copies. */
};

/* Each ends with a NULL glob. Tier 1 is compiled from data/. */
extern const C3Builtin c3_tier0_builtins[];
extern const C3Builtin c3_tier1_builtins[];

/* Looks @name up in a tier. The leading globstar, the trailing one or both may be left out. */
const C3Builtin *c3_builtin_find (const C3Builtin *tier, const char *name);

/* What a config says of a builtin. Ordered from strictest. */
typedef enum
{
  C3_MODE_DENY, /* On; a confirm builtin refuses instead of asking. */
  C3_MODE_CONFIRM,
  C3_MODE_ALLOW,
} C3Mode;

const char *c3_mode_name (C3Mode mode);
gboolean c3_mode_parse (const char *name, C3Mode *mode);

/* The first key: what the global config says, and so what a person must have attested. */
typedef struct
{
  const char *glob; /* The builtin's full spelling. */
  C3Mode mode;
  const char *config; /* The global config's path. */
  const char *only;   /* The one file or folder that is opened, or NULL. */
} C3Claim;

/* The second key. Every state but the last leaves the builtin on. */
typedef enum
{
  C3_ATTESTATION_NO_KEYRING,
  C3_ATTESTATION_LOCKED,
  C3_ATTESTATION_SLOW,
  C3_ATTESTATION_FAILED, /* The helper could not run, or the keyring gave an error. */
  C3_ATTESTATION_MISSING,
  C3_ATTESTATION_EXPIRED,
  C3_ATTESTATION_VALID,
} C3Attestation;

/* Called for each decision that depends on it, so it should remember its answers. */
typedef C3Attestation (*C3AttestFunc) (const C3Claim *claim, gpointer data);

/* Why a builtin that the config lists as off is on. English, marked for translation; NULL when valid. */
const char *c3_attestation_explain (C3Attestation state);
/* Its word in JSON. */
const char *c3_attestation_name (C3Attestation state);
