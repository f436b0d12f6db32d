/* Runs a program on what seems a kernel without some sandboxing features.
 * usage: mcp-without landlock|all PROGRAM [ARGUMENT...] */
#include <errno.h>
#include <sched.h>
#include <seccomp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int
main (int argc, char **argv)
{
  scmp_filter_ctx filter = seccomp_init (SCMP_ACT_ALLOW);
  int failed =
      argc < 3 || seccomp_rule_add (filter, SCMP_ACT_ERRNO (ENOSYS), SCMP_SYS (landlock_create_ruleset), 0);
  if (!failed && strcmp (argv[1], "all") == 0)
    failed = seccomp_rule_add (filter, SCMP_ACT_ERRNO (EPERM), SCMP_SYS (clone), 1,
                               SCMP_A0 (SCMP_CMP_MASKED_EQ, CLONE_NEWNS, CLONE_NEWNS));
  if (!failed && seccomp_load (filter) == 0)
    execv (argv[2], argv + 2);
  perror ("mcp-without");
  seccomp_release (filter);
  return 1;
}
