/* A git work tree, and the state of each file in it. Git is not run: its index and ignore files are read. */
#pragma once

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
  C3Filter *filter; /* Takes pathspecs as C3_ROLE_GLOB. */
  guint states;     /* C3GitState */
  gboolean enters_untracked;

  gboolean has_read_index;
  C3GitIndex *index;
  gboolean skips_indexed; /* A walk then leaves out what the index names. */
  C3Ignores *ignores;
} C3Selection;

/* Lives in the arena. Where there is no repository yet, the working directory stands for its top. NULL if
 * that is unknown. */
C3Selection *c3_selection_new (const C3ShellPlace *place, guint states);

/* The folder that has the refs and the hooks. May be C3_UNKNOWN. */
const char *c3_selection_find_git_folder (const C3Selection *self);
/* @relative starts at the top. A folder is tracked if a file in it is. */
C3Truth c3_selection_tracks (C3Selection *self, const char *relative);
C3Truth c3_selection_ignores (C3Selection *self, const C3Names *names);
/* Spelled from the top. */
C3Fields c3_selection_list (C3Selection *self);
void c3_selection_read (C3Selection *self);
