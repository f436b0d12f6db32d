#include "sandbox/plan/remedy.h"

#include "base/i18n.h"
#include "base/path.h"
#include "base/text.h"

#include <string.h>

C3Remedy
c3_remedy_for_place (const C3Plan *plan, C3Op op, const char *path, C3FileType type)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *own_state = c3_path_join (plan->home, C3_STATE_FOLDER);
  /* Most programs save a file through a draft beside it, and rules stand against many folders there. */
  if (c3_plan_is_client_code (plan, path))
    return (C3Remedy){ C3_REMEDY_GRANT_WRITE, g_strdup (c3_places_find (plan->writable, path)->path) };
  /* These two hold far more than one program needs. */
  const gboolean is_home = strcmp (folder, plan->home) == 0;
  const gboolean is_top = strcmp (folder, "/") == 0;
  const gboolean is_enough = op == C3_OP_WRITE ? is_home || is_top || type != C3_FILE_REGULAR
                                               : op == C3_OP_CREATE && type == C3_FILE_FOLDER;
  if (c3_path_below (own_state, path) != NULL || (is_top && !is_enough))
    return (C3Remedy){ C3_REMEDY_NONE };
  return (C3Remedy){ C3_REMEDY_GRANT_WRITE, g_strdup (is_enough ? path : folder) };
}

static char *
word_rule_change (const C3Decision *decision)
{
  g_autofree char *rule = c3_text_shell_word (decision->rule);
  g_autofree char *file = c3_text_shell_word (decision->file);
  if (decision->remedy.kind == C3_REMEDY_DISABLE_BUILTIN)
    return g_strdup_printf ("c3 access builtin disable %s --only %s", rule, file);
  return g_strdup_printf ("c3 access remove %s --kind %s%s", rule, c3_kind_name (decision->kind),
                          decision->scope == C3_SCOPE_GLOBAL ? " --global" : "");
}

/* @argument may be NULL. */
static char *
word (C3RemedyKind kind, const char *argument, const C3Plan *plan)
{
  static const char *const starts[C3_N_REMEDIES] = {
    [C3_REMEDY_MEND_CONFIG] = "c3 access validate",
    [C3_REMEDY_APPROVE] = "c3 requests approve",
    [C3_REMEDY_LIST_LEASES] = "c3 locks list",
    [C3_REMEDY_RELEASE_LEASE] = "c3 locks force-release",
    [C3_REMEDY_SWEEP_LEASES] = "c3 locks sweep",
    [C3_REMEDY_GRANT_READ] = "--allow-read",
    [C3_REMEDY_GRANT_WRITE] = "--write",
    [C3_REMEDY_GRANT_SOCKET] = "--socket",
    [C3_REMEDY_GRANT_HOST] = "--host",
  };
  if (kind == C3_REMEDY_OPEN_NETWORK)
    return g_strdup (_ ("run without --host and --no-network"));
  if (kind == C3_REMEDY_GRANT_WRITE && g_strcmp0 (argument, plan->home) == 0)
    return g_strdup (_ ("--write ~ (all of your home folder)"));
  g_autofree char *quoted = argument != NULL ? c3_text_shell_word (argument) : NULL;
  return starts[kind] != NULL ? g_strjoin (" ", starts[kind], quoted, NULL) : NULL;
}

static char *
word_own (const C3Decision *decision, const char *path, const C3Plan *plan)
{
  const C3RemedyKind kind = decision->remedy.kind;
  if (kind == C3_REMEDY_REMOVE_RULE || kind == C3_REMEDY_DISABLE_BUILTIN)
    return word_rule_change (decision);
  return word (kind,
               kind == C3_REMEDY_APPROVE         ? decision->approval.request
               : kind == C3_REMEDY_RELEASE_LEASE ? path
                                                 : decision->remedy.argument,
               plan);
}

char *
c3_remedy_word_for_hook (const C3Decision *decision, const C3Plan *plan)
{
  /* The agent was told the particulars, and may long have gone on. */
  if (decision->cause == C3_CAUSE_LEASE)
    return word (C3_REMEDY_LIST_LEASES, NULL, plan);
  return decision->cause == C3_CAUSE_APPROVAL ? g_strdup ("c3 requests list")
                                              : word_own (decision, NULL, plan);
}

char *
c3_remedy_word_for_program (const C3Decision *decision, const C3Plan *plan)
{
  const C3RemedyKind kind = decision->remedy.kind;
  if (decision->file == NULL || decision->cause == C3_CAUSE_SANDBOX || kind == C3_REMEDY_MEND_CONFIG
      || kind == C3_REMEDY_SWEEP_LEASES)
    return word_own (decision, NULL, plan);

  const char *relative = c3_path_below (plan->cwd, decision->file);
  const char *path = relative != NULL && *relative != '\0' && *relative != '-' ? relative : decision->file;
  if (decision->effect == C3_EFFECT_MASK && !plan->masks && plan->may_mask)
    {
      g_autofree char *opening = word (C3_REMEDY_GRANT_READ, path, plan);
      return g_strdup_printf (_ ("--mask for a copy without its secrets, or %s"), opening);
    }
  if (decision->op == C3_OP_READ)
    return decision->cause == C3_CAUSE_RULE && decision->scope != C3_SCOPE_ABSOLUTE
               ? word (C3_REMEDY_GRANT_READ, path, plan)
               : word_own (decision, path, plan);

  /* Past the rule or the lease, the change must also be in a writable place. */
  g_autofree char *lifting = word_own (decision, path, plan);
  const C3Remedy grant = c3_remedy_for_place (plan, decision->op, decision->file, C3_FILE_REGULAR);
  g_autofree char *place = grant.argument;
  g_autofree char *opening = word (grant.kind, place, plan);
  if (lifting == NULL || opening == NULL)
    return NULL;
  if (c3_places_find (plan->writable, decision->file) != NULL
      && !c3_plan_is_client_code (plan, decision->file))
    return g_steal_pointer (&lifting);
  /* An approval ends with its run, and a flag needs a new one. */
  return kind == C3_REMEDY_APPROVE ? g_strdup_printf (_ ("%s, and approve the request of that run"), opening)
                                   : g_strdup_printf (_ ("%s, after %s"), opening, lifting);
}
