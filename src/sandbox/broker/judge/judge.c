#include "sandbox/broker/judge/judge.h"

#include "base/os/program.h"
#include "base/path.h"
#include "gate/lease-glance.h"
#include "sandbox/broker/judge/copy-cache.h"
#include "sandbox/broker/judge/freshness.h"
#include "sandbox/broker/trap/threads.h"
#include "sandbox/plan/narrowest.h"

#include <errno.h>
#include <string.h>

#define MAX_REMEMBERED_RECORDS 4096

struct C3Judge
{
  const C3RunContext *context;
  C3RunFacts facts;
  C3Freshness *freshness;
  C3CopyCache *copies;
  C3LeaseGlance *leases;
  GStrv programs;
  char *own_state; /* ~/.c3, resolved. */

  GMutex mutex;
  C3Policy *policy;
  C3PolicyAge policy_age;
  C3Op last_refused_op; /* What the gate's thread has last listed and logged. */
  char *last_refused_file;
  guint64 n_refused;

  /* Only the gate's thread touches these. */
  C3Executor *executor;
  C3Gate *gate;
  C3PolicyAge gate_age;
  GHashTable *recorded;
};

typedef struct
{
  C3Judge *judge;
  const C3Query *queries;
  guint n_queries;
  gboolean is_allowed;
  C3Hold *hold;
} GateCall;

typedef struct
{
  C3Judge *judge;
  const C3Decision *refusal;
} Note;

C3Judge *
c3_judge_new (const C3RunContext *context, C3Clones *clones, C3Ledger *ledger, GError **error)
{
  C3Executor *executor = c3_executor_new (error);
  if (executor == NULL)
    return NULL;
  C3Judge *self = g_new0 (C3Judge, 1);
  self->context = context;
  self->facts = (C3RunFacts){ context->plan,
                              context->provenance,
                              clones,
                              c3_removals_new (context->plan, context->provenance),
                              c3_checked_out_new (context),
                              ledger };
  self->freshness = c3_freshness_new ();
  self->copies = c3_copy_cache_new (context->plan);
  self->leases = c3_lease_glance_new ();
  self->programs = c3_programs_list ();
  g_autoptr (C3View) view = c3_view_new ("/", context->plan->home);
  g_autoptr (C3Names) state = c3_view_resolve (view, context->plan->home, C3_STATE_FOLDER);
  self->own_state = g_strdup (state->real);
  self->executor = executor;
  self->recorded = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

void
c3_judge_free (C3Judge *self)
{
  if (self == NULL)
    return;
  c3_executor_free (self->executor);
  c3_gate_free (self->gate);
  c3_policy_free (self->policy);
  c3_freshness_free (self->freshness);
  c3_copy_cache_free (self->copies);
  c3_checked_out_free (self->facts.checked_out);
  c3_removals_free (self->facts.removals);
  c3_lease_glance_free (self->leases);
  g_hash_table_unref (self->recorded);
  g_free (self->last_refused_file);
  g_free (self->own_state);
  g_strfreev (self->programs);
  g_free (self);
}

const C3RunFacts *
c3_judge_get_facts (const C3Judge *self)
{
  return &self->facts;
}

void
c3_judge_forget_tree (C3Judge *self)
{
  c3_freshness_spoil (self->freshness);
}

guint64
c3_judge_count_refused (const C3Judge *self)
{
  return self->n_refused;
}

/* On the gate's thread. */

static void
refresh_gate (C3Judge *self, const C3Query *queries, guint n_queries)
{
  if (c3_freshness_check (self->freshness, &self->gate_age, queries, n_queries))
    return;
  c3_gate_free (self->gate);
  self->gate_age = c3_freshness_begin (self->freshness);
  self->gate = c3_gate_new (self->context->caller);
  c3_gate_use_glance (self->gate, self->leases);
  c3_freshness_end (self->freshness, &self->gate_age, c3_gate_get_policy (self->gate));
}

/* It starts afresh when full, so that a flood hides no later refusal from the log. */
static gboolean
is_unrecorded (C3Judge *self, C3Verdict verdict, const char *path)
{
  if (g_hash_table_size (self->recorded) == MAX_REMEMBERED_RECORDS)
    g_hash_table_remove_all (self->recorded);
  return g_hash_table_add (self->recorded, g_strdup_printf ("%d%s", verdict, path));
}

static void
count_refusal (C3Judge *self, C3Op op, const char *file)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  g_free (self->last_refused_file);
  self->last_refused_file = g_strdup (file);
  self->last_refused_op = op;
  self->n_refused++;
}

/* If the log cannot be written, the run's own record says so at the end. */
static void
record_once (C3Judge *self, const C3Decision *decision)
{
  if (is_unrecorded (self, decision->verdict, c3_decision_get_resource (decision)))
    c3_gate_record_decision (self->gate, decision, NULL);
}

static void
report (C3Judge *self, const GPtrArray *decisions, C3Verdict outcome, C3Hold *hold)
{
  for (guint i = 0; i < decisions->len; i++)
    {
      const C3Decision *decision = decisions->pdata[i];
      const gboolean is_refusal = outcome != C3_VERDICT_ALLOW;
      if (decision->verdict != outcome || (!is_refusal && decision->lifted == NULL))
        continue;
      record_once (self, decision);
      if (is_refusal)
        {
          c3_refusals_add (self->context->refusals, decision, C3_ASKER_PROGRAM);
          c3_hold_note (hold, decision);
          count_refusal (self, decision->op, c3_decision_get_resource (decision));
          return;
        }
    }
}

static gboolean
wants_copy (const C3Judge *self, const C3Query *query, const C3Decision *decision)
{
  return query->copy != NULL && c3_copy_cache_serves (self->copies, query->trap, decision);
}

static gboolean
make_copy (C3Judge *self, const C3Query *query, C3Decision *decision)
{
  g_autoptr (GError) error = NULL;
  if ((*query->copy = c3_copy_cache_make (self->copies, query->target, &decision->mask, &error)) < 0)
    {
      decision->mask_failure = error != NULL ? g_strdup (error->message) : NULL;
      return FALSE;
    }
  decision->effect = C3_EFFECT_MASKED;
  /* A tool that logs in with a stand-in fails without a word from c3. */
  const C3Kit *kit = c3_remedy_find_kit (self->context->plan, decision);
  if (kit != NULL && !c3_plan_has_kit (self->context->plan, kit))
    c3_refusals_add (self->context->refusals, decision, C3_ASKER_PROGRAM);
  if (is_unrecorded (self, C3_VERDICT_ALLOW, decision->file))
    c3_gate_record_decision (self->gate, decision, NULL);
  return TRUE;
}

static void
ask_gate (gpointer data)
{
  GateCall *call = data;
  C3Judge *self = call->judge;
  g_autoptr (GPtrArray) decisions = g_ptr_array_new_with_free_func ((GDestroyNotify) c3_decision_free);
  for (guint i = 0; i < call->n_queries; i++)
    {
      const C3Query *query = &call->queries[i];
      refresh_gate (self, call->queries, i == 0 ? call->n_queries : 0);
      g_ptr_array_add (decisions, c3_query_decide (query, c3_gate_get_policy (self->gate), &self->facts));
      if (query->span == C3_SPAN_TRANSFER)
        self->gate_age = (C3PolicyAge){ 0 };
    }
  if (wants_copy (self, call->queries, decisions->pdata[0])
      && make_copy (self, call->queries, decisions->pdata[0]))
    return;
  if (c3_hold_begin (call->hold, self->gate, decisions))
    return;
  g_autoptr (C3Answer) answer = c3_gate_settle (self->gate, decisions);
  report (self, decisions, answer->verdict, call->hold);
  call->is_allowed = answer->verdict == C3_VERDICT_ALLOW;
}

static void
take_note (gpointer data)
{
  const Note *note = data;
  C3Judge *self = note->judge;
  count_refusal (self, C3_OP_READ, NULL);
  c3_refusals_add (self->context->refusals, note->refusal, C3_ASKER_PROGRAM);
  refresh_gate (self, NULL, 0);
  record_once (self, note->refusal);
}

void
c3_judge_note (C3Judge *self, C3Decision *refusal, C3Hold *hold)
{
  c3_hold_note (hold, refusal);
  c3_executor_run (self->executor, take_note, &(Note){ self, refusal });
  c3_decision_free (refusal);
}

/* On a worker, under the mutex. */

static void
refresh_policy (C3Judge *self, const C3Query *queries, guint n_queries)
{
  if (c3_freshness_check (self->freshness, &self->policy_age, queries, n_queries))
    return;
  /* A worker's own working directory moves about. */
  const char *cwd = self->context->caller->cwd;
  cwd = cwd != NULL && cwd[0] == '/' ? cwd : self->context->plan->cwd;
  c3_policy_free (self->policy);
  self->policy_age = c3_freshness_begin (self->freshness);
  self->policy = c3_policy_new (
      &(C3PolicyOptions){ .cwd = cwd,
                          .programs = (const char *const *) self->programs,
                          .former_configs = g_atomic_pointer_get (self->context->caller->former_configs) });
  c3_freshness_end (self->freshness, &self->policy_age, self->policy);
}

/* A program that tries the same door again and again need not go to the gate's thread each time, while no
 * builtin is listed as off: nothing else can lift a denial. */
static gboolean
repeats_refusal (C3Judge *self, const C3Decision *decision, C3Hold *hold)
{
  if (decision->verdict != C3_VERDICT_DENY || decision->cause != C3_CAUSE_RULE
      || c3_policy_get_global (self->policy)->switches->len > 0)
    return FALSE;
  if (decision->op != self->last_refused_op || g_strcmp0 (decision->file, self->last_refused_file) != 0)
    return FALSE;
  c3_refusals_add (self->context->refusals, decision, C3_ASKER_PROGRAM);
  c3_hold_note (hold, decision);
  self->n_refused++;
  return TRUE;
}

/* Likewise. */
static gboolean
finds_copy (C3Judge *self, const C3Query *query, const C3Decision *decision)
{
  return c3_policy_get_global (self->policy)->switches->len == 0
         && (*query->copy = c3_copy_cache_find (self->copies, query->target, &decision->mask)) >= 0;
}

/* C3_VERDICT_ASK sends the call to the gate's thread. */
static C3Verdict
settle_here (C3Judge *self, const C3Query *queries, guint n_queries, C3Hold *hold)
{
  /* A folder may hold projects with leases of their own. */
  for (guint i = 0; i < n_queries; i++)
    if (queries[i].span >= C3_SPAN_TREE)
      return C3_VERDICT_ASK;

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = c3_lock_eagerly (&self->mutex);
  refresh_policy (self, queries, n_queries);
  for (guint i = 0; i < n_queries; i++)
    {
      g_autoptr (C3Decision) decision = c3_query_decide (&queries[i], self->policy, &self->facts);
      /* It may have been read half written. */
      if (decision->cause == C3_CAUSE_CONFIG)
        c3_freshness_spoil (self->freshness);
      if (wants_copy (self, &queries[i], decision))
        return finds_copy (self, &queries[i], decision) ? C3_VERDICT_DENY : C3_VERDICT_ASK;
      if (decision->verdict != C3_VERDICT_ALLOW)
        return repeats_refusal (self, decision, hold) ? C3_VERDICT_DENY : C3_VERDICT_ASK;
      if (c3_gate_may_hold_back (self->leases, self->policy, decision)
          || !c3_saver_save_quickly (self->context->caller->saver, self->policy, decision))
        return C3_VERDICT_ASK;
    }
  return C3_VERDICT_ALLOW;
}

static int
ask (C3Judge *self, const C3Query *queries, guint n_queries, C3Hold *hold)
{
  const C3Verdict verdict = settle_here (self, queries, n_queries, hold);
  GateCall call = { self, queries, n_queries, verdict == C3_VERDICT_ALLOW, .hold = hold };
  if (verdict == C3_VERDICT_ASK)
    c3_executor_run (self->executor, ask_gate, &call);
  return call.is_allowed ? 0 : -EACCES;
}

int
c3_judge_ask (C3Judge *self, const C3Query *queries, guint n_queries, C3Hold *hold)
{
  int status = ask (self, queries, n_queries, hold);
  for (guint i = 0; status == 0 && i < n_queries; i++)
    {
      /* Even with home writable and that builtin off. */
      const char *path = queries[i].target->names.real;
      if (queries[i].op != C3_OP_READ && c3_path_below (self->own_state, path) != NULL)
        {
          c3_judge_note (self, c3_decision_new_outside (queries[i].op, path, (C3Remedy){ C3_REMEDY_NONE }),
                         hold);
          return -EACCES;
        }
      /* That is as good as reading all that its rules deny. */
      g_autofree char *project = c3_query_find_unruled (&queries[i], self->context->plan);
      const C3Target target = c3_target_from_name (project, C3_FILE_FOLDER);
      if (project != NULL)
        status = ask (self, &(C3Query){ &target, C3_OP_READ, C3_SPAN_TREE, .skips_builtins = TRUE }, 1, hold);
    }
  return status;
}

static gboolean
refuses (C3Judge *self, const C3Query *query)
{
  g_autoptr (C3Decision) decision = c3_query_decide (query, self->policy, &self->facts);
  return decision->verdict != C3_VERDICT_ALLOW;
}

gboolean
c3_judge_would_refuse (C3Judge *self, const C3Query *query)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = c3_lock_eagerly (&self->mutex);
  refresh_policy (self, query, 1);
  return refuses (self, query);
}

char *
c3_judge_find_rule (C3Judge *self, const C3Query *query)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = c3_lock_eagerly (&self->mutex);
  refresh_policy (self, query, 1);
  g_autoptr (C3Decision) decision = c3_query_decide (query, self->policy, &self->facts);
  return g_steal_pointer (&decision->rule);
}

C3GitName
c3_judge_parse_git_name (C3Judge *self, const char *real)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = c3_lock_eagerly (&self->mutex);
  refresh_policy (self, NULL, 0);
  return c3_policy_parse_git_name (self->policy, real);
}

gboolean
c3_judge_guards_repository (C3Judge *self, const char *git_folder)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  c3_freshness_spoil (self->freshness);
  refresh_policy (self, NULL, 0);

  g_autofree char *config = c3_path_join (git_folder, "config");
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (self->policy), "/", config);
  const C3Target target = { .names = *names };
  return strcmp (names->real, config) == 0 && refuses (self, &(C3Query){ &target, C3_OP_WRITE });
}
