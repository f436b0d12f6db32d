/* The entries that a run has put into folders that it shares with other programs. An entry is a name in a
 * folder together with the file behind it, so it stops being the run's when another program replaces or
 * renames it. Safe from any thread. */
#pragma once

#include <glib.h>

typedef struct C3Ledger C3Ledger;

/* Its journal lies beside @hook_socket, so that a later run can tidy up after one that was killed. With NULL
 * it has none. */
C3Ledger *c3_ledger_new (const char *hook_socket);
/* Removes the run's entries from the shared temporary folders, and frees the ledger. */
void c3_ledger_close (C3Ledger *self);
/* Does that for the run that has left @hook_socket behind. */
void c3_ledger_close_abandoned (const char *hook_socket);

/* The run has given a file the name @path, or with @is_removal has taken that name away. */
void c3_ledger_note (C3Ledger *self, const char *path, gboolean is_removal);
/* @fd is the file at @path, or -1 for whichever is there now. */
gboolean c3_ledger_has (C3Ledger *self, const char *path, int fd);
/* Likewise, and the file is no older than the run, so that it goes at the end. */
gboolean c3_ledger_has_made (C3Ledger *self, const char *path);
/* The run has made the file @fd without a name, or has taken its last name away. */
void c3_ledger_note_nameless (C3Ledger *self, int fd);
gboolean c3_ledger_has_nameless (C3Ledger *self, int fd);
