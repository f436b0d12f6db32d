#include "sandbox/broker/judge/git-files.h"

#include "base/file.h"
#include "base/path.h"
#include "git/folders.h"
#include "git/keys.h"
#include "sandbox/broker/judge/invocation.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_SIZE (4 * C3_MIB)
#define MAX_DRAFTS 64
#define TEMPORARY_NAME ".c3-new"

struct C3GitFiles
{
  C3Judge *judge;
  const C3Plan *plan;
  GMutex mutex;
  GPtrArray *drafts;
  int n_drafts; /* Atomic: it spares every call the mutex. */
};

typedef struct
{
  char *path;
  gboolean is_new;
  int file;
  int memory;
} Draft;

static void
free_draft (Draft *self)
{
  c3_fd_clear (&self->file);
  c3_fd_clear (&self->memory);
  g_free (self->path);
  g_free (self);
}

C3GitFiles *
c3_git_files_new (C3Judge *judge, const C3Plan *plan)
{
  C3GitFiles *self = g_new0 (C3GitFiles, 1);
  self->judge = judge;
  self->plan = plan;
  self->drafts = g_ptr_array_new_with_free_func ((GDestroyNotify) free_draft);
  return self;
}

void
c3_git_files_free (C3GitFiles *self)
{
  if (self == NULL)
    return;
  g_ptr_array_unref (self->drafts);
  g_free (self);
}

gboolean
c3_git_files_covers (C3GitFiles *self, const C3Target *target)
{
  const C3GitPart part = c3_judge_parse_git_name (self->judge, target->names.real).part;
  if (part != C3_GIT_TOP && part != C3_GIT_CONFIG && part != C3_GIT_COMMON_DIR)
    return FALSE;
  /* Pointing the project itself at another repository would swap its config and hooks. */
  g_autofree char *folder = g_path_get_dirname (target->names.real);
  if (part == C3_GIT_TOP && c3_path_below (folder, self->plan->project) != NULL)
    return FALSE;
  return (target->object < 0 || S_ISREG (target->info.st_mode))
         && c3_judge_would_refuse (self->judge, &(C3Query){ target, C3_OP_WRITE });
}

static gboolean
points_to_guarded_repository (C3GitFiles *self, const char *path, const GString *text)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *repository = c3_git_parse_plain_pointer (folder, text);
  if (repository == NULL)
    return FALSE;
  const C3GitName git = c3_judge_parse_git_name (self->judge, repository);
  return (git.in_worktree || git.in_module) && c3_judge_guards_repository (self->judge, repository);
}

static gboolean
sets_no_code (C3GitFiles *self, const char *path, const GString *before, const GString *after)
{
  const C3GitName git = c3_judge_parse_git_name (self->judge, path);
  if (git.part == C3_GIT_CONFIG)
    return c3_git_config_runs_same_code (before, after, git.in_module)
           && c3_git_config_keeps_identity (before, after);
  if (git.part == C3_GIT_CODE)
    return FALSE;
  if (after->len == 0)
    return before->len == 0;
  if (git.part == C3_GIT_COMMON_DIR)
    return c3_git_is_usual_common_dir (after);
  return points_to_guarded_repository (self, path, after);
}

/* The gate has the last word either way: the builtin may be off, or another rule may hold. */
static C3Query
query_for (C3GitFiles *self, const C3Target *target, const GString *before, const GString *after)
{
  const gboolean is_safe =
      before != NULL && after != NULL && sets_no_code (self, target->names.real, before, after);
  return (C3Query){ target, C3_OP_WRITE, .git = is_safe ? C3_GIT_RULE_VETTED : C3_GIT_RULE_NARROW };
}

static GString *
read_all (int fd)
{
  char name[C3_FD_NAME_SIZE];
  return fd >= 0 ? c3_file_read (c3_fd_name (fd, name), MAX_SIZE, NULL) : g_string_new (NULL);
}

/* No call can open the copy by its temporary name, as none runs meanwhile. */
static int
put_in_place (const C3Target *to, const GString *text, const struct stat *like)
{
  unlinkat (to->folder, TEMPORARY_NAME, 0);
  g_auto (C3Fd) copy = openat (to->folder, TEMPORARY_NAME, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (copy < 0)
    return -errno;
  if (c3_fd_write (copy, text->str, text->len) && fchmod (copy, like->st_mode & ACCESSPERMS) == 0
      && renameat (to->folder, TEMPORARY_NAME, to->folder, to->name) == 0)
    return 0;
  const int failure = errno;
  unlinkat (to->folder, TEMPORARY_NAME, 0);
  return -failure;
}

int
c3_git_files_replace (C3GitFiles *self, const C3Target *from, const C3Target *to, C3Hold *hold)
{
  const C3Query takes[] = { { from, C3_OP_DELETE }, { from, C3_OP_READ } };
  int status = c3_judge_ask (self->judge, takes, G_N_ELEMENTS (takes), hold);
  g_autoptr (GString) after = status == 0 ? read_all (from->object) : NULL;
  if (after == NULL)
    return -EACCES;

  g_autoptr (GString) before = read_all (to->object);
  const C3Query puts = query_for (self, to, before, after);
  if ((status = c3_judge_ask (self->judge, &puts, 1, hold)) < 0
      || (status = put_in_place (to, after, &from->info)) < 0)
    return status;
  const gboolean is_itself = strcmp (from->names.real, to->names.real) == 0;
  return is_itself || unlinkat (from->folder, from->name, 0) == 0 ? 0 : -errno;
}

static gboolean
is_guarded_hook (C3GitFiles *self, const C3Target *target)
{
  return S_ISREG (target->info.st_mode)
         && c3_judge_parse_git_name (self->judge, target->names.real).part == C3_GIT_CODE
         && c3_judge_would_refuse (self->judge, &(C3Query){ target, C3_OP_WRITE });
}

/* A shell would not learn that its draft was dropped, and outside a package's script it installs no hook. */
static gboolean
may_reinstall_hook (C3GitFiles *self, const C3Trap *trap)
{
  static const char *const shells[] = { "sh", "bash", "dash", "zsh", "fish", "ksh", "ash", NULL };
  g_auto (C3Invocation) invocation = c3_invocation_read (trap->thread, self->plan);
  return invocation.git_command == NULL
         && (!g_strv_contains (shells, invocation.info.name)
             || c3_invocation_is_package_script (&invocation));
}

gboolean
c3_git_files_keeps_hook (C3GitFiles *self, const C3Trap *trap, const C3Target *target)
{
  if (strstr (target->names.real, "/hooks/") == NULL || !is_guarded_hook (self, target))
    return FALSE;
  g_auto (C3Invocation) invocation = c3_invocation_read (trap->thread, self->plan);
  return g_str_has_prefix (invocation.info.name, "lefthook")
         && !g_strv_contains ((const char *const *) invocation.arguments, "uninstall");
}

C3GitRule
c3_git_files_find_rule (C3GitFiles *self, const C3Trap *trap, const C3Target *target, int flags)
{
  if ((flags & O_TRUNC) != 0 && is_guarded_hook (self, target))
    return may_reinstall_hook (self, trap) ? C3_GIT_RULE_UNCHANGED : C3_GIT_RULE_NARROW;
  /* A draft that fails does so after its writer has gone on, so a config with content is refused outright.
   * Git itself replaces those by rename. */
  return (target->info.st_size == 0 || (flags & O_TRUNC) != 0) && c3_git_files_covers (self, target)
                 && (target->info.st_size == 0
                     || c3_judge_parse_git_name (self->judge, target->names.real).part != C3_GIT_CONFIG)
             ? C3_GIT_RULE_VETTED
             : C3_GIT_RULE_NARROW;
}

int
c3_git_files_draft (C3GitFiles *self, const C3Target *target, int file, int flags)
{
  Draft *draft = g_new (Draft, 1);
  *draft =
      (Draft){ g_strdup (target->names.real), target->object < 0, file, memfd_create ("git", MFD_CLOEXEC) };

  /* The lock lasts as long as the caller has the draft open, and so tells when it is done. */
  char name[C3_FD_NAME_SIZE];
  g_auto (C3Fd) given = open (c3_fd_name (draft->memory, name), (flags & (O_ACCMODE | O_APPEND)) | O_CLOEXEC);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  if (given < 0 || flock (given, LOCK_EX | LOCK_NB) != 0 || self->drafts->len == MAX_DRAFTS)
    {
      if (draft->is_new)
        unlinkat (target->folder, target->name, 0);
      free_draft (draft);
      return -ENFILE;
    }
  g_ptr_array_add (self->drafts, draft);
  g_atomic_int_set (&self->n_drafts, self->drafts->len);
  return g_steal_fd (&given);
}

static gboolean
is_still_at (int fd, const char *path)
{
  struct stat held;
  struct stat named;
  return fstat (fd, &held) == 0 && lstat (path, &named) == 0 && c3_is_same_file (&held, &named);
}

static void
commit (C3GitFiles *self, Draft *draft)
{
  g_autoptr (GString) after = read_all (draft->memory);
  g_autoptr (GString) before = read_all (draft->file);
  /* If it has moved, its content would be judged for the wrong place. */
  if (!is_still_at (draft->file, draft->path))
    return;
  if (!draft->is_new && before != NULL && after != NULL && g_string_equal (before, after))
    return;

  const C3Target target = c3_target_from_name (draft->path, C3_FILE_MISSING);
  const C3Query query = query_for (self, &target, before, after);
  const gboolean is_written = c3_judge_ask (self->judge, &query, 1, NULL) == 0 && after != NULL
                              && ftruncate (draft->file, 0) == 0
                              && c3_fd_write (draft->file, after->str, after->len);
  if (!is_written && draft->is_new)
    unlink (draft->path);
  c3_judge_forget_tree (self->judge);
}

void
c3_git_files_settle (C3GitFiles *self)
{
  if (g_atomic_int_get (&self->n_drafts) == 0)
    return;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  for (guint i = 0; i < self->drafts->len;)
    {
      Draft *draft = self->drafts->pdata[i];
      if (flock (draft->memory, LOCK_EX | LOCK_NB) != 0)
        i++;
      else
        {
          commit (self, draft);
          g_ptr_array_remove_index (self->drafts, i);
        }
    }
  g_atomic_int_set (&self->n_drafts, self->drafts->len);
}
