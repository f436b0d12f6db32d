/* How this folder comes by git's files. Only objects.c starts git itself, as a repository's settings can
 * make it run code. */
#pragma once

#include <glib.h>

typedef enum
{
  C3_GIT_UNKNOWN, /* Each caller then takes the side that opens less. */
  C3_GIT_NO,
  C3_GIT_YES,
} C3GitAnswer;

typedef struct
{
  char *real;            /* The regular file to open, */
  const char *text;      /* or else what it will hold. Not owned. */
  gboolean is_link;      /* Set whatever the answer is. */
  gboolean is_for_rules; /* Set by whoever asks, if each line will be taken as an ignore rule. */
} C3GitFile;

void c3_git_file_clear (C3GitFile *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3GitFile, c3_git_file_clear)

/* All zeros stands for the disk as it is, with no home and with this process's variables. */
typedef struct
{
  const char *home;
  /* Optional. Stands in for the look at the disk, for a caller that may not open every file. */
  C3GitAnswer (*locate) (const char *path, C3GitFile *file, gpointer data);
  gpointer data;
  GHashTable *made;      /* Optional. Its keys are paths that count as existing. */
  GHashTable *variables; /* Optional. They replace this process's, and a NULL value unsets one. */

  /* Optional and absolute: where git is told that one checkout keeps its state. */
  const char *checkout;
  const char *git_folder;
  const char *index_file;
} C3GitSource;

const char *c3_git_get_variable (const C3GitSource *source, const char *name);

/* Whether git would find a file at the absolute @path. A folder and /dev/null hold nothing, and what a pipe
 * or another device holds is unknown. */
C3GitAnswer c3_git_locate (const C3GitSource *source, const char *path, C3GitFile *file);
/* NULL if it is too large or cannot be read. */
GString *c3_git_file_read (const C3GitFile *self, GError **error);
/* Both in one. @text is set only with C3_GIT_YES. */
C3GitAnswer c3_git_read (const C3GitSource *source, const char *path, GString **text, GError **error);
