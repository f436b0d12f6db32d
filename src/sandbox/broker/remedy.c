#include "sandbox/broker/remedy.h"

#include "base/path.h"
#include "sandbox/refusals.h"

#include <string.h>

#define APPROVE_COMMAND "c3 requests approve "

static char *
find_approval (const char *reason)
{
  const char *command = g_strrstr (reason, APPROVE_COMMAND);
  if (command == NULL)
    return NULL;
  gsize length = strlen (APPROVE_COMMAND);
  while (g_ascii_isalnum (command[length]))
    length++;
  return g_strndup (command, length);
}

char *
c3_remedy_for (const C3Decision *decision, const C3Plan *plan)
{
  if (decision->cause == C3_CAUSE_CONFIG)
    return g_strdup ("c3 access validate");

  if (g_str_has_prefix (decision->reason, "[c3-lock:unavailable]"))
    return g_strdup ("c3 locks sweep");
  if (decision->file == NULL)
    return NULL;

  /* Lifting the rule would not be enough for these. */
  g_autofree char *own_state = c3_path_join (plan->home, C3_STATE_FOLDER);
  if (decision->op != C3_OP_READ
      && (c3_places_find (plan->writable, decision->file) == NULL
          || c3_path_below (own_state, decision->file) != NULL))
    return NULL;

  const char *relative = c3_path_below (plan->cwd, decision->file);
  const char *path = relative != NULL && *relative != '\0' && *relative != '-' ? relative : decision->file;
  if (g_str_has_prefix (decision->reason, "[c3-lock:held]"))
    return c3_remedy_flag ("c3 locks force-release", path);
  if (decision->cause != C3_CAUSE_RULE || decision->kind == C3_KIND_CONFIRM)
    return find_approval (decision->reason);
  if (decision->op == C3_OP_READ && decision->scope != C3_SCOPE_ABSOLUTE)
    return c3_remedy_flag ("--allow-read", path);
  return c3_remedy_for_rule (decision);
}
