/* The calls that make, remove and move names. A call that is bound to fail gets the kernel's own error and no
 * refusal, so that `mkdir -p .claude` and `rm -f .env` behave as ever. */
#include "sandbox/broker/perform/job.h"

#include "base/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_QUERIES_PER_MOVE 3

static gboolean
has_slash (const C3Target *target)
{
  return strchr (target->name, '/') != NULL;
}

static int
resolve_new (C3Job *job, const C3Operand *operand, C3Target *target)
{
  const int status = c3_resolve (&job->trap, operand, C3_RESOLVE_ENTRY, target);
  if (status < 0 || target->object >= 0)
    return status < 0 ? status : -EEXIST;
  return has_slash (target) && job->arguments.action != C3_ACTION_MAKE_FOLDER ? -ENOENT : 0;
}

/* What giving the name @target to a file of this @type asks of the policy. */
static C3Query
naming (const C3Target *target, mode_t type)
{
  if (S_ISLNK (type))
    return (C3Query){ target, C3_OP_CREATE, C3_SPAN_LINK, C3_GIT_RULE_WHOLE };
  return (C3Query){ target, target->object >= 0 ? C3_OP_WRITE : C3_OP_CREATE };
}

/* `git init` makes such a link to learn whether the file system has links. */
static gboolean
is_git_probe (const C3Target *target, const char *link_text)
{
  return strcmp (link_text, "testing") == 0 && g_pattern_match_simple ("t??????", target->name);
}

static long
make (C3Job *job, const C3Target *target)
{
  const C3Arguments *arguments = &job->arguments;
  if (arguments->action == C3_ACTION_SYMLINK)
    return symlinkat (arguments->text, target->folder, target->name);
  const mode_t own = c3_job_borrow_umask (job);
  const long returned =
      arguments->action == C3_ACTION_MAKE_FOLDER
          ? mkdirat (target->folder, target->name, arguments->mode)
          : syscall (SYS_mknodat, target->folder, target->name, arguments->mode, arguments->number);
  c3_job_return_umask (job, own);
  return returned;
}

int
c3_perform_make (C3Job *job)
{
  const C3Arguments *arguments = &job->arguments;
  g_auto (C3Target) target = C3_TARGET_INIT;
  int status = resolve_new (job, &arguments->file, &target);
  if (status < 0)
    return status;

  C3Query query = naming (&target, arguments->action == C3_ACTION_SYMLINK ? S_IFLNK : S_IFREG);
  query.makes_folder = arguments->action == C3_ACTION_MAKE_FOLDER;
  /* A folder in the place of an included file would end the guard on that name. */
  const C3GitName git = c3_judge_parse_git_name (job->broker->judge, target.names.real);
  if (query.makes_folder && (git.part != C3_GIT_CONFIG || git.in_module))
    query.git = C3_GIT_RULE_VETTED;
  if (arguments->action == C3_ACTION_SYMLINK && is_git_probe (&target, arguments->text))
    query.git = C3_GIT_RULE_NARROW;
  if ((status = c3_job_ask (job, &query, 1)) < 0
      || (status = c3_job_conclude (job, make (job, &target), C3_OP_CREATE, &target)) < 0)
    return status;
  c3_job_follow_name (job, &target, C3_OP_CREATE);
  return 0;
}

int
c3_perform_link (C3Job *job)
{
  const C3Arguments *arguments = &job->arguments;
  const C3ResolveFlags flags = ((arguments->flags & AT_SYMLINK_FOLLOW) != 0 ? C3_RESOLVE_FOLLOW : 0)
                               | ((arguments->flags & AT_EMPTY_PATH) != 0 ? C3_RESOLVE_MAY_BE_EMPTY : 0);
  g_auto (C3Target) from = C3_TARGET_INIT;
  g_auto (C3Target) to = C3_TARGET_INIT;
  int status = c3_resolve (&job->trap, &arguments->file, flags, &from);
  if (status < 0 || (status = resolve_new (job, &arguments->new_file, &to)) < 0)
    return status;

  /* A second name gives all that the first does not. */
  const C3Query queries[] = { naming (&to, from.info.st_mode),
                              { &from, C3_OP_READ },
                              { &from, C3_OP_WRITE } };
  const gboolean has_content = !S_ISLNK (from.info.st_mode) && !S_ISDIR (from.info.st_mode);
  if ((S_ISLNK (from.info.st_mode) && (status = c3_job_check_owner (job, &from, C3_OP_WRITE)) < 0)
      || (status = c3_job_ask (job, queries, has_content ? G_N_ELEMENTS (queries) : 1)) < 0)
    return status;

  c3_job_tell_read (job, &from);
  char name[C3_FD_NAME_SIZE];
  const int returned =
      linkat (AT_FDCWD, c3_fd_name (from.object, name), to.folder, to.name, AT_SYMLINK_FOLLOW);
  if ((status = c3_job_conclude (job, returned, C3_OP_CREATE, &to)) == 0)
    c3_job_follow_name (job, &to, C3_OP_WRITE);
  return status;
}

int
c3_perform_remove (C3Job *job)
{
  const C3Arguments *arguments = &job->arguments;
  g_auto (C3Target) target = C3_TARGET_INIT;
  int status = c3_resolve (&job->trap, &arguments->file, C3_RESOLVE_ENTRY, &target);
  if (status < 0 || target.object < 0)
    return status < 0 ? status : -ENOENT;

  const gboolean wants_folder = (arguments->flags & AT_REMOVEDIR) != 0;
  if (!target.is_dot && wants_folder != S_ISDIR (target.info.st_mode))
    {
      const gboolean is_closed =
          (wants_folder || !has_slash (&target)) && faccessat (target.folder, ".", W_OK, 0) != 0;
      return is_closed ? -errno : wants_folder ? -ENOTDIR : -EISDIR;
    }
  if (c3_git_files_keeps_hook (job->broker->git_files, &job->trap, &target))
    return 0;
  g_autofree char *repository = c3_removals_prepare (c3_judge_get_facts (job->broker->judge)->removals,
                                                     target.names.real, job->trap.thread);
  if (repository != NULL && job->broker->context->caller->saver != NULL)
    c3_saver_include_history (job->broker->context->caller->saver, repository);
  /* Only an empty folder can go, and that holds no code. */
  const C3Query query = { &target, C3_OP_DELETE,
                          .git = wants_folder ? C3_GIT_RULE_VETTED : C3_GIT_RULE_NARROW, .trap = &job->trap };
  if ((!target.is_dot && (status = c3_job_ask (job, &query, 1)) < 0)
      || (status = c3_job_conclude (job, unlinkat (target.folder, target.name, arguments->flags),
                                    C3_OP_DELETE, &target))
             < 0)
    return status;
  c3_job_follow_name (job, &target, C3_OP_DELETE);
  return 0;
}

static C3GitRule
find_git_rule_for_destination (C3Job *job, const C3Target *from, const C3Target *to)
{
  if (c3_judge_parse_git_name (job->broker->judge, to->names.real).part != C3_GIT_OUTSIDE)
    return C3_GIT_RULE_WHOLE;
  g_autofree char *config = c3_path_join (from->names.real, ".git/config");
  const C3Target target = c3_target_from_name (config, C3_FILE_MISSING);
  return c3_judge_would_refuse (job->broker->judge, &(C3Query){ &target, C3_OP_WRITE }) ? C3_GIT_RULE_CARRIED
                                                                                        : C3_GIT_RULE_NARROW;
}

/* Returns how many. */
static guint
list_queries (C3Job *job, const C3Target *from, const C3Target *to, C3Query *queries)
{
  const gboolean is_folder = S_ISDIR (from->info.st_mode);
  const C3Span span = is_folder ? C3_SPAN_TREE : C3_SPAN_FILE;
  queries[0] = (C3Query){ from, C3_OP_DELETE, span };
  queries[1] = is_folder ? (C3Query){ to, C3_OP_CREATE, C3_SPAN_TRANSFER,
                                      find_git_rule_for_destination (job, from, to), from }
                         : naming (to, from->info.st_mode);
  /* Elsewhere what may be deleted may be read, but in a clone a secret could be given a harmless name. */
  queries[2] = (C3Query){ from, C3_OP_READ, span };
  return c3_clones_touch (job->broker->clones, from->names.real) ? 3 : 2;
}

static int
judge_rename (C3Job *job, const C3Target *from, const C3Target *to)
{
  C3Query queries[2 * MAX_QUERIES_PER_MOVE];
  guint n_queries = list_queries (job, from, to, queries);
  if ((job->arguments.flags & RENAME_EXCHANGE) != 0)
    n_queries += list_queries (job, to, from, queries + n_queries);
  const int status = c3_job_ask (job, queries, n_queries);
  if (status == 0)
    c3_job_tell_read (job, from);
  if (status == 0 && (job->arguments.flags & RENAME_EXCHANGE) != 0)
    c3_job_tell_read (job, to);
  return status;
}

static void
follow_rename (C3Job *job, const C3Target *from, const C3Target *to)
{
  C3Broker *broker = job->broker;
  if (S_ISDIR (from->info.st_mode) || S_ISDIR (to->info.st_mode))
    {
      c3_judge_forget_tree (broker->judge);
      c3_clones_move (broker->clones, from->names.real, to->names.real);
    }
  const gboolean is_exchange = (job->arguments.flags & RENAME_EXCHANGE) != 0;
  if (S_ISDIR (from->info.st_mode))
    c3_ownership_follow_tree (broker->ownership, from->names.real, to->names.real);
  if (S_ISDIR (to->info.st_mode) && is_exchange)
    c3_ownership_follow_tree (broker->ownership, to->names.real, from->names.real);
  c3_job_follow_name (job, from, is_exchange ? C3_OP_WRITE : C3_OP_DELETE);
  c3_job_follow_name (job, to, C3_OP_WRITE);
}

static int
check_rename (const C3Target *from, const C3Target *to, int flags)
{
  if (from->is_dot || to->is_dot)
    return !from->is_dot && (flags & RENAME_NOREPLACE) != 0 ? -EEXIST : -EBUSY;
  if (from->object < 0 || (to->object < 0 && (flags & RENAME_EXCHANGE) != 0))
    return -ENOENT;
  return to->object >= 0 && (flags & RENAME_NOREPLACE) != 0 ? -EEXIST : 0;
}

int
c3_perform_rename (C3Job *job)
{
  const C3Arguments *arguments = &job->arguments;
  C3GitFiles *git_files = job->broker->git_files;
  g_auto (C3Target) from = C3_TARGET_INIT;
  g_auto (C3Target) to = C3_TARGET_INIT;
  int status = c3_resolve (&job->trap, &arguments->file, C3_RESOLVE_ENTRY, &from);
  if (status < 0 || (status = c3_resolve (&job->trap, &arguments->new_file, C3_RESOLVE_ENTRY, &to)) < 0
      || (status = check_rename (&from, &to, arguments->flags)) < 0)
    return status;

  if (S_ISREG (from.info.st_mode) && (arguments->flags & ~RENAME_NOREPLACE) == 0
      && c3_git_files_covers (git_files, &to))
    {
      if ((status = c3_job_check_owner (job, &from, C3_OP_DELETE)) < 0
          || (status = c3_job_check_owner (job, &to, C3_OP_WRITE)) < 0)
        return status;
      c3_job_tell_read (job, &from);
      status = c3_git_files_replace (git_files, &from, &to, &job->hold);
    }
  else if ((status = judge_rename (job, &from, &to)) == 0)
    {
      const gboolean stays_in = c3_job_may_write (job, to.names.real);
      status = c3_job_conclude (job, renameat2 (from.folder, from.name, to.folder, to.name, arguments->flags),
                                stays_in ? C3_OP_DELETE : C3_OP_CREATE, stays_in ? &from : &to);
    }
  if (status == 0)
    follow_rename (job, &from, &to);
  return status;
}
