/* A build tool: prints the filters of filter.h as C. */
#include "sandbox/broker/trap/calls.h"
#include "sandbox/launch/filter.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/btrfs.h>
#include <linux/fs.h>
#include <linux/fsverity.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <sched.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>

/* Calls from the first on have one number on every machine. The last is mseal: the next ones take paths. */
#define FIRST_COMMON_CALL 424
#define LAST_REVIEWED_CALL 462

#define SOCKET_TYPE_MASK 0xf
#define TMPFILE_BIT (O_TMPFILE & ~O_DIRECTORY)

/* clang-format off */
/* The kernel ignores the upper half of an int, so the filter must too. */
#define BITS(arg, mask, value) { arg, SCMP_CMP_MASKED_EQ, (guint32) (mask), (guint32) (value) }
#define IS(arg, value) BITS (arg, G_MAXUINT32, value)
#define HAS(arg, bit) BITS (arg, bit, bit)
#define EQUALS(arg, value) { arg, SCMP_CMP_EQ, value, 0 }
#define ABOVE(arg, value) { arg, SCMP_CMP_GT, value, 0 }
/* clang-format on */

typedef struct
{
  const char *call;
  int error;
  struct scmp_arg_cmp tests[2];
} Refusal;

static const Refusal always_refused[] = {
  /* ENOSYS makes programs do without. */
  { "io_uring_setup", ENOSYS },
  { "io_uring_enter", ENOSYS },
  { "io_uring_register", ENOSYS },
  { "add_key", ENOSYS },
  { "request_key", ENOSYS },
  { "keyctl", ENOSYS },

  { "mount", EPERM },
  { "umount", EPERM },
  { "umount2", EPERM },
  { "pivot_root", EPERM },
  { "open_tree", EPERM },
  { "move_mount", EPERM },
  { "fsopen", EPERM },
  { "fspick", EPERM },
  { "mount_setattr", EPERM },
  { "open_by_handle_at", EPERM },

  /* Typing into the terminal. */
  { "ioctl", EPERM, { IS (1, TIOCSTI) } },
  { "ioctl", EPERM, { IS (1, TIOCLINUX) } },
};

static const Refusal refused_under_broker[] = {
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

/* Landlock knows plain TCP alone: not MPTCP, and not a connection made by sending. */
static const Refusal refused_with_tcp[] = {
  { "socket", EACCES, { EQUALS (0, AF_INET), ABOVE (2, IPPROTO_TCP) } },
  { "socket", EACCES, { EQUALS (0, AF_INET6), ABOVE (2, IPPROTO_TCP) } },
  { "sendto", EOPNOTSUPP, { HAS (3, MSG_FASTOPEN) } },
  { "sendmsg", EOPNOTSUPP, { HAS (2, MSG_FASTOPEN) } },
  { "sendmmsg", EOPNOTSUPP, { HAS (3, MSG_FASTOPEN) } },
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
refuse (scmp_filter_ctx filter, const Refusal *refusals, gsize count)
{
  for (const Refusal *refusal = refusals; refusal < refusals + count; refusal++)
    {
      const int number = seccomp_syscall_resolve_name (refusal->call);
      const unsigned n_tests = (refusal->tests[0].op != 0) + (refusal->tests[1].op != 0);
      check (
          seccomp_rule_add_array (filter, SCMP_ACT_ERRNO (refusal->error), number, n_tests, refusal->tests),
          refusal->call);
    }
}

static void
limit_sockets (scmp_filter_ctx filter, C3Sockets sockets)
{
  refuse (filter, &(Refusal){ "socket", EACCES, { ABOVE (0, AF_NETLINK) } }, 1);
  for (int family = AF_UNIX + 1; family < AF_NETLINK; family++)
    {
      const struct scmp_arg_cmp is_family = EQUALS (0, family);
      const gboolean is_open = (family == AF_INET || family == AF_INET6) && sockets != C3_SOCKETS_NONE;
      if (!is_open)
        refuse (filter, &(Refusal){ "socket", EACCES, { is_family } }, 1);
      for (int type = 0; is_open && sockets == C3_SOCKETS_TCP && type <= SOCKET_TYPE_MASK; type++)
        if (type != SOCK_STREAM)
          refuse (filter, &(Refusal){ "socket", EACCES, { is_family, BITS (1, SOCKET_TYPE_MASK, type) } }, 1);
    }
  if (sockets == C3_SOCKETS_TCP)
    refuse (filter, refused_with_tcp, G_N_ELEMENTS (refused_with_tcp));
}

/* O_PATH opens nothing, and a listing is no read unless home is hidden, so those calls are spared the trip.
 */
static void
trap (scmp_filter_ctx filter, const C3Syscall *call, gboolean traps_listings)
{
  const int flags = call->action == C3_ACTION_OPEN ? c3_syscall_find_arg (call, C3_ARG_FLAGS) : -1;
  const struct scmp_arg_cmp opens_file[] = {
    BITS (flags, O_PATH | (traps_listings ? 0 : O_DIRECTORY), 0),
    BITS (flags, O_PATH | O_CREAT, O_CREAT),
    BITS (flags, O_PATH | TMPFILE_BIT, TMPFILE_BIT),
  };
  const struct scmp_arg_cmp is_copiers_fd = IS (0, C3_COPIERS_FD);
  const unsigned n_tests = call->action == C3_ACTION_DESCRIBE;
  if (flags < 0)
    check (seccomp_rule_add_array (filter, SCMP_ACT_NOTIFY, call->number, n_tests, &is_copiers_fd),
           "a trapped call");
  for (gsize i = 0; flags >= 0 && i < G_N_ELEMENTS (opens_file); i++)
    check (seccomp_rule_add_array (filter, SCMP_ACT_NOTIFY, call->number, 1, &opens_file[i]), "open");
}

static void
add_broker_rules (scmp_filter_ctx filter, C3Traps traps)
{
  refuse (filter, refused_under_broker, G_N_ELEMENTS (refused_under_broker));
  for (gsize i = 0; i < c3_n_syscalls; i++)
    if (c3_syscalls[i].action < C3_ACTION_BIND || traps == C3_TRAPS_FILES_AND_SOCKETS
        || traps == C3_TRAPS_ALL)
      trap (filter, &c3_syscalls[i], traps >= C3_TRAPS_FILES_AND_LISTINGS);
}

/* The broker knows only the native call table. Every call from a table that is not added fails. */
static void
add_32_bit_table (scmp_filter_ctx filter)
{
  static const guint32 companions[][2] = { { SCMP_ARCH_X86_64, SCMP_ARCH_X86 },
                                           { SCMP_ARCH_AARCH64, SCMP_ARCH_ARM } };
  for (gsize i = 0; i < G_N_ELEMENTS (companions); i++)
    if (companions[i][0] == seccomp_arch_native ())
      check (seccomp_arch_add (filter, companions[i][1]), "the 32-bit calls");
}

static void
print_step (struct sock_filter step)
{
  printf ("  { %#x, %u, %u, %#x },\n", step.code, step.jt, step.jf, step.k);
}

static gboolean
is_known (int number)
{
  g_autofree char *name = seccomp_syscall_resolve_num_arch (SCMP_ARCH_NATIVE, number);
  return name != NULL;
}

/* libseccomp has no rule for a range of calls, and a rule for each makes a filter slow to load. */
static void
print_refusal_of_range (guint32 first, guint32 last)
{
  const struct sock_filter steps[] = {
    BPF_STMT (BPF_LD | BPF_W | BPF_ABS, offsetof (struct seccomp_data, nr)),
    BPF_JUMP (BPF_JMP | BPF_JGE | BPF_K, first, 0, 2),
    BPF_JUMP (BPF_JMP | BPF_JGT | BPF_K, last, 1, 0),
    BPF_STMT (BPF_RET | BPF_K, SCMP_ACT_ERRNO (ENOSYS)),
  };
  for (gsize i = 0; i < G_N_ELEMENTS (steps); i++)
    print_step (steps[i]);
}

static void
print_refusal_of_new_calls (void)
{
  int first_unused = FIRST_COMMON_CALL;
  while (first_unused > 0 && !is_known (first_unused - 1))
    first_unused--;
  print_refusal_of_range (first_unused, FIRST_COMMON_CALL - 1);
  print_refusal_of_range (LAST_REVIEWED_CALL + 1, G_MAXUINT32);
}

static void
print_filter (C3Traps traps, C3Sockets sockets)
{
  scmp_filter_ctx filter = seccomp_init (SCMP_ACT_ALLOW);
  FILE *code = tmpfile ();
  check (filter != NULL && code != NULL ? 0 : -ENOMEM, "a new filter");
  check (seccomp_attr_set (filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO (ENOSYS)), "other call tables");
  if (traps == C3_TRAPS_NOTHING)
    add_32_bit_table (filter);
  else if (C3_CALLS_ARE_COMPLETE)
    {
      check (seccomp_attr_set (filter, SCMP_FLTATR_CTL_OPTIMIZE, 2), "a binary search");
      add_broker_rules (filter, traps);
    }
  refuse (filter, always_refused, G_N_ELEMENTS (always_refused));
  if (sockets != C3_SOCKETS_ANY)
    limit_sockets (filter, sockets);
  check (seccomp_export_bpf (filter, fileno (code)), "the export");
  seccomp_release (filter);

  printf ("static const struct sock_filter steps_%u_%u[] = {\n", traps, sockets);
  if (traps != C3_TRAPS_NOTHING)
    print_refusal_of_new_calls ();
  rewind (code);
  for (struct sock_filter step; fread (&step, sizeof step, 1, code) == 1;)
    print_step (step);
  puts ("};");
  fclose (code);
}

int
main (void)
{
  /* The kernel that builds c3 says nothing of the one that runs it. */
  check (seccomp_api_set (6), "the API level");
  puts ("#include \"sandbox/launch/filter.h\"");
  for (C3Traps traps = 0; traps < C3_N_TRAPS; traps++)
    for (C3Sockets sockets = 0; sockets < C3_N_SOCKETS; sockets++)
      print_filter (traps, sockets);

  puts ("#define ENTRY(t, s) [t][s] = { G_N_ELEMENTS (steps_##t##_##s), (void *) steps_##t##_##s }");
  puts ("const struct sock_fprog c3_filters[C3_N_TRAPS][C3_N_SOCKETS] = {");
  for (C3Traps traps = 0; traps < C3_N_TRAPS; traps++)
    for (C3Sockets sockets = 0; sockets < C3_N_SOCKETS; sockets++)
      printf ("  ENTRY (%u, %u),\n", traps, sockets);
  puts ("};");
  return fflush (stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
