/* What `--with NAME` grants, compiled from data/profiles/kits.json. The README there explains each field. */
#pragma once

#include <glib.h>

/* Ordered from mildest. */
typedef enum
{
  C3_RISK_NONE,
  C3_RISK_KEY_USE, /* The run can use keys through their agent, as a program outside can. */
  C3_RISK_BINDING, /* It can act with a secret at its host. From here on, only a person may grant the kit. */
  C3_RISK_SECRET,  /* It can read a real secret. */
  C3_RISK_WAY_OUT,
} C3Risk;

/* Each list ends with NULL. Paths are spelled as c3_path_expand() takes them. */
typedef struct
{
  const char *name;
  const char *about;
  C3Risk risk;
  const char *warning; /* NULL without a risk. */

  const char *const *env;
  const char *socket_variable;
  const char *const *sockets;
  gboolean uses_gpg_agent;
  const char *const *readable;
  const char *const *caches;
  const char *const *opens;
  const char *const *binds;
  const char *folder_variable;
  const char *folder_from;
  const char *const *folder_files;

  /* These tell which refusals the kit would mend. */
  const char *const *replaces;
  const char *const *places;
  const char *const *programs;
} C3Kit;

/* It ends with a row of NULLs. */
extern const C3Kit c3_kits[];

/* For an unknown name, the message lists the known ones. */
const C3Kit *c3_kit_find (const char *name, GError **error);
/* What its socket_variable holds, without "unix://". NULL where that is not set. */
const char *c3_kit_get_named_socket (const C3Kit *self);
/* The word of the JSON output. */
const char *c3_risk_name (C3Risk risk);
