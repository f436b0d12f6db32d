/* The seccomp filters. libseccomp compiles them when c3 is built (filter-compile.c), so c3 neither links it
 * nor waits for it. Each refuses pushing keystrokes into the terminal, mounts, io_uring and the kernel's
 * keyrings. */
#pragma once

#include <glib.h>
#include <linux/filter.h>

/* Those that can be made, besides local ones. */
typedef enum
{
  C3_SOCKETS_NONE,
  C3_SOCKETS_TCP,
  C3_SOCKETS_IP, /* For a run with a network namespace, which other families can cross. */
  C3_SOCKETS_ANY,
  C3_N_SOCKETS,
} C3Sockets;

/* The calls that go to a broker. */
typedef enum
{
  C3_TRAPS_NOTHING,
  C3_TRAPS_FILES,
  C3_TRAPS_FILES_AND_SOCKETS,
  C3_TRAPS_FILES_AND_LISTINGS,
  C3_TRAPS_ALL,
  C3_N_TRAPS,
} C3Traps;

extern const struct sock_fprog c3_filters[C3_N_TRAPS][C3_N_SOCKETS];
