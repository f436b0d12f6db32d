/* The files that git tracks, from versions 2 to 4 of its index. See gitformat-index(5). */
#pragma once

#include "git/folders.h"

/* What the file was like when git last looked at it. */
typedef struct
{
  guint32 seconds;
  guint32 nanoseconds; /* 0 where git keeps none. */
  guint32 size;
} C3GitStamp;

typedef struct
{
  const char *name; /* From the checkout. */
  guint32 mode;
  C3GitStamp stamp;
  const guint8 *hash;
  GChecksumType hash_type;
} C3TrackedFile;

#define C3_GIT_SUBMODULE_MODE 0160000

typedef struct C3GitIndex C3GitIndex;
/* @file lasts only for the call. */
typedef void (*C3TrackedFunc) (const C3TrackedFile *file, gpointer data);

/* Opens "index" in the own folder and "config" in the common one, which may be NULL. Gives NULL where there
 * is no index. */
C3GitIndex *c3_git_index_load (const C3GitFolders *folders);
void c3_git_index_free (C3GitIndex *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3GitIndex, c3_git_index_free)

/* Both go by name. An index that is damaged counts as ending there. */
void c3_git_index_list_all (const C3GitIndex *self, C3TrackedFunc found, gpointer data);
/* Leaves out links and submodules. */
void c3_git_index_list (const C3GitIndex *self, C3TrackedFunc found, gpointer data);

/* Whether @path holds just what the index says. A run can put any name in the index, but not the hash of a
 * file that it cannot read. */
gboolean c3_git_is_unchanged (const C3TrackedFile *file, const char *path);
