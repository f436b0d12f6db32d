#include "sandbox/mount/mount.h"

#include "base/error.h"
#include "base/i18n.h"
#include "sandbox/landlock/ruleset.h"
#include "sandbox/launch/packet.h"
#include "sandbox/mount/leftovers.h"
#include "sandbox/mount/ports.h"

#include <string.h>
#include <unistd.h>

#define MAX_ORDERS_SIZE (64 * C3_MIB)
/* Version, directory, command, environment, shared folders, git's places, the ports to forward, and the
 * numbers. */
#define ORDERS_TYPE "(sayaayaayaay" C3_LEFTOVERS_ORDERS_TYPE "ayay)"

typedef struct
{
  C3Confinement confinement;
  int landlock_abi;
  int stdio[3];
  int control;
  gint64 deadline;
  gboolean is_foreground;
  gboolean has_mask;
  sigset_t mask;
  guint16 proxy_port;
} Numbers;

/* A file, as arguments show in `ps` and an environment would act on bubblewrap itself. */
C3Fd
c3_mount_write_orders (const C3Reaper *reaper, const C3Confinement *confinement, const C3Plan *plan,
                       GVariant *git_places, GError **error)
{
  const C3Launch *launch = &reaper->launch;
  Numbers numbers = {
    .confinement = *confinement,
    .landlock_abi = plan->landlock_abi,
    .stdio = { launch->stdio[0], launch->stdio[1], launch->stdio[2] },
    .control = reaper->control,
    .deadline = launch->deadline,
    .is_foreground = launch->is_foreground,
    .has_mask = launch->signal_mask != NULL,
    .proxy_port = reaper->proxy_port,
  };
  if (numbers.has_mask)
    numbers.mask = *launch->signal_mask;
  g_autofree const char **shared = g_new0 (const char *, plan->shared->len + 1);
  for (guint i = 0; i < plan->shared->len; i++)
    shared[i] = C3_PLACE_AT (plan->shared, i)->path;
  g_autoptr (GVariant) orders = g_variant_ref_sink (
      g_variant_new ("(s^ay^aay^aay^aay@r@ay@ay)", C3_VERSION, reaper->cwd, launch->argv, reaper->environment,
                     shared, git_places, c3_mount_list_served_ports (plan),
                     g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, &numbers, sizeof numbers, 1)));

  const C3Fd fd = c3_memfd_new ("c3-orders", g_variant_get_data (orders), g_variant_get_size (orders));
  if (fd < 0)
    c3_fail_errno (error, _ ("Cannot start a process"));
  return fd;
}

/* For when the supervisor was killed. It leaves alone what that one has already set aside. */
static void
tidy_up (gpointer leftovers)
{
  c3_leftovers_set_aside (leftovers, NULL);
}

void
c3_mount_follow_orders (int orders, GError **error)
{
  g_autoptr (GString) data = c3_fd_read (orders, C3_INSIDE_OPTION, MAX_ORDERS_SIZE, error);
  if (data == NULL)
    return;
  g_autoptr (GVariant) parsed = g_variant_ref_sink (
      g_variant_new_from_data (G_VARIANT_TYPE (ORDERS_TYPE), data->str, data->len, FALSE, NULL, NULL));
  const char *version = NULL;
  const char *cwd = NULL;
  g_auto (GStrv) argv = NULL;
  g_auto (GStrv) environment = NULL;
  g_auto (GStrv) shared = NULL;
  g_autoptr (GVariant) git_places = NULL;
  g_autoptr (GVariant) ports = NULL;
  g_autoptr (GVariant) bytes = NULL;
  g_variant_get (parsed, "(&s^&ay^aay^aay^aay@r@ay@ay)", &version, &cwd, &argv, &environment, &shared,
                 &git_places, &ports, &bytes);
  Numbers numbers;
  if (strcmp (version, C3_VERSION) != 0 || g_variant_get_size (bytes) != sizeof numbers || argv[0] == NULL)
    {
      c3_fail (error, C3_ERROR_INVALID,
               _ ("c3 was replaced by another version while it was running. Start it again."));
      return;
    }
  g_variant_store (bytes, &numbers);

  /* These are the run's own, so the supervisor could not name them. */
  const int ruleset = numbers.confinement.ruleset;
  if (ruleset >= 0 && !c3_ruleset_add_folder (ruleset, numbers.landlock_abi, "/dev", TRUE, error))
    return;
  for (char **folder = shared; ruleset >= 0 && *folder != NULL; folder++)
    if (!c3_ruleset_add_folder (ruleset, numbers.landlock_abi, *folder, FALSE, error))
      return;
  C3Leftovers *leftovers = c3_leftovers_new (git_places, error);
  if (leftovers == NULL)
    return;
  c3_mount_listen_on_ports (ports, numbers.control);
  c3_reaper_run (&(C3Reaper){
      .launch = { .argv = (const char *const *) argv,
                  .stdio = { numbers.stdio[0], numbers.stdio[1], numbers.stdio[2] },
                  .deadline = numbers.deadline,
                  .is_foreground = numbers.is_foreground,
                  .signal_mask = numbers.has_mask ? &numbers.mask : NULL },
      .environment = environment,
      .cwd = cwd,
      .control = numbers.control,
      .proxy_port = numbers.proxy_port,
      .confine = c3_confinement_apply,
      .state = &numbers.confinement,
      .tidy_up = tidy_up,
      .tidy_data = leftovers,
  });
}
