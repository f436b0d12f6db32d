/* The files of the commit that a project has checked out. Git keeps those, whereas it may soon drop what was
 * only staged. */
#pragma once

#include "stores/undo/state.h"

typedef struct C3Committed C3Committed;

C3Committed *c3_committed_new (void);
void c3_committed_free (C3Committed *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Committed, c3_committed_free)

/* Whether that commit has these very bytes at @path. The first @project_length bytes of @path name the
 * project. */
gboolean c3_committed_holds (C3Committed *self, const char *path, guint project_length,
                             const C3FileState *state);
/* Those bytes, whatever is checked out by now. */
GString *c3_committed_read (C3Committed *self, const char *path, guint project_length,
                            const C3FileState *state, GError **error);
