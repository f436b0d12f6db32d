#include "sandbox/plan/remedy.h"

#include "base/i18n.h"
#include "base/path.h"
#include "base/text.h"

#include <string.h>

#define APPROVE_COMMAND "c3 requests approve "

char *
c3_remedy_flag (const char *flag, const char *value)
{
  g_autofree char *word = c3_text_shell_word (value);
  return g_strconcat (flag, " ", word, NULL);
}

char *
c3_remedy_for_hook (const C3Decision *decision)
{
  if (decision->rule == NULL || decision->scope == C3_SCOPE_ABSOLUTE || decision->scope == C3_SCOPE_SYSTEM)
    return NULL;
  if (g_str_has_prefix (decision->rule, "lease:"))
    return g_strdup ("c3 locks list");
  if (decision->kind == C3_KIND_CONFIRM)
    return g_strdup ("c3 requests list");

  g_autofree char *rule = c3_text_shell_word (decision->rule);
  if (decision->scope != C3_SCOPE_BUILTIN)
    return g_strdup_printf ("c3 access remove %s --kind %s%s", rule, c3_kind_name (decision->kind),
                            decision->scope == C3_SCOPE_GLOBAL ? " --global" : "");
  g_autofree char *only = c3_remedy_flag ("--only", decision->file);
  return g_strdup_printf ("c3 access builtin disable %s %s", rule, only);
}

char *
c3_remedy_for_place (const C3Plan *plan, C3Op op, const char *path, C3FileType type)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *own_state = c3_path_join (plan->home, C3_STATE_FOLDER);
  if (c3_path_below (own_state, path) != NULL)
    return NULL;

  /* These two hold far more than one program needs. */
  const gboolean is_home = strcmp (folder, plan->home) == 0;
  const gboolean is_top = strcmp (folder, "/") == 0;
  const gboolean is_enough = op == C3_OP_WRITE ? is_home || is_top || type != C3_FILE_REGULAR
                                               : op == C3_OP_CREATE && type == C3_FILE_FOLDER;
  if (is_enough)
    return c3_remedy_flag ("--write", path);
  return is_top    ? NULL
         : is_home ? g_strdup (_ ("--write ~ (all of your home folder)"))
                   : c3_remedy_flag ("--write", folder);
}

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
lift (const C3Decision *decision, const C3Plan *plan)
{
  const char *relative = c3_path_below (plan->cwd, decision->file);
  const char *path = relative != NULL && *relative != '\0' && *relative != '-' ? relative : decision->file;
  if (g_str_has_prefix (decision->reason, "[c3-lock:held]"))
    return c3_remedy_flag ("c3 locks force-release", path);
  if (decision->cause != C3_CAUSE_RULE || decision->kind == C3_KIND_CONFIRM)
    return find_approval (decision->reason);
  if (decision->op == C3_OP_READ && decision->scope != C3_SCOPE_ABSOLUTE)
    return c3_remedy_flag ("--allow-read", path);
  return c3_remedy_for_hook (decision);
}

char *
c3_remedy_for_program (const C3Decision *decision, const C3Plan *plan)
{
  if (decision->cause == C3_CAUSE_CONFIG)
    return g_strdup ("c3 access validate");
  if (g_str_has_prefix (decision->reason, "[c3-lock:unavailable]"))
    return g_strdup ("c3 locks sweep");

  g_autofree char *lifting = decision->file != NULL ? lift (decision, plan) : NULL;
  if (lifting == NULL || decision->op == C3_OP_READ)
    return g_steal_pointer (&lifting);
  g_autofree char *opening = c3_remedy_for_place (plan, decision->op, decision->file, C3_FILE_REGULAR);
  if (opening == NULL)
    return NULL;
  return c3_places_find (plan->writable, decision->file) != NULL
             ? g_steal_pointer (&lifting)
             : g_strdup_printf (_ ("%s, after %s"), opening, lifting);
}
