/* The few files that git must write and that can also make it run code: configs, and pointers to a git
 * folder. They are judged by their content. The broker writes them itself from a private copy, so that nobody
 * is left with a descriptor to change them by. A hook may be written too, but only with the text that it has.
 */
#pragma once

#include "sandbox/broker/judge/judge.h"

typedef struct C3GitFiles C3GitFiles;

C3GitFiles *c3_git_files_new (C3Judge *judge, const C3Plan *plan);
void c3_git_files_free (C3GitFiles *self);

/* Whether @target is such a file, and the rules guard it. */
gboolean c3_git_files_covers (C3GitFiles *self, const C3Target *target);

/* Stands in for a rename of the regular file @from, under the tree lock held for writing. */
int c3_git_files_replace (C3GitFiles *self, const C3Target *from, const C3Target *to, C3Hold *hold);

/* The rule for an open of @target for writing. Any but C3_GIT_RULE_NARROW means that it gets a draft. */
C3GitRule c3_git_files_find_rule (C3GitFiles *self, const C3Trap *trap, const C3Target *target, int flags);
/* Whether the caller deletes the hook @target only to write it again, so that it can stay. */
gboolean c3_git_files_keeps_hook (C3GitFiles *self, const C3Trap *trap, const C3Target *target);
/* Takes @file, which is @target open for writing, and returns a file in memory for the caller to write to. */
int c3_git_files_draft (C3GitFiles *self, const C3Target *target, int file, int flags);
/* Moves each draft that its caller has closed into its file, if it passes. To be called before every call. */
void c3_git_files_settle (C3GitFiles *self);
