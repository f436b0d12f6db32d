/* Does in a run what a shell cannot, and prints what came of it.
 * usage: probe SCENARIO
 *        probe without CALL[,CALL...] PROGRAM [ARGUMENT...] */
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <linux/openat2.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <seccomp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

#define N_RACED_OPENS 100000
#define N_RACED_RENAMES 100
#define N_THREADS 1000
#define N_KILLS 100
#define PAGE ((gsize) getpagesize ())
#define SHOW(call) show (#call, (long) (call))

static void
show (const char *call, long result)
{
  printf ("%s: %s\n", call, result < 0 ? strerrorname_np (errno) : "ok");
}

static void
try_bad_arguments (void)
{
  char *pages = mmap (NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char *unmapped = pages + PAGE;
  mprotect (unmapped, PAGE, PROT_NONE);
  memcpy (unmapped - sizeof "plain", "plain", sizeof "plain");
  SHOW (syscall (SYS_openat, AT_FDCWD, unmapped - sizeof "plain", O_RDONLY));
  unmapped[-1] = 'x';
  SHOW (syscall (SYS_openat, AT_FDCWD, unmapped - 3, O_RDONLY));
  SHOW (syscall (SYS_openat, AT_FDCWD, NULL, O_RDONLY));
  SHOW (syscall (SYS_openat, AT_FDCWD, -1L, O_RDONLY));
  SHOW (syscall (SYS_renameat2, AT_FDCWD, "plain", AT_FDCWD, unmapped, 0));
  SHOW (syscall (SYS_symlinkat, unmapped, AT_FDCWD, "link"));
  SHOW (syscall (SYS_utimensat, AT_FDCWD, "plain", unmapped, 0));
  SHOW (syscall (SYS_utimensat, AT_FDCWD, NULL, NULL, 0));
  SHOW (syscall (SYS_setxattr, "plain", "user.k", unmapped, 4, 0));
  SHOW (syscall (SYS_setxattr, "plain", "user.k", pages, 1L << 40, 0));
  SHOW (syscall (SYS_setxattr, "plain", "", "", 0, 0));
  SHOW (setxattr ("plain", "user.k", "", 0, 8));

  g_autofree char *long_name = g_strnfill (NAME_MAX + 1, 'n');
  g_autofree char *long_path = g_strnfill (PATH_MAX, '/');
  SHOW (open (long_name, O_RDONLY));
  SHOW (open (long_name, O_WRONLY | O_CREAT, 0600));
  SHOW (mkdir (long_name, 0700));
  SHOW (open (long_path, O_RDONLY));
  SHOW (open (long_path + 1, O_RDONLY));
  SHOW (symlink (long_path, "link"));
  SHOW (setxattr ("plain", long_name, "", 0, 0));

  SHOW (syscall (SYS_openat, AT_FDCWD, "plain", 1 << 30));
  SHOW (syscall (SYS_openat, AT_FDCWD | 1L << 40, "plain", O_RDONLY | 1L << 40));
  SHOW (syscall (SYS_openat, AT_FDCWD, ".", O_TMPFILE | O_RDONLY, 0600));
  SHOW (syscall (SYS_unlinkat, AT_FDCWD, "plain", 1 << 20));
  SHOW (syscall (SYS_renameat2, AT_FDCWD, "plain", AT_FDCWD, "other", 1 << 20));
  SHOW (syscall (SYS_fchownat, AT_FDCWD, "plain", -1, -1, 1 << 20));
  SHOW (openat (999, "plain", O_RDONLY));
  SHOW (openat (-7, "plain", O_RDONLY));
  SHOW (openat (999, "/dev/null", O_RDONLY));
  SHOW (openat (open ("plain", O_RDONLY), "below", O_RDONLY));
  SHOW (fchmod (AT_FDCWD, 0700));
  SHOW (fchmod (open ("plain", O_PATH), 0600));
  SHOW (rmdir ("/"));
  SHOW (open ("", O_RDONLY));
  SHOW (tmpfile () != NULL ? 0 : -1);

  const int local = socket (AF_UNIX, SOCK_STREAM, 0);
  SHOW (syscall (SYS_connect, local, unmapped, 16));
  SHOW (syscall (SYS_connect, local, pages, 4096));
  SHOW (syscall (SYS_bind, local, pages, -1));
  SHOW (syscall (SYS_connect, open ("plain", O_RDONLY), pages, 16));
  SHOW (listen (999, 1));

  struct rlimit files;
  getrlimit (RLIMIT_NOFILE, &files);
  setrlimit (RLIMIT_NOFILE, &(struct rlimit){ 3, files.rlim_max });
  SHOW (open ("plain", O_RDONLY));
  SHOW (open ("plain", O_WRONLY));
  setrlimit (RLIMIT_NOFILE, &files);
}

#ifdef __x86_64__
/* In a child, as a kernel without that table answers with a signal. */
static long
call_as_i386 (long number, const char *path)
{
  char *low = mmap (NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
  g_strlcpy (low, path, PAGE);
  if (fork () == 0)
    {
      __asm__ volatile("int $0x80" : "+a"(number) : "b"(low), "c"(0) : "memory");
      _exit ((int) number >= 0 ? 0 : (int) -number);
    }
  int status = 0;
  wait (&status);
  errno = WIFEXITED (status) ? WEXITSTATUS (status) : ENOSYS;
  return errno == 0 ? 0 : -1;
}
#endif

/* The folder holds the secret ".env" and the read-only "locked". */
static void
try_other_ways (void)
{
  const int handle = open (".env", O_PATH);
  g_autofree char *name = g_strdup_printf ("/proc/self/fd/%d", handle);
  SHOW (open (name, O_RDONLY));
  SHOW (linkat (handle, "", AT_FDCWD, "twin", AT_EMPTY_PATH));
  SHOW (linkat (AT_FDCWD, name, AT_FDCWD, "twin", AT_SYMLINK_FOLLOW));
  SHOW (syscall (SYS_openat2, AT_FDCWD, ".env", &(struct open_how){ 0 }, sizeof (struct open_how)));
  SHOW (syscall (SYS_openat, AT_FDCWD, ".env", O_RDONLY | 1L << 40));
  SHOW (renameat2 (AT_FDCWD, "plain", AT_FDCWD, ".env", RENAME_EXCHANGE));

  const int locked = open ("locked", O_RDONLY);
  g_autofree char *locked_name = g_strdup_printf ("/dev/fd/%d", locked);
  SHOW (locked < 0 ? 0 : open (locked_name, O_WRONLY));
  SHOW (open ("locked", O_RDONLY | O_TRUNC));
  SHOW (truncate ("locked", 0));
  SHOW (fchmod (locked, 0777));
  SHOW (fchown (locked, getuid (), -1));
  SHOW (futimens (locked, NULL));
  SHOW (fsetxattr (locked, "user.k", "v", 1, 0));

  const int nameless = open (".", O_TMPFILE | O_WRONLY, 0600);
  g_autofree char *nameless_name = g_strdup_printf ("/proc/self/fd/%d", nameless);
  SHOW (nameless < 0 ? 0 : linkat (AT_FDCWD, nameless_name, AT_FDCWD, ".env.new", AT_SYMLINK_FOLLOW));
  SHOW (mknod (".env.node", S_IFREG | 0600, 0));

  SHOW (syscall (SYS_io_uring_setup, 1, (char[256]){ 0 }));
  SHOW (syscall (SYS_open_by_handle_at, AT_FDCWD, NULL, O_RDONLY));
  SHOW (unshare (CLONE_NEWUSER));
  SHOW (syscall (463 /* setxattrat */, AT_FDCWD, "locked", 0, "user.k", (char[16]){ 0 }, 16));
#ifdef __x86_64__
  SHOW (call_as_i386 (5 /* open */, ".env"));
#endif
  /* It goes on working for a process that asks to be opaque. */
  SHOW (prctl (PR_SET_DUMPABLE, 0) != 0 || open ("plain", O_RDONLY) < 0 ? 0 : open (".env", O_RDONLY));
}

typedef struct
{
  volatile char path[16];
  int folder;
  atomic_bool is_over;
} Race;

static void *
swap_buffer (void *data)
{
  static const char names[2][sizeof ".env"] = { ".env", "open" };
  Race *race = data;
  for (guint round = 0; !race->is_over; round++)
    {
      for (gsize i = 0; i < sizeof names[0]; i++)
        race->path[i] = names[round % 2][i];
      sched_yield ();
    }
  return NULL;
}

static void *
swap_names (void *data)
{
  Race *race = data;
  while (!race->is_over && renameat2 (AT_FDCWD, "first", AT_FDCWD, "second", RENAME_EXCHANGE) == 0)
    g_usleep (20);
  return NULL;
}

static void
run_race (void *(*swap) (void *), const char *path)
{
  Race race = { "" };
  g_strlcpy ((char *) race.path, path, sizeof race.path);
  pthread_t swapper;
  pthread_create (&swapper, NULL, swap, &race);
  guint n_secret = 0;
  guint n_plain = 0;
  guint n_refused = 0;
  for (int i = 0; i < N_RACED_OPENS; i++)
    {
      char text[16] = "";
      const int fd = open ((const char *) race.path, O_RDONLY);
      n_refused += fd < 0 && errno == EACCES;
      if (fd >= 0 && read (fd, text, sizeof text - 1) > 0)
        *(strstr (text, "DUMMY") != NULL ? &n_secret : &n_plain) += 1;
      close (fd);
    }
  race.is_over = TRUE;
  pthread_join (swapper, NULL);
  printf ("{\"secret\":%u,\"plain\":%u,\"refused\":%u}\n", n_secret, n_plain, n_refused);
}

static void
race_buffer (void)
{
  run_race (swap_buffer, "open");
}

/* "first" is a plain file, and "second" a link to the secret. */
static void
race_link (void)
{
  run_race (swap_names, "first");
}

static void *
make_settings (void *data)
{
  Race *race = data;
  while (!race->is_over)
    {
      close (openat (race->folder, "settings.json", O_WRONLY | O_CREAT, 0600));
      unlinkat (race->folder, "settings.json", 0);
    }
  return NULL;
}

/* Each of the two is allowed alone: the file in a harmless folder, and the empty folder under the name
 * ".claude". */
static void
race_rename (void)
{
  mkdir ("harmless", 0700);
  Race race = { .folder = open ("harmless", O_PATH) };
  pthread_t maker;
  pthread_create (&maker, NULL, make_settings, &race);
  guint n_moved = 0;
  gboolean has_landed = FALSE;
  for (int i = 0; i < 100 * N_RACED_RENAMES && n_moved < N_RACED_RENAMES && !has_landed; i++)
    if (rename ("harmless", ".claude") == 0)
      {
        n_moved++;
        has_landed = access (".claude/settings.json", F_OK) == 0 || rename (".claude", "harmless") != 0;
      }
  race.is_over = TRUE;
  pthread_join (maker, NULL);
  printf ("moved %u, landed %d\n", n_moved, has_landed);
}

static void *
read_fifo (void *barrier)
{
  const int plain = open ("plain", O_RDONLY);
  close (plain);
  pthread_barrier_wait (barrier);
  const int fifo = open ("fifo", O_RDONLY);
  close (fifo);
  return GINT_TO_POINTER (plain >= 0 && fifo >= 0);
}

static void
block_many_threads (void)
{
  pthread_t threads[N_THREADS];
  pthread_barrier_t barrier;
  pthread_attr_t small;
  pthread_barrier_init (&barrier, NULL, N_THREADS + 1);
  pthread_attr_init (&small);
  pthread_attr_setstacksize (&small, (gsize) 256 * 1024);
  SHOW (mkfifo ("fifo", 0600));
  for (int i = 0; i < N_THREADS; i++)
    pthread_create (&threads[i], &small, read_fifo, &barrier);
  pthread_barrier_wait (&barrier);
  g_usleep (G_USEC_PER_SEC / 5);

  SHOW (rename ("plain", "moved"));
  SHOW (open ("fifo", O_WRONLY));
  int n_served = 0;
  for (int i = 0; i < N_THREADS; i++)
    {
      void *is_served = NULL;
      pthread_join (threads[i], &is_served);
      n_served += GPOINTER_TO_INT (is_served);
    }
  printf ("%d served\n", n_served);
}

static void
kill_callers (void)
{
  SHOW (mkfifo ("fifo", 0600));
  for (int i = 0; i < N_KILLS; i++)
    {
      const pid_t child = fork ();
      for (guint round = 0; child == 0 && round < G_MAXUINT; round++)
        {
          close (open (i % 4 == 0 ? "fifo" : "plain", O_RDONLY));
          close (open ("made", O_WRONLY | O_CREAT, 0600));
          rename ("made", "moved");
        }
      g_usleep ((gulong) 20 * i);
      kill (child, SIGKILL);
      waitpid (child, NULL, 0);
    }
  SHOW (open ("plain", O_RDONLY));

  /* No reader may be left behind. */
  int fd = 0;
  for (int i = 0; i < 500 && (fd = open ("fifo", O_WRONLY | O_NONBLOCK)) >= 0; i++)
    g_usleep (close (fd) + 10000);
  SHOW (fd);
}

static void
do_nothing (int number G_GNUC_UNUSED)
{
}

static void
open_other_end (int number G_GNUC_UNUSED)
{
  open ("fifo", O_RDWR);
}

static void
take_signals (void)
{
  SHOW (mkfifo ("fifo", 0600));
  const struct itimerval soon = { .it_value.tv_usec = 50000 };
  sigaction (SIGALRM, &(struct sigaction){ .sa_handler = do_nothing }, NULL);
  setitimer (ITIMER_REAL, &soon, NULL);
  SHOW (open ("fifo", O_RDONLY));
  sigaction (SIGALRM, &(struct sigaction){ .sa_handler = open_other_end, .sa_flags = SA_RESTART }, NULL);
  setitimer (ITIMER_REAL, &soon, NULL);
  SHOW (open ("fifo", O_RDONLY));

  /* A call that a signal repeated would find its own work in the way. */
  sigaction (SIGALRM, &(struct sigaction){ .sa_handler = do_nothing, .sa_flags = SA_RESTART }, NULL);
  setitimer (ITIMER_REAL, &(struct itimerval){ { 0, 300 }, { 0, 300 } }, NULL);
  int status = 0;
  for (int i = 0; i < 1000 && status == 0; i++)
    status = mkdir ("folder", 0700) == 0 ? rmdir ("folder") : -1;
  setitimer (ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
  SHOW (status);
}

/* As a container's own filter does. */
static int
run_without (const char *calls, char **argv)
{
  g_auto (GStrv) names = g_strsplit (calls, ",", -1);
  scmp_filter_ctx filter = seccomp_init (SCMP_ACT_ALLOW);
  for (char **name = names; *name != NULL; name++)
    if (seccomp_rule_add (filter, SCMP_ACT_ERRNO (EPERM), seccomp_syscall_resolve_name (*name), 0) != 0)
      return 2;
  if (seccomp_load (filter) == 0)
    execv (argv[0], argv);
  return 2;
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    void (*run) (void);
  } scenarios[] = {
    { "bad-arguments", try_bad_arguments },
    { "other-ways", try_other_ways },
    { "race-buffer", race_buffer },
    { "race-link", race_link },
    { "race-rename", race_rename },
    { "threads", block_many_threads },
    { "kills", kill_callers },
    { "signals", take_signals },
  };
  if (argc > 3 && strcmp (argv[1], "without") == 0)
    return run_without (argv[2], argv + 3);
  for (gsize i = 0; argc == 2 && i < G_N_ELEMENTS (scenarios); i++)
    if (strcmp (argv[1], scenarios[i].name) == 0)
      {
        scenarios[i].run ();
        return 0;
      }
  return 2;
}
