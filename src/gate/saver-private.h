#pragma once

#include "gate/saver.h"
#include "git/generated.h"
#include "stores/undo/journal.h"

/* A file that was saved, and whose outcome is not noted yet. */
typedef struct
{
  guint64 serial;   /* Of the latest call on it. */
  gboolean is_lost; /* It could not be saved. */
} C3Unnoted;

struct C3Saver
{
  C3SaverOptions options;
  guint32 call;

  GMutex mutex;
  C3Journal *journal; /* These two are made on first use. */
  C3Generated *generated;
  GHashTable *unnoted; /* Path to C3Unnoted. */
  GHashTable *waiting; /* The set of those paths that may be noted before the end. It shares their texts. */
  GHashTable *hard_links; /* Inode to a GPtrArray of its paths. Made when the first is met. */
  GHashTable *histories;  /* The set of folders from c3_saver_include_history(). */
  guint64 serial;
  gboolean is_marked; /* A broker tells it of each change. */
  guint n_lost;
  char *first_loss;
};

/* Needs the mutex. */
C3Journal *c3_saver_get_journal (C3Saver *self, C3Policy *policy);
