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
} C3Referee;

C3Transaction *c3_transaction_new (C3Process process, const char *checkout);
void c3_transaction_free (C3Transaction *self);

/* Each returns a negative errno on failure. */

/* Keeps what is at @path for a rollback. Returns 1 if that is the first time. */
int c3_transaction_save (C3Transaction *self, const char *path);
/* Proposes to delete @path, or with a @mode to give it the target @link, or else the bytes that are written
 * by @writer to the descriptor that is returned. */
int c3_transaction_propose (C3Transaction *self, const char *path, mode_t mode, const char *link,
                            pid_t writer);

/* These two need the tree lock held for writing. */

/* Carries out all proposals, or none. They stay if the call is to wait for a person. */
int c3_transaction_settle (C3Transaction *self, C3Referee *referee, C3Hold *hold);
void c3_transaction_roll_back (C3Transaction *self, C3Referee *referee);

/* For settle.c. */

/* Of @writer, or all if that is 0. */
int c3_transaction_close_drafts (C3Transaction *self, pid_t writer);
/* As c3_version_put(), and tells those who must know. */
int c3_transaction_put (const C3Version *version, const char *path, C3Referee *referee);
/* To ask whether @path may get @version. It points to @target. */
C3Query c3_transaction_query (const C3Version *version, char *path, C3Target *target);
