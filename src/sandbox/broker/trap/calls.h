/* The system calls that the broker answers. The filter and the decoder are both made from this one table. */
#pragma once

#include <glib.h>

/* The table lists the calls of these machines. Others have more ways to change a file, such as chown32. */
#if defined(__LP64__) && (defined(__x86_64__) || defined(__aarch64__) || defined(__riscv))
#define C3_CALLS_ARE_COMPLETE 1
#else
#define C3_CALLS_ARE_COMPLETE 0
#endif

#define C3_CALL_MAX_ARGS 5
/* See perform/copiers.h. Few programs have so many files open, and the usual limit is 1,024. */
#define C3_COPIERS_FD 1000

typedef enum
{
  C3_ACTION_OPEN,
  C3_ACTION_MAKE_FOLDER,
  C3_ACTION_MAKE_NODE,
  C3_ACTION_SYMLINK,
  C3_ACTION_LINK,
  C3_ACTION_REMOVE,
  C3_ACTION_RENAME,
  C3_ACTION_TRUNCATE,
  C3_ACTION_SET_MODE,
  C3_ACTION_SET_OWNER,
  C3_ACTION_SET_TIMES,
  C3_ACTION_SET_XATTR,
  C3_ACTION_REMOVE_XATTR,
  C3_ACTION_DESCRIBE, /* Trapped only for C3_COPIERS_FD. */
  /* From here on the broker needs the caller's socket. */
  C3_ACTION_BIND,
  C3_ACTION_CONNECT,
  C3_ACTION_LISTEN,
  C3_N_ACTIONS,
} C3Action;

typedef enum
{
  C3_ARG_NONE,
  C3_ARG_FD, /* The open file or socket that is acted on. */
  C3_ARG_DIR,
  C3_ARG_PATH,
  C3_ARG_PATH_OR_NULL, /* NULL makes C3_ARG_DIR the open file. */
  C3_ARG_NEW_DIR,
  C3_ARG_NEW_PATH,
  C3_ARG_TEXT, /* A link's target, or an attribute's name. */
  C3_ARG_FLAGS,
  C3_ARG_XATTR_FLAGS,
  C3_ARG_MODE,
  C3_ARG_NUMBER, /* A length, device or backlog, or the address of a result. */
  C3_ARG_USER,
  C3_ARG_GROUP,
  C3_ARG_UTIMBUF,
  C3_ARG_TIMEVALS,
  C3_ARG_TIMESPECS,
  C3_ARG_XATTR_VALUE, /* These two are followed by their size. */
  C3_ARG_ADDRESS,
  C3_ARG_SIZE,
} C3Arg;

typedef struct
{
  int number;
  C3Action action;
  C3Arg args[C3_CALL_MAX_ARGS];
  int known_flags;   /* Any other is EINVAL. */
  int implied_flags; /* What makes an old call a case of its newest form. */
} C3Syscall;

extern const C3Syscall c3_syscalls[];
extern const gsize c3_n_syscalls;

/* NULL for a call that the broker or this kernel does not know. */
const C3Syscall *c3_syscall_find (int number);
/* The position of @arg, or -1. */
int c3_syscall_find_arg (const C3Syscall *self, C3Arg arg);
