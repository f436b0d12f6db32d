/* Git commands that destroy commits, which c3 cannot save. */
#include "shell/programs/handlers.h"

#include "git/config.h"
#include "git/refs.h"
#include "shell/eval/losses.h"
#include "shell/eval/scratch.h"
#include "shell/programs/staging.h"

#include <fnmatch.h>
#include <string.h>

#define SAFER_PUSH                                                                                           \
  "Pull and push without force, or use `git push --force-with-lease` on a branch of your own."

typedef struct
{
  const C3ProgramCall *call;
  C3Selection *selection; /* NULL, like the config, where the repository is not known. */
  C3GitConfig *config;
  const char *branch; /* The current one, or NULL. */
  const char *remote;
  C3Fields refspecs;
} Push;

/* NULL unless SECTION.NAME.KEY is set. */
static const char *
get_setting (const Push *self, const char *section, const char *name, const char *key)
{
  g_autofree char *whole = name != NULL ? g_strjoin (".", section, name, key, NULL) : NULL;
  const char *value = NULL;
  return whole != NULL && c3_git_config_get (self->config, whole, &value) == C3_GIT_YES ? value : NULL;
}

static const char *
find_default_remote (const Push *self)
{
  const char *remote = get_setting (self, "branch", self->branch, "pushremote");
  if (remote == NULL)
    c3_git_config_get (self->config, "remote.pushdefault", &remote);
  if (remote == NULL)
    remote = get_setting (self, "branch", self->branch, "remote");
  return remote != NULL ? remote : "origin";
}

static gboolean
add_if_refspec (const char *key, const char *value, gpointer data)
{
  Push *self = data;
  g_autofree char *wanted = g_strconcat ("remote.", self->remote, ".push", NULL);
  if (value != NULL && strcmp (key, wanted) == 0)
    c3_fields_add (self->call->shell, &self->refspecs, value, NULL);
  return TRUE;
}

/* What git pushes when it is given no refspec. */
static void
add_default_refspecs (Push *self)
{
  const char *mode = NULL;
  c3_git_config_get (self->config, "push.default", &mode);
  if (!c3_call_has (self->call, "--all") && !c3_call_has (self->call, "--tags"))
    c3_git_config_foreach (self->config, add_if_refspec, self);
  if (self->refspecs.n == 0)
    c3_fields_add (self->call->shell, &self->refspecs,
                   c3_call_has (self->call, "--all")    ? C3_GIT_BRANCHES "*"
                   : c3_call_has (self->call, "--tags") ? "refs/tags/*"
                   : g_strcmp0 (mode, "matching") == 0  ? ":"
                                                        : "HEAD",
                   NULL);
}

/* A pattern for the remote's branches that @refspec changes. Another ref keeps its whole name. */
static const char *
find_destination (const Push *self, const char *refspec)
{
  const char *colon = strrchr (refspec, ':');
  const char *name = colon != NULL ? colon + 1 : refspec;
  if (colon == NULL && c3_is_one_of (name, "HEAD @"))
    name = self->branch != NULL ? self->branch : "HEAD";
  const char *mode = NULL;
  c3_git_config_get (self->config, "push.default", &mode);
  const char *upstream = get_setting (self, "branch", name, "merge");
  if (colon == NULL && upstream != NULL && mode != NULL && c3_is_one_of (mode, "upstream tracking"))
    name = upstream;
  name += g_str_has_prefix (name, C3_GIT_BRANCHES) ? strlen (C3_GIT_BRANCHES)
          : g_str_has_prefix (name, "heads/")      ? strlen ("heads/")
                                                   : 0;
  if (*name == '\0' || strcmp (name, "refs/*") == 0)
    return "*";
  return g_strdelimit (c3_arena_dup (self->call->shell->arena, name), C3_UNKNOWN, '*');
}

/* Returns its name if @pattern may match it. Only a clone records it, so the usual names stand in. */
static const char *
match_default_branch (const Push *self, const char *pattern)
{
  g_autofree char *ref = g_strconcat ("refs/remotes/", self->remote, "/HEAD", NULL);
  g_autofree char *prefix = g_strndup (ref, strlen (ref) - strlen ("HEAD"));
  g_autofree char *recorded = NULL;
  if (self->selection != NULL)
    c3_git_read_symbolic_ref (&self->selection->git->source, c3_selection_find_git_folder (self->selection),
                              ref, prefix, &recorded);
  const char *initial = NULL;
  c3_git_config_get (self->config, "init.defaultbranch", &initial);
  const char *const usual[] = { recorded, initial, "main", "master", "trunk" };
  for (gsize i = 0; i < (recorded != NULL ? 1 : G_N_ELEMENTS (usual)); i++)
    if (usual[i] != NULL && fnmatch (pattern, usual[i], 0) == 0)
      return c3_arena_dup (self->call->shell->arena, usual[i]);
  return NULL;
}

static void
judge_refspec (const Push *self, const char *refspec, gboolean has_remote)
{
  const C3ProgramCall *call = self->call;
  const gboolean has_plus = *refspec == '+';
  refspec += has_plus;
  const char *destination = find_destination (self, refspec);
  const char *shown = strcmp (destination, "*") == 0 ? "any branch" : destination;
  const char *trunk = match_default_branch (self, destination);
  const gboolean deletes = c3_call_has (call, "--delete") || (refspec[0] == ':' && refspec[1] != '\0');
  if (deletes && trunk != NULL)
    c3_shell_ask_about_loss (call->shell, "Name the branch that you mean, or leave this to the user.",
                             "delete the remote's default branch, %s", trunk);
  else if (!deletes && (has_plus || c3_call_has (call, "-f")))
    c3_shell_ask_about_loss (
        call->shell, SAFER_PUSH,
        "overwrite %s on the remote, and lose for good any commits that only the remote has", shown);
  else if (c3_call_has (call, "--force-with-lease") && trunk != NULL && has_remote)
    c3_shell_ask_about_loss (call->shell,
                             "Name a branch of your own, or push a commit that `git revert` makes.",
                             "rewrite the history of the remote's default branch, %s", trunk);
  else if (c3_call_has (call, "--prune") && strchr (destination, '*') != NULL)
    c3_shell_ask_about_loss (call->shell, "Push without --prune.",
                             "delete each of the remote's branches or tags that this repository lacks");
}

void
c3_follow_git_push (C3ProgramCall *call)
{
  const C3Fields operands = c3_call_list_operands (call);
  Push self = { call, c3_selection_new (call, 0),
                .refspecs = c3_fields_from (operands, MIN (operands.n, 1)) };
  g_autoptr (C3GitConfig) config = self.selection != NULL ? c3_selection_load_config (self.selection) : NULL;
  self.config = config;
  self.branch = self.selection != NULL ? c3_selection_find_branch (self.selection) : C3_UNKNOWN;
  const char *named = operands.n > 0 ? operands.items[0].text : c3_call_get (call, "--repo");
  self.remote = named != NULL ? named : find_default_remote (&self);

  g_autofree char *mirror = g_strconcat ("remote.", self.remote, ".mirror", NULL);
  if (c3_call_has (call, "--mirror") || c3_git_config_get_boolean (config, mirror) == C3_GIT_YES)
    {
      c3_shell_ask_about_loss (
          call->shell, "Push the branches that you mean by name.",
          "overwrite or delete every branch and tag of the remote that differs from this "
          "repository's");
      return;
    }
  if (self.refspecs.n == 0)
    add_default_refspecs (&self);
  const gboolean has_remote =
      named != NULL || config == NULL || get_setting (&self, "remote", self.remote, "url") != NULL;
  for (guint i = 0; i < self.refspecs.n && c3_shell_step (call->shell); i++)
    judge_refspec (&self, self.refspecs.items[i].text, has_remote);
}

/* Whether the repository has the reflog @name, and is worth a question. */
static gboolean
has_log (const C3ProgramCall *call, const char *name)
{
  const C3Selection *selection = c3_selection_new (call, 0);
  const char *path =
      selection != NULL ? c3_place_join (&call->place, c3_selection_find_git_folder (selection), name) : NULL;
  return path != NULL && g_file_test (path, G_FILE_TEST_EXISTS) && !c3_shell_is_scratch (call->shell, path);
}

void
c3_follow_git_stash_clear (C3ProgramCall *call)
{
  if (has_log (call, "logs/refs/stash"))
    c3_shell_ask_about_loss (call->shell, "Drop your own entries one by one with `git stash drop`.",
                             "delete every stash, the user's too, and leave no record of them");
}

void
c3_follow_git_reflog_expire (C3ProgramCall *call)
{
  const char *limit = c3_call_get (call, "--expire");
  if (limit != NULL && c3_is_one_of (limit, "now all 0") && has_log (call, "logs"))
    c3_shell_ask_about_loss (
        call->shell, "Plain `git gc` keeps recent work.",
        "erase git's record of stashes and of commits that are on no branch, so that they "
        "are lost with the next `git gc`");
}

/* `git branch --show-current` and `git rev-parse --abbrev-ref HEAD`. */
void
c3_print_git_branch (const C3ProgramCall *call, GString *out)
{
  C3Selection *selection = c3_selection_new (call, 0);
  const C3Fields operands = c3_call_list_operands (call);
  const gboolean names_head =
      operands.n == 0 || (operands.n == 1 && strcmp (operands.items[0].text, "HEAD") == 0);
  const char *branch = selection != NULL && names_head && c3_call_has (call, "--show-current")
                           ? c3_selection_find_branch (selection)
                           : NULL;
  c3_append_line (out, branch != NULL ? branch : C3_UNKNOWN);
}
