/* What `c3 changes` and `c3 undo` share. */
#pragma once

#include "cli/cli.h"
#include "cli/output.h"
#include "stores/undo/restore.h"

/* C3Session, the oldest first. Those that have expired are removed. */
GPtrArray *c3_cli_load_sessions (C3Cli *cli, GError **error);
/* The session whose id is @typed, or the only one whose id starts so. */
const C3Session *c3_sessions_find (const GPtrArray *sessions, const char *typed, GError **error);

/* A few translated words on a step that is not plainly ready or done, or NULL. */
char *c3_step_explain (const C3UndoStep *step);
/* Prints the session's id, its client and its time. */
void c3_print_session (const C3Session *session);
/* The steps that a list shows, as c3_changes_without_parents(). */
GPtrArray *c3_steps_list_shown (const GArray *steps);
void c3_print_step (C3Cli *cli, const C3UndoStep *step);
