/* The keys of a sound config that c3 passes over. Only `c3 access validate` looks for them. */
#pragma once

#include "policy/config/config.h"

typedef enum
{
  C3_STRAY_SLIP,    /* Close to a key that c3 knows. */
  C3_STRAY_INERT,   /* Known, but in an extended file, where it could loosen. Or a doubtful line. */
  C3_STRAY_UNKNOWN, /* It may be another tool's. */
} C3Stray;

/* Adds a sentence to @messages for each key of that kind. */
void c3_config_list_strays (const C3Config *self, C3Stray kind, GPtrArray *messages);
