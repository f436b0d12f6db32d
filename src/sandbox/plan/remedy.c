#include "sandbox/plan/remedy.h"

#include "base/i18n.h"
#include "base/path.h"
#include "base/text.h"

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
word (C3RemedyKind kind, const char *argument)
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
  g_autofree char *quoted = argument != NULL ? c3_text_shell_word (argument) : NULL;
  if (kind == C3_REMEDY_GRANT_NEW_FILE)
    return g_strdup_printf (_ ("--write %s, after touch %s"), quoted, quoted);
  return starts[kind] != NULL ? g_strjoin (" ", starts[kind], quoted, NULL) : NULL;
}

static char *
word_own (const C3Decision *decision, const char *path)
{
  const C3RemedyKind kind = decision->remedy.kind;
  if (kind == C3_REMEDY_REMOVE_RULE || kind == C3_REMEDY_DISABLE_BUILTIN)
    return word_rule_change (decision);
  return word (kind, kind == C3_REMEDY_APPROVE         ? decision->approval.request
                     : kind == C3_REMEDY_RELEASE_LEASE ? path
                                                       : decision->remedy.argument);
}

char *
c3_remedy_word_for_hook (const C3Decision *decision, const C3Plan *plan)
{
  if (decision->cause == C3_CAUSE_RULE && c3_decision_is_of_private_key (decision, plan))
    return NULL;
  /* The agent was told the particulars, and may long have gone on. */
  if (decision->cause == C3_CAUSE_LEASE)
    return word (C3_REMEDY_LIST_LEASES, NULL);
  return decision->cause == C3_CAUSE_APPROVAL ? g_strdup ("c3 requests list") : word_own (decision, NULL);
}

/* @kit is one that the run lacks, or NULL. */
static char *
word_read (const C3Decision *decision, const char *path, const C3Kit *kit, const C3Plan *plan)
{
  if (decision->cause != C3_CAUSE_RULE || decision->scope == C3_SCOPE_ABSOLUTE)
    return word_own (decision, path);
  g_autofree char *opening =
      kit != NULL ? g_strconcat ("--with ", kit->name, NULL) : word (C3_REMEDY_GRANT_READ, path);
  const gboolean needs_no_secret = kit != NULL && kit->risk < C3_RISK_SECRET;
  return decision->effect == C3_EFFECT_MASK && !plan->masks && plan->may_mask && !needs_no_secret
             ? g_strdup_printf (_ ("--mask for a copy without its secrets, or %s"), opening)
             : g_steal_pointer (&opening);
}

/* A key is used through its agent. */
static char *
word_private_key (const C3Kit *kit, const C3Plan *plan)
{
  if (kit == NULL || kit->socket_variable == NULL)
    return kit != NULL && !c3_plan_has_kit (plan, kit) ? g_strconcat ("--with ", kit->name, NULL) : NULL;
  return c3_plan_has_kit (plan, kit)
             ? g_strdup (_ ("give the key to your SSH agent with ssh-add, outside the run"))
             : g_strdup_printf (_ ("--with %s, once your SSH agent holds the key"), kit->name);
}

/* Past the rule or the lease, the change must also be in a writable place. */
static char *
word_change (const C3Decision *decision, const char *path, const C3Plan *plan)
{
  g_autofree char *lifting = word_own (decision, path);
  if (c3_places_find (plan->writable, decision->file) != NULL
      && !c3_plan_is_client_code (plan, decision->file))
    return g_steal_pointer (&lifting);
  const C3Remedy grant = c3_remedy_for_place (plan, decision->op, decision->file, C3_FILE_REGULAR);
  g_autofree char *place = grant.argument;
  g_autofree char *opening = word (grant.kind, place);
  return lifting != NULL && opening != NULL ? g_strdup_printf (_ ("%s, after %s"), opening, lifting) : NULL;
}

char *
c3_remedy_word_for_program (const C3Decision *decision, const C3Plan *plan)
{
  const C3Kit *kit = c3_remedy_find_kit (plan, decision);
  if (c3_decision_is_of_private_key (decision, plan))
    return word_private_key (kit, plan);
  /* The kit's copy is there to keep a run from the tool's own folder, and from GnuPG's full socket. */
  if (kit != NULL && kit->folder_variable != NULL && c3_plan_has_kit (plan, kit)
      && decision->cause == C3_CAUSE_SANDBOX)
    return NULL;
  kit = kit != NULL && !c3_plan_has_kit (plan, kit) ? kit : NULL;
  if (kit != NULL && (decision->file == NULL || decision->op != C3_OP_READ))
    return g_strconcat ("--with ", kit->name, NULL);

  const C3RemedyKind kind = decision->remedy.kind;
  if (decision->file == NULL || decision->cause == C3_CAUSE_SANDBOX || kind == C3_REMEDY_MEND_CONFIG
      || kind == C3_REMEDY_SWEEP_LEASES)
    {
      /* An approval ends with its run, and a flag needs a new one. */
      g_autofree char *own = word_own (decision, NULL);
      return own != NULL && decision->cause == C3_CAUSE_SANDBOX && decision->rule != NULL
                 ? g_strdup_printf (_ ("%s, and approve the request of that run"), own)
                 : g_steal_pointer (&own);
    }

  const char *relative = c3_path_below (plan->cwd, decision->file);
  const char *path = relative != NULL && *relative != '\0' && *relative != '-' ? relative : decision->file;
  return decision->op == C3_OP_READ ? word_read (decision, path, kit, plan)
                                    : word_change (decision, path, plan);
}
