#include "sandbox/confinement.h"

#include "sandbox/floor.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/syscall.h>
#include <unistd.h>

const char *
c3_confinement_apply (gpointer self)
{
  const C3Confinement *confinement = self;
  const C3FilterProgram *filter = &c3_filter_programs[confinement->filter];
  const struct sock_fprog program = { (unsigned short) filter->length,
                                      (struct sock_filter *) filter->instructions };
  if (!c3_drop_capabilities ())
    return "capset";
  if (confinement->ruleset >= 0 && !c3_floor_apply (confinement->ruleset))
    return "landlock_restrict_self";
  /* Without the flag, kernels before 5.16 slow the whole run down against an attack on its own memory. */
  return syscall (SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) == 0
             ? NULL
             : "seccomp";
}
