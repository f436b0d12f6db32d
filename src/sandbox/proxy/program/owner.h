/* Whose a TCP socket of this machine is. The kernel names the socket, and /proc the process that has it. */
#pragma once

#include "sandbox/proxy/program/endpoint.h"

typedef enum
{
  C3_OWNER_UNKNOWN,
  C3_OWNER_OUTSIDE,
  C3_OWNER_PERHAPS_RUN, /* Nobody is seen to have it, and a process of the run hides its descriptors. */
  C3_OWNER_RUN,
} C3Owner;

/* Any thread may use it. */
typedef struct C3Owners C3Owners;

/* The run is what descends from @reaper. */
C3Owners *c3_owners_new (pid_t reaper);
/* The other end of @fd, which this process has accepted. */
C3Owner c3_owner_of_client (C3Owners *self, int fd);
/* The other end of @fd, which this process has connected. */
C3Owner c3_owner_of_server (C3Owners *self, int fd);
/* The server that a connection to @endpoint would reach. */
C3Owner c3_owner_of_listener (C3Owners *self, const C3Endpoint *endpoint);
