/* The seccomp filters of the mount and landlock back ends. filter-compile.c makes them at build time. */
#pragma once

#include <glib.h>

/* Each refuses pushing keystrokes into the terminal, mounts, io_uring and the kernel's keyrings. They differ
 * in the sockets that can be made, besides local ones. */
typedef enum
{
  C3_FILTER_NO_NETWORK,
  C3_FILTER_TCP,
  C3_FILTER_IP, /* For a run with a network namespace, which other families can cross. */
  C3_FILTER_ANY_NETWORK,
  C3_N_FILTERS,
} C3Filter;

typedef struct
{
  const guint64 *instructions;
  gsize length;
} C3FilterProgram;

extern const C3FilterProgram c3_filter_programs[C3_N_FILTERS];
