/* The socket through which the hooks in a run reach the gate. */
#pragma once

#include "sandbox/launch/backend.h"

typedef struct C3HookSocket C3HookSocket;

/* Makes the plan's socket, and clears away what runs that were killed have left. */
C3HookSocket *c3_hook_socket_new (const C3RunContext *context, GError **error);
/* Starts to answer the processes below @reaper. */
gboolean c3_hook_socket_serve (C3HookSocket *self, pid_t reaper, GError **error);
void c3_hook_socket_free (C3HookSocket *self);
