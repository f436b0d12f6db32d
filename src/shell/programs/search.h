/* Judging a search, and finding the exclusions that would let a refused one pass. */
#pragma once

#include "shell/programs/filter.h"

/* Options to put after one word of the command. */
typedef struct
{
  const C3Word *after; /* NULL for a client's own tool. */
  C3Dialect dialect;
  C3Fields globs;        /* The exclusions, as the tool's option takes them. */
  C3Fields folder_globs; /* Those that need grep's option for folders, or find's -path. */
} C3Amendment;

/* Adds an amendment to the shell where one would help. */
void c3_search (C3Filter *filter, C3Fields tops, const C3Word *after);

/* suggest.c */

typedef struct
{
  const char *glob; /* Matches at any depth. */
  gboolean files;
  gboolean folders;
} C3Exclusion;

/* C3Exclusion, for the deny rules in force at the real @folder that reach below the real @top. NULL if one
 * covers @top itself, or if there are too many to spell out. */
GArray *c3_list_exclusions (C3Shell *shell, const char *top, const char *folder);
/* @command with @amendments, or NULL if one has no place in it. */
char *c3_amend_command (const GPtrArray *amendments, const char *command);
