/* A repository's objects, read by id through a `git cat-file` child that starts on first use. An agent can
 * write the objects and the config, so each object is checked against its id, and the child can start no
 * program. For one thread at a time. */
#pragma once

#include <glib.h>

/* An id is in lower-case hexadecimal: 40 digits for SHA-1, and 64 for SHA-256. */
#define C3_GIT_ID_SIZE 65

typedef enum
{
  C3_GIT_BLOB,
  C3_GIT_TREE,
  C3_GIT_COMMIT,
  C3_GIT_TAG,
} C3GitObjectType;

typedef struct C3GitObjects C3GitObjects;

/* @git_folder is absolute, such as C3GitFolders.common. This touches nothing yet. */
C3GitObjects *c3_git_objects_new (const char *git_folder);
void c3_git_objects_free (C3GitObjects *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3GitObjects, c3_git_objects_free)

/* Fails with C3_ERROR_NOT_FOUND if the repository has no such object of this @type, with C3_ERROR_LIMIT if it
 * has more than @limit bytes, and with C3_ERROR_INVALID if it is not what its id says. */
GString *c3_git_objects_read (C3GitObjects *self, const char *id, C3GitObjectType type, gsize limit,
                              GError **error);

/* The id of what git calls @name, such as "HEAD~2^{tree}", or NULL. It takes git's word for that. */
char *c3_git_objects_resolve (C3GitObjects *self, const char *name);

/* Packs what the revisions in the file @input lead to, as git-rev-list(1) takes them, into files whose names
 * start with @stem. */
gboolean c3_git_objects_pack (const C3GitObjects *self, int input, const char *stem);

/* Whether @text is an id, and no other name that git would understand. */
gboolean c3_git_is_id (const char *text);
/* Spells out the @size bytes of a hash, as the index and trees hold it. */
void c3_git_format_id (const guint8 *hash, gsize size, char id[C3_GIT_ID_SIZE]);
GChecksumType c3_git_hash_of (const char *id);
char *c3_git_compute_id (const GString *content, C3GitObjectType type, GChecksumType hash);
/* Whether an object of this @type and @content would have this @id. */
gboolean c3_git_has_id (const GString *content, C3GitObjectType type, const char *id);
