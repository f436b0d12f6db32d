#include "sandbox/plan/copies.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/os/program.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_COMPLAINT_SIZE (64 * C3_KIB)
#define ALL_SEALS (F_SEAL_SEAL | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE)

static gboolean
run_maker (const char *cwd, int input, int copy, const char *real, const C3Mask *mask, const char *option,
           GError **error)
{
  g_autofree char *recipe = c3_mask_format (mask);
  const char *const argv[] = {
    c3_program_restart_path (), "secrets", "show", C3_COPY_OPTION, recipe, "--path", cwd, real, option, NULL
  };
  GPid pid = 0;
  g_auto (C3Fd) complaints = -1;
  if (!g_spawn_async_with_pipes_and_fds (NULL, argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES,
                                         NULL, NULL, input, copy, -1, NULL, NULL, 0, &pid, NULL, NULL,
                                         &complaints, error))
    return FALSE;
  g_autoptr (GString) said = c3_fd_read (complaints, real, MAX_COMPLAINT_SIZE, NULL);
  c3_fd_clear (&complaints);
  int status = -1;
  TEMP_FAILURE_RETRY (waitpid (pid, &status, 0));
  if (status == 0)
    return TRUE;
  if (said != NULL && g_str_has_prefix (said->str, "c3: "))
    return c3_fail (error, C3_ERROR_INVALID, "%s", g_strchomp (said->str + strlen ("c3: ")));
  return c3_fail (error, C3_ERROR_FAILED, _ ("The process that masks %s has failed."), real);
}

/* @option is for the maker, and may be NULL. */
static C3Fd
make (const char *cwd, int file, const char *real, const C3Mask *mask, const char *option, GError **error)
{
  struct stat info;
  if (fstat (file, &info) != 0 || !S_ISREG (info.st_mode))
    {
      c3_fail (error, C3_ERROR_FAILED, _ ("%s is not a regular file"), real);
      return -1;
    }
  g_autofree char *name = g_strdup_printf ("/proc/self/fd/%d", file);
  g_auto (C3Fd) input = open (name, O_RDONLY | O_CLOEXEC);
  g_auto (C3Fd) copy = input >= 0 ? memfd_create ("c3-masked", MFD_CLOEXEC | MFD_ALLOW_SEALING) : -1;
  if (copy >= 0 && !run_maker (cwd, input, copy, real, mask, option, error))
    return -1;
  if (copy >= 0 && fcntl (copy, F_ADD_SEALS, ALL_SEALS) == 0 && lseek (copy, 0, SEEK_SET) == 0
      && fchmod (copy, (info.st_mode & DEFFILEMODE) | S_IRUSR) == 0
      && futimens (copy, (const struct timespec[]){ info.st_atim, info.st_mtim }) == 0)
    return g_steal_fd (&copy);
  c3_fail_errno (error, _ ("Cannot read %s"), real);
  return -1;
}

static C3Fd
make_by_name (const char *cwd, const char *real, const C3Mask *mask, const char *option, GError **error)
{
  g_auto (C3Fd) file = open (real, O_PATH | O_NOFOLLOW | O_CLOEXEC);
  if (file >= 0)
    return make (cwd, file, real, mask, option, error);
  c3_fail_errno (error, _ ("Cannot read %s"), real);
  return -1;
}

C3Fd
c3_copy_make (const char *cwd, int file, const char *real, const C3Mask *mask, GError **error)
{
  return make (cwd, file, real, mask, NULL, error);
}

C3Fd
c3_copy_make_by_name (const char *cwd, const char *real, const C3Mask *mask, GError **error)
{
  return make_by_name (cwd, real, mask, NULL, error);
}

GArray *
c3_copy_list_keys (const C3Plan *plan, const char *real, C3MaskKind format, C3Binder binder, GError **error)
{
  g_autofree char *option = g_strdup_printf (C3_KEYS_OPTION "=%u", binder);
  g_auto (C3Fd) notes = make_by_name (plan->cwd, real, &(C3Mask){ format }, option, error);
  g_autoptr (GString) bytes = notes >= 0 ? c3_fd_read (notes, real, C3_DOCUMENT_MAX_GROWTH, error) : NULL;
  return bytes != NULL ? c3_key_notes_parse (bytes) : NULL;
}
