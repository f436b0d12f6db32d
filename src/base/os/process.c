#include "base/os/process.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* As a limit on locks, which is inherited and which Linux does not enforce. */
#define ENTRUSTED_MARK 0xc3c3c3

/* Counted from the state, the first field after the name. See proc(5). */
#define FIELD_PARENT 1
#define FIELD_FLAGS 6
#define FIELD_THREADS 17
#define FIELD_START 19
#define FLAG_FORKED_WITHOUT_EXEC 0x40

static gsize
read_start_of (const char *path, char *buffer, gsize size)
{
  g_auto (C3Fd) fd = open (path, O_RDONLY | O_CLOEXEC);
  const ssize_t got = fd >= 0 ? read (fd, buffer, size - 1) : 0;
  buffer[MAX (got, 0)] = '\0';
  return MAX (got, 0);
}

static gsize
read_about (gint64 pid, const char *what, char *buffer, gsize size)
{
  char path[64];
  g_snprintf (path, sizeof path, "/proc/%" G_GINT64_FORMAT "/%s", pid, what);
  return read_start_of (path, buffer, size);
}

static gint64
number_in_link (const char *path)
{
  char target[64] = "";
  if (readlink (path, target, sizeof target - 1) <= 0)
    return 0;
  return g_ascii_strtoll (target + strcspn (target, G_CSET_DIGITS), NULL, 10);
}

C3PidSpace
c3_pid_space_get (void)
{
  C3PidSpace pid_space = { "" };
  read_start_of ("/proc/sys/kernel/random/boot_id", pid_space.boot, sizeof pid_space.boot);
  g_strchomp (pid_space.boot);
  /* A /proc that was mounted for another namespace speaks of other processes. */
  if (number_in_link ("/proc/self") == getpid ())
    pid_space.pid_namespace = number_in_link ("/proc/self/ns/pid");
  return pid_space;
}

gboolean
c3_process_read (gint64 pid, C3ProcessInfo *info)
{
  char text[1024];
  if (pid <= 0 || read_about (pid, "stat", text, sizeof text) == 0)
    return FALSE;
  const char *name = strchr (text, '(');
  char *at = strrchr (text, ')');
  if (name == NULL || at == NULL || strlen (at) < 4)
    return FALSE;

  *at = '\0';
  const char state = at[2];
  at += 3;
  gint64 fields[FIELD_START + 1] = { 0 };
  for (guint i = 1; i <= FIELD_START; i++)
    fields[i] = g_ascii_strtoll (at, &at, 10);

  *info = (C3ProcessInfo){
    .process = { pid, fields[FIELD_START] },
    .parent = (pid_t) fields[FIELD_PARENT],
    .is_fork = (fields[FIELD_FLAGS] & FLAG_FORKED_WITHOUT_EXEC) != 0,
    .is_zombie = state == 'Z' && fields[FIELD_THREADS] <= 1,
  };
  g_strlcpy (info->name, name + 1, sizeof info->name);
  return TRUE;
}

GStrv
c3_process_read_arguments (gint64 pid)
{
  char text[4096];
  const gsize length = read_about (pid, "cmdline", text, sizeof text);
  g_autoptr (GStrvBuilder) arguments = g_strv_builder_new ();
  for (gsize at = 0; at < length; at += strlen (text + at) + 1)
    g_strv_builder_add (arguments, text + at);
  return g_strv_builder_end (arguments);
}

/* All zero when it cannot be seen. */
static struct stat
stat_descriptor (gint64 pid, int fd)
{
  g_autofree char *path = g_strdup_printf ("/proc/%" G_GINT64_FORMAT "/fd/%d", pid, fd);
  struct stat info;
  return stat (path, &info) == 0 ? info : (struct stat){ 0 };
}

gboolean
c3_process_has_pipe (gint64 pid, int fd)
{
  return S_ISFIFO (stat_descriptor (pid, fd).st_mode);
}

gboolean
c3_process_shares_descriptor (gint64 pid, gint64 other_pid, int fd)
{
  const struct stat one = stat_descriptor (pid, fd);
  const struct stat other = stat_descriptor (other_pid, fd);
  return one.st_ino != 0 && c3_is_same_file (&one, &other);
}

gboolean
c3_process_has_ended (C3Process process)
{
  if (process.pid <= 0 || process.pid > G_MAXINT32)
    return FALSE;
  C3ProcessInfo info;
  if (c3_process_read (process.pid, &info))
    return info.is_zombie || info.process.start != process.start;
  /* /proc may hide another user's processes. */
  return kill ((pid_t) process.pid, 0) != 0 && errno == ESRCH;
}

gboolean
c3_process_is_confined (void)
{
  return prctl (PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) == 1;
}

void
c3_process_forbid_dumps (void)
{
  prctl (PR_SET_DUMPABLE, 0);
}

void
c3_process_mark_entrusted (void)
{
  /* Only a limit of one byte also stops a dump to a pipe, such as apport's. It fails where the limit is 0. */
  setrlimit (RLIMIT_CORE, &(struct rlimit){ 1, 1 });
  setrlimit (RLIMIT_LOCKS, &(struct rlimit){ ENTRUSTED_MARK, ENTRUSTED_MARK });
}

gboolean
c3_process_is_entrusted (pid_t pid)
{
  struct rlimit limit;
  return prlimit (pid, RLIMIT_LOCKS, NULL, &limit) == 0 && limit.rlim_max <= ENTRUSTED_MARK;
}
