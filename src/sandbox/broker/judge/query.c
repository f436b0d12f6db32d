#include "sandbox/broker/judge/query.h"

#include "base/path.h"
#include "sandbox/broker/judge/invocation.h"
#include "sandbox/broker/judge/packaged.h"
#include "sandbox/broker/judge/vendored.h"
#include "sandbox/plan/remedy.h"

#include <errno.h>
#include <string.h>

typedef struct
{
  const C3Query *query;
  const C3Plan *plan;
  C3Clones *clones;
  const C3RunFacts *facts;
  gboolean trusts;     /* The query's proposal. */
  const char *removed; /* The nested repository that the caller is deleting, or NULL. */
} Asking;

static guint
count_components (const char *path)
{
  guint count = 0;
  for (; (path = strchr (path, '/')) != NULL; path++)
    count += path[1] != '\0';
  return count;
}

/* A nested repository is deleted file by file, and so are a worktree's and a submodule's records, unless
 * the run works in that one. */
static gboolean
is_removable (const Asking *self, const char *name, C3GitName git)
{
  const char *own = self->plan->git_folder;
  const char *rest = own != NULL ? c3_path_below (own, self->query->target->names.real) : NULL;
  if (rest != NULL && !g_str_has_prefix (rest, "modules/") && !g_str_has_prefix (rest, "worktrees/"))
    return FALSE;
  const gboolean is_nested = c3_path_below (self->plan->project, name) != NULL
                             && git.depth > count_components (self->plan->project) + 1;
  return is_nested || git.in_module || git.in_worktree || c3_clones_count_below (self->clones, name) > 0;
}

static gboolean
waives_git (const Asking *self, const char *name, C3Op op)
{
  const C3GitName git = c3_git_name_parse_at (name, name);
  switch (self->query->git)
    {
    case C3_GIT_RULE_NARROW:
      return git.part == C3_GIT_DATA || (op == C3_OP_DELETE && is_removable (self, name, git));
    case C3_GIT_RULE_VETTED:
      return git.part != C3_GIT_CODE;
    case C3_GIT_RULE_CARRIED:
      return git.depth > count_components (self->query->target->names.real);
    case C3_GIT_RULE_UNCHANGED:
      return TRUE;
    default:
      return FALSE;
    }
}

static gboolean
waives_env (const Asking *self, const char *name, C3Op op)
{
  if (self->removed != NULL
      && (c3_removals_is_public (self->facts->removals, name)
          || c3_vendored_is_own_file (self->facts->provenance, name)))
    return TRUE;
  if (!c3_is_vendored (name))
    return FALSE;
  const C3Place *opened = c3_places_find (self->plan->opened, name);
  struct stat info;
  return lstat (name, &info) != 0 ? op == C3_OP_CREATE
                                  : (opened != NULL && opened->kind == C3_PLACE_TRACKED)
                                        || c3_vendored_is_own_file (self->facts->provenance, name);
}

static gboolean
is_env_builtin (const C3Rule *rule)
{
  return rule->builtin != NULL && strcmp (rule->text, C3_ENV_BUILTIN) == 0;
}

/* Git's history shows such a file anyway. Only a .env file is opened to all programs for that. */
static gboolean
was_checked_out (const Asking *self, const C3Rule *rule, const char *file)
{
  static const char *const searches[] = { "grep", NULL };
  C3CheckedOut *files = self->facts->checked_out;
  const C3Trap *trap = self->query->trap;
  if (self->query->span != C3_SPAN_FILE || is_env_builtin (rule) || trap == NULL)
    return self->query->span == C3_SPAN_FILE && is_env_builtin (rule) && c3_checked_out_has (files, file);
  g_auto (C3Invocation) invocation = c3_invocation_read (trap->thread, self->plan);
  return invocation.git_command != NULL && !c3_invocation_is_git (&invocation, searches)
         && (c3_checked_out_has (files, file) || c3_checked_out_is_in_index (files, file));
}

/* A folder that the run has made in /tmp is like TMPDIR, but for the files in it that it has not made. */
static gboolean
is_scratch (const Asking *self, const char *name)
{
  const C3Place *shared = c3_places_find (self->plan->shared, name);
  const char *end = shared != NULL ? strchr (c3_path_below (shared->path, name), '/') : NULL;
  g_autofree char *folder = end != NULL ? g_strndup (name, end - name) : NULL;
  struct stat info;
  return c3_plan_is_scratch (self->plan, name)
         || (folder != NULL && c3_ledger_has_made (self->facts->ledger, folder)
             && (lstat (name, &info) != 0 ? errno == ENOENT
                                          : c3_ledger_has_made (self->facts->ledger, name)));
}

static gboolean
waives (const C3Rule *rule, const char *name, C3Op op, gpointer data)
{
  const Asking *self = data;
  if (op == C3_OP_READ)
    {
      /* A file that is open is open by all its names. */
      const char *file = self->query->span == C3_SPAN_FILE ? self->query->target->names.real : name;
      if (c3_places_find (self->plan->opened, file) != NULL || c3_clones_is_own_file (self->clones, file))
        return TRUE;
      if (was_checked_out (self, rule, file))
        return TRUE;
    }
  const C3Proposal *proposal = self->query->proposal;
  if (proposal != NULL && ((self->trusts && proposal->worktree == NULL) || is_env_builtin (rule)))
    return TRUE;
  if (rule->scope != C3_SCOPE_BUILTIN || self->query->skips_builtins)
    return rule->scope == C3_SCOPE_BUILTIN;

  if (is_scratch (self, name) || c3_plan_exempts_kit (self->plan, rule, op)
      || c3_plan_exempts_client (self->plan, rule, name, op))
    return TRUE;
  if (is_env_builtin (rule))
    return waives_env (self, name, op);
  if (strcmp (rule->text, C3_STATE_BUILTIN) == 0)
    return self->query->span == C3_SPAN_FILE
           && c3_packaged_may_change (self->plan, self->facts->provenance, name);
  return strcmp (rule->text, C3_GIT_BUILTIN) == 0 && waives_git (self, name, op);
}

static guint
find_ceiling (const char *name, gpointer data)
{
  const Asking *self = data;
  const C3Query *query = self->query;
  const char *whole = self->trusts ? query->proposal->worktree : self->removed;
  if (whole != NULL && c3_path_below (whole, name) != NULL)
    return count_components (whole);
  int below = c3_clones_count_below (self->clones, name);

  /* A clone that is moved is a clone still, but a folder that is moved out of one is not. */
  const char *rest = query->source != NULL ? c3_path_below (query->target->names.real, name) : NULL;
  if (below < 0 && rest != NULL)
    {
      g_autofree char *old_name = c3_path_normalize (query->source->names.real, rest);
      below = c3_clones_count_below (self->clones, old_name);
      if (below > (int) (count_components (name) - count_components (query->target->names.real)))
        return 0;
    }
  return below > 0 ? count_components (name) - below : 0;
}

/* A checkout or a copy makes the file before it has the content, and the run could as well remove it. */
static gboolean
excuses (const char *config_file, gpointer data)
{
  const Asking *self = data;
  return c3_clones_count_below (self->clones, config_file) > 0 || is_scratch (self, config_file)
         || c3_packaged_may_change (self->plan, self->facts->provenance, config_file);
}

/* For a second look without the ceiling, which shows each rule that a clone has set aside. */
static gboolean
note_protected (const C3Rule *rule, const char *name, C3Op op, gpointer data)
{
  const Asking *self = data;
  if (!waives (rule, name, op, data) && strcmp (rule->text, C3_GIT_BUILTIN) != 0)
    c3_clones_note_protected (self->clones, name, rule->text);
  return TRUE;
}

static C3Decision *
decide (const C3Query *self, const C3Names *names, C3Policy *policy)
{
  const C3TreeOptions whole = { .deadline = G_MAXINT64, .max_entries = C3_MOVE_MAX_ENTRIES };
  switch (self->span)
    {
    case C3_SPAN_LINK:
      return c3_policy_decide_link (policy, names, NULL);
    case C3_SPAN_TREE:
      return c3_policy_decide_tree (policy, names, self->op, &whole);
    case C3_SPAN_TRANSFER:
      /* A rename replaces what is there, where a copy would go into it. */
      c3_view_assume_link (c3_policy_get_view (policy), names->real, NULL);
      return c3_policy_decide_transfer (policy, &self->source->names, names, &whole);
    default:
      return self->makes_folder ? c3_policy_decide_folder (policy, names, NULL)
                                : c3_policy_decide_alone (policy, names, self->op);
    }
}

char *
c3_query_find_unruled (const C3Query *self, const C3Plan *plan)
{
  static const char *const markers[] = { "/.git", "/" C3_STATE_FOLDER, "/" C3_CONFIG_FILE,
                                         "/" C3_AGENT_LOCK };
  const C3Names *names = &self->target->names;
  const gboolean replaces =
      self->op != C3_OP_READ && names->type != C3_FILE_MISSING && names->type != C3_FILE_FOLDER;
  for (gsize i = 0; (replaces || self->op == C3_OP_DELETE) && i < G_N_ELEMENTS (markers); i++)
    if (g_str_has_suffix (names->real, markers[i]) && !c3_config_is_foreign_lock (names->real))
      {
        g_autofree char *folder =
            g_strndup (names->real, MAX (strlen (names->real) - strlen (markers[i]), 1));
        return c3_path_below (folder, plan->project) == NULL ? g_steal_pointer (&folder) : NULL;
      }
  return NULL;
}

/* No approval opens it, so that a client's housekeeping raises no request. Clients set the mode of their
 * folders at each start, which changes nothing in them. */
static gboolean
changes_client_code (const C3Query *self, const C3Plan *plan, C3Verdict verdict)
{
  const C3Names *names = &self->target->names;
  const gboolean sets_mode = self->op == C3_OP_WRITE && self->span == C3_SPAN_FILE
                             && names->type == C3_FILE_FOLDER && verdict == C3_VERDICT_ALLOW;
  return self->op != C3_OP_READ && verdict != C3_VERDICT_DENY && !sets_mode
         && c3_plan_is_client_code (plan, names->real);
}

/* A nested repository takes its protected files with it, but not its secrets. Takes @refusal. */
static C3Decision *
reconsider_removal (Asking *self, C3Policy *policy, C3Decision *refusal)
{
  const C3Query *query = self->query;
  const C3Names *names = &query->target->names;
  g_autofree char *removed = c3_removals_find (self->facts->removals, names->real, query->trap->thread);
  if (removed == NULL)
    return refusal;
  self->removed = removed;
  g_autoptr (C3Decision) reading = c3_policy_decide_alone (policy, names, C3_OP_READ);
  const gboolean holds_secret = reading->verdict != C3_VERDICT_ALLOW && names->type != C3_FILE_FOLDER;
  C3Decision *decision = holds_secret ? c3_decision_copy (refusal) : decide (query, names, policy);
  self->removed = NULL;
  c3_decision_free (refusal);
  return decision;
}

/* A person can allow what a trusted commit could. */
static void
turn_into_question (Asking *self, C3Policy *policy, C3Decision *refusal)
{
  self->trusts = TRUE;
  g_autoptr (C3Decision) trusting = decide (self->query, &self->query->target->names, policy);
  if (trusting->verdict != C3_VERDICT_ALLOW)
    return;
  refusal->verdict = C3_VERDICT_ASK;
  refusal->kind = C3_KIND_CONFIRM;
  refusal->alternative = C3_ALTERNATIVE_NONE;
  refusal->order = g_strdup (self->query->proposal->question);
}

C3Decision *
c3_query_decide (const C3Query *self, C3Policy *policy, const C3RunFacts *facts)
{
  const C3Plan *plan = facts->plan;
  C3Clones *clones = facts->clones;
  Asking asking = { self, plan, clones, facts, self->proposal != NULL && self->proposal->is_trusted };
  c3_policy_set_exemptions (
      policy,
      &(C3Exemptions){ .waives = waives, .ceiling = find_ceiling, .excuses = excuses, .data = &asking });
  C3Decision *decision = decide (self, &self->target->names, policy);
  if (decision->verdict != C3_VERDICT_ALLOW && self->op == C3_OP_DELETE && self->trap != NULL)
    decision = reconsider_removal (&asking, policy, decision);
  if (decision->cause == C3_CAUSE_RULE && self->proposal != NULL && !asking.trusts)
    turn_into_question (&asking, policy, decision);
  if (decision->verdict != C3_VERDICT_DENY && (self->op == C3_OP_CREATE || self->op == C3_OP_WRITE)
      && (c3_clones_count_below (clones, self->target->names.real) > 0
          || (self->source != NULL && c3_clones_touch (clones, self->source->names.real))))
    {
      c3_policy_set_exemptions (
          policy, &(C3Exemptions){ .waives = note_protected, .excuses = excuses, .data = &asking });
      c3_decision_free (decide (self, &self->target->names, policy));
    }
  c3_policy_set_exemptions (policy, NULL);
  if (decision->verdict == C3_VERDICT_ASK && c3_decision_changes_file (decision) && decision->file != NULL
      && c3_places_find (plan->writable, self->target->names.real) == NULL)
    {
      g_autoptr (C3Decision) question = decision;
      return c3_decision_new_unanswerable (plan, question);
    }
  if (!changes_client_code (self, plan, decision->verdict))
    return decision;
  c3_decision_free (decision);
  const C3Names *names = &self->target->names;
  return c3_decision_new_outside (self->op, names->real,
                                  c3_remedy_for_place (plan, self->op, names->real, names->type));
}
