#include "sandbox/broker/perform/job.h"

#include "base/file.h"
#include "base/path.h"
#include "sandbox/broker/judge/packaged.h"
#include "sandbox/broker/judge/vendored.h"
#include "sandbox/landlock/ruleset.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/major.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* The broker must not come by a controlling terminal, or leak a descriptor to a program that it starts. */
#define OWN_FLAGS (O_CLOEXEC | O_NOCTTY)
#define SPENT_FLAGS (O_CREAT | O_NOFOLLOW)
#define READING_FLAGS (O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NOFOLLOW | O_NONBLOCK)
/* Another process can make the file between the look and the making. */
#define MAX_ATTEMPTS 100
#define PTMX_MINOR 2

static gboolean
reads (int flags)
{
  return (flags & O_ACCMODE) != O_WRONLY;
}

static gboolean
writes (int flags)
{
  return (flags & (O_ACCMODE | O_TRUNC)) != 0;
}

static int
reopen (const C3Job *job, int object, int flags)
{
  char number[C3_FD_NAME_SIZE];
  snprintf (number, sizeof number, "%d", object);
  return openat (job->trap.own_fds, number, (flags & ~SPENT_FLAGS) | OWN_FLAGS);
}

static int
reopen_slowly (const C3Wait *wait)
{
  char name[C3_FD_NAME_SIZE];
  const int fd = open (c3_fd_name (wait->fds[0], name), (wait->flags & ~SPENT_FLAGS) | OWN_FLAGS);
  return fd >= 0 ? fd : -errno;
}

static gboolean
may_block (const C3Target *target, int flags)
{
  const guint kind = major (target->info.st_rdev);
  if (S_ISFIFO (target->info.st_mode))
    return !target->is_nameless && (flags & O_NONBLOCK) == 0 && (flags & O_ACCMODE) != O_RDWR;
  /* A serial line waits for its carrier. */
  return S_ISCHR (target->info.st_mode) && (flags & O_NONBLOCK) == 0 && kind != MEM_MAJOR
         && kind != TTYAUX_MAJOR && kind != UNIX98_PTY_SLAVE_MAJOR;
}

/* /dev/tty is the caller's terminal, which is not the broker's under tmux or script. */
static int
open_terminal (const C3Job *job, const C3Target *target, int flags)
{
  const guint wanted = c3_trap_get_terminal (&job->trap);
  g_auto (C3Fd) own = wanted != 0 ? reopen (job, target->object, flags) : -1;
  guint device = 0;
  if (own >= 0 && ioctl (own, TIOCGDEV, &device) == 0 && device == wanted)
    return g_steal_fd (&own);
  if (major (wanted) != UNIX98_PTY_SLAVE_MAJOR)
    return -ENXIO;

  g_autofree char *path = g_strdup_printf ("/dev/pts/%u", minor (wanted));
  const int fd = open (path, (flags & ~SPENT_FLAGS) | OWN_FLAGS);
  return fd >= 0 ? fd : -errno;
}

static gboolean
is_from_c3 (const C3Trap *trap)
{
  g_autofree char *program = g_strdup_printf ("%d/exe", trap->thread);
  struct stat theirs;
  struct stat own;
  return fstatat (trap->proc, program, &theirs, 0) == 0 && fstatat (trap->proc, "self/exe", &own, 0) == 0
         && c3_is_same_file (&theirs, &own);
}

/* The broker's threads read all, for the policy's sake, so a plan that reads less is held to here. What is in
 * a hidden home seems absent, as programs do without a settings file that is missing, but not one that is
 * closed. Hooks look through home at each call, and many programs through the folders above their own files,
 * so neither is listed. */
static int
refuse_out_of_reach (C3Job *job, const C3Target *target)
{
  const C3Plan *plan = job->broker->plan;
  const char *path = target->names.real;
  if (!plan->hides_home)
    return -EACCES;
  if (is_from_c3 (&job->trap))
    return -ENOENT;
  if (c3_places_any_within (plan->writable, path) || c3_places_any_within (plan->shown, path))
    return -EACCES;
  c3_judge_note (
      job->broker->judge,
      c3_decision_new_outside (C3_OP_READ, path, (C3Remedy){ C3_REMEDY_GRANT_READ, g_strdup (path) }),
      &job->hold);
  return -ENOENT;
}

static int
judge_existing (C3Job *job, const C3Target *target, int flags, C3GitRule git, C3Fd *copy)
{
  const C3Query both[] = { { target, C3_OP_READ, .trap = &job->trap, .copy = writes (flags) ? NULL : copy },
                           { target, C3_OP_WRITE, .git = git } };
  if (target->is_nameless)
    return 0;
  if (!writes (flags) && !c3_plan_reaches (job->broker->plan, target->names.real))
    return refuse_out_of_reach (job, target);
  return c3_job_ask (job, both + !reads (flags), reads (flags) + writes (flags));
}

static int
open_existing (C3Job *job, C3Target *target, int flags)
{
  C3Broker *broker = job->broker;
  if ((flags & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL))
    return -EEXIST;
  if ((flags & O_DIRECTORY) != 0 && !S_ISDIR (target->info.st_mode))
    return -ENOTDIR;
  if (S_ISLNK (target->info.st_mode))
    return -ELOOP;
  if (S_ISDIR (target->info.st_mode) && (writes (flags) || (flags & O_CREAT) != 0))
    return -EISDIR;

  const C3GitRule git = writes (flags) ? c3_git_files_find_rule (broker->git_files, &job->trap, target, flags)
                                       : C3_GIT_RULE_NARROW;
  const gboolean is_draft = git != C3_GIT_RULE_NARROW;
  const gboolean is_listing =
      S_ISDIR (target->info.st_mode) && c3_plan_reaches (broker->plan, target->names.real);
  g_auto (C3Fd) copy = -1;
  const int status = is_listing ? 0 : judge_existing (job, target, flags, git, &copy);
  if (copy >= 0)
    {
      /* Each caller needs an offset of its own. */
      g_auto (C3Fd) fd = reopen (job, copy, flags & READING_FLAGS);
      if (fd < 0)
        return -errno;
      return c3_copiers_serve (broker->copiers, &job->trap, fd, flags, &target->info) ? C3_ANSWERED
                                                                                      : g_steal_fd (&fd);
    }
  if (status < 0)
    return status;

  if ((flags & O_TRUNC) != 0 && broker->plan->landlock_abi < C3_ABI_TRUNCATE && S_ISREG (target->info.st_mode)
      && !c3_job_may_write (job, target->names.real))
    return c3_job_refuse_outside (job, C3_OP_WRITE, target);
  if (may_block (target, flags))
    {
      c3_waits_add (broker->waits, &job->trap,
                    &(C3Wait){ reopen_slowly, TRUE, { g_steal_fd (&target->object), -1 }, flags });
      return C3_ANSWERED;
    }
  if (S_ISCHR (target->info.st_mode) && target->info.st_rdev == makedev (TTYAUX_MAJOR, 0))
    return open_terminal (job, target, flags);

  int fd = target->is_open ? g_steal_fd (&target->object)
                           : reopen (job, target->object, is_draft ? O_WRONLY : flags);
  fd = writes (flags) ? c3_job_conclude (job, fd, C3_OP_WRITE, target) : fd >= 0 ? fd : -errno;
  if (fd >= 0 && S_ISCHR (target->info.st_mode) && target->info.st_rdev == makedev (TTYAUX_MAJOR, PTMX_MINOR))
    c3_terminals_add (broker->terminals, fd);
  if (fd >= 0 && reads (flags) && S_ISREG (target->info.st_mode))
    {
      job->n_reads++;
      c3_job_tell_read (job, target);
    }
  return fd >= 0 && is_draft ? c3_git_files_draft (broker->git_files, target, fd, flags) : fd;
}

static int
create_at (C3Job *job, int folder, const char *name, int flags, const C3Target *target)
{
  const mode_t own = c3_job_borrow_umask (job);
  const int fd = openat (folder, name, flags | OWN_FLAGS, job->arguments.mode);
  c3_job_return_umask (job, own);
  return c3_job_conclude (job, fd, C3_OP_CREATE, target);
}

static int
open_new (C3Job *job, const C3Target *target, int flags)
{
  C3Broker *broker = job->broker;
  const C3GitRule git = c3_git_files_find_rule (broker->git_files, &job->trap, target, flags);
  const gboolean is_draft = git != C3_GIT_RULE_NARROW;
  const C3Query query = { target, C3_OP_CREATE, .git = git };
  const int status = c3_job_ask (job, &query, 1);
  if (status < 0)
    return status;

  /* O_EXCL follows no link, and opens nothing that has turned up since. */
  const int fd =
      create_at (job, target->folder, target->name, (is_draft ? O_WRONLY | O_CREAT : flags) | O_EXCL, target);
  if (fd < 0)
    return fd;
  const char *path = target->names.real;
  const gboolean is_in_clone = c3_clones_count_below (broker->clones, path) > 0;
  if (is_in_clone && c3_judge_would_refuse (broker->judge, &(C3Query){ target, C3_OP_READ }))
    c3_clones_add_own_file (broker->clones, fd);
  if ((strcasestr (path, "/.env") != NULL && (is_in_clone || c3_is_vendored (path)))
      || c3_is_packaged (broker->plan, path))
    c3_vendored_add_own_file (broker->context->provenance, fd);
  c3_job_follow_name (job, target, C3_OP_CREATE);
  return is_draft ? c3_git_files_draft (broker->git_files, target, fd, flags) : fd;
}

/* It has no name to judge until it is linked. tmpfile() heeds no TMPDIR, so its file is put there for it. */
static int
open_nameless (C3Job *job, const C3Target *folder, int flags)
{
  const C3Plan *plan = job->broker->plan;
  if (strcmp (folder->names.real, P_tmpdir) == 0 && plan->temporary != NULL
      && !c3_job_may_write (job, P_tmpdir))
    return create_at (job, AT_FDCWD, plan->temporary, flags | O_NOFOLLOW, folder);
  const int status = S_ISDIR (folder->info.st_mode) ? c3_job_check_owner (job, folder, C3_OP_WRITE) : 0;
  const int fd = status < 0 ? status : create_at (job, folder->object, ".", flags, folder);
  c3_ownership_follow_nameless (job->broker->ownership, folder, fd);
  return fd;
}

/* --write makes a folder for a missing name. In /tmp, the run may turn out to want a file there instead. */
static gboolean
remove_unused_folder (const C3Job *job, const C3Target *target)
{
  const char *path = target->names.real;
  const C3Place *granted = c3_places_find (job->broker->plan->writable, path);
  const C3Place *shared = c3_places_find (job->broker->plan->shared, path);
  return granted != NULL && granted->kind == C3_PLACE_GRANT && granted->type == C3_FILE_MISSING
         && shared != NULL && strcmp (granted->path, path) == 0
         && strchr (c3_path_below (shared->path, path), '/') == NULL && rmdir (path) == 0;
}

static int
open_once (C3Job *job, int flags)
{
  const gboolean follows = (flags & O_NOFOLLOW) == 0 && (flags & (O_CREAT | O_EXCL)) != (O_CREAT | O_EXCL);
  g_auto (C3Target) target = C3_TARGET_INIT;
  const int status = (flags & ~READING_FLAGS) == 0
                         ? c3_resolve_to_read (&job->trap, &job->arguments.file, flags, &target)
                         : c3_resolve (&job->trap, &job->arguments.file,
                                       (follows ? C3_RESOLVE_FOLLOW : 0)
                                           | ((flags & O_CREAT) != 0 ? C3_RESOLVE_MAY_BE_NEW : 0),
                                       &target);
  if (status < 0)
    return status;
  job->opened = target.info;
  if ((flags & O_TMPFILE) == O_TMPFILE)
    return open_nameless (job, &target, flags);
  if (S_ISDIR (target.info.st_mode) && (flags & (O_CREAT | O_EXCL)) == O_CREAT
      && remove_unused_folder (job, &target))
    return -EEXIST; /* The next attempt makes the file. */
  return target.object >= 0 ? open_existing (job, &target, flags) : open_new (job, &target, flags);
}

int
c3_perform_open (C3Job *job)
{
  const int flags = job->arguments.flags;
  int result = open_once (job, flags);
  for (int i = 1; result == -EEXIST && (flags & O_EXCL) == 0 && i < MAX_ATTEMPTS; i++)
    result = open_once (job, flags);
  return result;
}

int
c3_perform_describe (C3Job *job)
{
  c3_copiers_describe (job->broker->copiers, &job->trap, job->arguments.number);
  return C3_ANSWERED;
}
