/* A program that lacks SSH_AUTH_SOCK never tries the agent's socket, so no call of it is refused. The broker
 * counts its start as that refusal. */
#include "sandbox/broker/perform/job.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The broker does not see a program start, but it sees these programs load this library. */
#define SIGN_OF_START "/libcrypto.so"

static gboolean
is_among (const C3Trap *trap, const char *const *programs)
{
  g_autofree char *link = g_strdup_printf ("%d/exe", trap->thread);
  char path[PATH_MAX] = "";
  return readlinkat (trap->proc, link, path, sizeof path - 1) > 0 && path[0] == '/'
         && g_strv_contains (programs, strrchr (path, '/') + 1);
}

void
c3_job_note_unmet_need (C3Job *self, const char *path)
{
  const C3Plan *plan = self->broker->plan;
  if (strstr (path, SIGN_OF_START) == NULL || plan->reach != C3_REACH_PROJECT)
    return;
  for (const C3Kit *kit = c3_kits; kit->name != NULL; kit++)
    {
      const char *named = kit->programs[0] != NULL ? c3_kit_get_named_socket (kit) : NULL;
      g_autofree char *socket = named != NULL ? realpath (named, NULL) : NULL;
      if (socket != NULL && c3_places_find (plan->sockets, socket) == NULL
          && is_among (&self->trap, kit->programs))
        c3_judge_note (
            self->broker->judge,
            c3_decision_new_unreachable (socket, (C3Remedy){ C3_REMEDY_GRANT_SOCKET, g_strdup (socket) }),
            &self->hold);
    }
}
