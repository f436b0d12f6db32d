/* The reaper's chores, done without the allocator. */
#include "sandbox/launch/reaper.h"

#include "base/os/folder.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define MARK_ON_EXEC (1U << 2)
#define MAX_FRUITLESS_ROUNDS 200

/* For the folders of /proc. Any other name gives -1. */
static int
read_number (const char *name)
{
  return g_ascii_isdigit (name[0]) ? (int) strtol (name, NULL, 10) : -1;
}

static void
kill_if_child (int proc G_GNUC_UNUSED, const char *name, guchar type G_GNUC_UNUSED, ino_t inode G_GNUC_UNUSED,
               gpointer has_killed)
{
  const int pid = read_number (name);
  /* Only a child can be waited for, and its id cannot pass to another process until it is. */
  siginfo_t info;
  if (pid > 0 && waitid (P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0
      && kill (pid, SIGKILL) == 0)
    *(gboolean *) has_killed = TRUE;
}

void
c3_end_descendants (void)
{
  for (guint n_fruitless = 0; n_fruitless < MAX_FRUITLESS_ROUNDS;)
    {
      pid_t reaped = 0;
      while ((reaped = waitpid (-1, NULL, WNOHANG | __WALL)) > 0)
        ;
      if (reaped < 0)
        return;
      gboolean has_killed = FALSE;
      g_auto (C3Fd) proc = open ("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
      c3_folder_read (proc, kill_if_child, &has_killed);
      if (has_killed)
        waitpid (-1, NULL, __WALL);
      n_fruitless = has_killed ? 0 : n_fruitless + 1;
    }
}

typedef struct
{
  int first;
  const int *kept;
  gsize n_kept;
  gboolean on_exec;
} Closing;

static void
close_if_unwanted (int listing, const char *name, guchar type G_GNUC_UNUSED, ino_t inode G_GNUC_UNUSED,
                   gpointer data)
{
  const int fd = read_number (name);
  const Closing *closing = data;
  for (gsize i = 0; i < closing->n_kept; i++)
    if (closing->kept[i] == fd)
      return;
  if (fd < closing->first || fd == listing)
    return;
  if (closing->on_exec)
    fcntl (fd, F_SETFD, FD_CLOEXEC);
  else
    close (fd);
}

void
c3_close_descriptors (int first, const int *kept, gsize n_kept, gboolean on_exec)
{
  for (guint from = first;;)
    {
      guint next = G_MAXUINT;
      for (gsize i = 0; i < n_kept; i++)
        if (kept[i] >= (int) from)
          next = MIN (next, (guint) kept[i]);
      if (next > from && syscall (SYS_close_range, from, next - 1, on_exec ? MARK_ON_EXEC : 0) != 0)
        break;
      if (next == G_MAXUINT)
        return;
      from = next + 1;
    }
  /* Before Linux 5.11. */
  g_auto (C3Fd) listing = open ("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  c3_folder_read (listing, close_if_unwanted, &(Closing){ first, kept, n_kept, on_exec });
}
