/* Calls that may block for ever, such as opening a FIFO or waiting for a person. Each gets a thread, so that
 * it holds up no other, and is given up when its caller dies or has a signal to handle. */
#pragma once

#include "sandbox/broker/trap/trap.h"

#include <sys/socket.h>

typedef struct C3Waits C3Waits;

typedef struct C3Wait
{
  /* Returns the call's result, which is a descriptor to hand over if @gives_fd. */
  int (*block) (const struct C3Wait *self);
  gboolean gives_fd;
  int fds[2]; /* Owned. -1 when unused. */
  int flags;  /* As for open(). */
  struct sockaddr_storage address;
  socklen_t address_size;
  /* May be NULL. It gets the result in place of the caller, whom it then answers itself. */
  void (*resume) (gpointer data, int result);
  gpointer data;
} C3Wait;

C3Waits *c3_waits_new (void);
/* Gives up the calls that still wait. */
void c3_waits_free (C3Waits *self);

/* Answers @trap, sooner or later. */
void c3_waits_add (C3Waits *self, const C3Trap *trap, const C3Wait *wait);
