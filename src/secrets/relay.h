/* Takes a command's standard output and error through the redactor, on to this process's own. */
#pragma once

#include "secrets/redactor.h"

typedef struct C3Relay C3Relay;

/* @redactor must outlive it. */
C3Relay *c3_relay_new (const C3Redactor *redactor, GError **error);
/* What the command gets as @stream, which is STDOUT_FILENO or STDERR_FILENO. */
int c3_relay_get_fd (const C3Relay *self, int stream);
/* Waits until no process has those open any more, and all is passed on. */
void c3_relay_free (C3Relay *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Relay, c3_relay_free)
