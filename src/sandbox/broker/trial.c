#include "sandbox/broker/trial.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/os/process.h"
#include "sandbox/broker/trap/resolve.h"
#include "sandbox/broker/trap/threads.h"
#include "sandbox/landlock/ruleset.h"
#include "sandbox/launch/confinement.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_MS 5000
#define FOLDER_NAME "c3-trial-XXXXXX"
#define TRIED_FILE "/dev/null"

typedef struct
{
  const char *folder; /* NULL where there is none to write to. */
  int ruleset;
  GError **error;
  gboolean works;
} Trial;

gboolean
c3_broker_can_take_sockets (void)
{
  g_auto (C3Fd) self = (int) syscall (SYS_pidfd_open, getpid (), 0);
  g_auto (C3Fd) copy = (int) syscall (SYS_pidfd_getfd, self, self, 0);
  return copy >= 0 && unshare (0) == 0;
}

static gboolean
try_rename (const Trial *self)
{
  if (self->folder == NULL)
    return TRUE;
  g_autofree char *outer = g_build_filename (self->folder, "a", NULL);
  g_autofree char *inner = g_build_filename (self->folder, "a", "b", NULL);
  g_autofree char *moved = g_build_filename (self->folder, "b", NULL);
  const gboolean is_refused =
      mkdir (outer, 0700) == 0 && mkdir (inner, 0700) == 0 && rename (inner, moved) != 0;
  rmdir (moved);
  rmdir (inner);
  rmdir (outer);
  return !is_refused
         || c3_fail (
             self->error, C3_ERROR_FAILED,
             _ ("This kernel's Landlock refuses to move a file to another folder. Use Linux 5.19 or later."));
}

/* Exits with an errno. */
G_GNUC_NORETURN static void
be_caller (int channel)
{
  C3Confinement confinement = { -1, C3_SOCKETS_ANY, C3_TRAPS_FILES, channel };
  if (c3_confinement_apply (&confinement) != NULL || open (TRIED_FILE, O_RDONLY) < 0)
    _exit (errno);
  _exit (0);
}

/* Returns NULL, or the message for what failed. */
static const char *
answer_open (int listener)
{
  g_auto (C3Fd) proc = open ("/proc", O_PATH | O_CLOEXEC);
  g_auto (C3Fd) own_fds = open ("/proc/self/fd", O_PATH | O_CLOEXEC);
  C3Trap trap = { listener, proc, own_fds };
  if (poll (&(struct pollfd){ listener, POLLIN }, 1, PATIENCE_MS) != 1 || c3_trap_receive (&trap) < 0)
    return _ ("The kernel does not pass intercepted system calls on to the broker.");

  g_autofree C3Arguments *arguments = g_new (C3Arguments, 1);
  if (c3_decode (arguments, &trap) < 0)
    return _ (
        "The broker may not read the memory of its own child. Set kernel.yama.ptrace_scope to 1 or less; "
        "in a container, allow process_vm_readv.");

  /* As a relative path, which takes /proc. */
  g_auto (C3Target) target = C3_TARGET_INIT;
  g_strlcpy (arguments->file.path, "", sizeof arguments->file.path);
  if (c3_resolve (&trap, &arguments->file, C3_RESOLVE_MAY_BE_EMPTY, &target) < 0)
    return _ ("The broker cannot see its child's working directory. Mount /proc for this PID namespace.");
  g_auto (C3Fd) top = c3_open_path (AT_FDCWD, "/", 0, 0);
  if (top < 0)
    return _ ("The system call openat2 is not available. In a container, allow it.");
  c3_trap_answer_with_fd (&trap, open (TRIED_FILE, O_RDONLY | O_CLOEXEC), TRUE, FALSE);
  return NULL;
}

static gboolean
explain_exit (int code, GError **error)
{
  if (code == EBUSY)
    return c3_fail (error, C3_ERROR_FAILED,
                    _ ("Another program already intercepts this process's system calls, as under WSL 2 or "
                       "inside `c3 run`, and the kernel allows only one such program."));
  if (code == EINVAL)
    return c3_fail (error, C3_ERROR_FAILED,
                    _ ("This kernel's seccomp cannot keep signals from interrupting an intercepted system "
                       "call. Use Linux 5.19 or later."));
  errno = code;
  return code == 0 || c3_fail_errno (error, _ ("c3's test of seccomp notification has failed"));
}

static gboolean
try_open (const Trial *self)
{
  int channel[2];
  if (socketpair (AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, channel) != 0)
    return c3_fail_errno (self->error, _ ("Cannot make a socket"));
  g_auto (C3Fd) ours = channel[0];
  const pid_t child = fork ();
  if (child == 0)
    be_caller (channel[1]);
  close (channel[1]);
  if (child < 0)
    return c3_fail_errno (self->error, _ ("Cannot start a process"));

  C3Fd listener = c3_trap_take_listener (ours);
  const char *problem = listener >= 0 ? answer_open (listener) : NULL;
  c3_fd_clear (&listener);
  int status = 0;
  TEMP_FAILURE_RETRY (waitpid (child, &status, 0));
  if (problem != NULL)
    return c3_fail (self->error, C3_ERROR_FAILED, "%s", problem);
  return explain_exit (WIFEXITED (status) ? WEXITSTATUS (status) : EPERM, self->error);
}

static void
run_confined (gpointer data)
{
  Trial *self = data;
  if (c3_drop_capabilities () && c3_apply_ruleset (self->ruleset))
    self->works = try_rename (self) && try_open (self);
  else
    c3_fail_errno (self->error, _ ("Landlock cannot be set up"));
}

/* In memory if possible: on a disk, making and removing folders is most of the trial's time. */
static char *
make_folder (void)
{
  g_autofree char *folder = g_strdup ("/dev/shm/" FOLDER_NAME);
  return g_mkdtemp (folder) != NULL ? g_steal_pointer (&folder) : g_dir_make_tmp (FOLDER_NAME, NULL);
}

static C3Fd
make_ruleset (char *folder, GError **error)
{
  g_autoptr (GArray) none = g_array_new (FALSE, FALSE, sizeof (C3Place));
  g_autoptr (GArray) writable = g_array_new (FALSE, FALSE, sizeof (C3Place));
  g_array_append_vals (writable, &(C3Place){ folder, C3_PLACE_TEMPORARY }, folder != NULL);
  const C3Plan plan = {
    .writable = writable, .opened = none, .sockets = none, .landlock_abi = c3_landlock_abi ()
  };
  return c3_ruleset_new (&plan, C3_CONFINE_WRITES, 0, error);
}

gboolean
c3_broker_try (GError **error)
{
  if (!C3_CALLS_ARE_COMPLETE)
    return c3_fail (error, C3_ERROR_FAILED,
                    _ ("The broker knows the system calls of x86-64, ARM64 and RISC-V 64 only."));
  /* A broker's own filter gives this, and makes Landlock look switched off. */
  if (syscall (SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, NULL) != 0
      && errno == EBUSY)
    return explain_exit (EBUSY, error);
  if (!c3_landlock_require (error))
    return FALSE;

  g_autofree char *folder = make_folder ();
  g_auto (C3Fd) ruleset = make_ruleset (folder, error);
  Trial trial = { folder, ruleset, error };
  C3Executor *executor = ruleset >= 0 ? c3_executor_new (error) : NULL;
  if (executor != NULL)
    c3_executor_run (executor, run_confined, &trial);
  c3_executor_free (executor);
  if (folder != NULL)
    rmdir (folder);
  return trial.works;
}

/* Or whether the kernel lacks the module that @file is about. */
static gboolean
is_set_to (const char *file, const char *const *values)
{
  char value[16] = "";
  g_auto (C3Fd) fd = open (file, O_RDONLY | O_CLOEXEC);
  if (fd < 0 || read (fd, value, sizeof value - 1) < 0)
    return errno == ENOENT || errno == EINVAL;
  return g_strv_contains (values, g_strchomp (value));
}

gboolean
c3_broker_is_sure_to_work (void)
{
  g_autofree char *self = g_file_read_link ("/proc/self", NULL);
  return C3_CALLS_ARE_COMPLETE && c3_landlock_abi () >= C3_ABI_RENAME && c3_confinement_is_offered ()
         && prctl (PR_GET_SECCOMP) == 0 && !c3_process_is_confined () && prctl (PR_GET_DUMPABLE) == 1
         && self != NULL && atoi (self) == getpid ()
         && c3_trap_read (&(C3Trap){ .thread = getpid () }, (guintptr) self, &(char){ 0 }, 1) == 0
         && access ("/proc/sys/kernel", F_OK) == 0
         && is_set_to ("/proc/sys/kernel/yama/ptrace_scope", (const char *const[]){ "0", "1", NULL })
         && is_set_to ("/proc/self/attr/current", (const char *const[]){ "unconfined", NULL });
}
