/* What a run was refused, for the list at its end. Any thread may add to it. */
#pragma once

#include <glib.h>

#define C3_MAX_REFUSALS 1000

typedef struct
{
  char *op;     /* Such as "read" or "connect". */
  char *what;   /* An absolute path, or a host. */
  char *remedy; /* The flag or command that would grant it, or NULL where none would. */
  guint count;
} C3Refusal;

typedef struct C3Refusals C3Refusals;

C3Refusals *c3_refusals_new (void);
void c3_refusals_free (C3Refusals *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Refusals, c3_refusals_free)

/* Returns whether @op on @what is new, and so worth an audit record. Past the limit it is only counted. */
gboolean c3_refusals_add (C3Refusals *self, const char *op, const char *what, const char *remedy);

/* For when the run has ended: C3Refusal, oldest first, and how many more there were. */
const GPtrArray *c3_refusals_list (const C3Refusals *self);
guint64 c3_refusals_count_unlisted (const C3Refusals *self);
