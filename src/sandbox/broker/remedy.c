#include "sandbox/broker/remedy.h"

#include "base/path.h"
#include "base/text.h"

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

static char *
lift_rule (const C3Decision *decision, const char *path)
{
  g_autofree char *rule = c3_text_shell_word (decision->rule);
  if (decision->scope == C3_SCOPE_ABSOLUTE)
    return NULL;
  if (decision->op == C3_OP_READ)
    return g_strconcat ("--allow-read ", path, NULL);
  if (decision->scope == C3_SCOPE_BUILTIN)
    return g_strdup_printf ("c3 access builtin disable %s --only %s", rule, path);
  if (decision->scope == C3_SCOPE_SYSTEM)
    return NULL;
  return g_strdup_printf ("c3 access remove %s --kind %s%s", rule, c3_kind_name (decision->kind),
                          decision->scope == C3_SCOPE_GLOBAL ? " --global" : "");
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

  const char *relative = c3_path_below (plan->cwd, decision->file);
  g_autofree char *path = c3_text_shell_word (
      relative != NULL && *relative != '\0' && *relative != '-' ? relative : decision->file);
  if (g_str_has_prefix (decision->reason, "[c3-lock:held]"))
    return g_strconcat ("c3 locks force-release ", path, NULL);
  const gboolean is_firm = decision->cause == C3_CAUSE_RULE && decision->kind != C3_KIND_CONFIRM;
  return is_firm ? lift_rule (decision, path) : find_approval (decision->reason);
}
