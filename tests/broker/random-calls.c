/* Makes a seeded sequence of file calls below the working directory, and prints each result and the final
 * tree. usage: random-calls SEED COUNT */
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

#define N_SLOTS 4
#define SYS_FCHMODAT2 452
#define SET_TIME 1000000
#define PICK(self, ...)                                                                                      \
  pick (self, (const int[]){ __VA_ARGS__ }, sizeof ((const int[]){ __VA_ARGS__ }) / sizeof (int))

typedef struct
{
  GRand *random;
  char *top; /* Of the tree that the calls work in. A link can lead one folder higher, and no further. */
  int slots[N_SLOTS];
} World;

typedef struct
{
  int dir;
  char path[PATH_MAX];
} Operand;

static int
below (World *self, int limit)
{
  return g_rand_int_range (self->random, 0, limit);
}

static int
pick (World *self, const int *choices, gsize n_choices)
{
  return choices[below (self, (int) n_choices)];
}

static int
any_slot (World *self)
{
  return self->slots[below (self, N_SLOTS)];
}

static int
any_mode (World *self)
{
  return PICK (self, 0777, 0777, 0777, 0755, 0755, 0700, 0666, 0500, 0300, 02770, 01777);
}

static void
spell (World *self, char *path, gsize size)
{
  static const char *const middles[] = { "",   "",   "",   "",     "",   "",    "a/",
                                         "a/", "b/", "c/", "a/b/", "./", "a//", "b/../" };
  static const char *const lasts[] = { "a", "a", "a", "b",  "b",  "b", "c",    "c", "d",
                                       "d", "e", "e", "a/", "d/", ".", "a/..", "" };
  const char *middle = middles[below (self, G_N_ELEMENTS (middles))];
  const char *last = lasts[below (self, G_N_ELEMENTS (lasts))];
  const int start = below (self, 24);
  g_autofree char *through_proc = g_strdup_printf ("/proc/self/fd/%d", any_slot (self));
  const char *folder = start < 3    ? self->top
                       : start == 3 ? "/proc/self/cwd"
                       : start == 4 ? through_proc
                                    : NULL;
  /* The links in /proc are not the tree's, so they serve only as a way into it. */
  const gboolean has_rest = *middle != '\0' || *last != '\0';
  if (!has_rest && (start == 3 || start == 4))
    last = "./a";
  const gboolean has_slash = folder != NULL && (has_rest || *last != '\0');
  snprintf (path, size, "%s%s%s%s", folder != NULL ? folder : "", has_slash ? "/" : "", middle, last);
}

static gboolean
is_in_tree (World *self, int fd)
{
  g_autofree char *link = g_strdup_printf ("/proc/self/fd/%d", fd);
  g_autofree char *name = g_file_read_link (link, NULL);
  return g_str_has_prefix (name, self->top);
}

static gboolean
stays_in_tree (World *self, const Operand *operand)
{
  g_autofree char *bare = g_strdup (operand->path);
  if (g_str_has_suffix (bare, "/"))
    bare[strlen (bare) - 1] = '\0';
  g_autofree char *folder = g_path_get_dirname (bare);
  const int fd = openat (operand->dir, g_str_has_suffix (bare, "..") ? bare : folder, O_PATH);
  const gboolean stays = fd < 0 || is_in_tree (self, fd) || g_str_has_prefix (folder, "/proc/self/fd");
  close (fd);
  return stays;
}

static Operand
any_operand (World *self, gboolean takes_dir)
{
  for (;;)
    {
      Operand operand = { takes_dir && below (self, 4) == 0 ? any_slot (self) : AT_FDCWD };
      spell (self, operand.path, sizeof operand.path);
      if (!stays_in_tree (self, &operand))
        continue;
      const gboolean is_absolute = g_str_has_prefix (operand.path, self->top);
      printf (" %d:%s%s", operand.dir, is_absolute ? "TOP" : "",
              operand.path + (is_absolute ? strlen (self->top) : 0));
      return operand;
    }
}

static int
shown (int value)
{
  printf (" %#o", value);
  return value;
}

static long
do_open (World *self)
{
  const Operand file = any_operand (self, TRUE);
  int flags = O_NONBLOCK | PICK (self, O_RDONLY, O_RDONLY, O_WRONLY, O_RDWR);
  flags |= PICK (self, 0, 0, 0, O_CREAT, O_CREAT, O_CREAT | O_EXCL, O_DIRECTORY, O_TMPFILE, O_PATH, O_EXCL);
  flags |= PICK (self, 0, 0, 0, O_TRUNC, O_APPEND, O_NOFOLLOW, O_CLOEXEC);
  const int fd = openat (file.dir, file.path, shown (flags), any_mode (self));
  if (fd < 0)
    return fd;

  char text[8] = "";
  /* O_NOFOLLOW is spent by then, but the kernel goes on showing it. */
  printf (" status %#o %d", fcntl (fd, F_GETFL) & ~O_NOFOLLOW, fcntl (fd, F_GETFD));
  printf (" read %zd '%s'", read (fd, text, sizeof text - 1), text);
  printf (" wrote %zd", write (fd, &"xyz"[below (self, 3)], 1));
  const int slot = below (self, N_SLOTS);
  if (!is_in_tree (self, fd))
    close (fd);
  else
    {
      close (self->slots[slot]);
      self->slots[slot] = fd;
    }
  return fd;
}

static long
do_mkdir (World *self)
{
  const Operand file = any_operand (self, TRUE);
  return mkdirat (file.dir, file.path, shown (any_mode (self)));
}

static long
do_mknod (World *self)
{
  const Operand file = any_operand (self, TRUE);
  return mknodat (file.dir, file.path, shown (PICK (self, S_IFIFO, S_IFREG, 0, S_IFDIR, S_IFLNK) | 0666), 0);
}

static long
do_symlink (World *self)
{
  static const char *const targets[] = { "a", "a", "b", "c", "d", "a/b", "../a", ".", "b/", "" };
  const Operand file = any_operand (self, TRUE);
  return symlinkat (targets[shown (below (self, G_N_ELEMENTS (targets)))], file.dir, file.path);
}

static long
do_link (World *self)
{
  const Operand from = any_operand (self, TRUE);
  const Operand to = any_operand (self, TRUE);
  return linkat (from.dir, from.path, to.dir, to.path, shown (PICK (self, 0, 0, AT_SYMLINK_FOLLOW, 1)));
}

static long
do_remove (World *self)
{
  const Operand file = any_operand (self, TRUE);
  return unlinkat (file.dir, file.path, shown (PICK (self, 0, 0, 0, AT_REMOVEDIR, AT_REMOVEDIR, 1)));
}

static long
do_rename (World *self)
{
  const Operand from = any_operand (self, TRUE);
  const Operand to = any_operand (self, TRUE);
  const int flags =
      PICK (self, 0, 0, 0, RENAME_NOREPLACE, RENAME_EXCHANGE, RENAME_EXCHANGE | RENAME_NOREPLACE);
  return renameat2 (from.dir, from.path, to.dir, to.path, shown (flags));
}

static long
do_truncate (World *self)
{
  const Operand file = any_operand (self, FALSE);
  return truncate (file.path, shown (below (self, 5) - 1));
}

static int
any_at_flags (World *self)
{
  return shown (PICK (self, 0, 0, 0, AT_SYMLINK_NOFOLLOW, AT_EMPTY_PATH, 1));
}

static long
do_chmod (World *self)
{
  const mode_t mode = shown (any_mode (self));
  if (below (self, 4) == 0)
    return fchmod (shown (any_slot (self)), mode);
  const Operand file = any_operand (self, TRUE);
  /* With no arguments it is EFAULT where the kernel has the call. */
  if (below (self, 2) == 0 && syscall (SYS_FCHMODAT2, AT_FDCWD, NULL, 0, 0) != 0 && errno != ENOSYS)
    return syscall (SYS_FCHMODAT2, file.dir, file.path, mode, any_at_flags (self));
  return fchmodat (file.dir, file.path, mode, 0);
}

static long
do_chown (World *self)
{
  const gid_t group = shown (PICK (self, -1, (int) getgid (), 0));
  if (below (self, 4) == 0)
    return fchown (shown (any_slot (self)), -1, group);
  const Operand file = any_operand (self, TRUE);
  return fchownat (file.dir, file.path, -1, group, any_at_flags (self));
}

static long
do_times (World *self)
{
  const long nanoseconds = shown (PICK (self, 5, 5, 5, UTIME_OMIT, UTIME_NOW, -1));
  const struct timespec times[] = { { 0, UTIME_OMIT }, { below (self, SET_TIME), nanoseconds } };
  if (below (self, 4) == 0)
    return syscall (SYS_utimensat, shown (any_slot (self)), NULL, times, 0);
  const Operand file = any_operand (self, TRUE);
  /* With nothing to set, the kernel does not look at the flags. */
  return utimensat (file.dir, file.path, times, nanoseconds == UTIME_OMIT ? 0 : any_at_flags (self));
}

static long
do_xattr (World *self)
{
  const Operand file = any_operand (self, FALSE);
  /* No bad flag: kernels differ in whether that or a bad path is the error. */
  const int flags = shown (PICK (self, 0, 0, 0, XATTR_CREATE, XATTR_REPLACE));
  switch (shown (below (self, 5)))
    {
    case 0:
      return setxattr (file.path, "user.k", "value", below (self, 6), flags);
    case 1:
      return lsetxattr (file.path, "user.k", "other", below (self, 6), flags);
    case 2:
      return fsetxattr (any_slot (self), "user.k", "third", 5, flags);
    case 3:
      return removexattr (file.path, "user.k");
    default:
      return fremovexattr (any_slot (self), "user.k");
    }
}

static long
do_bind (World *self)
{
  const Operand file = any_operand (self, FALSE);
  struct sockaddr_un address = { AF_UNIX };
  if (file.path[0] == '\0' || g_str_has_prefix (file.path, self->top))
    return 0;
  g_strlcpy (address.sun_path, file.path, sizeof address.sun_path);
  const int fd = socket (AF_UNIX, SOCK_STREAM, 0);
  const int result = bind (fd, (struct sockaddr *) &address, sizeof address);
  const int failure = errno;
  close (fd);
  errno = failure;
  return result;
}

static long
do_chdir (World *self)
{
  const int slot = any_slot (self);
  return below (self, 2) == 0 ? chdir (self->top) : fchdir (shown (slot));
}

static long
do_umask (World *self)
{
  return umask (PICK (self, 022, 022, 0, 077, 027));
}

static const struct
{
  const char *name;
  long (*run) (World *self);
  int weight;
} steps[] = {
  { "open", do_open, 8 },       { "mkdir", do_mkdir, 4 },       { "mknod", do_mknod, 1 },
  { "symlink", do_symlink, 3 }, { "link", do_link, 2 },         { "remove", do_remove, 7 },
  { "rename", do_rename, 5 },   { "truncate", do_truncate, 1 }, { "chmod", do_chmod, 2 },
  { "chown", do_chown, 1 },     { "times", do_times, 2 },       { "xattr", do_xattr, 2 },
  { "bind", do_bind, 1 },       { "chdir", do_chdir, 1 },       { "umask", do_umask, 1 },
};

static void
take_step (World *self)
{
  int total = 0;
  for (gsize i = 0; i < G_N_ELEMENTS (steps); i++)
    total += steps[i].weight;
  gsize i = 0;
  for (int lot = below (self, total); (lot -= steps[i].weight) >= 0;)
    i++;
  fputs (steps[i].name, stdout);
  const long result = steps[i].run (self);
  printf (" = %ld %s\n", result, result < 0 ? strerrorname_np (errno) : "ok");
}

static void
print_tree (const char *path)
{
  struct stat info = { 0 };
  lstat (path, &info);
  if (!S_ISLNK (info.st_mode))
    chmod (path, 0700);
  char attribute[8] = "";
  lgetxattr (path, "user.k", attribute, sizeof attribute - 1);
  g_autofree char *content = g_file_read_link (path, NULL);
  if (S_ISREG (info.st_mode))
    g_file_get_contents (path, &content, NULL, NULL);
  printf ("%s %#o links %ju group %u size %jd time %jd '%s' '%s'\n", path, info.st_mode,
          (uintmax_t) info.st_nlink, info.st_gid, (intmax_t) (S_ISDIR (info.st_mode) ? 0 : info.st_size),
          (intmax_t) (info.st_mtime < SET_TIME ? info.st_mtime : -1), attribute,
          content != NULL ? content : "");
  for (const char *name = "abcde"; S_ISDIR (info.st_mode) && *name != '\0'; name++)
    {
      g_autofree char *child = g_strdup_printf ("%s/%c", path, *name);
      if (faccessat (AT_FDCWD, child, F_OK, AT_SYMLINK_NOFOLLOW) == 0)
        print_tree (child);
    }
}

int
main (int argc, char **argv)
{
  g_autofree char *start = g_get_current_dir ();
  g_autofree char *top = g_build_filename (start, "top", NULL);
  if (argc != 3 || mkdir (top, 0777) != 0 || chdir (top) != 0)
    return 2;
  signal (SIGPIPE, SIG_IGN);
  umask (022);

  g_autoptr (GRand) random = g_rand_new_with_seed (atoi (argv[1]));
  World self = { random, top };
  for (int i = 0; i < N_SLOTS; i++)
    self.slots[i] = open (".", O_RDONLY);
  for (int count = atoi (argv[2]); count > 0; count--)
    take_step (&self);
  chmod (start, 0700);
  if (chdir (start) != 0)
    return 2;
  print_tree ("top");
  return 0;
}
