/* A git work tree, and the state of each file in it. Git is not run: its index and ignore files are read. */
#pragma once

#include "git/config.h"
#include "git/index.h"
#include "shell/programs/filter.h"

typedef enum
{
  C3_GIT_UNCHANGED = 1 << 0,
  C3_GIT_CHANGED = 1 << 1,
  C3_GIT_UNTRACKED = 1 << 2,
  C3_GIT_IGNORED = 1 << 3,
  C3_GIT_TRACKED = C3_GIT_UNCHANGED | C3_GIT_CHANGED,
} C3GitState;

/* The files that one git command works on. A file counts as being in every state that it may be in. */
typedef struct
{
  C3ShellPlace top;
  C3Filter *filter;       /* Takes pathspecs as C3_ROLE_GLOB. */
  const C3Filter *within; /* Optional. For a clean, pathspecs that must match too. */
  guint states;           /* C3GitState */
  gboolean enters_untracked;
  gboolean enters_nested; /* Other repositories that are not tracked. */
  C3GitAnswer enters_submodules;

  C3GitSetup *git;
  GHashTable *indexes;    /* By the submodule's path from the top, or "". */
  gboolean skips_indexed; /* A walk then leaves out what the index names. */
  C3Ignores *ignores;
} C3Selection;

/* Lives in the arena. Where there is no repository yet, the working directory stands for its top. NULL if
 * that is unknown. */
C3Selection *c3_selection_new (const C3ProgramCall *call, guint states);
/* The same with @pathspecs. With @stays_here and no path to take, it keeps to the working directory. */
C3Selection *c3_selection_new_of (const C3ProgramCall *call, guint wanted, C3Fields pathspecs,
                                  gboolean stays_here);
C3Fields c3_call_list_pathspecs (const C3ProgramCall *call);

C3GitFolders c3_selection_find_folders (const C3Selection *self);
/* Both are NULL where they are unknown. */
C3GitConfig *c3_selection_load_config (const C3Selection *self);
const C3GitIndex *c3_selection_get_index (C3Selection *self);
/* Whether a merge, a rebase or the like has stopped half-way. */
gboolean c3_selection_is_merging (const C3Selection *self);
/* The folder that has the refs and the hooks. May be C3_UNKNOWN. */
const char *c3_selection_find_git_folder (const C3Selection *self);
/* Whether the boolean setting @key is true. */
C3GitAnswer c3_selection_has_setting (const C3Selection *self, const char *key);
/* @relative starts at the top. A folder is tracked if a file in it is. */
C3Truth c3_selection_tracks (C3Selection *self, const char *relative);
C3Truth c3_selection_ignores (C3Selection *self, const C3Names *names);
/* Spelled from the top. */
C3Fields c3_selection_list (C3Selection *self);
void c3_selection_read (C3Selection *self);
