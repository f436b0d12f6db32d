/* The hidden files that equal git's copy. Git has to read one whenever its times do not show that it is
 * unchanged. Safe from any thread. */
#pragma once

#include "sandbox/launch/backend.h"

typedef struct C3CheckedOut C3CheckedOut;

C3CheckedOut *c3_checked_out_new (const C3RunContext *context);
void c3_checked_out_free (C3CheckedOut *self);

/* Git has just written @path. Later runs know that too, until someone changes the file. */
void c3_checked_out_add (C3CheckedOut *self, const char *path);
gboolean c3_checked_out_has (C3CheckedOut *self, const char *path);
/* Whether the index of the project, or of one of its worktrees, has the content of @path. */
gboolean c3_checked_out_is_in_index (C3CheckedOut *self, const char *path);
