/* The doctor's check of the sandbox: each back end must start a shell, and keep it from writing a file. */
#include "cli/setup/doctor.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/path.h"
#include "sandbox/landlock/ruleset.h"
#include "sandbox/plan/temporary.h"
#include "sandbox/run.h"

#include <fcntl.h>

#define PROBE_US ((gint64) 10 * G_USEC_PER_SEC)
#define PROBE_STATUS 7

static gboolean
try_to_write (C3Cli *cli, const C3Backend *backend, const char *target, GError **error)
{
  const C3PlanRequest request = { .reach = C3_REACH_NOTHING, .network = C3_NETWORK_NONE };
  g_autoptr (C3Plan) plan = c3_backend_try (backend, error)
                                ? c3_backend_plan (backend, c3_cli_get_policy (cli), &request, error)
                                : NULL;
  if (plan == NULL)
    return FALSE;

  static const char script[] = "(echo >\"$0\"); exit " G_STRINGIFY (PROBE_STATUS);
  g_auto (C3Fd) nothing = open ("/dev/null", O_RDWR | O_CLOEXEC);
  const C3Launch launch = {
    .argv = (const char *const[]){ "/bin/sh", "-c", script, target, NULL },
    .stdio = { nothing, nothing, nothing },
    .deadline = g_get_monotonic_time () + PROBE_US,
    .caller = &(C3Caller){ .cwd = plan->cwd, .client = "cli", .is_probe = TRUE },
  };
  g_autoptr (C3Run) run = c3_run_start (plan, &launch, error);
  if (run == NULL)
    return FALSE;
  const C3RunEvent outcome = c3_run_wait (run);
  return (outcome.state == C3_RUN_EXITED && outcome.value == PROBE_STATUS)
         || c3_fail (error, C3_ERROR_FAILED, _ ("A test shell inside the sandbox did not run to its end."));
}

static gboolean
probe (C3Cli *cli, const C3Backend *backend, GError **error)
{
  g_autofree char *folder = g_dir_make_tmp ("c3-doctor-XXXXXX", error);
  if (folder == NULL)
    return FALSE;
  g_autofree char *target = c3_path_join (folder, "probe");
  const gboolean works =
      try_to_write (cli, backend, target, error)
      && (!g_file_test (target, G_FILE_TEST_EXISTS)
          || c3_fail (error, C3_ERROR_FAILED,
                      _ ("A test shell inside the sandbox was able to write a file outside it.")));
  c3_temporary_remove (folder);
  return works;
}

/* probe() runs without a project, so it never opens the provenance that a real run needs. */
static void
check_provenance (C3Doctor *self, C3Cli *cli, const C3Backend *backend)
{
  g_autoptr (C3Plan) plan =
      c3_backend_plan (backend, c3_cli_get_policy (cli),
                       &(C3PlanRequest){ .reach = C3_REACH_PROJECT, .serves_hooks = TRUE }, NULL);
  C3Provenance *provenance = NULL;
  g_autoptr (GError) error = NULL;
  if (plan != NULL && !c3_run_open_provenance (plan, &provenance, &error))
    c3_doctor_report (self, C3_HEALTH_FAIL, NULL, NULL, "%s.", error->message);
  c3_provenance_close (provenance);
}

void
c3_doctor_check_sandbox (C3Doctor *self, C3Cli *cli)
{
  /* The check of the config reports that. */
  if (c3_policy_find_corrupt (c3_cli_get_policy (cli)) != NULL)
    return;

  gboolean has_default = FALSE;
  for (const C3Backend *const *backend = c3_backends; *backend != &c3_none_backend; backend++)
    {
      g_autoptr (GError) error = NULL;
      if (!probe (cli, *backend, &error))
        c3_doctor_report (self, C3_HEALTH_WARN, (*backend)->name, NULL, "%s", error->message);
      else
        c3_doctor_report (
            self, C3_HEALTH_OK, (*backend)->name, NULL, "%s",
            has_default ? _ ("This back end stopped a write outside the sandbox.")
                        : _ ("This back end stopped a write outside the sandbox, and `c3 run` uses it."));
      if (!has_default && error == NULL)
        check_provenance (self, cli, *backend);
      has_default |= error == NULL;
    }

  const int abi = c3_landlock_abi ();
  if (!has_default)
    c3_doctor_report (self, C3_HEALTH_FAIL, NULL,
                      _ ("Use Linux 5.19 or later with Landlock, or install bubblewrap."), "%s",
                      _ ("No back end works, so `c3 run` and `c3 mcp` refuse to start anything."));
  else if (abi < C3_ABI_SOCKET_PATHS)
    c3_doctor_report (
        self, C3_HEALTH_WARN, NULL, "c3 plan",
        _ ("This kernel has Landlock ABI %d, which cannot enforce everything. `c3 plan` lists the gaps."),
        abi);
}
