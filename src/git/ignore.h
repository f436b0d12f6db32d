/* .gitignore and the files of the same format, as they rank in a tree. See gitignore(5). */
#pragma once

#include "base/walk.h"
#include "git/source.h"

/* Who reads git's ignore files, as each does it a little differently. */
typedef enum
{
  C3_IGNORE_AS_NOBODY, /* Only a tool's own files count. */
  C3_IGNORE_AS_GIT,
  C3_IGNORE_AS_RIPGREP, /* It looks for core.excludesFile only in the user's two config files. So does fd. */
  C3_IGNORE_AS_AG,
} C3IgnoreReader;

typedef struct
{
  C3IgnoreReader reader;
  const char *const *own_files; /* A tool's own names, highest rank first. May be NULL. Must outlive it. */
  const char *top;              /* Optional. It counts as a repository, and nothing above it counts at all. */
  gboolean confines_negations;  /* As in ag, a "!" rule undoes only the rules of its own file. */
} C3IgnoreOptions;

typedef enum
{
  C3_IGNORE_UNKNOWN, /* It may be any of the others. */
  C3_IGNORE_UNMATCHED,
  C3_IGNORE_EXCLUDED,
  C3_IGNORE_INCLUDED, /* By a "!" rule. */
} C3IgnoreMatch;

typedef struct C3Ignores C3Ignores;

/* Reads each file once, when an answer first needs it. */
C3Ignores *c3_ignores_new (const C3GitSource *source, const C3IgnoreOptions *options);
void c3_ignores_free (C3Ignores *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Ignores, c3_ignores_free)

/* For a walk, as the folders above the real @path are not judged. @siblings may be NULL. */
C3IgnoreMatch c3_ignores_match (C3Ignores *self, const char *path, gboolean is_folder,
                                const C3Listing *siblings);
/* Whether @entry is ignored, or any folder of its relative path. */
C3GitAnswer c3_ignores_cover (C3Ignores *self, const C3Entry *entry);
