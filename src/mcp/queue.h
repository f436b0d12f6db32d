/* Runs tool calls off the reading thread, so that a cancellation or a ping is seen at once.
 *
 * Calls start in the order in which they came, each after the one before has ended: a client may send a write
 * and a read together. A command, search or fetch that has run for a second holds up no others.
 */
#pragma once

#include "mcp/protocol.h"

typedef struct
{
  const C3McpSetup *setup;
  /* Each is called on any thread. */
  void (*send) (GString *reply, gpointer data); /* Takes @reply. */
  void (*on_room) (gpointer data);              /* It has stopped being full, or has become empty. */
  gpointer data;
} C3QueueOwner;

typedef struct C3CallQueue C3CallQueue;

C3CallQueue *c3_call_queue_new (const C3QueueOwner *owner);
/* Cancels all, and waits for their end. */
void c3_call_queue_free (C3CallQueue *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3CallQueue, c3_call_queue_free)

/* Takes @request, whose line had @size bytes. */
void c3_call_queue_add (C3CallQueue *self, C3McpRequest *request, gsize size);
/* A cancelled call gets no reply. A NULL @id means all. */
void c3_call_queue_cancel (C3CallQueue *self, const char *id);

typedef struct
{
  gboolean is_empty;
  gboolean is_full;
  int wait_ms; /* When to call again. -1: no need. */
} C3QueueState;

/* Starts the call whose turn has come by time alone. */
C3QueueState c3_call_queue_advance (C3CallQueue *self);
