#include "sandbox/seeds.h"

#include "base/file.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

/* The kernel moves the bytes, so that the supervisor holds no secret. An earlier run may have left a link at
 * the copy's name, which the rename replaces. */
static gboolean
copy (const C3Seed *seed)
{
  g_auto (C3Fd) input = open (seed->from, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  struct stat original;
  struct stat old;
  if (input < 0 || fstat (input, &original) != 0
      || (lstat (seed->to, &old) == 0 && old.st_mtime > original.st_mtime))
    return FALSE;
  g_autofree char *draft = g_strconcat (seed->to, ".XXXXXX", NULL);
  g_auto (C3Fd) output = g_mkstemp_full (draft, O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (output < 0)
    return FALSE;
  if (sendfile (output, input, NULL, original.st_size) == original.st_size && rename (draft, seed->to) == 0)
    return TRUE;
  unlink (draft);
  return FALSE;
}

static gboolean
plant (const C3Seed *seed)
{
  g_autofree char *folder = seed->from != NULL ? g_path_get_dirname (seed->to) : g_strdup (seed->to);
  return c3_folder_make (folder, S_IRWXU, NULL)
         && (seed->from == NULL || (seed->is_link ? symlink (seed->from, seed->to) == 0 : copy (seed)));
}

/* The agent outlives the run, and must hear the signals that the supervisor blocks. */
static void
unblock_signals (gpointer data G_GNUC_UNUSED)
{
  sigset_t none;
  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, NULL);
}

void
c3_seeds_plant (const C3Plan *plan)
{
  const char *argv[] = { plan->gpgconf, "--launch", "gpg-agent", NULL };
  if (plan->gpgconf != NULL)
    g_spawn_sync ("/", (char **) argv, NULL, G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                  unblock_signals, NULL, NULL, NULL, NULL, NULL);
  for (guint i = 0; i < plan->seeds->len; i++)
    plant (&g_array_index (plan->seeds, C3Seed, i));
}
