/* What programs need in a sandbox, compiled from data/profiles/. */
#pragma once

#include <glib.h>

typedef struct
{
  /* Choices between "|". One that starts with $NAME counts when that variable holds an absolute path. */
  const char *path;
  const char *program; /* In the base profile, the folder is made when this is on the PATH. May be NULL. */
} C3ProfileFolder;

/* Each list ends with NULL. A variable's name may end in "*". */
typedef struct
{
  const char *name;
  const char *const *programs;      /* What the client is started as. */
  const char *const *env;           /* Variables that cross. */
  const char *const *network_env;   /* Those that cross only with a network. */
  const char *const *temporary_env; /* Those that are set to the run's temporary folder. */
  const C3ProfileFolder *folders;   /* Writable: the base profile's caches, or a client's state. */
} C3Profile;

extern const C3Profile c3_base_profile;
extern const C3Profile c3_client_profiles[];

/* The client that @command (may be NULL) starts, also through a launcher such as npx, or NULL. */
const C3Profile *c3_profile_find (const char *const *command);
/* Absolute, or from "~". */
char *c3_profile_folder_expand (const C3ProfileFolder *self);
