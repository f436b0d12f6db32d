#include "sandbox/broker/trap/trap.h"

#include "sandbox/launch/packet.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define SMALLEST_PAGE 4096
#define USUAL_PATH_LENGTH 256
#define REPORT_SIZE 8192
/* The kernel's own code for a call that a signal cut short. It restarts the call or makes it EINTR, as the
 * handler's SA_RESTART says. */
#define ERESTARTSYS 512

#ifndef SECCOMP_IOCTL_NOTIF_SET_FLAGS
#define SECCOMP_IOCTL_NOTIF_SET_FLAGS SECCOMP_IOW (4, __u64)
#define SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP 1UL
#endif

int
c3_trap_take_listener (int channel)
{
  C3Fd listener = -1;
  /* The caller sleeps until it is answered, so its processor is the one to answer on. From Linux 6.6. */
  if (c3_packet_receive (channel, &(char){ 0 }, 1, &listener))
    ioctl (listener, SECCOMP_IOCTL_NOTIF_SET_FLAGS, SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP);
  return listener;
}

int
c3_trap_receive (C3Trap *self)
{
  struct seccomp_notif note = { 0 };
  if (ioctl (self->listener, SECCOMP_IOCTL_NOTIF_RECV, &note) != 0)
    return -errno;
  self->id = note.id;
  self->thread = (pid_t) note.pid;
  self->number = note.data.nr;
  memcpy (self->args, note.data.args, sizeof self->args);
  return 0;
}

gboolean
c3_trap_is_waiting (const C3Trap *self)
{
  return TEMP_FAILURE_RETRY (ioctl (self->listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &self->id)) == 0;
}

void
c3_trap_answer (const C3Trap *self, int result)
{
  struct seccomp_notif_resp response = { .id = self->id, .val = MAX (result, 0), .error = MIN (result, 0) };
  /* It fails only when the caller is dead. */
  TEMP_FAILURE_RETRY (ioctl (self->listener, SECCOMP_IOCTL_NOTIF_SEND, &response));
}

void
c3_trap_answer_with_fd (const C3Trap *self, int fd, gboolean close_on_exec, gboolean lets_go_first)
{
  struct seccomp_notif_addfd gift = {
    .id = self->id,
    .flags = lets_go_first ? 0 : SECCOMP_ADDFD_FLAG_SEND,
    .srcfd = fd,
    .newfd_flags = close_on_exec ? O_CLOEXEC : 0,
  };
  const int given = ioctl (self->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &gift);
  const int result = given >= 0 ? given : -errno;
  close (fd);
  if (lets_go_first || result < 0)
    c3_trap_answer (self, result);
}

gboolean
c3_trap_place_fd (const C3Trap *self, int fd, int number)
{
  struct seccomp_notif_addfd gift = { self->id, SECCOMP_ADDFD_FLAG_SETFD, fd, number };
  char link[C3_TRAP_LINK_SIZE];
  c3_trap_name_fd (self, number, link);
  return faccessat (self->proc, link, F_OK, 0) != 0
         && ioctl (self->listener, SECCOMP_IOCTL_NOTIF_ADDFD, &gift) >= 0;
}

void
c3_trap_pass (const C3Trap *self)
{
  struct seccomp_notif_resp response = { .id = self->id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE };
  TEMP_FAILURE_RETRY (ioctl (self->listener, SECCOMP_IOCTL_NOTIF_SEND, &response));
}

int
c3_trap_write (const C3Trap *self, guint64 address, const void *bytes, gsize length)
{
  /* The open file stays the caller's, while process_vm_writev() could meet the next owner of its id. */
  char path[C3_TRAP_LINK_SIZE];
  snprintf (path, sizeof path, "%d/mem", self->thread);
  g_auto (C3Fd) memory = openat (self->proc, path, O_WRONLY | O_CLOEXEC);
  if (memory < 0 || !c3_trap_is_waiting (self))
    return -EACCES;
  return pwrite (memory, bytes, length, (off_t) address) == (ssize_t) length ? 0 : -EFAULT;
}

int
c3_trap_read (const C3Trap *self, guint64 address, void *out, gsize length)
{
  const struct iovec here = { out, length };
  const struct iovec there = { (void *) (guintptr) address, length };
  const ssize_t got = process_vm_readv (self->thread, &here, 1, &there, 1, 0);
  if (got == (ssize_t) length)
    return 0;
  return got < 0 && errno == EPERM ? -EACCES : -EFAULT;
}

int
c3_trap_read_text (const C3Trap *self, guint64 address, char *out, gsize size)
{
  for (gsize done = 0; done < size;)
    {
      /* The next page may not be there. */
      const gsize in_page = SMALLEST_PAGE - (address + done) % SMALLEST_PAGE;
      const gsize length = MIN (MIN (in_page, size - done), done == 0 ? USUAL_PATH_LENGTH : size);
      const int status = c3_trap_read (self, address + done, out + done, length);
      if (status < 0 || memchr (out + done, '\0', length) != NULL)
        return status;
      done += length;
    }
  return -ENAMETOOLONG;
}

void
c3_trap_name_fd (const C3Trap *self, int fd, char link[C3_TRAP_LINK_SIZE])
{
  if (fd == AT_FDCWD)
    snprintf (link, C3_TRAP_LINK_SIZE, "%d/cwd", self->thread);
  else
    snprintf (link, C3_TRAP_LINK_SIZE, "%d/fd/%d", self->thread, fd);
}

void
c3_trap_close_cwd_links (C3Trap *self)
{
  for (gsize i = 0; i < C3_TRAP_N_CWD_LINKS; i++)
    if (self->cwd_links[i].thread != 0)
      close (self->cwd_links[i].fd);
}

ssize_t
c3_trap_read_fd_link (C3Trap *self, int fd, char *out, gsize size)
{
  /* A link belongs to the thread and not to its id, so it fails once the id has passed to another. */
  const gsize slot = self->thread % C3_TRAP_N_CWD_LINKS;
  ssize_t length = -1;
  if (fd == AT_FDCWD && self->cwd_links[slot].thread == self->thread
      && (length = readlinkat (self->cwd_links[slot].fd, "", out, size)) >= 0)
    return length;

  char link[C3_TRAP_LINK_SIZE];
  c3_trap_name_fd (self, fd, link);
  const int held = fd == AT_FDCWD ? openat (self->proc, link, O_PATH | O_NOFOLLOW | O_CLOEXEC) : -1;
  if (held < 0)
    return readlinkat (self->proc, link, out, size);
  if (self->cwd_links[slot].thread != 0)
    close (self->cwd_links[slot].fd);
  self->cwd_links[slot].thread = self->thread;
  self->cwd_links[slot].fd = held;
  return readlinkat (held, "", out, size);
}

int
c3_trap_take_fd (const C3Trap *self, int fd)
{
  /* PIDFD_THREAD, from Linux 6.9. */
  g_auto (C3Fd) process = (int) syscall (SYS_pidfd_open, self->thread, O_EXCL);
  if (process < 0)
    process = (int) syscall (SYS_pidfd_open, c3_trap_get_process (self), 0);
  if (process < 0 || !c3_trap_is_waiting (self))
    return -ESRCH;
  const int taken = (int) syscall (SYS_pidfd_getfd, process, fd, 0);
  return taken >= 0 ? taken : -errno;
}

/* Empty when the thread is gone. */
static void
read_report (const C3Trap *self, const char *name, char report[REPORT_SIZE])
{
  char path[C3_TRAP_LINK_SIZE];
  snprintf (path, sizeof path, "%d/%s", self->thread, name);
  g_auto (C3Fd) fd = openat (self->proc, path, O_RDONLY | O_CLOEXEC);
  const ssize_t length = fd >= 0 ? read (fd, report, REPORT_SIZE - 1) : 0;
  report[MAX (length, 0)] = '\0';
}

static guint64
find_field (const char *status, const char *label, guint base, guint64 otherwise)
{
  const char *line = strstr (status, label);
  return line != NULL ? g_ascii_strtoull (line + strlen (label), NULL, base) : otherwise;
}

char *
c3_trap_get_name (const C3Trap *self)
{
  char name[REPORT_SIZE];
  read_report (self, "comm", name);
  return g_strdup (g_strchomp (name));
}

pid_t
c3_trap_get_process (const C3Trap *self)
{
  char status[REPORT_SIZE];
  read_report (self, "status", status);
  return (pid_t) find_field (status, "\nTgid:", 10, self->thread);
}

int
c3_trap_get_umask (const C3Trap *self)
{
  char status[REPORT_SIZE];
  read_report (self, "status", status);
  return (int) find_field (status, "\nUmask:", 8, 077);
}

gboolean
c3_trap_has_standard_error (const C3Trap *self)
{
  char info[REPORT_SIZE];
  read_report (self, "fdinfo/2", info);
  return (find_field (info, "\nflags:", 8, O_CLOEXEC) & O_CLOEXEC) == 0;
}

int
c3_trap_get_terminal (const C3Trap *self)
{
  char stat[REPORT_SIZE];
  read_report (self, "stat", stat);
  /* After the program's name come its state, parent, group, session and terminal. */
  const char *field = strrchr (stat, ')');
  for (int i = 0; i < 5 && field != NULL; i++)
    field = strchr (field + 1, ' ');
  return field != NULL ? (int) g_ascii_strtoll (field, NULL, 10) : 0;
}

int
c3_trap_check_signals (const C3Trap *self)
{
  char status[REPORT_SIZE];
  read_report (self, "status", status);
  const guint64 open = ~find_field (status, "\nSigBlk:", 16, G_MAXUINT64);
  if ((find_field (status, "\nSigPnd:", 16, 0) & open) != 0)
    return -ERESTARTSYS;
  if ((find_field (status, "\nShdPnd:", 16, 0) & open) == 0)
    return 0;
  if (find_field (status, "\nThreads:", 10, 0) == 1)
    return -ERESTARTSYS;
  /* The kernel offers a process's signal to its first thread, but another may yet take it, and then
   * ERESTARTSYS would reach the program. */
  return (pid_t) find_field (status, "\nTgid:", 10, 0) == self->thread ? -EINTR : 0;
}
