/* The calls that change a file's length, mode, owner, times or attributes. */
#include "sandbox/broker/perform/job.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/major.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACL_NAME "system.posix_acl_access"
/* After the version comes the owner's entry: a tag, then its rights. */
#define ACL_OWNER_RIGHTS_AT 6

/* The policy finds rules and secrets by looking into folders, so closing one could hide either from it. */
static gboolean
closes_folder (const C3Arguments *arguments, const C3Target *target)
{
  const mode_t needed = S_IRUSR | S_IXUSR;
  if (!S_ISDIR (target->info.st_mode))
    return FALSE;
  if (arguments->action == C3_ACTION_SET_MODE)
    return (arguments->mode & needed) != needed;
  return arguments->action == C3_ACTION_SET_XATTR && strcmp (arguments->text, ACL_NAME) == 0
         && arguments->size > ACL_OWNER_RIGHTS_AT
         && (arguments->bytes[ACL_OWNER_RIGHTS_AT] << 6 & needed) != needed;
}

static gboolean
is_harmless_to_git (const C3Job *job, const C3Target *target)
{
  const C3Arguments *arguments = &job->arguments;
  /* `git init` flips this bit of the config to learn whether the file system has it. */
  if (arguments->action == C3_ACTION_SET_MODE
      && ((arguments->mode ^ target->info.st_mode) & ALLPERMS & ~S_IXUSR) == 0)
    return TRUE;
  return arguments->action != C3_ACTION_TRUNCATE
         && (S_ISDIR (target->info.st_mode)
             || c3_clones_count_below (job->broker->clones, target->names.real) > 0);
}

/* Landlock does not govern these calls, so the broker keeps them to the writable places itself. */
static gboolean
is_writable_place (const C3Job *job, const C3Target *target)
{
  const C3Place *place = c3_places_find (job->broker->plan->writable, target->names.real);
  const C3Place *shared = c3_places_find (job->broker->plan->shared, target->names.real);
  if (place == NULL)
    return target->is_nameless || (shared != NULL && strcmp (shared->path, target->names.real) != 0)
           || (target->info.st_nlink == 0 && g_str_has_prefix (target->names.real, "/memfd:"));
  if (S_ISCHR (target->info.st_mode))
    return job->arguments.action == C3_ACTION_SET_TIMES
           || major (target->info.st_rdev) == UNIX98_PTY_SLAVE_MAJOR;
  /* What the run has made in /dev/shm is its to change, but not that folder. */
  return place->kind != C3_PLACE_DEVICE || strcmp (place->path, target->names.real) != 0;
}

static int
change (const C3Arguments *arguments, int object)
{
  char buffer[C3_FD_NAME_SIZE];
  const char *name = c3_fd_name (object, buffer);
  switch (arguments->action)
    {
    case C3_ACTION_TRUNCATE:
      return truncate (name, arguments->number);
    case C3_ACTION_SET_MODE:
      return chmod (name, arguments->mode);
    case C3_ACTION_SET_OWNER:
      return fchownat (object, "", arguments->user, arguments->group, AT_EMPTY_PATH);
    case C3_ACTION_SET_TIMES:
      return utimensat (AT_FDCWD, name, arguments->times, 0);
    case C3_ACTION_SET_XATTR:
      return setxattr (name, arguments->text, arguments->bytes, arguments->size, arguments->xattr_flags);
    default:
      return removexattr (name, arguments->text);
    }
}

int
c3_perform_change (C3Job *job)
{
  const C3Arguments *arguments = &job->arguments;
  if (arguments->times[0].tv_nsec == UTIME_OMIT && arguments->times[1].tv_nsec == UTIME_OMIT)
    return 0;

  const C3ResolveFlags flags = ((arguments->flags & AT_SYMLINK_NOFOLLOW) == 0 ? C3_RESOLVE_FOLLOW : 0)
                               | ((arguments->flags & AT_EMPTY_PATH) != 0 ? C3_RESOLVE_MAY_BE_EMPTY : 0);
  g_auto (C3Target) target = C3_TARGET_INIT;
  int status = c3_resolve (&job->trap, &arguments->file, flags, &target);
  if (status < 0)
    return status;

  /* As after a hook is installed again. */
  if (arguments->action == C3_ACTION_SET_MODE && S_ISREG (target.info.st_mode)
      && ((arguments->mode ^ target.info.st_mode) & ALLPERMS) == 0
      && c3_judge_parse_git_name (job->broker->judge, target.names.real).part == C3_GIT_CODE)
    return 0;

  C3Query query = { &target, C3_OP_WRITE, closes_folder (arguments, &target) ? C3_SPAN_TREE : C3_SPAN_FILE };
  if (query.span == C3_SPAN_FILE && is_harmless_to_git (job, &target))
    query.git = C3_GIT_RULE_VETTED;
  if (!target.is_nameless && (status = c3_job_ask (job, &query, 1)) < 0)
    return status;

  if (is_writable_place (job, &target))
    return c3_job_conclude (job, change (arguments, target.object), C3_OP_WRITE, &target);
  return c3_job_refuse_outside (job, C3_OP_WRITE, &target);
}
