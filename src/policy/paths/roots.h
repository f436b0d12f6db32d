/* Finding the projects above a folder, and loading their rules once. */
#pragma once

#include "policy/config/config.h"
#include "policy/paths/view.h"

typedef struct C3Root
{
  char *path;
  C3Key *key;
  const struct C3Root *parent; /* The next root above, or NULL. */
  GPtrArray *configs;          /* const C3Config: its own, its main checkout's, and what those extend. */
  gboolean has_state;          /* It holds a project's .c3/. */
  gboolean has_git;
} C3Root;

typedef struct C3Roots C3Roots;

/* @former_configs (const C3Config) are what projects' files held earlier. They go on holding, and a file that
 * has replaced one only adds rules. Each extended file that is loaded is added to @unchecked. */
C3Roots *c3_roots_new (const C3View *view, const GSList *former_configs, GPtrArray *unchecked);
void c3_roots_free (C3Roots *self);

/* A config of any scope, with what it extends, or an agent.lock. The caller owns it. */
C3Config *c3_roots_load_config (C3Roots *self, const char *file, C3Scope scope);

/* The innermost root at or above the absolute @folder, or NULL. Roots live as long as @self. */
const C3Root *c3_roots_find (C3Roots *self, const char *folder);
/* The innermost root above @path itself. */
const C3Root *c3_roots_find_above (C3Roots *self, const char *path);
/* const C3Root: those found so far at or below @folder. */
GPtrArray *c3_roots_list_below (const C3Roots *self, const char *folder);
/* A root without rules, for a working directory that is in no project. */
const C3Root *c3_roots_add_bare (C3Roots *self, const char *folder);

/* Whether the absolute @path would hold a project's rules. */
gboolean c3_is_config_name (const char *path);
/* Whether a folder with this listing may be a root. */
gboolean c3_roots_has_marker (const C3Listing *listing);
