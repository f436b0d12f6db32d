/* The sockets that the run's own programs serve on, which its other programs may always reach. Safe from any
 * thread. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

typedef struct C3Servers C3Servers;

C3Servers *c3_servers_new (void);
void c3_servers_free (C3Servers *self);

/* @info is of a TCP socket. */
void c3_servers_add (C3Servers *self, const struct stat *info);

/* For a socket file, and for an abstract socket, whose name starts with "@". */
void c3_servers_add_name (C3Servers *self, const char *name);
gboolean c3_servers_has_name (C3Servers *self, const char *name);

typedef enum
{
  C3_PORT_FOREIGN, /* Another program listens on it, at some address, or there is no telling. */
  C3_PORT_SILENT,
  C3_PORT_OWN,
} C3PortUse;

/* @socket_device is st_dev of any socket. */
C3PortUse c3_servers_check_port (C3Servers *self, guint16 port, dev_t socket_device);
