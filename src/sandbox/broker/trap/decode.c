#include "sandbox/broker/trap/decode.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/xattr.h>
#include <utime.h>

#define XATTR_NAME_SIZE 256

static int
decode_utimbuf (C3Arguments *self, const C3Trap *trap, guint64 address)
{
  struct utimbuf times = { 0 };
  const int status = c3_trap_read (trap, address, &times, sizeof times);
  self->times[0] = (struct timespec){ times.actime, 0 };
  self->times[1] = (struct timespec){ times.modtime, 0 };
  return status;
}

static int
decode_timevals (C3Arguments *self, const C3Trap *trap, guint64 address)
{
  struct timeval times[2];
  const int status = c3_trap_read (trap, address, times, sizeof times);
  for (gsize i = 0; status == 0 && i < G_N_ELEMENTS (times); i++)
    {
      if (times[i].tv_usec < 0 || times[i].tv_usec >= G_USEC_PER_SEC)
        return -EINVAL;
      TIMEVAL_TO_TIMESPEC (&times[i], &self->times[i]);
    }
  return status;
}

static int
decode_text (C3Arguments *self, const C3Trap *trap, guint64 address)
{
  const gboolean is_target = self->action == C3_ACTION_SYMLINK;
  const int status = c3_trap_read_text (trap, address, self->text, is_target ? PATH_MAX : XATTR_NAME_SIZE);
  if (status == 0 && self->text[0] == '\0')
    return is_target ? -ENOENT : -ERANGE;
  return status == -ENAMETOOLONG && !is_target ? -ERANGE : status;
}

static int
decode_bytes (C3Arguments *self, const C3Trap *trap, guint64 address, gsize limit, int too_long)
{
  if (self->size > limit)
    return too_long;
  return self->size > 0 ? c3_trap_read (trap, address, self->bytes, self->size) : 0;
}

static void
decode_register (C3Arguments *self, C3Arg arg, guint64 value)
{
  switch (arg)
    {
    case C3_ARG_FD:
      self->file.is_open_file = TRUE;
      G_GNUC_FALLTHROUGH;
    case C3_ARG_DIR:
      self->file.dir = (int) value;
      break;
    case C3_ARG_PATH_OR_NULL:
      self->file.is_open_file = value == 0 && self->file.dir != AT_FDCWD;
      break;
    case C3_ARG_NEW_DIR:
      self->new_file.dir = (int) value;
      break;
    case C3_ARG_FLAGS:
      self->flags = (int) value;
      break;
    case C3_ARG_XATTR_FLAGS:
      self->xattr_flags = (int) value;
      break;
    case C3_ARG_MODE:
      self->mode = (guint16) value;
      break;
    case C3_ARG_NUMBER:
      self->number = (gint64) value;
      break;
    case C3_ARG_USER:
      self->user = (uid_t) value;
      break;
    case C3_ARG_GROUP:
      self->group = (gid_t) value;
      break;
    case C3_ARG_SIZE:
      self->size = self->action == C3_ACTION_SET_XATTR ? value : (guint32) value;
      break;
    default:
      break;
    }
}

static int
decode_memory (C3Arguments *self, const C3Trap *trap, C3Arg arg, guint64 address)
{
  switch (arg)
    {
    case C3_ARG_PATH:
    case C3_ARG_PATH_OR_NULL:
      return self->file.is_open_file ? 0 : c3_trap_read_text (trap, address, self->file.path, PATH_MAX);
    case C3_ARG_NEW_PATH:
      return c3_trap_read_text (trap, address, self->new_file.path, PATH_MAX);
    case C3_ARG_TEXT:
      return decode_text (self, trap, address);
    case C3_ARG_UTIMBUF:
      return address != 0 ? decode_utimbuf (self, trap, address) : 0;
    case C3_ARG_TIMEVALS:
      return address != 0 ? decode_timevals (self, trap, address) : 0;
    case C3_ARG_TIMESPECS:
      return address != 0 ? c3_trap_read (trap, address, self->times, sizeof self->times) : 0;
    case C3_ARG_XATTR_VALUE:
      return decode_bytes (self, trap, address, C3_XATTR_MAX_SIZE, -E2BIG);
    case C3_ARG_ADDRESS:
      return decode_bytes (self, trap, address, sizeof (struct sockaddr_storage), -EINVAL);
    default:
      return 0;
    }
}

static gboolean
are_open_flags_valid (int flags)
{
  if ((flags & O_TMPFILE & ~O_DIRECTORY) != 0)
    return (flags & (O_TMPFILE | O_CREAT)) == O_TMPFILE && (flags & O_ACCMODE) != O_RDONLY;
  return (flags & (O_CREAT | O_DIRECTORY)) != (O_CREAT | O_DIRECTORY);
}

static int
check_node_type (mode_t type)
{
  if (S_ISDIR (type))
    return -EPERM;
  return type == 0 || S_ISREG (type) || S_ISFIFO (type) || S_ISSOCK (type) || S_ISCHR (type) || S_ISBLK (type)
             ? 0
             : -EINVAL;
}

static int
check_registers (const C3Arguments *self, const C3Syscall *call)
{
  if ((self->flags & ~call->known_flags) != 0 || (self->xattr_flags & ~(XATTR_CREATE | XATTR_REPLACE)) != 0)
    return -EINVAL;
  switch (self->action)
    {
    case C3_ACTION_OPEN:
      return are_open_flags_valid (self->flags) ? 0 : -EINVAL;
    case C3_ACTION_MAKE_NODE:
      return check_node_type (self->mode & S_IFMT);
    case C3_ACTION_RENAME:
      return (self->flags & RENAME_EXCHANGE) != 0 && self->flags != RENAME_EXCHANGE ? -EINVAL : 0;
    case C3_ACTION_TRUNCATE:
      return self->number < 0 ? -EINVAL : 0;
    case C3_ACTION_SET_TIMES:
      return self->file.is_open_file && self->flags != 0 ? -EINVAL : 0;
    default:
      return 0;
    }
}

static void
reset_operand (C3Operand *self)
{
  self->dir = AT_FDCWD;
  self->is_open_file = FALSE;
  self->path[0] = '\0';
}

int
c3_decode (C3Arguments *self, const C3Trap *trap)
{
  const C3Syscall *call = c3_syscall_find (trap->number);
  if (call == NULL)
    return -ENOSYS;

  /* Field by field, as the buffers are large. */
  self->action = call->action;
  reset_operand (&self->file);
  reset_operand (&self->new_file);
  self->flags = self->xattr_flags = 0;
  self->times[0] = self->times[1] = (struct timespec){ 0, UTIME_NOW };

  for (int i = 0; i < C3_CALL_MAX_ARGS; i++)
    decode_register (self, call->args[i], trap->args[i]);
  int status = check_registers (self, call);
  for (int i = 0; status == 0 && i < C3_CALL_MAX_ARGS; i++)
    status = decode_memory (self, trap, call->args[i], trap->args[i]);
  self->flags |= call->implied_flags;
  return status;
}
