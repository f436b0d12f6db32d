/* A run's private TMPDIR, and the temporary folders that it shares with other programs. */
#pragma once

#include "sandbox/plan/plan.h"

#define C3_SHARED_TEMPORARY "/tmp", "/var/tmp"

/* What tools keep in a shared temporary folder under a fixed name, whatever TMPDIR says. */
typedef enum
{
  C3_FIXTURE_NONE,
  C3_FIXTURE_COMMON,   /* A folder to which each process adds its own entry. So may a run. */
  C3_FIXTURE_RESERVED, /* The tool trusts what it finds there, so a run may not make it. */
} C3Fixture;

C3Fixture c3_temporary_find_fixture (const char *name);
/* For a back end's assess(): adds @folder to the plan's shared places, unless the plan has another use for
 * it. */
void c3_temporary_share (C3Plan *plan, const char *folder, const char *reason);

char *c3_temporary_path (const char *parent, const char *run_id);
/* Whether @path is in the folder of another run, beside the run's @own. */
gboolean c3_temporary_is_foreign (const char *own, const char *path);
/* Removes it and all that it holds, as far as it can, if it is this user's. Follows no link. */
void c3_temporary_remove (const char *path);

typedef gboolean (*C3EntryFilter) (int folder, const char *name, gpointer data);
/* Likewise removes each entry of a shared folder, and of the common folders in it, that @takes. It leaves any
 * other entry as it is, with all that it holds. */
void c3_temporary_remove_shared (C3EntryFilter takes, gpointer data);
