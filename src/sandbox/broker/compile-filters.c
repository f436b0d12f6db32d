/* A build tool: prints the filters of filter.h as C. */
#include "sandbox/broker/calls.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/btrfs.h>
#include <linux/filter.h>
#include <linux/fs.h>
#include <linux/fsverity.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>

/* Calls from the first on have one number on every machine. The last is mseal: the next ones take paths. */
#define FIRST_COMMON_CALL 424
#define LAST_REVIEWED_CALL 462

#define TMPFILE_BIT (O_TMPFILE & ~O_DIRECTORY)

/* clang-format off */
/* The kernel ignores the upper half of an int, so the filter must too. */
#define BITS(arg, mask, value) { arg, SCMP_CMP_MASKED_EQ, (guint32) (mask), (guint32) (value) }
#define IS(arg, value) BITS (arg, G_MAXUINT32, value)
#define HAS(arg, bit) BITS (arg, bit, bit)
#define ABOVE(arg, value) { arg, SCMP_CMP_GT, value, 0 }
/* clang-format on */

typedef struct
{
  const char *call;
  int error;
  struct scmp_arg_cmp tests[2];
} Refusal;

/* Besides what every back end refuses: mounts, io_uring, file handles, and typing into the terminal. */
static const Refusal always_refused[] = {
  /* Their arguments are out of the filter's sight. Programs take ENOSYS as the cue to use the older call. */
  { "openat2", ENOSYS },
  { "clone3", ENOSYS },

  /* Ways to a file that name no path, or that have the kernel open one. */
  { "fanotify_init", EPERM },
  { "acct", EPERM },
  { "swapon", EPERM },
  { "uselib", EPERM },
  { "quotactl", EPERM },
  { "bpf", EPERM },

  /* A path must mean the same to the broker as to its caller. */
  { "fsmount", EPERM },
  { "chroot", EPERM },
  { "setns", EPERM },
  { "unshare", EPERM, { HAS (0, CLONE_NEWUSER) } },
  { "clone", EPERM, { HAS (0, CLONE_NEWUSER) } },

  /* The broker would open files past a program's own Landlock rules, so the program must not trust in them.
   */
  { "landlock_create_ruleset", EOPNOTSUPP },
  /* A survivor of the broker could answer its own calls. */
  { "seccomp", EBUSY, { HAS (1, SECCOMP_FILTER_FLAG_NEW_LISTENER) } },
  /* It would hide the caller's memory from the broker. Programs exit if it fails, so it succeeds and does
     nothing. */
  { "prctl", 0, { IS (0, PR_SET_DUMPABLE), IS (1, 0) } },
  /* The limits of another process, such as the broker's. */
  { "prlimit64", EPERM, { ABOVE (0, 0), ABOVE (2, 0) } },

  /* These change a file through a descriptor that is only open for reading. */
  { "ioctl", EOPNOTSUPP, { IS (1, FS_IOC_SETFLAGS) } },
  { "ioctl", EOPNOTSUPP, { IS (1, FS_IOC_FSSETXATTR) } },
  { "ioctl", EOPNOTSUPP, { IS (1, FS_IOC_ENABLE_VERITY) } },
  /* These make, copy and remove whole folders. */
  { "ioctl", EPERM, { IS (1, BTRFS_IOC_SUBVOL_CREATE) } },
  { "ioctl", EPERM, { IS (1, BTRFS_IOC_SUBVOL_CREATE_V2) } },
  { "ioctl", EPERM, { IS (1, BTRFS_IOC_SNAP_CREATE) } },
  { "ioctl", EPERM, { IS (1, BTRFS_IOC_SNAP_CREATE_V2) } },
  { "ioctl", EPERM, { IS (1, BTRFS_IOC_SNAP_DESTROY) } },
  { "ioctl", EPERM, { IS (1, BTRFS_IOC_SNAP_DESTROY_V2) } },
};

static void
check (int status, const char *what)
{
  if (status >= 0)
    return;
  fprintf (stderr, "Cannot compile the seccomp filter: %s: %s\n", what, g_strerror (-status));
  exit (EXIT_FAILURE);
}

static void
refuse (scmp_filter_ctx filter, Refusal refusal)
{
  const int number = seccomp_syscall_resolve_name (refusal.call);
  const unsigned n_tests = (refusal.tests[0].op != 0) + (refusal.tests[1].op != 0);
  check (number == __NR_SCMP_ERROR ? -ENOSYS : 0, refusal.call);
  /* A negative number is a call that this machine lacks. */
  if (number >= 0)
    check (seccomp_rule_add_array (filter, SCMP_ACT_ERRNO (refusal.error), number, n_tests, refusal.tests),
           refusal.call);
}

/* Listing a folder is no read, and O_PATH opens nothing, so those calls are spared the trip. */
static void
trap (scmp_filter_ctx filter, const C3Call *call)
{
  const int flags = call->action == C3_ACTION_OPEN ? c3_call_find_arg (call, C3_ARG_FLAGS) : -1;
  const struct scmp_arg_cmp opens_file[] = {
    BITS (flags, O_PATH | O_DIRECTORY, 0),
    BITS (flags, O_PATH | O_CREAT, O_CREAT),
    BITS (flags, O_PATH | TMPFILE_BIT, TMPFILE_BIT),
  };
  if (flags < 0)
    check (seccomp_rule_add (filter, SCMP_ACT_NOTIFY, call->number, 0), "a trapped call");
  for (gsize i = 0; flags >= 0 && i < G_N_ELEMENTS (opens_file); i++)
    check (seccomp_rule_add_array (filter, SCMP_ACT_NOTIFY, call->number, 1, &opens_file[i]), "open");
}

static void
add_known_calls (scmp_filter_ctx filter)
{
  for (int number = 0; number <= LAST_REVIEWED_CALL; number++)
    {
      char *name = seccomp_syscall_resolve_num_arch (SCMP_ARCH_NATIVE, number);
      if (name != NULL || number >= FIRST_COMMON_CALL)
        check (seccomp_rule_add (filter, SCMP_ACT_ALLOW, number, 0), "a known call");
      free (name);
    }
}

static void
add_files (scmp_filter_ctx filter)
{
  for (gsize i = 0; i < G_N_ELEMENTS (always_refused); i++)
    refuse (filter, always_refused[i]);
  for (gsize i = 0; i < c3_n_calls; i++)
    if (c3_calls[i].action < C3_ACTION_BIND)
      trap (filter, &c3_calls[i]);
}

static void
add_files_and_sockets (scmp_filter_ctx filter)
{
  add_files (filter);
  for (gsize i = 0; i < c3_n_calls; i++)
    if (c3_calls[i].action >= C3_ACTION_BIND)
      trap (filter, &c3_calls[i]);
}

static void
print_filter (const char *name, guint32 otherwise, void (*add_rules) (scmp_filter_ctx))
{
  scmp_filter_ctx filter = seccomp_init (otherwise);
  FILE *code = tmpfile ();
  check (filter != NULL && code != NULL ? 0 : -ENOMEM, name);
  /* This covers the 32-bit and x32 call tables. */
  check (seccomp_attr_set (filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO (ENOSYS)), name);
  check (seccomp_attr_set (filter, SCMP_FLTATR_CTL_OPTIMIZE, 2), name); /* A binary search. */
  if (C3_CALLS_ARE_COMPLETE)
    add_rules (filter);
  check (seccomp_export_bpf (filter, fileno (code)), name);
  seccomp_release (filter);

  printf ("\nstatic const struct sock_filter %s[] = {\n", name);
  rewind (code);
  for (struct sock_filter step; fread (&step, sizeof step, 1, code) == 1;)
    printf ("  { %#x, %u, %u, %#x },\n", step.code, step.jt, step.jf, step.k);
  printf ("};\nconst struct sock_fprog c3_filter_%s = { G_N_ELEMENTS (%s), (struct sock_filter *) %s };\n",
          name, name, name);
  fclose (code);
}

int
main (void)
{
  /* The kernel that builds c3 says nothing of the one that runs it. */
  check (seccomp_api_set (6), "the API level");
  puts ("#include \"sandbox/broker/filter.h\"");
  print_filter ("known_calls", SCMP_ACT_ERRNO (ENOSYS), add_known_calls);
  print_filter ("files", SCMP_ACT_ALLOW, add_files);
  print_filter ("files_and_sockets", SCMP_ACT_ALLOW, add_files_and_sockets);
  return fflush (stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
