/* One lease, who holds it, and how long it has left. All times are milliseconds. */
#pragma once

#include "base/os/process.h"

#define C3_LEASE_MAX_INTENT 1000
#define C3_LEASE_MAX_TTL_S 31536000

/* Now, by the wall clock and by one that nobody can set. */
typedef struct
{
  gint64 wall;
  gint64 uptime;
  C3PidSpace pid_space;
} C3Moment;

C3Moment c3_moment_now (void);

/* A lease that its holder did not release is remembered for a while, so that the holder can be told. */
typedef enum
{
  C3_LEASE_HELD,
  C3_LEASE_LAPSED, /* Its time ran out or its holder died, and nobody has taken the file since. */
  C3_LEASE_TAKEN_OVER,
  C3_LEASE_FORCED,
  C3_LEASE_GONE,
} C3LeaseFate;

/* The texts belong to its table. */
typedef struct
{
  const char *key;  /* The file, as c3_lease_locate() spells it. */
  const char *path; /* The same in its own letter case. */
  const char *agent;
  const char *session;
  const char *intent;
  const char *id;
  gint64 token;
  gint64 acquired_at;
  gint64 expires_at; /* For one that is no longer held, when it ended. */
  gboolean ends_with_turn;
  C3LeaseFate fate;

  const char *boot; /* The rest has meaning only in this boot. */
  gint64 expires_uptime;
  gint64 pid_namespace;
  C3Process process;

  const char
      *text; /* As it was read, to be written back with any fields of other tools. NULL once changed. */
  gsize text_length;
} C3Lease;

gint64 c3_lease_get_time_left (const C3Lease *self, const C3Moment *now);
gboolean c3_lease_is_of_pid_space (const C3Lease *self, const C3PidSpace *pid_space);

/* The members that Python C3 has too, added to the object that is open in @out. */
void c3_lease_add_common_members (const C3Lease *self, GString *out);
void c3_lease_add_time (GString *out, const char *key, gint64 milliseconds);
/* One object, as reports show it. */
void c3_lease_add_to_json (const C3Lease *self, const C3Moment *now, GString *out);

/* @text as it reads back from JSON, which cannot hold a byte that is not UTF-8. */
char *c3_lease_storable (const char *text);

typedef struct C3Holder C3Holder;

/* @identity is from base/identity.h. @agent says what kind of program it is. */
C3Holder *c3_holder_new (const char *identity, const char *agent);
void c3_holder_free (C3Holder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Holder, c3_holder_free)

const char *c3_holder_get_session (const C3Holder *self);
const char *c3_holder_get_agent (const C3Holder *self);
C3Process c3_holder_get_process (C3Holder *self, const C3PidSpace *pid_space);
gboolean c3_holder_owns (C3Holder *self, const C3Lease *lease, const C3PidSpace *pid_space);
