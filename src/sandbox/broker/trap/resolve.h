/* A caller's path, followed on descriptors. The kernel never follows a link unseen, so the names that the
 * policy judges are those of the descriptors that the broker then acts on.
 *
 * The names stay true while the tree lock is held: see job.h.
 */
#pragma once

#include "policy/paths/view.h"
#include "sandbox/broker/trap/decode.h"

#include <sys/stat.h>

#define C3_FD_NAME_SIZE 32

typedef enum
{
  C3_RESOLVE_FOLLOW = 1 << 0,       /* Through a link at the end. */
  C3_RESOLVE_MAY_BE_NEW = 1 << 1,   /* As O_CREAT: only the folder has to exist. */
  C3_RESOLVE_MAY_BE_EMPTY = 1 << 2, /* As AT_EMPTY_PATH. */
  C3_RESOLVE_ENTRY = 1 << 3,        /* The name in its folder, whatever it holds, as for mkdir and rename. */
} C3ResolveFlags;

typedef struct
{
  int object;       /* O_PATH. -1 when nothing has the name. */
  struct stat info; /* Of @object. */
  int folder;       /* O_PATH. Set for an entry, and for a name that is new. */
  char *name;       /* In @folder, with the slashes that followed it. */
  gboolean is_dot;  /* The entry is ".", ".." or "/", which no call can make or remove. */

  gboolean is_open; /* @object is not O_PATH, but open as the caller asked. */

  C3Names names;
  gboolean is_nameless; /* A pipe, a socket or the like, which has no path to judge. */
} C3Target;

/* clang-format off */
#define C3_TARGET_INIT { .object = -1, .folder = -1 }
/* clang-format on */
void c3_target_clear (C3Target *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3Target, c3_target_clear)

/* One to ask the policy about, and not to act on. It borrows @path, and is not to be cleared. */
C3Target c3_target_from_name (char *path, C3FileType type);

int c3_resolve (C3Trap *trap, const C3Operand *operand, C3ResolveFlags flags, C3Target *target);
/* For an open() that only reads, with those @open_flags. Where the kernel can promise a regular file, which
 * opens without any effect, that saves the second open. */
int c3_resolve_to_read (C3Trap *trap, const C3Operand *operand, int open_flags, C3Target *target);

/* An O_PATH descriptor by the kernel's own walk, held to the RESOLVE_ flags of openat2(). */
int c3_open_path (int at, const char *path, int flags, guint64 resolve);

/* An absolute path that leads to what the broker's @fd holds, for calls that take no O_PATH descriptor. */
const char *c3_fd_name (int fd, char name[C3_FD_NAME_SIZE]);
