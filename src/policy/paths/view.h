/* The file system as one process sees it, and the one function that resolves a path. */
#pragma once

#include "base/walk.h"

#define C3_PATH_MAX_LENGTH 4095

/* Every name that one typed path stands for. All but @typed are absolute and normalized. */
typedef struct C3Names
{
  char *typed;
  char *absolute;    /* As text alone gives it. */
  char *entry;       /* Its folder resolved, but not its last component: what a delete removes. */
  char *real;        /* What the kernel would open, whether or not it exists. */
  GPtrArray *via;    /* The path as spelled through each link on the way. May be NULL. */
  guint n_via_entry; /* How many of those lead to @entry. */

  C3FileType entry_type;
  C3FileType type; /* Of @real, as are the next three. */
  dev_t device;
  ino_t inode;
  nlink_t n_links;

  const char *problem;   /* Why it cannot be resolved, or NULL. A static text. */
  const char *way_out;   /* What a model should do about @problem, where respelling will not help. */
  struct C3Names *other; /* Another way that a program may read the same text, such as "~" as a plain name. */
} C3Names;

void c3_names_free (C3Names *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Names, c3_names_free)

typedef struct C3View C3View;

/* NULL stands for this process's own. A relative @cwd starts there too. */
C3View *c3_view_new (const char *cwd, const char *home);
void c3_view_free (C3View *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3View, c3_view_free)

const C3Names *c3_view_get_cwd (const C3View *self);
const C3Names *c3_view_get_home (const C3View *self);

/* A relative @path starts at the absolute @folder, or at the view's directory when that is NULL.
 * Never NULL. The view remembers which folders exist, so it serves one request, not a long-lived process. */
C3Names *c3_view_resolve (C3View *self, const char *folder, const char *path);

/* Resolves from now on as if @entry were a symlink to @target, or as if it were gone when that is NULL. */
void c3_view_assume_link (C3View *self, const char *entry, const char *target);

/* Whether an earlier resolve found that @folder does not exist. */
gboolean c3_view_knows_missing (const C3View *self, const char *folder);
/* The spelling of an absolute path for messages. */
char *c3_view_abbreviate (const C3View *self, const char *path);
