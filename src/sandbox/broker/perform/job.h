/* One call on its way through a worker: decoded, resolved, judged, and then carried out by the broker on the
 * descriptors that were judged. No judged call is ever sent back to the kernel to continue. */
#pragma once

#include "sandbox/broker/judge/git-files.h"
#include "sandbox/broker/judge/git-history.h"
#include "sandbox/broker/perform/copiers.h"
#include "sandbox/broker/perform/ownership.h"
#include "sandbox/broker/perform/servers.h"
#include "sandbox/broker/perform/teller.h"
#include "sandbox/broker/perform/terminals.h"
#include "sandbox/broker/perform/waits.h"

#include <pthread.h>

/* In place of a result: the call has been, or will be, answered another way. */
#define C3_ANSWERED G_MININT
/* Or: nothing has been done, and the call is to be made again with no other beside it. */
#define C3_AGAIN_ALONE (G_MININT + 1)
#define C3_N_HANDOVER_LOCKS 1021

typedef struct C3Checkouts C3Checkouts;

/* What all of a run's workers share. */
typedef struct
{
  const C3RunContext *context;
  const C3Plan *plan;
  C3Clones *clones;
  C3Judge *judge;
  C3GitFiles *git_files;
  C3GitHistory *history;
  C3Checkouts *checkouts;
  C3Servers *servers;
  C3Ownership *ownership;
  C3Terminals *terminals;
  C3Copiers *copiers;
  C3Teller *teller;
  C3Waits *waits;
  /* Only a rename changes what an open descriptor is called, and each of the run's renames is the broker's.
   * It holds this for writing, and other calls hold it for reading from resolving to acting. */
  pthread_rwlock_t tree_lock;
  GMutex umask_mutex; /* For workers that have none of their own. */
  /* A worker lets go of a file that it hands over only when it next runs, and till then a flock() outlives
   * the caller's close(). So it holds one of these, by inode, and the next open of that file waits for it. */
  GMutex handovers[C3_N_HANDOVER_LOCKS];
} C3Broker;

typedef struct
{
  C3Broker *broker;
  gboolean has_own_fs; /* This thread's umask and working directory are its own. */
  C3Trap trap;
  C3Arguments arguments;
  C3Hold hold;
  gboolean is_alone;  /* It holds the tree lock for writing. */
  struct stat opened; /* Of the file that an open has found. */
  guint64 n_reads;    /* Files opened to read, and */
  guint64 n_changes;  /* calls that changed one. */
} C3Job;

/* Answers the call in self->trap. */
void c3_job_run (C3Job *self);
/* Its second half, once the arguments and the hold are set. */
void c3_job_finish (C3Job *self);
/* Takes the hold's inquiry, and finishes a copy of the job on another thread once that has ended. */
void c3_job_await_approval (C3Job *self);

/* Each returns the call's result. */
int c3_perform_open (C3Job *job);
int c3_perform_make (C3Job *job);
int c3_perform_link (C3Job *job);
int c3_perform_remove (C3Job *job);
int c3_perform_rename (C3Job *job);
int c3_perform_change (C3Job *job);
int c3_perform_describe (C3Job *job);
int c3_perform_bind (C3Job *job);
int c3_perform_connect (C3Job *job);
int c3_perform_listen (C3Job *job);

/* What those share. */

/* Between the two, files are made with the caller's umask. The second keeps errno. */
mode_t c3_job_borrow_umask (C3Job *self);
void c3_job_return_umask (C3Job *self, mode_t own);

/* Turns what a system call that was to change @target returned into the result, and lists the call if the
 * ruleset has refused it. */
int c3_job_conclude (C3Job *self, long returned, C3Op op, const C3Target *target);
/* Whether the workers' ruleset lets them change @path. */
gboolean c3_job_may_write (const C3Job *self, const char *path);
/* That ruleset's refusal, where Landlock would not give it. */
int c3_job_refuse_outside (C3Job *self, C3Op op, const C3Target *target);
/* 0 unless @target is a terminal, or an entry of a shared folder, that is not the run's. Else lists it, and
 * returns the call's result. */
int c3_job_check_owner (C3Job *self, const C3Target *target, C3Op op);
/* That check of each, and then c3_judge_ask(). */
int c3_job_ask (C3Job *self, const C3Query *queries, guint n_queries);
/* Tells whoever watches the run's reads. A file that gets another name counts, as it can then be read by
 * that. */
void c3_job_tell_read (C3Job *self, const C3Target *target);
/* Part of that: see unmet.c. */
void c3_job_note_unmet_need (C3Job *self, const char *path);
/* Tells the judge and the lists what they need to know of a name that has just come or gone. */
void c3_job_follow_name (C3Job *self, const C3Target *target, C3Op op);
