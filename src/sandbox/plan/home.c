/* What stays in sight when a run hides the home folder, or has an image, besides the places that it may
 * write. */
#include "sandbox/plan/plan-private.h"

#include "base/error.h"
#include "base/expand.h"
#include "base/i18n.h"
#include "base/os/program.h"
#include "base/path.h"
#include "git/config.h"

#include <string.h>

#define PACKAGES "/node_modules/"

static gboolean
is_hidden (const C3Plan *plan, const char *path)
{
  return c3_path_below (path, plan->home) == NULL && !c3_plan_reaches (plan, path);
}

static void
show_links_in (const C3Planner *self, const char *spelling)
{
  g_autofree char *way = g_strdup (spelling);
  for (char *slash = NULL; (slash = strrchr (way, '/')) != NULL; *slash = '\0')
    {
      g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (self->policy), "/", way);
      if (names->entry_type == C3_FILE_LINK && is_hidden (self->plan, names->entry))
        c3_places_add (self->plan->shown, names->entry, C3_PLACE_TOOL, C3_FILE_LINK,
                       _ ("a symlink to something readable"));
    }
}

void
c3_plan_show_way (const C3Planner *self, const C3Names *names)
{
  if ((!self->plan->hides_home && self->plan->image == NULL) || names->via == NULL)
    return;
  show_links_in (self, names->absolute);
  for (guint i = 0; i < names->via->len; i++)
    show_links_in (self, names->via->pdata[i]);
}

/* An earlier run may have put a symlink in any place that this one can write. */
static gboolean
may_be_planted (const C3Plan *plan, const char *name)
{
  return c3_places_find (plan->writable, name) != NULL && !c3_plan_is_client_code (plan, name);
}

/* Returns where @path (may be NULL) leads, or NULL if that is nowhere or cannot be trusted. */
static C3Names *
follow (const C3Planner *self, const char *path)
{
  g_autoptr (C3Names) names =
      path != NULL && path[0] == '/' ? c3_view_resolve (c3_policy_get_view (self->policy), "/", path) : NULL;
  if (names == NULL || names->problem != NULL || may_be_planted (self->plan, names->absolute))
    return NULL;
  for (guint i = 0; names->via != NULL && i < names->via->len; i++)
    if (strcmp (names->via->pdata[i], names->real) != 0 && may_be_planted (self->plan, names->via->pdata[i]))
      return NULL;
  if (names->type == C3_FILE_MISSING && !g_hash_table_contains (self->plan->client_files, names->real)
      && c3_places_find (self->plan->writable, names->real) == NULL)
    return NULL;
  c3_plan_show_way (self, names);
  return g_steal_pointer (&names);
}

static void
show (const C3Planner *self, const char *path, const char *reason)
{
  g_autoptr (C3Names) names = follow (self, path);
  if (names != NULL && is_hidden (self->plan, names->real))
    c3_places_add (self->plan->shown, names->real, C3_PLACE_TOOL, names->type, reason);
}

/* Programs in a "bin" keep the rest of themselves beside it, except in home and ~/.local, which hold much
 * else. */
static void
show_prefix (const C3Planner *self, const char *folder, const char *reason)
{
  static const char *const parts[] = { "lib", "lib64", "libexec", "include", "share", "pyvenv.cfg" };
  g_autofree char *prefix = g_path_get_dirname (folder);
  const char *rest = c3_path_below (self->plan->home, prefix);
  if (!g_str_has_suffix (folder, "/bin") || rest == NULL || *rest == '\0' || strcmp (rest, ".local") == 0)
    return;
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    {
      g_autofree char *path = c3_path_join (prefix, parts[i]);
      show (self, path, reason);
    }
}

static void
show_program (const C3Planner *self, const char *path, const char *reason)
{
  g_autoptr (C3Names) names = follow (self, path);
  if (names == NULL || names->type != C3_FILE_REGULAR)
    return;
  const char *packages = strstr (names->real, PACKAGES);
  g_autofree char *package =
      packages != NULL ? g_strndup (names->real, packages - names->real + strlen (PACKAGES)) : NULL;
  g_autofree char *folder = g_path_get_dirname (names->real);
  show (self, package != NULL ? package : names->real, reason);
  show_prefix (self, folder, reason);
}

typedef void (*ShowFunc) (const C3Planner *self, const char *path, const char *reason);

static void
show_link_targets (const C3Planner *self, const char *folder, guint depth, ShowFunc show_target,
                   const char *reason)
{
  g_autoptr (C3Listing) listing = depth > 0 ? c3_listing_new (folder) : NULL;
  for (guint i = 0; listing != NULL && i < listing->children->len; i++)
    {
      const C3Child *child = &g_array_index (listing->children, C3Child, i);
      g_autofree char *path = c3_path_join (folder, child->name);
      if (child->type == C3_FILE_LINK)
        show_target (self, path, reason);
      else if (child->type == C3_FILE_FOLDER && !may_be_planted (self->plan, path))
        show_link_targets (self, path, depth - 1, show_target, reason);
    }
}

static void
show_path (const C3Planner *self)
{
  const char *reason = _ ("on the PATH, or part of a program that is on the PATH");
  g_auto (GStrv) folders = g_strsplit (g_getenv ("PATH") != NULL ? g_getenv ("PATH") : "", ":", -1);
  for (char **folder = folders; *folder != NULL; folder++)
    {
      g_autoptr (C3Names) names = follow (self, *folder);
      if (names == NULL || c3_path_below (self->plan->home, names->real) == NULL)
        continue;
      show (self, names->real, reason);
      show_prefix (self, names->real, reason);
      show_link_targets (self, names->real, 1, show_program, reason);
    }
}

/* People keep a client's settings among their dotfiles, and without those it would run none of c3's hooks. */
static void
show_profile (const C3Planner *self, const char *const *paths, guint link_depth, const char *reason)
{
  for (; *paths != NULL; paths++)
    {
      g_autofree char *path = c3_path_expand (*paths, self->plan->home);
      show (self, path, reason);
      if (path != NULL)
        show_link_targets (self, path, link_depth, show, reason);
    }
}

static void
show_way_to_folders (const C3Planner *self, const C3ProfileFolder *folder)
{
  for (; folder->path != NULL; folder++)
    {
      g_autofree char *path = c3_path_expand (folder->path, self->plan->home);
      g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (self->policy), "/", path);
      c3_plan_show_way (self, names);
    }
}

static void
show_client (const C3Planner *self)
{
  const C3Plan *plan = self->plan;
  const char *reason = _ ("the client's settings or program");
  show_way_to_folders (self, plan->client->state);
  show_way_to_folders (self, plan->client->caches);
  show_profile (self, plan->client->readable, 2, reason);
  for (guint i = 0; i < plan->client_folders->len; i++)
    {
      const char *folder = g_array_index (plan->client_folders, C3ClientFolder, i).real;
      if (c3_plan_is_client_code (plan, folder))
        show_link_targets (self, folder, 2, show, reason);
    }
}

static void
show_git_settings (const C3Planner *self)
{
  static const char *const keys[] = { "core.excludesfile", "core.attributesfile", "core.hookspath",
                                      "commit.template", "init.templatedir" };
  const C3GitSource source = { self->plan->home };
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  c3_git_config_list_files (&source, NULL, C3_GIT_ALL_FILES, paths, NULL);
  g_autoptr (C3GitConfig) config = c3_git_config_load (&source, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    {
      const char *value = NULL;
      if (c3_git_config_get (config, keys[i], &value) == C3_GIT_YES && value != NULL)
        g_ptr_array_add (paths, c3_git_expand_path (&source, self->plan->project, value));
    }
  /* An image has system settings of its own. */
  for (guint i = 0; i < paths->len; i++)
    if (self->plan->image == NULL || g_strcmp0 (paths->pdata[i], "/etc/gitconfig") != 0)
      show (self, paths->pdata[i], _ ("git's global settings"));
}

/* An image brings its own. */
static void
show_tools (const C3Planner *self)
{
  show_profile (self, c3_base_profile.readable, 0, _ ("a toolchain"));
  show_way_to_folders (self, c3_base_profile.caches);
  show_path (self);
  g_auto (GStrv) programs = c3_programs_list ();
  for (char **program = programs; *program != NULL; program++)
    show (self, *program, _ ("c3 itself, for hooks"));
  const char *const *command = self->request->command;
  g_autofree char *program = command != NULL && *command != NULL ? g_find_program_in_path (*command) : NULL;
  show_program (self, program, _ ("the command"));
}

static void
show_rules (const C3Planner *self)
{
  g_autoptr (GArray) sources = c3_policy_list_sources (self->policy, NULL);
  for (guint i = 0; i < sources->len; i++)
    show (self, g_array_index (sources, C3Source, i).config->file, _ ("c3's rules, for hooks"));
}

gboolean
c3_plan_shown (C3Planner *self)
{
  const C3Plan *plan = self->plan;
  if (!plan->hides_home && plan->image == NULL)
    return TRUE;
  if ((plan->image == NULL || self->request->hides_home)
      && (c3_plan_reaches (plan, plan->home) || strcmp (plan->home, "/") == 0))
    return c3_fail (
        self->error, C3_ERROR_REFUSED,
        _ ("--hide-home would hide nothing, because the project or a granted folder contains all of %s."),
        plan->home);

  if (plan->image == NULL)
    show_tools (self);
  for (const char *const *name = c3_base_profile.network_env; *name != NULL; name++)
    show (self, g_getenv (*name), _ ("certificate authorities"));
  for (guint i = 0; i < plan->kits->len; i++)
    show_profile (self, g_array_index (plan->kits, C3GrantedKit, i).kit->readable, 0, _ ("needed by --with"));
  if (plan->client != NULL)
    show_client (self);
  if (self->checkout != NULL)
    show (self, self->checkout->path, _ ("the checkout that holds the project"));
  show_git_settings (self);
  show_rules (self);
  return TRUE;
}
