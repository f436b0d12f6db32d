/* The back end on bubblewrap. It covers the protected names that exist with mounts, and so runs at native
 * speed. Landlock forbids mounts, so c3 starts again inside, as the reaper, and applies it there. */
#include "sandbox/mount/mount.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/os/program.h"
#include "base/path.h"
#include "sandbox/landlock/ruleset.h"
#include "sandbox/mount/client-code.h"
#include "sandbox/mount/copies.h"
#include "sandbox/mount/leftovers.h"
#include "sandbox/plan/temporary.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each mount makes bubblewrap read the whole mount table again. */
#define MAX_PROTECTED_NAMES 1000
#define MAX_TEMPORARY_ENTRIES 300
#define PROXY_PORT 61080
#define FIRST_OWN_FD 3

static gboolean
is_installed (const char *real)
{
  static const char *const systems[] = { "/usr", "/bin", "/nix/store", "/gnu/store" };
  for (gsize i = 0; i < G_N_ELEMENTS (systems); i++)
    if (c3_path_below (systems[i], real) != NULL && g_str_has_suffix (real, "/bwrap"))
      return access (real, X_OK) == 0;
  return FALSE;
}

/* Only the system's counts. The PATH often leads into a project, where a run could have left one. */
static char *
find_bubblewrap (GError **error)
{
  g_auto (GStrv) folders = g_strsplit (g_getenv ("PATH") != NULL ? g_getenv ("PATH") : "/usr/bin", ":", -1);
  for (char **folder = folders; *folder != NULL; folder++)
    {
      g_autofree char *path = c3_path_join (*folder, "bwrap");
      g_autofree char *real = realpath (path, NULL);
      if (real != NULL && is_installed (real))
        return g_steal_pointer (&real);
    }
  c3_fail (error, C3_ERROR_NOT_FOUND,
           _ ("No system-wide bubblewrap (bwrap) is on the PATH. Install it, for example with `sudo apt "
              "install bubblewrap`, or choose another --backend."));
  return NULL;
}

static gboolean
fail_trial (char *said, GError **error)
{
  g_autoptr (GString) restricted =
      c3_file_read ("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", 8, NULL);
  return c3_fail (
      error, C3_ERROR_FAILED, _ ("bubblewrap cannot start a sandbox (%s). %s"), g_strstrip (said),
      restricted != NULL && restricted->str[0] == '1'
          ? _ ("AppArmor restricts user namespaces, as on Ubuntu 24.04. Use --backend broker, or give "
               "bwrap a profile, as docs/sandbox.md shows.")
          : _ ("bubblewrap needs user namespaces, which containers usually forbid. Use --backend broker."));
}

static gboolean
trial (GError **error)
{
  g_autofree char *bubblewrap = find_bubblewrap (error);
  const char *argv[] = { bubblewrap, "--unshare-pid", "--ro-bind", "/",        "/",         "--dev",
                         "/dev",     "--proc",        "/proc",     "--perms",  "0000",      "--tmpfs",
                         "/dev/shm", "--chdir",       "/",         bubblewrap, "--version", NULL };
  g_autofree char *said = NULL;
  int status = 0;
  return bubblewrap != NULL
         && g_spawn_sync (NULL, (char **) argv, (char *[]){ NULL }, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
                          NULL, &said, &status, error)
         && (status == 0 || fail_trial (said, error));
}

static void
assess_links (C3Plan *plan)
{
  g_autoptr (GPtrArray) links = g_ptr_array_new ();
  for (guint i = 0; i < plan->read_only->len; i++)
    if (C3_PLACE_AT (plan->read_only, i)->type == C3_FILE_LINK)
      g_ptr_array_add (links, C3_PLACE_AT (plan->read_only, i)->path);
  g_autofree char *names = links->len > 0 ? c3_plan_name_some (plan, links) : NULL;
  if (names != NULL)
    c3_plan_add_gap (plan, C3_GAP_KNOWN,
                     _ ("Programs can replace these symlinks, though their targets are protected: %s."),
                     names);
}

static void
assess_temporary (C3Plan *plan, const char *folder)
{
  g_autoptr (C3Listing) listing =
      c3_places_find (plan->writable, folder) == NULL ? c3_listing_new (folder) : NULL;
  if (listing != NULL && listing->children->len > MAX_TEMPORARY_ENTRIES)
    c3_plan_add_gap (plan, C3_GAP_KNOWN,
                     _ ("%s stays read-only, because it has more than 300 entries. Remove some of them, or "
                        "use --backend broker."),
                     folder);
  else if (listing != NULL)
    c3_temporary_share (plan, folder,
                        _ ("private to the run; files that were there at the start are read-only"));
}

static void
assess (C3Plan *plan)
{
  if (plan->landlock_abi < C3_ABI_SCOPES && plan->network == C3_NETWORK_OPEN)
    c3_plan_add_gap (
        plan, C3_GAP_KNOWN, "%s",
        _ ("Programs can reach abstract sockets, such as X11's. If the session bus has one, they could forge "
           "the keyring's attestation that a builtin is off (fixed in Linux 6.12)."));
  if (plan->landlock_abi < C3_ABI_SOCKET_PATHS && plan->reach == C3_REACH_PROJECT)
    c3_plan_add_gap (plan, C3_GAP_KNOWN, "%s",
                     _ ("Programs can reach a socket that is created outside the sandbox after the run "
                        "starts (fixed in Linux 7.1)."));
  assess_links (plan);
  plan->enforcement =
      plan->gaps->len > 0 || plan->reach == C3_REACH_PROJECT ? C3_ENFORCEMENT_PARTIAL : C3_ENFORCEMENT_FULL;
  if (plan->reach != C3_REACH_PROJECT)
    return;

  for (const char *const *folder = (const char *const[]){ C3_SHARED_TEMPORARY, NULL };
       plan->image == NULL && *folder != NULL; folder++)
    assess_temporary (plan, *folder);
  c3_plan_withhold_copies (plan, TRUE);
  if (plan->masks)
    c3_plan_add_gap (plan, C3_GAP_KNOWN, "%s",
                     _ ("If git stops ignoring a masked file, it can commit the masked copy. c3 then warns "
                        "you when the run ends."));
  c3_plan_add_naming_gaps (plan);
  if (plan->client != NULL)
    c3_plan_add_gap (plan, C3_GAP_KNOWN, "%s",
                     _ ("Programs can create new files in the client's folder. When the run ends, c3 sets "
                        "aside those that are not the client's data."));
  c3_plan_add_gap (plan, C3_GAP_KNOWN, "%s",
                   _ ("A file loses its protection when a program outside the sandbox saves it by renaming a "
                      "new file over it, as editors do."));
}

typedef struct
{
  const C3Plan *plan;
  C3Confinement confinement;
  GArray *notices;
  GVariant *git_places;
  C3Leftovers *leftovers;
  GHashTable *client_code;
  C3MountCopies *copies;
} Mount;

static char *
finish (gpointer state)
{
  g_autofree Mount *self = state;
  if (self->leftovers != NULL)
    c3_leftovers_set_aside (self->leftovers, self->notices);
  c3_leftovers_free (self->leftovers);
  c3_client_code_set_aside (self->plan, self->client_code, self->notices);
  g_hash_table_unref (self->client_code);
  c3_mount_copies_finish (self->copies, self->notices);
  g_variant_unref (self->git_places);
  c3_fd_clear (&self->confinement.ruleset);
  return NULL;
}

static gpointer
prepare (const C3RunContext *context, GError **error)
{
  const C3Plan *plan = context->plan;
  const guint n_names = plan->hidden->len + plan->read_only->len;
  if (n_names > MAX_PROTECTED_NAMES)
    {
      c3_fail (error, C3_ERROR_LIMIT,
               _ ("There are %u protected files, which is more than the mount back end's limit of 1,000. "
                  "Protect their folders instead, or use --backend broker."),
               n_names);
      return NULL;
    }

  Mount *self = g_new (Mount, 1);
  *self = (Mount){ plan,
                   { -1, plan->network == C3_NETWORK_OPEN ? C3_SOCKETS_ANY : C3_SOCKETS_IP },
                   context->notices,
                   c3_leftovers_make_orders (plan),
                   .client_code = c3_client_code_survey (plan),
                   .copies = c3_mount_copies_new (plan, context->refusals) };

  /* The mounts confine without it, so the ABI that refuses moves is left out. */
  const C3RulesetParts parts = C3_CONFINE_WRITES | C3_CONFINE_SOCKETS | C3_CONFINE_SIGNALS;
  if ((plan->landlock_abi < C3_ABI_RENAME
       || (self->confinement.ruleset = c3_ruleset_new (plan, parts, 0, error)) >= 0)
      && (self->leftovers = c3_leftovers_new (self->git_places, error)) != NULL)
    return self;
  return finish (self);
}

typedef struct
{
  char **argv;
  const int *passed; /* The command's three streams come first. */
  guint n_passed;
  int complaints;
} Start;

/* With every signal blocked, so that Ctrl-C reaches the command and leaves bubblewrap alone. It gets the
 * command's output, as it offers a terminal there under a name. */
static void
become_bubblewrap (gpointer data)
{
  const Start *start = data;
  if (isatty (start->passed[STDOUT_FILENO]))
    dup2 (start->passed[STDOUT_FILENO], STDOUT_FILENO);
  dup2 (start->complaints, STDERR_FILENO);
  signal (SIGCHLD, SIG_DFL);
  c3_close_descriptors (FIRST_OWN_FD, start->passed, start->n_passed, TRUE);
  for (gsize i = 0; i < start->n_passed; i++)
    fcntl (start->passed[i], F_SETFD, 0);
  execve (start->argv[0], start->argv, (char *[]){ NULL });
  _exit (1);
}

static pid_t
start_bubblewrap (const Mount *self, const C3Reaper *reaper, int complaints, GError **error)
{
  g_autofree char *bubblewrap = find_bubblewrap (error);
  g_autofree char *program = bubblewrap != NULL ? c3_program_path (error) : NULL;
  const GArray *copies = self->copies->fds;
  g_autoptr (GArray) files = g_array_new (FALSE, FALSE, sizeof (C3Fd));
  g_array_set_clear_func (files, (GDestroyNotify) c3_fd_clear);
  g_autoptr (GPtrArray) argv =
      program != NULL
          ? c3_mount_list_arguments (self->plan, program, (const int *) copies->data, files, error)
          : NULL;
  g_auto (C3Fd) orders =
      argv != NULL ? c3_mount_write_orders (reaper, &self->confinement, self->plan, self->git_places, error)
                   : -1;
  if (orders < 0)
    return -1;

  g_ptr_array_insert (argv, 0, g_steal_pointer (&bubblewrap));
  g_ptr_array_add (argv, g_strdup ("run"));
  g_ptr_array_add (argv, g_strdup_printf (C3_INSIDE_OPTION "=%d", orders));
  g_ptr_array_add (argv, NULL);
  const int *stdio = reaper->launch.stdio;
  const int own[] = { stdio[0], stdio[1], stdio[2], reaper->control, orders, self->confinement.ruleset };
  g_autoptr (GArray) passed = g_array_new (FALSE, FALSE, sizeof (int));
  g_array_append_vals (g_array_append_vals (passed, own, G_N_ELEMENTS (own)), copies->data, copies->len);
  g_array_append_vals (passed, files->data, files->len);
  Start start = { (char **) argv->pdata, (const int *) passed->data, passed->len, complaints };
  return c3_fork (become_bubblewrap, &start, error);
}

static pid_t
spawn_reaper (gpointer state, const C3Reaper *reaper, C3Fd *complaints, GError **error)
{
  /* The command's descriptors move out of the way of bubblewrap's own. */
  C3Reaper moved = *reaper;
  int *stdio = moved.launch.stdio;
  for (int i = 0; i < 3; i++)
    stdio[i] = fcntl (stdio[i], F_DUPFD_CLOEXEC, FIRST_OWN_FD);

  int ends[2] = { -1, -1 };
  pid_t pid = -1;
  if (stdio[0] < 0 || stdio[1] < 0 || stdio[2] < 0 || pipe2 (ends, O_CLOEXEC) != 0)
    c3_fail_errno (error, _ ("Cannot start a process"));
  else
    pid = start_bubblewrap (state, &moved, ends[1], error);
  *complaints = ends[0];
  c3_fd_clear (&ends[1]);
  for (int i = 0; i < 3; i++)
    c3_fd_clear (&stdio[i]);
  return pid;
}

const C3Backend c3_mount_backend = {
  .name = "mount",
  .needs_names = TRUE,
  .is_own_trial = TRUE,
  .own_proxy_port = PROXY_PORT,
  .trial = trial,
  .assess = assess,
  .prepare = prepare,
  .spawn_reaper = spawn_reaper,
  .finish = finish,
};
