/* A policy remembers the tree, so a broker replaces its policy from time to time. This says when. That also
 * keeps the broker's memory flat. */
#pragma once

#include "sandbox/broker/judge/query.h"

typedef struct
{
  guint generation;
  gint64 made_at;    /* By the wall clock, like a file's times. */
  gint64 expires_at; /* Monotonic. 0: there is no policy yet. */
} C3PolicyAge;

typedef struct C3Freshness C3Freshness;

C3Freshness *c3_freshness_new (void);
void c3_freshness_free (C3Freshness *self);

/* Every policy made so far is out of date. Safe from any thread. */
void c3_freshness_spoil (C3Freshness *self);
/* Whether a policy of @age will do for @queries. Safe from any thread. */
gboolean c3_freshness_check (C3Freshness *self, const C3PolicyAge *age, const C3Query *queries,
                             guint n_queries);

/* To be called before and after a policy is made. */
C3PolicyAge c3_freshness_begin (C3Freshness *self);
void c3_freshness_end (C3Freshness *self, C3PolicyAge *age, C3Policy *policy);

/* Changes whenever the file at @path does. 0 when there is none. */
guint64 c3_file_stamp (const char *path);
