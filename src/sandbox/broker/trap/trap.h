/* One trapped call, and the thread that waits in it.
 *
 * Throughout the broker a failure is a negative errno, as that is what the caller is given.
 */
#pragma once

#include <glib.h>
#include <sys/types.h>

#define C3_TRAP_LINK_SIZE 48
#define C3_TRAP_N_CWD_LINKS 16

typedef struct
{
  /* These four are the same for all of a run's calls. */
  int listener;
  int proc;    /* A descriptor of /proc, */
  int own_fds; /* and one of /proc/self/fd, which is slow to find. */
  pid_t reaper;

  guint64 id;
  pid_t thread;
  int number;
  guint64 args[6];

  /* The links /proc/ID/cwd of earlier callers, held open, as finding one costs more than reading it. */
  struct
  {
    pid_t thread; /* 0: unused. */
    int fd;
  } cwd_links[C3_TRAP_N_CWD_LINKS];
} C3Trap;

/* The one that c3_confinement_apply() sends, or -1 if that process has ended first. */
int c3_trap_take_listener (int channel);
void c3_trap_close_cwd_links (C3Trap *self);

/* Waits for a call. */
int c3_trap_receive (C3Trap *self);
/* Whether the thread still waits, and so whether what was learnt by its id is about that thread. */
gboolean c3_trap_is_waiting (const C3Trap *self);

void c3_trap_answer (const C3Trap *self, int result);
/* Takes @fd, and makes the call return it. With @lets_go_first the broker's copy is closed before the caller
 * runs again, which is slower; a copy that lingers would hold a lock, a pipe's end or a program's text. */
void c3_trap_answer_with_fd (const C3Trap *self, int fd, gboolean close_on_exec, gboolean lets_go_first);
/* Gives the caller @fd as @number, unless that is in use or past its limit. The call is not answered. */
gboolean c3_trap_place_fd (const C3Trap *self, int fd, int number);
/* Lets the kernel make the call. Only for one that is never judged, as its arguments can still change. */
void c3_trap_pass (const C3Trap *self);

/* Fails on a thread that is under the ruleset. */
int c3_trap_write (const C3Trap *self, guint64 address, const void *bytes, gsize length);
int c3_trap_read (const C3Trap *self, guint64 address, void *out, gsize length);
/* -ENAMETOOLONG unless the text and its NUL fit in @size. */
int c3_trap_read_text (const C3Trap *self, guint64 address, char *out, gsize size);

/* The link in /proc, relative to it, for the caller's @fd or AT_FDCWD. */
void c3_trap_name_fd (const C3Trap *self, int fd, char link[C3_TRAP_LINK_SIZE]);
/* What that link says now. Returns its length, without a NUL. */
ssize_t c3_trap_read_fd_link (C3Trap *self, int fd, char *out, gsize size);
/* The caller's own open file, not a new one. */
int c3_trap_take_fd (const C3Trap *self, int fd);

/* What the caller calls itself, which it is free to choose. */
char *c3_trap_get_name (const C3Trap *self);
pid_t c3_trap_get_process (const C3Trap *self);
int c3_trap_get_umask (const C3Trap *self);
/* A program that was started without one gets its number for the first file that it opens. Most programs
 * mark their own files close-on-exec, which no inherited descriptor is. */
gboolean c3_trap_has_standard_error (const C3Trap *self);
/* The device number of the controlling terminal, or 0. */
int c3_trap_get_terminal (const C3Trap *self);
/* What a call that blocks must return now to let a signal in, or 0. */
int c3_trap_check_signals (const C3Trap *self);
