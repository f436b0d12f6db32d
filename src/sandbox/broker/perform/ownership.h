/* What is the run's in the folders that it shares with other programs: /tmp, /var/tmp, /dev/shm and those of
 * a client's sessions. Landlock leaves all of those writable. Safe from any thread. */
#pragma once

#include "sandbox/broker/judge/query.h"

typedef enum
{
  C3_OWNER_RUN,       /* Or the place is not shared, or the access is open to all. */
  C3_OWNER_PRIVATE,   /* Another program's memory or session. */
  C3_OWNER_READ_ONLY, /* Another program's temporary file, which is like any file outside the project. */
} C3Owner;

typedef struct C3Ownership C3Ownership;

C3Ownership *c3_ownership_new (const C3Plan *plan, C3Ledger *ledger);
void c3_ownership_free (C3Ownership *self);

/* A call has changed what has the name of @target. */
void c3_ownership_follow (C3Ownership *self, const C3Target *target, C3Op op);
/* The run's file @fd, at or in @place, may now have no name. Accepts a negative @fd. */
void c3_ownership_follow_nameless (C3Ownership *self, const C3Target *place, int fd);
/* A folder has moved, and what it holds with it. */
void c3_ownership_follow_tree (C3Ownership *self, const char *from, const char *to);
/* Whose entry @query would reach. */
C3Owner c3_ownership_check (C3Ownership *self, const C3Query *query);
