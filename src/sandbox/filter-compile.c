/* A build tool: prints the filters as C, so that c3 neither links libseccomp nor compiles them at each start.
 */
#include "sandbox/filter.h"

#include <errno.h>
#include <netinet/in.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#define SOCKET_TYPE_MASK 0xf

static void
check (int result)
{
  if (result < 0)
    {
      fprintf (stderr, "libseccomp: %s\n", g_strerror (-result));
      exit (EXIT_FAILURE);
    }
}

static void
refuse_calls (scmp_filter_ctx filter)
{
  /* ENOSYS makes programs do without. */
  static const char *const absent[] = { "io_uring_setup", "io_uring_enter", "io_uring_register",
                                        "add_key",        "request_key",    "keyctl" };
  static const char *const forbidden[] = { "mount",         "umount",           "umount2", "pivot_root",
                                           "open_tree",     "move_mount",       "fsopen",  "fspick",
                                           "mount_setattr", "open_by_handle_at" };
  for (gsize i = 0; i < G_N_ELEMENTS (absent); i++)
    check (seccomp_rule_add (filter, SCMP_ACT_ERRNO (ENOSYS), seccomp_syscall_resolve_name (absent[i]), 0));
  for (gsize i = 0; i < G_N_ELEMENTS (forbidden); i++)
    check (seccomp_rule_add (filter, SCMP_ACT_ERRNO (EPERM), seccomp_syscall_resolve_name (forbidden[i]), 0));

  /* The kernel reads only the low half of the request. */
  static const scmp_datum_t typing[] = { TIOCSTI, TIOCLINUX };
  for (gsize i = 0; i < G_N_ELEMENTS (typing); i++)
    check (seccomp_rule_add (filter, SCMP_ACT_ERRNO (EPERM), SCMP_SYS (ioctl), 1,
                             SCMP_A1 (SCMP_CMP_MASKED_EQ, G_MAXUINT32, typing[i])));
}

static void
refuse_socket (scmp_filter_ctx filter, int family, const struct scmp_arg_cmp *also)
{
  const struct scmp_arg_cmp tests[] = { SCMP_A0 (SCMP_CMP_EQ, family),
                                        also != NULL ? *also : (struct scmp_arg_cmp){ 0 } };
  check (seccomp_rule_add_array (filter, SCMP_ACT_ERRNO (EACCES), SCMP_SYS (socket), also != NULL ? 2 : 1,
                                 tests));
}

/* Landlock knows plain TCP alone: not UDP, not MPTCP, and not a connection made by sending. */
static void
refuse_all_but_tcp (scmp_filter_ctx filter, int family)
{
  for (int type = 0; type <= SOCKET_TYPE_MASK; type++)
    if (type != SOCK_STREAM)
      refuse_socket (filter, family, &SCMP_A1 (SCMP_CMP_MASKED_EQ, SOCKET_TYPE_MASK, type));
  refuse_socket (filter, family, &SCMP_A2 (SCMP_CMP_GT, IPPROTO_TCP));
}

static void
refuse_fast_open (scmp_filter_ctx filter)
{
  static const struct
  {
    int call;
    guint flags_at;
  } sends[] = { { SCMP_SYS (sendto), 3 }, { SCMP_SYS (sendmsg), 2 }, { SCMP_SYS (sendmmsg), 3 } };
  for (gsize i = 0; i < G_N_ELEMENTS (sends); i++)
    check (seccomp_rule_add (filter, SCMP_ACT_ERRNO (EOPNOTSUPP), sends[i].call, 1,
                             SCMP_CMP (sends[i].flags_at, SCMP_CMP_MASKED_EQ, MSG_FASTOPEN, MSG_FASTOPEN)));
}

static void
refuse_sockets (scmp_filter_ctx filter, C3Filter kind)
{
  check (seccomp_rule_add (filter, SCMP_ACT_ERRNO (EACCES), SCMP_SYS (socket), 1,
                           SCMP_A0 (SCMP_CMP_GT, AF_NETLINK)));
  for (int family = AF_UNIX + 1; family < AF_NETLINK; family++)
    if ((family != AF_INET && family != AF_INET6) || kind == C3_FILTER_NO_NETWORK)
      refuse_socket (filter, family, NULL);
    else if (kind == C3_FILTER_TCP)
      refuse_all_but_tcp (filter, family);
  if (kind == C3_FILTER_TCP)
    refuse_fast_open (filter);
}

static void
print_filter (C3Filter kind)
{
  /* Every call from any other table fails. */
  static const guint32 companions[][2] = { { SCMP_ARCH_X86_64, SCMP_ARCH_X86 },
                                           { SCMP_ARCH_AARCH64, SCMP_ARCH_ARM } };
  scmp_filter_ctx filter = seccomp_init (SCMP_ACT_ALLOW);
  check (seccomp_attr_set (filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO (ENOSYS)));
  for (gsize i = 0; i < G_N_ELEMENTS (companions); i++)
    if (companions[i][0] == seccomp_arch_native ())
      check (seccomp_arch_add (filter, companions[i][1]));
  refuse_calls (filter);
  if (kind != C3_FILTER_ANY_NETWORK)
    refuse_sockets (filter, kind);

  FILE *file = tmpfile ();
  check (file != NULL ? seccomp_export_bpf (filter, fileno (file)) : -errno);
  rewind (file);
  guint length = 0;
  printf ("  { (const guint64[]){\n");
  for (guint64 instruction = 0; fread (&instruction, sizeof instruction, 1, file) == 1; length++)
    printf ("    0x%016" G_GINT64_MODIFIER "x,\n", instruction);
  printf ("  }, %u },\n", length);
  fclose (file);
  seccomp_release (filter);
}

int
main (void)
{
  printf ("#include \"sandbox/filter.h\"\nconst C3FilterProgram c3_filter_programs[C3_N_FILTERS] = {\n");
  for (C3Filter kind = 0; kind < C3_N_FILTERS; kind++)
    print_filter (kind);
  printf ("};\n");
  return EXIT_SUCCESS;
}
