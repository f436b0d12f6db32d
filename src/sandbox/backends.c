#include "sandbox/backends.h"

#include "base/error.h"
#include "base/i18n.h"
#include "gate/supervisor.h"
#include "sandbox/broker/broker.h"
#include "sandbox/landlock/landlock.h"
#include "sandbox/landlock/ruleset.h"
#include "sandbox/mount/mount.h"

#include <string.h>

static void
assess_none (C3Plan *plan)
{
  plan->enforcement = C3_ENFORCEMENT_NONE;
  c3_plan_withhold_bindings (plan);
  c3_plan_add_gap (plan, C3_GAP_KNOWN, "%s",
                   _ ("The back end \"none\" is no boundary: the command can read, write and reach "
                      "everything that you can."));
}

const C3Backend c3_none_backend = { .name = "none", .assess = assess_none };

const C3Backend *const c3_backends[] = { &c3_broker_backend, &c3_mount_backend, &c3_landlock_backend,
                                         &c3_none_backend, NULL };

static const C3Backend *
find (const char *name, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  for (const C3Backend *const *backend = c3_backends; *backend != NULL; backend++)
    {
      if (strcmp ((*backend)->name, name) == 0)
        return *backend;
      g_ptr_array_add (names, (gpointer) (*backend)->name);
    }
  g_ptr_array_add (names, NULL);
  g_autofree char *choices = g_strjoinv (", ", (char **) names->pdata);
  c3_fail (error, C3_ERROR_INVALID, _ ("There is no back end '%s'. Use one of: %s."), name, choices);
  return NULL;
}

gboolean
c3_backend_try (const C3Backend *backend, GError **error)
{
  /* Only the broker's trial can tell a run around it from a kernel that lacks something. */
  if (backend == &c3_broker_backend || g_getenv (C3_RUN_VARIABLE) == NULL)
    return backend->trial (error);
  return backend->trial (NULL)
         || c3_fail (error, C3_ERROR_FAILED,
                     _ ("This back end cannot start inside `c3 run`. Try it outside the run."));
}

static gboolean
works (const C3Backend *backend, GError **error)
{
  return (backend->is_sure_to_work != NULL && backend->is_sure_to_work ()) || c3_backend_try (backend, error);
}

const C3Backend *
c3_backend_choose (const char *name, GPtrArray *passed_over, GError **error)
{
  if (name != NULL)
    {
      const C3Backend *backend = find (name, error);
      return backend != NULL && (backend->trial == NULL || backend->is_own_trial || works (backend, error))
                 ? backend
                 : NULL;
    }

  g_autoptr (GString) causes = g_string_new (NULL);
  for (const C3Backend *const *backend = c3_backends; *backend != &c3_none_backend; backend++)
    {
      g_autoptr (GError) cause = NULL;
      if (works (*backend, &cause))
        return *backend;
      g_autofree char *sentence =
          g_strdup_printf (_ ("The %s back end does not work here: %s"), (*backend)->name, cause->message);
      g_string_append_printf (causes, " %s", sentence);
      if (passed_over != NULL)
        g_ptr_array_add (passed_over, g_steal_pointer (&sentence));
    }
  c3_fail (error, C3_ERROR_FAILED, "%s%s", _ ("No sandbox works on this machine."), causes->str);
  return NULL;
}

C3Plan *
c3_backend_plan (const C3Backend *backend, C3Policy *policy, const C3PlanRequest *request, GError **error)
{
  C3Plan *plan = c3_plan_new (policy, request, backend->needs_names, error);
  if (plan == NULL)
    return NULL;
  plan->backend = backend;
  plan->landlock_abi = c3_landlock_abi ();
  backend->assess (plan);
  return plan;
}
