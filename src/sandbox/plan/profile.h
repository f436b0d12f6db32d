/* What programs need in a sandbox, compiled from data/profiles/base.json and data/clients/. */
#pragma once

#include <glib.h>

typedef struct
{
  /* Choices between "|". One that starts with $NAME counts when that variable holds an absolute path. */
  const char *path;
  const char *program; /* A missing folder is made only when this is on the PATH; never, if it is empty. */
} C3ProfileFolder;

/* What the client makes for itself at each start, where a rule would stop it. */
typedef struct
{
  const char *path; /* As a folder's. One that is relative to the project counts where its folder exists. */
  const char *text; /* NULL for a folder. */
} C3ProfileFile;

/* Each list ends with NULL. A variable's name may end in "*". */
typedef struct
{
  const char *name;
  const char *const *programs;      /* What the client is started as. */
  const char *const *env;           /* Variables that cross. */
  const char *const *network_env;   /* Those that cross only with a network. */
  const char *const *temporary_env; /* Those that are set to the run's temporary folder. */
  const C3ProfileFolder *state;     /* Writable. */
  const C3ProfileFolder *caches;    /* Writable, and out of tier 1's reach. */
  const C3ProfileFile *files;
  /* Read-only settings that it tries to save in each run, and does without. Written as a folder's path. */
  const char *const *unsaved;
} C3Profile;

extern const C3Profile c3_base_profile;
extern const C3Profile c3_client_profiles[];

/* The client that @command (may be NULL) starts, also through a launcher such as npx, or NULL. */
const C3Profile *c3_profile_find (const char *const *command);
/* The choice in @path that counts. */
char *c3_profile_expand (const char *path, const char *home);
