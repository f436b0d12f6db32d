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

/* The shell's amendment for the word @after, which is added if need be. */
C3Amendment *c3_ensure_amendment (C3Shell *shell, const C3Word *after, C3Dialect dialect);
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
/* A glob for @path. A wildcard takes the place of each character that a glob or a shell might give a meaning.
 */
const char *c3_spell_as_glob (C3Shell *shell, const char *path);
/* @command with @amendments, or NULL if one has no place in it. */
char *c3_amend_command (const GPtrArray *amendments, const char *command);
