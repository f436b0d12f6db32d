/* Globs, as docs/policy.md describes them. Nothing here touches the disk. */
#pragma once

#include "policy/glob/key.h"

#define C3_GLOB_MAX_LENGTH 4096

typedef struct C3Glob C3Glob; /* Immutable once built. */

/* A folder that a glob can be anchored at, as seen from one path. */
typedef struct
{
  guint depth;  /* Its own components. */
  guint shared; /* How many of them the path starts with. */
} C3Base;

typedef struct
{
  const C3Base *roots;
  guint n_roots;
  const C3Base *homes;
  guint n_homes;
  /* A glob for any depth matches only below this root. NULL: anywhere. */
  const C3Base *floor;
  /* Matches that lie wholly inside the path's first @ceiling components' folder do not count. 0: all do. */
  guint ceiling;
} C3Anchors;

/* A malformed glob is an error, never a miss. */
C3Glob *c3_glob_new (const char *text, GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* For a glob that opens files: two stars inside a name stay within that name. */
C3Glob *c3_glob_new_narrow (const char *text, GError **error) G_GNUC_WARN_UNUSED_RESULT;
/* Matches one path, whatever characters it holds. A relative one starts at the root. */
C3Glob *c3_glob_new_literal (const char *path);
void c3_glob_free (C3Glob *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Glob, c3_glob_free)

const C3Sketch *c3_glob_get_sketch (const C3Glob *self);
/* Bytes held once its braces are expanded. */
gsize c3_glob_get_size (const C3Glob *self);
/* Whether any number of folders may lie between its first component and its last. */
gboolean c3_glob_is_unbounded (const C3Glob *self);

/* Finds the outermost of @key and its folders that the glob names, with at least @min_depth components.
 * Returns its depth, or -1. Time is O(glob length * path length). */
int c3_glob_match (const C3Glob *self, const C3Key *key, const C3Anchors *anchors, guint min_depth);
/* Whether the glob spells out @key as a folder on the way to what it matches. */
gboolean c3_glob_leads_through (const C3Glob *self, const C3Key *key, const C3Anchors *anchors);
/* Whether a glob with no slash matches component @index of @key. */
gboolean c3_glob_matches_component (const C3Glob *self, const C3Key *key, guint index);

/* Adds to the string set @folders each run of literal components that the glob starts with, folded. */
void c3_glob_collect_folders (const C3Glob *self, GHashTable *folders);
