/* What a commit holds at a path. For one thread at a time. */
#pragma once

#include "git/objects.h"

#define C3_GIT_ABSENT ""

typedef struct C3GitTrees C3GitTrees;

/* It keeps the trees that it reads from @objects. */
C3GitTrees *c3_git_trees_new (C3GitObjects *objects);
void c3_git_trees_free (C3GitTrees *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3GitTrees, c3_git_trees_free)

/* The entry @name below @tree, as "MODE ID" with the mode in octal, or C3_GIT_ABSENT. NULL if a tree cannot
 * be read. It lasts until a call for another name. */
const char *c3_git_trees_find (C3GitTrees *self, const char *tree, const char *name);
