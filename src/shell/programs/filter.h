/* Which files of a tree a tool takes, by its own patterns and its rules for hidden and ignored files. */
#pragma once

#include "git/pattern.h"
#include "shell/programs/call.h"
#include "shell/programs/git-setup.h"

typedef struct
{
  C3Role role;
  const char *text; /* As given. */
  C3IgnoreRule rule;
  gboolean includes;
  int flags; /* fnmatch()'s. */
} C3Pattern;

typedef struct
{
  C3ShellPlace place;
  C3Dialect dialect;
  guint32 flags; /* C3Flag */
  guint max_depth;
  GArray *patterns;   /* C3Pattern */
  const char *prefix; /* For git: the working directory below the top of the work tree. */
  /* Takes the place of the hidden and ignore rules. May be NULL. */
  gboolean (*admits) (const C3Entry *entry, gpointer data);
  gpointer data;

  const char *top; /* As the tool spells it. */
  C3GitSetup *git; /* May be NULL until it is needed. */
  C3Ignores *ignores;
  GString *latest; /* The name of the entry last taken. */
} C3Filter;

/* Both live in the arena. */
C3Filter *c3_filter_new_bare (const C3ShellPlace *place, C3Dialect dialect, guint32 flags);
C3Filter *c3_filter_new (const C3ProgramCall *call);

/* Roles that say nothing of a filter are passed over. */
void c3_filter_add (C3Filter *self, C3Role role, const char *text);
/* Whether this exclusion is among the patterns, and nothing takes its files back in. */
gboolean c3_filter_has (const C3Filter *self, C3Role role, const char *text);

/* Whether the patterns let through a path that is spelled out. */
gboolean c3_filter_takes_path (const C3Filter *self, const char *path, gboolean is_folder);
/* Only grep holds its patterns against the names that it is given. */
gboolean c3_filter_skips_operand (const C3Filter *self, const char *path, gboolean is_folder);
/* The part of @path that the globs are held against. ripgrep cuts off the text of its working directory. */
const char *c3_filter_shorten (const C3Filter *self, const char *path);
/* For a walk of @top. */
C3TreeOptions c3_filter_begin (C3Filter *self, const char *top);
/* The entries that it takes below @top, spelled from it. One unknown name if the tree is too large. */
C3Fields c3_filter_list (C3Filter *self, const char *top, gboolean with_folders);
