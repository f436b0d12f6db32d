#include "sandbox/plan/copies.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/os/program.h"
#include "base/path.h"
#include "git/ignore.h"
#include "sandbox/plan/plan-private.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_COMPLAINT_SIZE (64 * C3_KIB)
#define ALL_SEALS (F_SEAL_SEAL | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE)

gboolean
c3_plan_masking (C3Planner *self)
{
  const C3PlanRequest *request = self->request;
  const C3Masking wanted = request->masking == C3_MASKING_AS_CONFIGURED && request->secrets != NULL
                               ? C3_MASKING_ON
                               : request->masking;
  const C3Config *veto = NULL;
  self->plan->masks = c3_policy_masks (self->policy, wanted, &veto);
  self->plan->may_mask = veto == NULL;
  if (wanted == C3_MASKING_ON && veto != NULL)
    c3_plan_add_gap (self->plan, C3_GAP_KNOWN, _ ("Masking stays off, because %s sets \"mask\" to false."),
                     veto->file);
  return TRUE;
}

gboolean
c3_plan_gives_copy (const C3Plan *self, const C3Decision *decision)
{
  if (decision->effect != C3_EFFECT_MASK)
    return FALSE;
  /* Without its copy, the tool would lose its settings too. */
  gboolean gives = self->masks || c3_plan_binds_builtin (self, decision->match.builtin);
  for (guint i = 0; !gives && i < self->bindings->len; i++)
    gives = g_strcmp0 (C3_BINDING_AT (self, i)->file, decision->file) == 0;
  return gives;
}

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

/* Whether `git add -A` could take the file. */
static gboolean
is_seen_by_git (const C3Planner *self, const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  const C3Root *checkout = c3_policy_find_checkout (self->policy, folder);
  if (checkout == NULL)
    return FALSE;

  const C3GitSource disk = { 0 };
  const char *name = c3_path_below (checkout->path, path);
  g_auto (C3GitFolders) folders = c3_git_find_real_folders (checkout->path);
  /* A monorepo has many such files and one large index, which the planner has read already. */
  const gboolean is_own = checkout == self->checkout;
  g_autoptr (C3GitIndex) other = is_own ? NULL : c3_git_index_load (&disk, &folders);
  g_autoptr (C3Ignores) ignores = c3_ignores_new (&disk, &(C3IgnoreOptions){ C3_IGNORE_AS_GIT });
  C3TrackedFile tracked;
  return c3_git_index_find (is_own ? self->index : other, name, &tracked) != C3_GIT_NO
         || c3_ignores_cover (ignores, &(C3Entry){ .path = path, .relative = name, .type = C3_FILE_REGULAR })
                != C3_GIT_YES;
}

gboolean
c3_plan_copies (C3Planner *self)
{
  C3Plan *plan = self->plan;
  for (guint i = 0; i < plan->hidden->len; i++)
    {
      C3Place *place = C3_PLACE_AT (plan->hidden, i);
      g_autoptr (C3Decision) decision =
          place->type == C3_FILE_REGULAR ? c3_policy_check (self->policy, place->path, C3_OP_READ) : NULL;
      if (decision == NULL || !c3_plan_gives_copy (plan, decision))
        continue;
      place->kind = C3_PLACE_MASKED;
      place->mask = decision->mask;
      place->mask.columns = g_strdup (decision->mask.columns);
      place->is_seen_by_git =
          c3_places_find (plan->writable, place->path) != NULL && is_seen_by_git (self, place->path);
    }
  return TRUE;
}

void
c3_plan_withhold_copies (C3Plan *self, gboolean only_from_git)
{
  g_autoptr (GPtrArray) withheld = g_ptr_array_new ();
  for (guint i = 0; i < self->hidden->len; i++)
    {
      C3Place *place = C3_PLACE_AT (self->hidden, i);
      if (place->kind != C3_PLACE_MASKED || (only_from_git && !place->is_seen_by_git))
        continue;
      place->kind = C3_PLACE_RULE;
      g_ptr_array_add (withheld, place->path);
    }
  g_autofree char *names = c3_plan_name_some (self, withheld);
  if (withheld->len > 0)
    c3_plan_add_gap (self, C3_GAP_KNOWN,
                     only_from_git ? _ ("These files stay hidden, because git could commit their masked "
                                        "copies: %s. Have git ignore them, or use --backend broker.")
                                   : _ ("This back end cannot serve masked copies of %s. Use --backend "
                                        "broker, or let programs read a real file with --allow-read."),
                     names);
}
