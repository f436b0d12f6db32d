#include "sandbox/launch/packet.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

typedef union
{
  struct cmsghdr header;
  char bytes[CMSG_SPACE (sizeof (int))];
} Attachment;

gboolean
c3_packet_send (int socket, const void *bytes, gsize size, int passed)
{
  Attachment attachment = { .header = { CMSG_LEN (sizeof passed), SOL_SOCKET, SCM_RIGHTS } };
  memcpy (CMSG_DATA (&attachment.header), &passed, sizeof passed);
  const struct msghdr message = { .msg_iov = &(struct iovec){ (void *) bytes, size },
                                  .msg_iovlen = 1,
                                  .msg_control = &attachment,
                                  .msg_controllen = passed >= 0 ? sizeof attachment : 0 };
  return sendmsg (socket, &message, MSG_NOSIGNAL) >= 0;
}

gboolean
c3_packet_receive (int socket, void *bytes, gsize size, C3Fd *passed)
{
  Attachment attachment = { 0 };
  struct msghdr message = { .msg_iov = &(struct iovec){ bytes, size },
                            .msg_iovlen = 1,
                            .msg_control = &attachment,
                            .msg_controllen = passed != NULL ? sizeof attachment : 0 };
  gssize length = 0;
  /* A message that the other side never read shows as a reset, before those that it did send. */
  while ((length = recvmsg (socket, &message, MSG_CMSG_CLOEXEC)) < 0
         && (errno == EINTR || errno == ECONNRESET))
    ;
  if (length > 0 && passed != NULL && attachment.header.cmsg_type == SCM_RIGHTS)
    memcpy (passed, CMSG_DATA (&attachment.header), sizeof *passed);
  return length == (gssize) size;
}

C3Fd
c3_memfd_new (const char *name, const void *bytes, gsize size)
{
  g_auto (C3Fd) fd = memfd_create (name, MFD_CLOEXEC);
  return fd >= 0 && c3_fd_write (fd, bytes, size) && lseek (fd, 0, SEEK_SET) == 0 ? g_steal_fd (&fd) : -1;
}
