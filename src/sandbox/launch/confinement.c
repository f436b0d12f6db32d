#include "sandbox/launch/confinement.h"

#include "sandbox/launch/packet.h"

#include <errno.h>
#include <linux/capability.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
#define SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV (1UL << 5)
#endif
/* Without the second flag a signal would repeat a call that the broker has already carried out. */
#define LISTENER_FLAGS (SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)

gboolean
c3_apply_ruleset (int ruleset)
{
  return prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0
         && syscall (SYS_landlock_restrict_self, ruleset, 0) == 0;
}

gboolean
c3_drop_capabilities (void)
{
  const guint32 kept = 1 << CAP_CHOWN | 1 << CAP_DAC_OVERRIDE | 1 << CAP_FOWNER | 1 << CAP_FSETID;
  struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
  struct __user_cap_data_struct now[_LINUX_CAPABILITY_U32S_3] = { 0 };
  if (syscall (SYS_capget, &header, now) != 0)
    return FALSE;
  const struct __user_cap_data_struct next[_LINUX_CAPABILITY_U32S_3] = {
    { .effective = now[0].effective & kept, .permitted = now[0].permitted & kept },
  };
  /* Else root's next exec would bring them back. */
  return prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall (SYS_capset, &header, next) == 0;
}

static int
load_filter (const C3Confinement *self, unsigned long flags)
{
  /* Without this flag, kernels before 5.16 slow the whole run down against an attack on its own memory. */
  return (int) syscall (SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                        &c3_filters[self->traps][self->sockets]);
}

gboolean
c3_confinement_is_offered (void)
{
  /* The kernel checks the flags before it reads the filter. */
  return syscall (SYS_seccomp, SECCOMP_SET_MODE_FILTER, LISTENER_FLAGS, NULL) != 0 && errno == EFAULT;
}

const char *
c3_confinement_apply (gpointer self)
{
  const C3Confinement *confinement = self;
  if (!c3_drop_capabilities ())
    return "capset";
  if (confinement->ruleset >= 0 && !c3_apply_ruleset (confinement->ruleset))
    return "landlock_restrict_self";
  if (confinement->traps == C3_TRAPS_NOTHING)
    return load_filter (confinement, 0) == 0 ? NULL : "seccomp";

  g_auto (C3Fd) listener = load_filter (confinement, LISTENER_FLAGS);
  if (listener < 0)
    return "seccomp";
  return c3_packet_send (confinement->broker, "", 1, listener) ? NULL : "sendmsg";
}
