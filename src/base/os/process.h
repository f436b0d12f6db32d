/* Telling a process from every other, and whether it has ended. Without /proc, all is unknown. */
#pragma once

#include <glib.h>
#include <sys/types.h>

/* Where process ids mean something. Empty where the system does not tell. */
typedef struct
{
  char boot[40];
  gint64 pid_namespace;
} C3PidSpace;

C3PidSpace c3_pid_space_get (void);

/* A process of some PID space. An id is used again, but never with the same start. */
typedef struct
{
  gint64 pid; /* 0: unknown. */
  gint64 start;
} C3Process;

typedef struct
{
  C3Process process;
  pid_t parent;
  char name[16];
  gboolean is_fork; /* It still runs its parent's program, as a subshell does. */
  gboolean is_zombie;
} C3ProcessInfo;

gboolean c3_process_read (gint64 pid, C3ProcessInfo *info);
/* Empty when unknown. */
GStrv c3_process_read_arguments (gint64 pid);
/* Whether descriptor @fd is a pipe, and whether it is the same file in both. FALSE when unknown. */
gboolean c3_process_has_pipe (gint64 pid, int fd);
gboolean c3_process_shares_descriptor (gint64 pid, gint64 other_pid, int fd);
/* TRUE only when it is certain. @process is of this PID space. */
gboolean c3_process_has_ended (C3Process process);

/* Whether it can gain no privileges, which holds for every process that a run has confined. */
gboolean c3_process_is_confined (void);

/* This process is about to hold secrets. It then leaves no core dump, and its user cannot trace it. */
void c3_process_forbid_dumps (void);
/* This process is about to hand real values to a command. Nothing that it starts leaves a core dump, and all
 * of it carries a mark that it cannot drop. */
void c3_process_mark_entrusted (void);
/* @pid may be 0 for this process. FALSE when unknown. */
gboolean c3_process_is_entrusted (pid_t pid);
