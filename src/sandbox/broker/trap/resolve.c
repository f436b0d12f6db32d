#include "sandbox/broker/trap/resolve.h"

#include "base/file.h"
#include "base/os/process.h"
#include "base/path.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#define DELETED_SUFFIX " (deleted)"
#define GO_ON 1
#define NO_OPEN (-1)

/* From Linux 7.2. An older one answers EINVAL before it looks at the path. */
#ifndef OPENAT2_REGULAR
#define OPENAT2_REGULAR (G_GUINT64_CONSTANT (1) << 32)
#endif

typedef struct
{
  const C3Trap *trap;
  C3ResolveFlags flags;
  C3Target *target;
  int at;           /* Resolved so far, */
  char *real;       /* and its name. */
  const char *rest; /* Still to resolve. */
  char *rest_buffer;
  guint n_hops;
} Walk;

void
c3_target_clear (C3Target *self)
{
  c3_fd_clear (&self->object);
  c3_fd_clear (&self->folder);
  g_free (self->name);
  g_free (self->names.absolute);
  g_free (self->names.real);
  g_clear_pointer (&self->names.via, g_ptr_array_unref);
  *self = (C3Target) C3_TARGET_INIT;
}

C3Target
c3_target_from_name (char *path, C3FileType type)
{
  return (C3Target){ .object = -1,
                     .folder = -1,
                     .names = { path, path, path, path, .entry_type = type, .type = type } };
}

const char *
c3_fd_name (int fd, char name[C3_FD_NAME_SIZE])
{
  snprintf (name, C3_FD_NAME_SIZE, "/proc/self/fd/%d", fd);
  return name;
}

static int
open_how (int at, const char *path, guint64 flags, guint64 resolve)
{
  const struct open_how how = { .flags = flags, .resolve = resolve };
  const int fd = (int) syscall (SYS_openat2, at, path, &how, sizeof how);
  return fd >= 0 ? fd : -errno;
}

int
c3_open_path (int at, const char *path, int flags, guint64 resolve)
{
  return open_how (at, path, O_PATH | O_CLOEXEC | flags, resolve);
}

static int
open_without_links (int at, const char *path, int flags)
{
  return c3_open_path (at, path, flags, RESOLVE_NO_SYMLINKS);
}

static int
read_link (int at, const char *name, char link_text[PATH_MAX])
{
  const ssize_t length = readlinkat (at, name, link_text, PATH_MAX);
  if (length < 0 || length == PATH_MAX)
    return length < 0 ? -errno : -ENAMETOOLONG;
  link_text[length] = '\0';
  return 0;
}

/* The id in a path at or below /proc/ID, or 0. */
static pid_t
find_process (const char *path)
{
  return g_str_has_prefix (path, "/proc/") && g_ascii_isdigit (path[6]) ? atoi (path + 6) : 0;
}

/* The kernel would keep no secret of the supervisor or the reaper from the broker's threads. */
static gboolean
is_in_broker (const C3Trap *trap, const char *path)
{
  const pid_t id = find_process (path);
  return id != 0 && (id == trap->reaper || syscall (SYS_tgkill, getpid (), id, 0) == 0 || errno != ESRCH);
}

static gboolean
exposes_broker (const C3Trap *trap, const C3Target *target)
{
  static const char *const public[] = { "cmdline", "comm", "stat", "statm", "status", "cgroup" };
  const char *path = target->names.real;
  /* Btrfs, overlays and NFS have no device either, and would be slow to say what they are. */
  if (!S_ISREG (target->info.st_mode) || major (target->info.st_dev) != 0 || target->info.st_blocks != 0)
    return FALSE;
  if (g_str_has_prefix (path, "/proc/"))
    return is_in_broker (trap, path)
           && c3_text_index (strrchr (path, '/') + 1, public, G_N_ELEMENTS (public)) < 0;
  /* In another mount of it there is no telling whose file this is. */
  struct statfs system;
  return fstatfs (target->object, &system) != 0 || system.f_type == PROC_SUPER_MAGIC;
}

/* As in `psql $DATABASE_URL` under `c3 secrets run`, which `ps` would show to the run. */
static gboolean
exposes_arguments (const char *path)
{
  const pid_t id = find_process (path);
  return id != 0 && g_str_has_suffix (path, "/cmdline") && c3_process_is_entrusted (id)
         && !c3_process_is_entrusted (0);
}

static void
add_spelling (C3Target *target, char *path)
{
  if (target->names.via == NULL)
    target->names.via = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (target->names.via, path);
}

static void
move_to (Walk *self, int fd, char *real)
{
  c3_fd_clear (&self->at);
  g_free (self->real);
  self->at = fd;
  self->real = real;
}

/* Through one of the links in /proc that lead to an open file, whatever it is called by now. */
static int
jump (Walk *self, int at, const char *link)
{
  g_auto (C3Fd) fd = openat (at, link, O_PATH | O_CLOEXEC);
  if (fd < 0)
    return -errno;
  char own_link[C3_FD_NAME_SIZE];
  char name[PATH_MAX];
  snprintf (own_link, sizeof own_link, "%d", fd);
  const int status = read_link (self->trap->own_fds, own_link, name);
  if (status < 0)
    return status;

  self->target->is_nameless = name[0] != '/';
  /* A secret that was replaced is a secret still. */
  if (name[0] == '/' && g_str_has_suffix (name, DELETED_SUFFIX))
    add_spelling (self->target, g_strndup (name, strlen (name) - strlen (DELETED_SUFFIX)));
  move_to (self, g_steal_fd (&fd), c3_path_normalize ("/", name));
  return 0;
}

static int
go_to_top (Walk *self)
{
  const int top = open_without_links (AT_FDCWD, "/", 0);
  if (top >= 0)
    move_to (self, top, g_strdup ("/"));
  return MIN (top, 0);
}

static int
descend (Walk *self, const char *folders)
{
  const int fd = open_without_links (self->at, folders, O_DIRECTORY);
  if (fd >= 0)
    move_to (self, fd, c3_path_normalize (self->real, folders));
  return MIN (fd, 0);
}

static int
read_target (const Walk *self, const char *name, char link_text[PATH_MAX])
{
  const gboolean in_proc = strcmp (self->real, "/proc") == 0;
  if (in_proc && strcmp (name, "self") == 0)
    snprintf (link_text, PATH_MAX, "%d", c3_trap_get_process (self->trap));
  else if (in_proc && strcmp (name, "thread-self") == 0)
    snprintf (link_text, PATH_MAX, "%d/task/%d", c3_trap_get_process (self->trap), self->trap->thread);
  else
    return read_link (self->at, name, link_text);
  return 0;
}

/* self->rest is what comes after the link. */
static int
follow (Walk *self, const char *name)
{
  if (++self->n_hops > C3_MAX_LINK_HOPS)
    return -ELOOP;
  if (find_process (self->real) != 0)
    return is_in_broker (self->trap, self->real) ? -EACCES : jump (self, self->at, name);

  char link_text[PATH_MAX];
  const int status = read_target (self, name, link_text);
  if (status < 0)
    return status;
  if (strstr (self->rest, "/../") == NULL)
    {
      g_autofree char *spelled = g_strconcat (name, self->rest, NULL);
      add_spelling (self->target, c3_path_normalize (self->real, spelled));
    }
  char *rest = g_strconcat (link_text, self->rest, NULL);
  g_free (self->rest_buffer);
  self->rest = self->rest_buffer = rest;
  return link_text[0] == '/' ? go_to_top (self) : 0;
}

static const char *
find_last (const char *path)
{
  const char *last = path + strlen (path);
  while (last > path && last[-1] == '/')
    last--;
  while (last > path && last[-1] != '/')
    last--;
  return last;
}

static char *
take_name (Walk *self)
{
  const char *name = self->rest + strspn (self->rest, "/");
  self->rest = name + strcspn (name, "/");
  return g_strndup (name, self->rest - name);
}

/* Towards the folder that holds the last component: in one stride, or else up to and through the next link.
 */
static int
cross_folders (Walk *self, const char *last)
{
  g_autofree char *folders = g_strndup (self->rest, last - self->rest);
  int status = descend (self, folders);
  if (status == 0)
    self->rest = last;
  if (status != -ELOOP && status != -ENAMETOOLONG)
    return status;

  for (status = 0; status == 0 && self->rest + strspn (self->rest, "/") < last;)
    {
      g_autofree char *name = take_name (self);
      if ((status = descend (self, name)) == -ELOOP)
        return follow (self, name);
    }
  return status;
}

/* Takes @fd, which may be an error, and @real. */
static int
arrive (C3Target *target, int fd, char *real)
{
  target->names.real = real;
  target->object = MAX (fd, -1);
  return fd >= 0 && fstat (fd, &target->info) != 0 ? -errno : 0;
}

static int
arrive_here (Walk *self)
{
  return arrive (self->target, g_steal_fd (&self->at), g_steal_pointer (&self->real));
}

/* fs.protected_symlinks: the kernel may refuse to follow another user's link in a shared folder. */
static gboolean
may_follow (const Walk *self, const char *name)
{
  struct stat info;
  return self->target->info.st_uid == geteuid () || find_process (self->real) != 0
         || fstatat (self->at, name, &info, 0) == 0 || errno != EACCES;
}

static int
take_last (Walk *self)
{
  C3Target *target = self->target;
  const char *last = self->rest;
  g_autofree char *name = take_name (self);
  const gboolean has_slash = *self->rest == '/';
  const gboolean is_entry = (self->flags & C3_RESOLVE_ENTRY) != 0;
  const gboolean may_be_new = (self->flags & C3_RESOLVE_MAY_BE_NEW) != 0;
  target->is_dot = strcmp (name, ".") == 0 || strcmp (name, "..") == 0;

  const int fd = open_without_links (self->at, name, O_NOFOLLOW);
  int status = arrive (target, fd, c3_path_normalize (self->real, name));
  if (may_be_new && has_slash && !target->is_dot && fd != -EACCES && fd != -ENOTDIR)
    return -EISDIR;
  if (status < 0 || (fd < 0 && (fd != -ENOENT || !(is_entry || may_be_new))))
    return fd < 0 ? fd : status;
  if (is_entry || fd < 0)
    {
      target->folder = g_steal_fd (&self->at);
      target->name = g_strdup (last);
      return 0;
    }
  if (!S_ISLNK (target->info.st_mode) || !(has_slash || (self->flags & C3_RESOLVE_FOLLOW) != 0))
    return has_slash && !S_ISDIR (target->info.st_mode) ? -ENOTDIR : 0;

  c3_fd_clear (&target->object);
  g_clear_pointer (&target->names.real, g_free);
  status = may_follow (self, name) ? follow (self, name) : -EACCES;
  return status < 0 ? status : GO_ON;
}

/* Nothing but slashes is left: the path is the top, or ended in a jump. */
static int
take_nothing (Walk *self, gboolean has_slash)
{
  C3Target *target = self->target;
  if ((self->flags & C3_RESOLVE_ENTRY) != 0)
    {
      target->is_dot = TRUE;
      target->name = g_strdup ("/");
    }
  const int status = arrive_here (self);
  return status == 0 && has_slash && !S_ISDIR (target->info.st_mode) ? -ENOTDIR : status;
}

static int
take_step (Walk *self)
{
  const gboolean has_slash = *self->rest == '/';
  self->rest += strspn (self->rest, "/");
  if (*self->rest == '\0')
    return take_nothing (self, has_slash);
  const char *last = find_last (self->rest);
  if (last == self->rest)
    return take_last (self);
  const int status = cross_folders (self, last);
  return status < 0 ? status : GO_ON;
}

static int
start_at_descriptor (Walk *self, const C3Operand *operand)
{
  char link[C3_TRAP_LINK_SIZE];
  c3_trap_name_fd (self->trap, operand->dir, link);
  struct stat info;
  /* The link's own mode tells how the file is open, and is 0 for O_PATH. */
  if (operand->is_open_file
      && (operand->dir < 0 || fstatat (self->trap->proc, link, &info, AT_SYMLINK_NOFOLLOW) != 0
          || (info.st_mode & S_IRWXU) == 0))
    return -EBADF;
  const int status = jump (self, self->trap->proc, link);
  return status == -ENOENT ? -EBADF : status;
}

static int
walk (const C3Trap *trap, const C3Operand *operand, C3ResolveFlags flags, C3Target *target)
{
  Walk self = { trap, flags, target, .at = -1, .rest = operand->path };
  int status = operand->path[0] == '/' ? go_to_top (&self) : start_at_descriptor (&self, operand);
  if (status == 0)
    {
      target->names.absolute = c3_path_normalize (self.real, operand->path);
      while ((status = take_step (&self)) == GO_ON)
        continue;
    }
  move_to (&self, -1, NULL);
  g_free (self.rest_buffer);
  return status;
}

/* Most paths hold no link, and then one open from the top both finds the file and proves its name. */
static gboolean
spell_from_top (C3Trap *trap, const C3Operand *operand, char path[2 * PATH_MAX])
{
  char *end = path;
  if (operand->path[0] != '/')
    {
      const ssize_t length = c3_trap_read_fd_link (trap, operand->dir, path, PATH_MAX - 1);
      path[MAX (length, 0)] = '\0';
      if (path[0] != '/' || length == PATH_MAX - 1 || g_str_has_suffix (path, DELETED_SUFFIX))
        return FALSE;
      end = g_stpcpy (path + length, "/");
    }
  g_stpcpy (end, operand->path);
  return TRUE;
}

static int
take_shortcut (C3Trap *trap, const C3Operand *operand, C3ResolveFlags flags, int open_flags, C3Target *target)
{
  char path[2 * PATH_MAX];
  if (!spell_from_top (trap, operand, path))
    return GO_ON;

  int fd = -EINVAL;
  if (open_flags != NO_OPEN)
    fd = open_how (AT_FDCWD, path, (guint) open_flags | O_CLOEXEC | OPENAT2_REGULAR, RESOLVE_NO_SYMLINKS);
  target->is_open = fd >= 0;
  if (fd < 0 && fd != -ENOENT && fd != -ELOOP)
    fd = open_without_links (AT_FDCWD, path, (flags & C3_RESOLVE_FOLLOW) != 0 ? 0 : O_NOFOLLOW);
  if (fd < 0)
    return fd == -ENOENT ? fd : GO_ON;
  return arrive (target, fd, c3_path_normalize ("/", path));
}

static void
describe (C3Target *target)
{
  C3Names *names = &target->names;
  if (names->absolute == NULL)
    names->absolute = g_strdup (names->real);
  names->typed = names->absolute;
  names->entry = names->real;
  names->n_via_entry = names->via != NULL ? names->via->len : 0;
  if (target->object < 0)
    target->info = (struct stat){ 0 };
  names->type = target->object >= 0 ? c3_file_type_from_mode (target->info.st_mode) : C3_FILE_MISSING;
  names->entry_type = names->type;
  names->device = target->info.st_dev;
  names->inode = target->info.st_ino;
  names->n_links = target->info.st_nlink;
}

static int
resolve (C3Trap *trap, const C3Operand *operand, C3ResolveFlags flags, int open_flags, C3Target *target)
{
  const gboolean is_empty = operand->path[0] == '\0';
  if (is_empty && !operand->is_open_file && (flags & C3_RESOLVE_MAY_BE_EMPTY) == 0)
    return -ENOENT;

  int status = GO_ON;
  /* After a mount or an unmount, a folder's name can lead elsewhere, so only a read may go by that name. */
  if (!is_empty && (flags & (C3_RESOLVE_ENTRY | C3_RESOLVE_MAY_BE_NEW)) == 0
      && (operand->path[0] == '/' || open_flags != NO_OPEN))
    status = take_shortcut (trap, operand, flags, open_flags, target);
  if (status == GO_ON)
    status = walk (trap, operand, flags, target);
  if (status < 0)
    return status;

  describe (target);
  /* The policy could not look at the folders of a longer name. */
  if (strlen (target->names.real) > C3_PATH_MAX_LENGTH)
    return -ENAMETOOLONG;
  if (exposes_broker (trap, target) || exposes_arguments (target->names.real))
    return -EACCES;
  /* An open for reading changes nothing, and handing it over fails if the caller is gone. */
  return target->is_open || c3_trap_is_waiting (trap) ? 0 : -ESRCH;
}

int
c3_resolve (C3Trap *trap, const C3Operand *operand, C3ResolveFlags flags, C3Target *target)
{
  return resolve (trap, operand, flags, NO_OPEN, target);
}

int
c3_resolve_to_read (C3Trap *trap, const C3Operand *operand, int open_flags, C3Target *target)
{
  return resolve (trap, operand, (open_flags & O_NOFOLLOW) != 0 ? 0 : C3_RESOLVE_FOLLOW, open_flags, target);
}
