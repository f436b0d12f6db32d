/* The few files that git must write and that can also make it run code: configs, and pointers to a git
 * folder. They are judged by their content. The broker writes them itself from a private copy, so that nobody
 * is left with a descriptor to change them by. */
#pragma once

#include "sandbox/broker/judge/judge.h"

typedef struct C3GitFiles C3GitFiles;

C3GitFiles *c3_git_files_new (C3Judge *judge, const C3Plan *plan);
void c3_git_files_free (C3GitFiles *self);

/* Whether @target is such a file, and the rules guard it. */
gboolean c3_git_files_covers (C3GitFiles *self, const C3Target *target);

/* Stands in for a rename of the regular file @from, under the tree lock held for writing. */
int c3_git_files_replace (C3GitFiles *self, const C3Target *from, const C3Target *to);

/* Whether an open of @target for writing may get a draft. */
gboolean c3_git_files_takes_draft (C3GitFiles *self, const C3Target *target, int flags);
/* Takes @file, which is @target open for writing, and returns a file in memory for the caller to write to. */
int c3_git_files_draft (C3GitFiles *self, const C3Target *target, int file, int flags);
/* Moves each draft that its caller has closed into its file, if it passes. To be called before every call. */
void c3_git_files_settle (C3GitFiles *self);
