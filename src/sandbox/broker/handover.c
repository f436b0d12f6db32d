#include "sandbox/broker/handover.h"

#include "sandbox/broker/filter.h"

#include <errno.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#ifndef SECCOMP_IOCTL_NOTIF_SET_FLAGS
#define SECCOMP_IOCTL_NOTIF_SET_FLAGS SECCOMP_IOW (4, __u64)
#define SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP 1UL
#endif

typedef struct
{
  char byte;
  struct iovec data;
  _Alignas(struct cmsghdr) char control[CMSG_SPACE (sizeof (int))];
  struct msghdr message;
} Envelope;

static void
prepare (Envelope *self)
{
  *self = (Envelope){ .data = { &self->byte, 1 } };
  self->message = (struct msghdr){ .msg_iov = &self->data,
                                   .msg_iovlen = 1,
                                   .msg_control = self->control,
                                   .msg_controllen = sizeof self->control };
}

const char *
c3_handover_send (int channel, gboolean traps_sockets)
{
  const int listener = c3_filter_install (traps_sockets);
  if (listener < 0)
    return "seccomp";

  Envelope envelope;
  prepare (&envelope);
  struct cmsghdr *header = CMSG_FIRSTHDR (&envelope.message);
  *header = (struct cmsghdr){ .cmsg_len = CMSG_LEN (sizeof listener),
                              .cmsg_level = SOL_SOCKET,
                              .cmsg_type = SCM_RIGHTS };
  memcpy (CMSG_DATA (header), &listener, sizeof listener);
  return sendmsg (channel, &envelope.message, MSG_NOSIGNAL) < 0 ? "sendmsg"
         : close (listener) != 0                                ? "close"
                                                                : NULL;
}

int
c3_handover_receive (int channel)
{
  Envelope envelope;
  prepare (&envelope);
  const struct cmsghdr *header = NULL;
  if (TEMP_FAILURE_RETRY (recvmsg (channel, &envelope.message, MSG_CMSG_CLOEXEC)) <= 0
      || (header = CMSG_FIRSTHDR (&envelope.message)) == NULL)
    return -1;

  int listener = -1;
  memcpy (&listener, CMSG_DATA (header), sizeof listener);
  /* The caller sleeps until it is answered, so its processor is the one to answer on. From Linux 6.6. */
  ioctl (listener, SECCOMP_IOCTL_NOTIF_SET_FLAGS, SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP);
  return listener;
}
