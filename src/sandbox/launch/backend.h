/* One way to enforce a plan.
 *
 *   supervisor ── reaper ── command ── ...
 *
 * The supervisor is the process that launches. The reaper adopts the command's orphans, and ends them all
 * when the command ends, at the deadline, or when the supervisor is gone. Only the command is confined.
 */
#pragma once

#include "gate/gate.h"
#include "sandbox/launch/refusals.h"
#include "sandbox/plan/plan.h"
#include "sandbox/provenance/provenance.h"

typedef struct C3Backend C3Backend;
typedef struct C3Reaper C3Reaper;

typedef enum
{
  C3_NOTICE_WRITTEN,          /* A protected file in a new clone. */
  C3_NOTICE_MORE_WRITTEN,     /* A folder that has more of those than c3 keeps count of. */
  C3_NOTICE_CHECKED_OUT,      /* A protected file that git has written, */
  C3_NOTICE_CHECKOUT_DELETED, /* or deleted. */
  C3_NOTICE_SET_ASIDE,        /* It would have made git run code, and has been renamed. */
  C3_NOTICE_LEFT,             /* Likewise, but that has failed. */
  C3_NOTICE_PUT_BACK,         /* A link to git's files that was gone. */
  C3_NOTICE_CLIENT_SET_ASIDE, /* It is new in a client's folder and no data, and has been renamed. */
  C3_NOTICE_CLIENT_LEFT,      /* Likewise, but that has failed. */
  C3_NOTICE_COPY_STORED,      /* Git has taken the masked copy of this file. */
} C3NoticeKind;

/* What a run has left behind that a person should know of. */
typedef struct
{
  C3NoticeKind kind;
  char *path;
  char *rule;           /* Of a protected file, or NULL. */
  gboolean holds_rules; /* The file that git has changed is a config, or one that a config extends. */
} C3Notice;

/* It and all that it points to last until finish() returns. */
typedef struct
{
  const C3Plan *plan;
  const C3Caller *caller; /* The run's identity, which the hooks inside share. */
  C3Refusals *refusals;
  guint16 proxy_port; /* On 127.0.0.1, with C3_NETWORK_HOSTS. */
  /* May be NULL. A back end that sees each open calls it, on any thread, for the files opened to read.
   * The path is NULL for an errand, which may read any file. */
  void (*on_read) (const char *path, gpointer data);
  gpointer on_read_data;
  GArray *notices;                 /* C3Notice. Only finish() adds to it. */
  const char *const *errand_flags; /* See errand.h. NULL: the run gets none. */
  C3Provenance *provenance;        /* Of the project. May be NULL. */
  gboolean tells_agents;           /* See broker/perform/teller.h. The run has the output of this process. */
} C3RunContext;

/* The steps are in the order of their calls. Only @assess is required. */
struct C3Backend
{
  const char *name;
  gboolean needs_names;   /* The plan must list the protected files, which takes a walk. */
  gboolean sees_reads;    /* It calls on_read. */
  gboolean is_own_trial;  /* A failed launch says all that the trial would. */
  guint16 own_proxy_port; /* Not 0: the run has its own loopback, where the reaper listens for the proxy. */

  /* Whether it works on this machine. The error gives the cause and what to do. */
  gboolean (*trial) (GError **error);
  /* Whether a launch can do without the trial, which takes a sixth of its time. */
  gboolean (*is_sure_to_work) (void);
  /* Sets the plan's enforcement and adds its gaps, from the plan alone. */
  void (*assess) (C3Plan *plan);

  /* Returns the state that the later steps get, or NULL on failure. */
  gpointer (*prepare) (const C3RunContext *context, GError **error);
  /* Forks the reaper, on a thread of its choice that blocks all signals. @in_child never returns. */
  pid_t (*fork_reaper) (gpointer state, void (*in_child) (gpointer data), gpointer data, GError **error);
  /* Or starts a program that runs the reaper. *@complaints is a pipe that tells why it failed. */
  pid_t (*spawn_reaper) (gpointer state, const C3Reaper *reaper, C3Fd *complaints, GError **error);
  /* In the command's process: after chdir(), with all signals blocked and the state's descriptors still open.
   * Async-signal-safe. Returns NULL, or the name of the call that failed, with errno set. */
  const char *(*confine) (gpointer state);
  /* In the supervisor, once the reaper is forked and before the launch waits for the command's exec.
   * It starts what serves the run, and returns. Until then, the command must be able to change no file. */
  gboolean (*serve) (gpointer state, GError **error);
  /* Follows each prepare() that succeeded, once the tree has ended. Frees the state. Returns a few words for
   * the run's audit record, or NULL. */
  char *(*finish) (gpointer state);
};
