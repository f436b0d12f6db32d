#include "sandbox/broker/filter.h"

#include <linux/seccomp.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
#define SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV (1UL << 5)
#endif

static int
load (const struct sock_fprog *program, unsigned long flags)
{
  return (int) syscall (SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                        program);
}

int
c3_filter_install (gboolean traps_sockets)
{
  if (load (&c3_filter_known_calls, 0) != 0)
    return -1;
  /* Without the second flag a signal would repeat a call that the broker has already carried out. */
  return load (traps_sockets ? &c3_filter_files_and_sockets : &c3_filter_files,
               SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV);
}
