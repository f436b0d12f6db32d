/* A commit as it is stored, whatever a graft or a replacement says. */
#pragma once

#include "git/objects.h"

typedef struct
{
  char *tree;
  GStrv parents;
} C3GitCommit;

/* NULL if @id is no commit that can be read. */
C3GitCommit *c3_git_commit_read (C3GitObjects *objects, const char *id);
/* Accepts NULL. */
void c3_git_commit_free (C3GitCommit *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3GitCommit, c3_git_commit_free)

/* The id that the tag @id points to, or NULL. */
char *c3_git_tag_read_target (C3GitObjects *objects, const char *id);
