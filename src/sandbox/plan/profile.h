/* What programs need in a sandbox, compiled from data/profiles/base.json and data/clients/. */
#pragma once

#include <glib.h>

/* What a name in a client's folder holds. */
typedef enum
{
  C3_CLIENT_CODE, /* Or settings, or something unknown. It is read-only. */
  C3_CLIENT_DATA,
  C3_CLIENT_LOGIN,
  C3_CLIENT_FIXED_LOGIN, /* It shares its file with settings, so it can only be read. */
  C3_CLIENT_SESSIONS,    /* A folder in which each session keeps code for itself. */
} C3ClientPart;

typedef struct
{
  const char *pattern; /* For fnmatch(), from the folder. It stands for all below it too. */
  C3ClientPart part;
} C3ProfileEntry;

typedef struct
{
  /* Choices between "|". One that starts with $NAME counts when that variable holds an absolute path. */
  const char *path;
  /* A missing folder is made only when one of these, between "|", is on the PATH. "./NAME" is a file of the
   * project. */
  const char *program;
  const char *variable; /* Leads the tool to a cache that only runs use. May be NULL, as may the next. */
  const char *seed;     /* A file of the tool's usual cache, which is copied into that one. */
  const C3ProfileEntry *entries; /* Of a client's folder. The first that matches counts. */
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
  const char *const *programs;     /* What the client is started as. */
  const char *const *env;          /* Variables that cross. */
  const char *const *settings_env; /* Those that cross unless their value seems to hold a login. */
  const char *const *network_env;  /* Those that cross only with a network. */
  const char *const
      *direct_env; /* Those that would lead a tool past c3's proxy, and cross only without it. */
  const char *const *temporary_env; /* Those that are set to the run's temporary folder. */
  const C3ProfileFolder *state;     /* Read-only but for their entries. */
  const C3ProfileFolder *caches;    /* Writable, and out of tier 1's reach. */
  const C3ProfileFile *files;
  /* Read-only settings that it tries to save in each run, and does without. Written as a folder's path. */
  const char *const *unsaved;
  /* Likewise, but a person need not hear of it. Each is the start of a path. */
  const char *const *dispensable;
  const char *const *probes;   /* For fnmatch(): see c3_profile_is_probe(). */
  const char *const *readable; /* What stays in sight when home is hidden. */
  /* What switches its own sandbox off: its first arguments, and NAME=VALUE. */
  const char *const *no_sandbox_args;
  const char *const *no_sandbox_env;
  const char *const
      *leading_commands; /* Its subcommands that must come first, and so get no such arguments. */
} C3Profile;

extern const C3Profile c3_base_profile;
extern const C3Profile c3_client_profiles[];

/* The client that @command (may be NULL) starts, also through a launcher such as npx, or NULL. */
const C3Profile *c3_profile_find (const char *const *command);

/* Whether a tool makes @path only to learn where it could write. Told EACCES, pnpm goes on to the next folder
 * and ends up with a store in the project. Told EROFS, it keeps its usual store. */
gboolean c3_profile_is_probe (const char *path);
