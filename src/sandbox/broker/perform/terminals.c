#include "sandbox/broker/perform/terminals.h"

#include "base/file.h"

#include <fcntl.h>
#include <linux/major.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>
#include <unistd.h>

struct C3Terminals
{
  GMutex mutex;
  /* A terminal's number to an O_PATH descriptor of its file. Numbers are used again, but that file loses its
   * name when the terminal ends. */
  GHashTable *files;
};

static void
close_file (gpointer fd)
{
  close (GPOINTER_TO_INT (fd));
}

C3Terminals *
c3_terminals_new (void)
{
  C3Terminals *self = g_new0 (C3Terminals, 1);
  self->files = g_hash_table_new_full (NULL, NULL, NULL, close_file);
  return self;
}

void
c3_terminals_free (C3Terminals *self)
{
  g_hash_table_unref (self->files);
  g_free (self);
}

void
c3_terminals_add (C3Terminals *self, int master)
{
  guint number = 0;
  g_autofree char *path =
      ioctl (master, TIOCGPTN, &number) == 0 ? g_strdup_printf ("/dev/pts/%u", number) : NULL;
  const int file = path != NULL ? open (path, O_PATH | O_CLOEXEC) : -1;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  if (file >= 0)
    g_hash_table_insert (self->files, GUINT_TO_POINTER (number), GINT_TO_POINTER (file));
}

static gboolean
is_same (int fd, const struct stat *info)
{
  struct stat held;
  return fstat (fd, &held) == 0 && held.st_nlink > 0 && c3_is_same_file (&held, info);
}

gboolean
c3_terminals_is_foreign (C3Terminals *self, const C3Trap *trap, const C3Plan *plan, const C3Target *target)
{
  const struct stat *info = &target->info;
  if (!S_ISCHR (info->st_mode)
      || (major (info->st_rdev) != UNIX98_PTY_SLAVE_MAJOR && major (info->st_rdev) != TTY_MAJOR))
    return FALSE;

  const C3Place *place = c3_places_find (plan->writable, target->names.real);
  if ((place != NULL && place->kind == C3_PLACE_GRANT)
      || (guint) c3_trap_get_terminal (trap) == info->st_rdev)
    return FALSE;
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    if (is_same (fd, info))
      return FALSE;

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  gpointer file = NULL;
  return !g_hash_table_lookup_extended (self->files, GUINT_TO_POINTER (minor (info->st_rdev)), NULL, &file)
         || !is_same (GPOINTER_TO_INT (file), info);
}
