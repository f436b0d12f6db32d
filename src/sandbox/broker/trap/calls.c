#include "sandbox/broker/trap/calls.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef SYS_fchmodat2
#define SYS_fchmodat2 452
#endif

#define AT_EITHER (AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH)
#define RENAME_ANY (RENAME_NOREPLACE | RENAME_EXCHANGE | RENAME_WHITEOUT)

/* clang-format off */
#define A(name) C3_ARG_##name
#define CALL(name, action, ...) { SYS_##name, C3_ACTION_##action, __VA_ARGS__ }

const C3Syscall c3_syscalls[] = {
  CALL (openat,       OPEN,         { A (DIR), A (PATH), A (FLAGS), A (MODE) }, ~0),
  CALL (mkdirat,      MAKE_FOLDER,  { A (DIR), A (PATH), A (MODE) }),
  CALL (mknodat,      MAKE_NODE,    { A (DIR), A (PATH), A (MODE), A (NUMBER) }),
  CALL (symlinkat,    SYMLINK,      { A (TEXT), A (DIR), A (PATH) }),
  CALL (linkat,       LINK,         { A (DIR), A (PATH), A (NEW_DIR), A (NEW_PATH), A (FLAGS) },
                                    AT_SYMLINK_FOLLOW | AT_EMPTY_PATH),
  CALL (unlinkat,     REMOVE,       { A (DIR), A (PATH), A (FLAGS) }, AT_REMOVEDIR),
  CALL (renameat2,    RENAME,       { A (DIR), A (PATH), A (NEW_DIR), A (NEW_PATH), A (FLAGS) }, RENAME_ANY),
  CALL (truncate,     TRUNCATE,     { A (PATH), A (NUMBER) }),
  CALL (fchmod,       SET_MODE,     { A (FD), A (MODE) }),
  CALL (fchmodat,     SET_MODE,     { A (DIR), A (PATH), A (MODE) }),
  CALL (fchmodat2,    SET_MODE,     { A (DIR), A (PATH), A (MODE), A (FLAGS) }, AT_EITHER),
  CALL (fchown,       SET_OWNER,    { A (FD), A (USER), A (GROUP) }),
  CALL (fchownat,     SET_OWNER,    { A (DIR), A (PATH), A (USER), A (GROUP), A (FLAGS) }, AT_EITHER),
  CALL (utimensat,    SET_TIMES,    { A (DIR), A (PATH_OR_NULL), A (TIMESPECS), A (FLAGS) }, AT_EITHER),
  CALL (setxattr,     SET_XATTR,    { A (PATH), A (TEXT), A (XATTR_VALUE), A (SIZE), A (XATTR_FLAGS) }),
  CALL (lsetxattr,    SET_XATTR,    { A (PATH), A (TEXT), A (XATTR_VALUE), A (SIZE), A (XATTR_FLAGS) },
                                    0, AT_SYMLINK_NOFOLLOW),
  CALL (fsetxattr,    SET_XATTR,    { A (FD), A (TEXT), A (XATTR_VALUE), A (SIZE), A (XATTR_FLAGS) }),
  CALL (removexattr,  REMOVE_XATTR, { A (PATH), A (TEXT) }),
  CALL (lremovexattr, REMOVE_XATTR, { A (PATH), A (TEXT) }, 0, AT_SYMLINK_NOFOLLOW),
  CALL (fremovexattr, REMOVE_XATTR, { A (FD), A (TEXT) }),
  CALL (fstat,        DESCRIBE,     { A (FD), A (NUMBER) }),
  CALL (newfstatat,   DESCRIBE,     { A (FD), A (NONE), A (NUMBER) }),
  CALL (bind,         BIND,         { A (FD), A (ADDRESS), A (SIZE) }),
  CALL (connect,      CONNECT,      { A (FD), A (ADDRESS), A (SIZE) }),
  CALL (listen,       LISTEN,       { A (FD), A (NUMBER) }),
#ifdef SYS_renameat
  CALL (renameat,     RENAME,       { A (DIR), A (PATH), A (NEW_DIR), A (NEW_PATH) }),
#endif
#ifdef __x86_64__
  CALL (open,         OPEN,         { A (PATH), A (FLAGS), A (MODE) }, ~0),
  CALL (creat,        OPEN,         { A (PATH), A (MODE) }, 0, O_CREAT | O_WRONLY | O_TRUNC),
  CALL (mkdir,        MAKE_FOLDER,  { A (PATH), A (MODE) }),
  CALL (mknod,        MAKE_NODE,    { A (PATH), A (MODE), A (NUMBER) }),
  CALL (symlink,      SYMLINK,      { A (TEXT), A (PATH) }),
  CALL (link,         LINK,         { A (PATH), A (NEW_PATH) }),
  CALL (unlink,       REMOVE,       { A (PATH) }),
  CALL (rmdir,        REMOVE,       { A (PATH) }, 0, AT_REMOVEDIR),
  CALL (rename,       RENAME,       { A (PATH), A (NEW_PATH) }),
  CALL (chmod,        SET_MODE,     { A (PATH), A (MODE) }),
  CALL (chown,        SET_OWNER,    { A (PATH), A (USER), A (GROUP) }),
  CALL (lchown,       SET_OWNER,    { A (PATH), A (USER), A (GROUP) }, 0, AT_SYMLINK_NOFOLLOW),
  CALL (utime,        SET_TIMES,    { A (PATH), A (UTIMBUF) }),
  CALL (utimes,       SET_TIMES,    { A (PATH), A (TIMEVALS) }),
  CALL (futimesat,    SET_TIMES,    { A (DIR), A (PATH_OR_NULL), A (TIMEVALS) }),
#endif
};
/* clang-format on */

const gsize c3_n_syscalls = G_N_ELEMENTS (c3_syscalls);

const C3Syscall *
c3_syscall_find (int number)
{
  /* It is the only one that a kernel with a broker may lack. */
  if (number == SYS_fchmodat2 && syscall (SYS_fchmodat2, -1, NULL, 0, 0) != 0 && errno == ENOSYS)
    return NULL;
  for (gsize i = 0; i < c3_n_syscalls; i++)
    if (c3_syscalls[i].number == number)
      return &c3_syscalls[i];
  return NULL;
}

int
c3_syscall_find_arg (const C3Syscall *self, C3Arg arg)
{
  for (int i = 0; i < C3_CALL_MAX_ARGS; i++)
    if (self->args[i] == arg)
      return i;
  return -1;
}
