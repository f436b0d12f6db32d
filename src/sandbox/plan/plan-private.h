/* The steps that make a plan, in order. */
#pragma once

#include "git/index.h"
#include "policy/config/host.h"
#include "sandbox/plan/plan.h"

typedef struct
{
  C3Plan *plan;
  C3Policy *policy;
  const C3PlanRequest *request;
  gboolean lists_names;
  const C3Root *checkout; /* The innermost root that git knows, or NULL. */
  C3GitFolders git;       /* Set with @checkout. */
  C3GitIndex *index;      /* NULL without @checkout, and where it is unknown. */
  GError **error;
} C3Planner;

gboolean c3_plan_masking (C3Planner *self);
gboolean c3_plan_network (C3Planner *self);
gboolean c3_plan_places (C3Planner *self);
gboolean c3_plan_grants (C3Planner *self);
gboolean c3_plan_kits (C3Planner *self);
gboolean c3_plan_image (C3Planner *self);
gboolean c3_plan_shown (C3Planner *self);
gboolean c3_plan_environment (C3Planner *self);
gboolean c3_plan_tracked_env_files (C3Planner *self);
gboolean c3_plan_bindings (C3Planner *self);
gboolean c3_plan_direct_environment (C3Planner *self);
gboolean c3_plan_names (C3Planner *self);
gboolean c3_plan_copies (C3Planner *self);
gboolean c3_plan_frozen_files (C3Planner *self);

/* Parts of c3_plan_bindings(). It copies the texts, and drops a repeat. */
void c3_plan_add_binding (C3Plan *self, const C3Binding *binding);
void c3_plan_bind_credentials (const C3Planner *self);
void c3_npm_settings_clear (C3NpmSettings *self);
/* Whether the list of hosts, if there is one, lets a request with @binding through. */
gboolean c3_plan_reaches_host (const C3Plan *self, const C3Binding *binding);
/* Lets the run reach a host that a flag binds, unless a project's list leaves it out. */
gboolean c3_plan_admit_host (C3Planner *self, const C3Host *bound);
/* Part of c3_plan_places(). */
void c3_plan_add_client (const C3Planner *self);
/* Makes the folder at the absolute @path a cache, and returns it resolved. NULL where it cannot be one. */
const char *c3_plan_add_cache (const C3Planner *self, const char *path, const char *reason);
/* Has the launch copy the file or folder at @from, if that exists and the rules let the run read it. */
void c3_plan_add_seed (const C3Planner *self, const char *from, const char *to);
/* Whether the resolved @folder is one of a client's that is on the way to data. */
gboolean c3_plan_holds_client_data (const C3Plan *self, const char *folder);
/* Keeps the symlinks that lead to @names in sight, if home is hidden. */
void c3_plan_show_way (const C3Planner *self, const C3Names *names);

GArray *c3_places_new (void);
void c3_places_add (GArray *places, const char *path, C3PlaceKind kind, C3FileType type, const char *reason);
/* Such as "deny secrets/ (project)". */
char *c3_plan_explain (const C3Decision *decision);

typedef struct
{
  const char *text;
  const char *source; /* The flag or the config file. */
  gboolean is_saved;  /* For this project, in the global config. */
} C3Granted;

/* Part of c3_plan_grants(). */
gboolean c3_plan_add_socket (const C3Planner *self, const C3Granted *granted);
/* C3Granted: those of the system's and the user's config, @flags (may be NULL), and those saved for the
 * project. */
GArray *c3_planner_list_grants (const C3Planner *self, C3Grant grant, const char *const *flags,
                                const char *flag);
/* As c3_plan_may_replace(), for a path that is resolved already. */
gboolean c3_plan_may_replace_any (const C3Plan *self, const C3Names *names);
