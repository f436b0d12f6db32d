/* The masked copies that are mounted over their files. */
#pragma once

#include "sandbox/launch/backend.h"

typedef struct
{
  const C3Plan *plan;
  GArray *fds; /* C3Fd, one for each of the plan's hidden places. -1 where there is no copy. */
  time_t made;
} C3MountCopies;

/* A file that cannot be masked stays hidden, and joins @refusals with the cause. */
C3MountCopies *c3_mount_copies_new (const C3Plan *plan, C3Refusals *refusals);
/* Frees it, after a notice for each copy that git has stored. A mount cannot tell git from other readers. */
void c3_mount_copies_finish (C3MountCopies *self, GArray *notices);
