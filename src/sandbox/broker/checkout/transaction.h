/* One git command that changes a checkout, with what it has changed so far. Its changes to protected files
 * are only proposals until they are settled. All of it is under the caller's lock. */
#pragma once

#include "base/os/process.h"
#include "git/folders.h"
#include "sandbox/broker/checkout/version.h"
#include "sandbox/broker/judge/judge.h"
#include "sandbox/provenance/commits.h"

typedef struct
{
  C3Process process;
  char *checkout;
  C3GitFolders folders;
  gboolean has_failed;

  C3Fd spool;              /* Made on first use. */
  GHashTable *saved;       /* The C3Version that each changed path had before. */
  GHashTable *stamps;      /* How git has left each of those in the tree, */
  GHashTable *writers;     /* or which of its processes may still be writing it. */
  GHashTable *proposals;   /* The C3Version that each protected path is to get. */
  C3Fd contents;           /* Theirs, one after the other. */
  GArray *drafts;          /* What git is still writing. */
  GPtrArray *folders_made; /* The protected ones. */
  GHashTable *settled;     /* The rule of each protected path that has changed. */
} C3Transaction;

/* What the transactions of a run share. */
typedef struct
{
  const C3RunContext *context;
  C3Judge *judge;
  C3Commits *commits;
  GHashTable *former_configs; /* Each by its path and content. */
  GHashTable *changed_rules;  /* The paths of the configs and extended files that git has changed. */
} C3Referee;

C3Transaction *c3_transaction_new (C3Process process, const char *checkout);
void c3_transaction_free (C3Transaction *self);

/* Whether it has proposals. */
gboolean c3_transaction_is_unsettled (const C3Transaction *self);

/* Each returns a negative errno on failure. */

/* Keeps what is at @path for a rollback. Returns 1 if that is the first time. */
int c3_transaction_save (C3Transaction *self, const char *path);
/* Git has changed the saved @path. @writer may still be writing it, unless that is 0. */
void c3_transaction_note_change (C3Transaction *self, const char *path, pid_t writer);
/* Each process of git's writes one file after the other, so by its next call the last one is complete. Takes
 * in what @writer has written, or all have if that is 0. */
int c3_transaction_catch_up (C3Transaction *self, pid_t writer);
/* Proposes to delete @path, or with a @mode to give it the target @link, or else the bytes that are written
 * by @writer to the descriptor that is returned. */
int c3_transaction_propose (C3Transaction *self, const char *path, mode_t mode, const char *link,
                            pid_t writer);

/* These two need the tree lock held for writing. */

/* Carries out all proposals, or none. They stay if the call is to wait for a person. */
int c3_transaction_settle (C3Transaction *self, C3Referee *referee, C3Hold *hold);
/* It leaves a file that another program has written since git did. */
void c3_transaction_roll_back (C3Transaction *self, C3Referee *referee);

/* For settle.c. */

/* As c3_version_put(), and tells those who must know. */
int c3_transaction_put (const C3Version *version, const char *path, C3Referee *referee);
/* To ask whether @path may get @version. It points to @target. */
C3Query c3_transaction_query (const C3Version *version, char *path, C3Target *target);
