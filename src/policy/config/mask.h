/* How the masked copy of a denied file is made, as data. src/secrets makes the copy. */
#pragma once

#include "base/json.h"

typedef enum
{
  C3_MASK_NONE, /* The file has no copy. */
  /* The formats that a builtin names. */
  C3_MASK_DOTENV,
  C3_MASK_INI,
  C3_MASK_NPMRC,
  C3_MASK_JSON,
  C3_MASK_YAML,
  C3_MASK_TOML,
  C3_MASK_NETRC,
  C3_MASK_MAVEN,
  C3_MASK_URLS, /* One on each line, as git stores its credentials. */
  /* The presets that a "mask" rule names. */
  C3_MASK_REDACT_SECRETS,
  C3_MASK_REDACT_COLUMNS,
  C3_MASK_SAMPLE_ROWS,
  C3_N_MASK_KINDS,
} C3MaskKind;

typedef struct
{
  C3MaskKind kind;
  guint count;         /* Of sample_rows. */
  gboolean takes_last; /* Likewise. */
  char *columns;       /* Of redact_columns: casefolded, sorted, and one on each line. Else NULL. */
} C3Mask;

/* For an entry of a config's "mask" list. One that c3 cannot serve gives C3_MASK_NONE, and so only denies. */
C3Mask c3_mask_read (JsonNode *entry);
gboolean c3_mask_is_preset (C3MaskKind kind);
/* The format that the name of a file suggests, such as C3_MASK_JSON for ".env.json". Else @fallback. */
C3MaskKind c3_mask_guess_format (const char *path, C3MaskKind fallback);
/* The one that satisfies two rules on one file, or NULL when they leave it no copy. Either may be NULL. */
const C3Mask *c3_mask_join (const C3Mask *a, const C3Mask *b);
/* The word of the config and of the JSON output. NULL for C3_MASK_NONE. */
const char *c3_mask_name (C3MaskKind kind);

/* As one argument for another process, and back. What does not parse gives C3_MASK_NONE. */
char *c3_mask_format (const C3Mask *self);
C3Mask c3_mask_parse (const char *text);
