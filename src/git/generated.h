/* Which folders hold no work, as they are filled by a package manager, a build or git. */
#pragma once

#include <glib.h>

/* From data/undo/folders.txt. Each is its words, with a space on both sides of each. */
extern const char c3_list_generated_folders[];
extern const char c3_list_output_folders[];

/* Remembers its answers for a moment. For one thread at a time. */
typedef struct C3Generated C3Generated;

C3Generated *c3_generated_new (const char *home);
void c3_generated_free (C3Generated *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Generated, c3_generated_free)

/* Whether the absolute @folder, which lies below @project, is one of those. Git's own is not among them. */
gboolean c3_generated_has (C3Generated *self, const char *project, const char *folder);
/* Whether @path lies in one, or in git's. The latter counts only outside the set of folders @histories. */
gboolean c3_generated_has_parent (C3Generated *self, const char *project, const char *path,
                                  GHashTable *histories);
