/* The places that a run gets without asking. */
#include "sandbox/plan/plan-private.h"

#include "base/error.h"
#include "base/expand.h"
#include "base/i18n.h"
#include "base/path.h"
#include "gate/supervisor.h"
#include "sandbox/plan/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const plain_devices[] = { "/dev/null",   "/dev/zero",    "/dev/full",
                                             "/dev/random", "/dev/urandom", NULL };
static const char *const shared_devices[] = { "/dev/tty", "/dev/ptmx", "/dev/pts", "/dev/shm", NULL };
static const char *const system_folders[] = { "/usr",   "/bin", "/sbin", "/lib",       "/lib32",
                                              "/lib64", "/etc", "/proc", "/nix/store", NULL };

static void
add_existing (const C3Planner *self, GArray *places, const char *const *paths, C3PlaceKind kind,
              const char *reason)
{
  for (; *paths != NULL; paths++)
    {
      g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (self->policy), "/", *paths);
      if (names->problem == NULL && names->type != C3_FILE_MISSING
          && c3_places_find (places, names->real) == NULL)
        c3_places_add (places, names->real, kind, names->type, reason);
    }
}

static gboolean
add_one_path (const C3Planner *self)
{
  const C3PlanRequest *request = self->request;
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (self->policy), NULL, request->path);
  g_autoptr (C3Decision) decision =
      c3_policy_decide_alone (self->policy, names, request->writes_path ? C3_OP_WRITE : C3_OP_READ);
  if (decision->verdict == C3_VERDICT_DENY)
    {
      g_autofree char *reason = c3_policy_word (self->policy, decision);
      return c3_fail (self->error, C3_ERROR_REFUSED, "%s", reason);
    }

  g_autofree char *folder = g_path_get_dirname (names->real);
  if (request->writes_path)
    c3_places_add (self->plan->writable, folder, C3_PLACE_GRANT,
                   g_file_test (folder, G_FILE_TEST_IS_DIR) ? C3_FILE_FOLDER : C3_FILE_MISSING,
                   _ ("holds the path that this call uses"));
  else if (names->type != C3_FILE_MISSING)
    c3_places_add (self->plan->readable, names->real, C3_PLACE_GRANT, names->type,
                   _ ("the path that this call uses"));
  return TRUE;
}

static void
add_git_folder (C3Planner *self)
{
  const C3Root *root = c3_policy_find_checkout (self->policy, c3_policy_get_project (self->policy)->path);
  if (root == NULL || !c3_git_find_trusted_folders (root->path, &self->git))
    return;
  self->checkout = root;
  self->plan->git_folder = g_strdup (self->git.common);
  if (c3_path_below (self->plan->project, self->git.common) == NULL)
    c3_places_add (self->plan->writable, self->git.common, C3_PLACE_GIT, C3_FILE_FOLDER,
                   _ ("the project's git folder"));
}

static gboolean
is_in_use (const C3Plan *plan, const char *program)
{
  g_auto (GStrv) signs = g_strsplit (program, "|", -1);
  for (char **sign = signs; *sign != NULL; sign++)
    {
      g_autofree char *file =
          **sign == '.' ? c3_path_join (plan->project, *sign) : g_find_program_in_path (*sign);
      if (file != NULL && g_file_test (file, G_FILE_TEST_EXISTS))
        return TRUE;
    }
  return FALSE;
}

/* A variable or a link may point it anywhere, so what holds more than a program's own files is left out. So
 * is a cache in the project, where tier 1 must go on reaching, and one that a run could have turned into a
 * link. */
const char *
c3_plan_add_cache (const C3Planner *self, const char *path, const char *reason)
{
  C3Plan *plan = self->plan;
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (self->policy), "/", path);
  if (names->problem != NULL || c3_path_below (names->real, plan->home) != NULL
      || c3_path_below (names->real, plan->project) != NULL || c3_plan_may_replace_any (plan, names))
    return NULL;
  g_autoptr (C3Decision) decision = c3_policy_decide_alone (self->policy, names, C3_OP_WRITE);
  if (decision->verdict != C3_VERDICT_ALLOW)
    return NULL;
  c3_places_add (plan->writable, names->real, C3_PLACE_CACHE, names->type, reason);
  return C3_PLACE_AT (plan->writable, plan->writable->len - 1)->path;
}

/* An image gets none, as what its tools compile need not suit this machine's. */
static void
add_caches (const C3Planner *self, const C3ProfileFolder *folder, const char *reason)
{
  C3Plan *plan = self->plan;
  const char *absent = NULL; /* A program's caches follow each other, and searching PATH is slow. */
  for (; plan->image == NULL && folder->path != NULL; folder++)
    {
      g_autofree char *path = c3_path_expand (folder->path, plan->home);
      if (!g_file_test (path, G_FILE_TEST_EXISTS) && folder->program != NULL
          && (g_strcmp0 (folder->program, absent) == 0 || !is_in_use (plan, folder->program)))
        {
          absent = folder->program;
          continue;
        }
      const char *real = c3_plan_add_cache (
          self, path, folder->variable != NULL ? _ ("a cache that only runs use") : reason);
      if (real != NULL && folder->variable != NULL)
        c3_environment_set (plan->environment, folder->variable, real);
      if (real == NULL || folder->seed == NULL)
        continue;
      g_autofree char *seed = c3_path_expand (folder->seed, plan->home);
      g_autofree char *copy = g_strconcat (real, strrchr (seed, '/'), NULL);
      c3_plan_add_seed (self, seed, copy);
    }
}

static gboolean
can_make (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  return access (folder, W_OK) == 0 || (errno == ENOENT && can_make (folder));
}

/* As with a log that cannot be written, the decisions stand. */
static void
add_hook_socket (const C3Planner *self)
{
  C3Plan *plan = self->plan;
  g_autofree char *path = c3_supervisor_socket_path (c3_policy_get_view (self->policy), plan->id);
  if (!can_make (path))
    {
      c3_plan_add_gap (plan, C3_GAP_KNOWN, "%s",
                       _ ("~/.c3/run cannot be written, so the hooks inside the run cannot use the audit "
                          "log, leases or approvals."));
      return;
    }
  c3_places_add (plan->sockets, path, C3_PLACE_SUPERVISOR, C3_FILE_MISSING, _ ("the supervisor, for hooks"));
  plan->hook_socket = g_steal_pointer (&path);
}

static void
add_temporary_folder (const C3Planner *self)
{
  C3Plan *plan = self->plan;
  g_autoptr (C3Names) parent = c3_view_resolve (c3_policy_get_view (self->policy), "/", g_get_tmp_dir ());
  const gboolean is_usable =
      parent->type == C3_FILE_FOLDER && c3_path_below (plan->project, parent->real) == NULL;
  plan->temporary = c3_temporary_path (is_usable ? parent->real : "/tmp", plan->id);
  c3_places_add (plan->writable, plan->temporary, C3_PLACE_TEMPORARY, C3_FILE_MISSING,
                 _ ("TMPDIR, removed at the end"));
}

static void
add_output_files (const C3Planner *self)
{
  for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
    {
      g_autofree char *link = g_strdup_printf ("/proc/self/fd/%d", fd);
      g_autofree char *file = g_file_read_link (link, NULL);
      if (file != NULL && file[0] == '/' && (fcntl (fd, F_GETFL) & O_ACCMODE) != O_RDONLY
          && !g_file_test (file, G_FILE_TEST_IS_DIR))
        add_existing (self, self->plan->writable, (const char *const[]){ file, NULL }, C3_PLACE_DEVICE,
                      _ ("the command's output"));
    }
}

static gboolean
add_project (C3Planner *self)
{
  C3Plan *plan = self->plan;
  g_autofree char *state = c3_path_join (plan->home, C3_STATE_FOLDER);
  if (strcmp (plan->project, "/") == 0 || c3_path_below (state, plan->project) != NULL)
    return c3_fail (
        self->error, C3_ERROR_REFUSED,
        _ ("%s cannot be a project, as all of it would be writable. Start in a project's folder."),
        plan->project);
  if (c3_path_below (plan->project, plan->home) != NULL)
    c3_plan_add_gap (plan, C3_GAP_KNOWN, "%s",
                     _ ("The project contains your home folder, so the run can change every file there that "
                        "no rule protects."));

  const char *cause = NULL;
  const char *unclear =
      c3_policy_find_unclear_git_config (self->policy, c3_policy_get_project (self->policy), &cause);
  if (unclear != NULL)
    return c3_fail (self->error, C3_ERROR_INVALID,
                    _ ("c3 cannot tell which files git includes from %s, as %s. Fix that file."), unclear,
                    _ (cause));

  struct stat info;
  plan->overrides_modes = geteuid () == 0 && stat (plan->project, &info) == 0 && info.st_uid != 0;
  if (plan->image == NULL)
    c3_places_add (plan->readable, "/", C3_PLACE_SYSTEM, C3_FILE_FOLDER, _ ("everything that no rule hides"));
  c3_places_add (plan->writable, plan->project, C3_PLACE_PROJECT, C3_FILE_FOLDER, _ ("the project"));
  add_git_folder (self);
  add_temporary_folder (self);
  if (plan->client != NULL)
    {
      c3_plan_add_client (self);
      add_caches (self, plan->client->caches, _ ("the client's cache"));
    }
  add_caches (self, c3_base_profile.caches, _ ("a build cache"));
  if (self->request->inherits_output)
    add_output_files (self);
  add_existing (self, plan->writable, shared_devices, C3_PLACE_DEVICE, _ ("a device"));
  if (self->request->serves_hooks)
    add_hook_socket (self);
  return TRUE;
}

gboolean
c3_plan_places (C3Planner *self)
{
  C3Plan *plan = self->plan;
  add_existing (self, plan->writable, plain_devices, C3_PLACE_DEVICE, _ ("a device"));
  if (plan->reach == C3_REACH_PROJECT)
    return add_project (self);

  add_existing (self, plan->readable, system_folders, C3_PLACE_SYSTEM, _ ("the system's own files"));
  return plan->reach == C3_REACH_NOTHING || add_one_path (self);
}
