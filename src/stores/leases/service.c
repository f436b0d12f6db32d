#include "stores/leases/service.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "stores/leases/refusal.h"

typedef struct
{
  C3Policy *policy;
  C3Holder *holder;
  const C3LocksRequest *request;
  GArray *batch;
  char *refusal;
  char *note;
  GString *locks; /* The inside of a JSON array, as is the next. */
  GString *conflicts;
} Call;

static void
clear_call (Call *self)
{
  g_array_unref (self->batch);
  g_free (self->refusal);
  g_free (self->note);
  g_string_free (self->locks, TRUE);
  g_string_free (self->conflicts, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Call, clear_call)

static void
report (Call *call, const C3LeasePart *part, const GPtrArray *leases)
{
  for (guint i = 0; i < leases->len; i++)
    c3_lease_add_to_json (leases->pdata[i], &part->table->now, call->locks);
}

static C3LeaseTerms
choose_terms (const Call *call, const C3LeasePart *part)
{
  const gint64 asked = call->request->ttl_s;
  const gint64 ttl_s =
      asked > 0 ? asked : c3_policy_get_setting (call->policy, part->root, C3_SETTING_LOCKS_TTL_S);
  return (C3LeaseTerms){ .ttl = ttl_s * 1000, .may_shorten = asked > 0, .intent = call->request->intent };
}

/* The holder's leases at or below the part's targets, or all of them when it has none. Sets *@missing to a
 * target that has none. */
static GPtrArray *
list_own (const Call *call, const C3LeasePart *part, const C3LeaseTarget **missing)
{
  GPtrArray *own = c3_lease_table_list (part->table, call->holder);
  if (part->targets->len == 0)
    return own;
  g_autoptr (GPtrArray) all = own;
  g_autoptr (GHashTable) met = g_hash_table_new (g_str_hash, g_str_equal);
  for (guint i = 0; i < part->targets->len; i++)
    g_hash_table_insert (met, g_array_index (part->targets, C3LeaseTarget, i).key, NULL);

  GPtrArray *named = g_ptr_array_new ();
  for (guint i = 0; i < all->len; i++)
    {
      g_autoptr (GString) key = g_string_new (((const C3Lease *) all->pdata[i])->key);
      gboolean is_named = FALSE;
      do
        if (g_hash_table_contains (met, key->str))
          is_named = !g_hash_table_insert (met, key->str, named);
      while (c3_lease_key_go_up (key));
      if (is_named)
        g_ptr_array_add (named, all->pdata[i]);
    }
  for (guint i = 0; i < part->targets->len; i++)
    if (g_hash_table_lookup (met, g_array_index (part->targets, C3LeaseTarget, i).key) == NULL)
      *missing = &g_array_index (part->targets, C3LeaseTarget, i);
  return named;
}

static gboolean
refuse_held (Call *call, const C3LeasePart *part)
{
  g_autoptr (GArray) conflicts = c3_lease_table_find_conflicts (part->table, call->holder, part->targets);
  for (guint i = 0; i < conflicts->len; i++)
    c3_lease_add_to_json (g_array_index (conflicts, C3LeaseMatch, i).lease, &part->table->now,
                          call->conflicts);
  call->refusal = conflicts->len > 0 ? c3_lease_refusal_held (conflicts) : NULL;
  return call->refusal != NULL;
}

static void
list (Call *call, const C3LeasePart *part)
{
  g_autoptr (GPtrArray) leases = c3_lease_table_list (part->table, NULL);
  report (call, part, leases);
}

static void
acquire (Call *call, const C3LeasePart *part)
{
  if (refuse_held (call, part))
    return;
  g_autoptr (GArray) losses = c3_lease_table_find_losses (part->table, call->holder, part->targets);
  if (losses->len > 0 && call->note == NULL)
    call->note = g_strdup (_ ("You lost an earlier lease on these files, so they may have changed. Read the "
                              "files again before you write them."));
  c3_lease_forget_losses (losses);

  const C3LeaseTerms terms = choose_terms (call, part);
  g_autoptr (GPtrArray) granted = c3_lease_table_grant (part->table, call->holder, part->targets, &terms);
  report (call, part, granted);
}

static void
renew (Call *call, const C3LeasePart *part)
{
  const C3LeaseTarget *missing = NULL;
  g_autoptr (GPtrArray) own = list_own (call, part, &missing);
  if (missing != NULL && !refuse_held (call, part))
    call->refusal = c3_lease_refusal_not_held (missing->path, NULL, &part->table->now);
  const C3LeaseTerms terms = choose_terms (call, part);
  for (guint i = 0; i < own->len; i++)
    c3_lease_table_extend (part->table, own->pdata[i], &terms);
  report (call, part, own);
}

/* Releasing what nobody holds succeeds, so that a clean-up can be repeated. */
static void
release (Call *call, const C3LeasePart *part)
{
  const C3LeaseTarget *missing = NULL;
  g_autoptr (GPtrArray) own = list_own (call, part, &missing);
  if (missing != NULL && refuse_held (call, part))
    return;
  for (guint i = 0; i < own->len; i++)
    c3_lease_table_end (part->table, own->pdata[i], C3_LEASE_GONE);
  report (call, part, own);
}

static void
verify (Call *call, const C3LeasePart *part)
{
  const C3LeaseTarget *target = &g_array_index (part->targets, C3LeaseTarget, 0);
  g_autoptr (GPtrArray) leases = c3_lease_table_list (part->table, NULL);
  const C3Lease *current = NULL;
  for (guint i = 0; i < leases->len && (current == NULL || current->token != call->request->token); i++)
    if (c3_path_below (((const C3Lease *) leases->pdata[i])->key, target->key) != NULL)
      current = leases->pdata[i];

  const gboolean is_valid = current != NULL && current->token == call->request->token;
  if (current != NULL)
    c3_lease_add_to_json (current, &part->table->now, is_valid ? call->locks : call->conflicts);
  if (!is_valid)
    call->refusal = c3_lease_refusal_not_held (target->path, current, &part->table->now);
}

static void
sweep (Call *call, const C3LeasePart *part)
{
  g_autoptr (GPtrArray) lapsed = c3_lease_table_sweep (part->table);
  report (call, part, lapsed);
  if (c3_lease_store_get_set_aside (part->store) != NULL)
    call->note = g_strdup_printf (_ ("The damaged lease file is kept as %s. Every lease in it has ended."),
                                  c3_lease_store_get_set_aside (part->store));
}

static const struct
{
  void (*apply) (Call *call, const C3LeasePart *part);
  C3StoreMode mode;
  guint min_paths;
  guint max_paths;
} actions[] = {
  [C3_LOCKS_LIST] = { list, C3_STORE_READ, 0, 0 },
  [C3_LOCKS_ACQUIRE] = { acquire, C3_STORE_WRITE, 1, G_MAXUINT },
  [C3_LOCKS_RENEW] = { renew, C3_STORE_WRITE, 0, G_MAXUINT },
  [C3_LOCKS_RELEASE] = { release, C3_STORE_WRITE, 0, G_MAXUINT },
  [C3_LOCKS_VERIFY] = { verify, C3_STORE_READ, 1, 1 },
  [C3_LOCKS_SWEEP] = { sweep, C3_STORE_REPAIR, 0, 0 },
};

static gboolean
check_request (const C3LocksRequest *request, GError **error)
{
  const guint n_paths = g_strv_length (request->paths);
  if (n_paths < actions[request->action].min_paths)
    return c3_fail (error, C3_ERROR_INVALID, _ ("Name a path."));
  if (n_paths > actions[request->action].max_paths)
    return c3_fail (error, C3_ERROR_INVALID, _ ("There are too many paths for this action."));
  if (request->action == C3_LOCKS_VERIFY && request->token < 0)
    return c3_fail (error, C3_ERROR_INVALID, _ ("Give the token that you got when you acquired the lease."));
  if (request->ttl_s > C3_LEASE_MAX_TTL_S)
    return c3_fail (error, C3_ERROR_LIMIT, _ ("A lease lasts at most 365 days."));
  if (request->intent != NULL && strlen (request->intent) > C3_LEASE_MAX_INTENT)
    return c3_fail (error, C3_ERROR_LIMIT, _ ("The intent is longer than the limit of %d bytes."),
                    C3_LEASE_MAX_INTENT);
  return TRUE;
}

static gboolean
gather (Call *call, GError **error)
{
  for (char **path = call->request->paths; *path != NULL; path++)
    if (!c3_locks_add_typed (call->policy, *path, call->batch, error))
      return FALSE;
  const C3Root *project = c3_policy_get_project (call->policy);
  if (call->batch->len == 0
      && c3_leases_check_enabled (call->policy, project, &call->note) == C3_LEASES_SOUND)
    c3_lease_batch_add (call->batch, c3_leases_find_home (project), NULL);
  return TRUE;
}

/* A file that may not be written is never reported as held. One that asks can be leased, and still asks. */
static gboolean
consult_policy (Call *call, GError **error)
{
  g_autoptr (C3Decision) strictest = NULL;
  for (guint i = 0; call->request->action == C3_LOCKS_ACQUIRE && i < call->batch->len; i++)
    {
      const C3LeasePart *part = &g_array_index (call->batch, C3LeasePart, i);
      for (guint j = 0; j < part->targets->len; j++)
        {
          g_autofree char *file =
              c3_path_join (part->root->path, g_array_index (part->targets, C3LeaseTarget, j).path);
          c3_decision_keep_stricter (&strictest, c3_policy_check (call->policy, file, C3_OP_WRITE));
        }
    }
  /* As typed too, for a rule may name the link. */
  for (char **path = call->request->paths; strictest != NULL && *path != NULL; path++)
    c3_decision_keep_stricter (&strictest, c3_policy_check (call->policy, *path, C3_OP_WRITE));

  if (strictest == NULL || strictest->verdict != C3_VERDICT_DENY)
    return TRUE;
  g_autofree char *reason = c3_policy_word (call->policy, strictest);
  if (strictest->cause == C3_CAUSE_CONFIG)
    return c3_fail (error, C3_ERROR_INVALID, "%s", reason);
  call->refusal = g_steal_pointer (&reason);
  return TRUE;
}

/* Nothing is saved until every part has agreed. */
static void
carry_out (Call *call)
{
  g_autoptr (GError) error = NULL;
  const C3StoreMode mode = actions[call->request->action].mode;
  if (c3_lease_batch_open (call->batch, mode, &error))
    for (guint i = 0; i < call->batch->len && call->refusal == NULL; i++)
      actions[call->request->action].apply (call, &g_array_index (call->batch, C3LeasePart, i));
  if (error == NULL && call->refusal == NULL)
    c3_lease_batch_save (call->batch, &error);
  if (error != NULL)
    call->refusal = c3_lease_refusal_unavailable (error);
}

static void
add_array (GString *out, const char *key, const GString *elements)
{
  c3_json_begin_array (out, key);
  g_string_append (out, elements->str);
  c3_json_end_array (out);
}

static char *
format_reply (const Call *call)
{
  const C3Root *project = c3_policy_get_project (call->policy);
  const C3Root *home = call->batch->len > 0 ? g_array_index (call->batch, C3LeasePart, 0).root : project;
  GString *out = g_string_new (NULL);
  c3_json_begin_object (out, NULL);
  c3_json_add_boolean (out, "ok", call->refusal == NULL);
  c3_json_add_boolean (out, "enabled", call->batch->len > 0);
  c3_json_add_string (out, "root", home->path);
  c3_json_add_string (out, "session_id", c3_holder_get_session (call->holder));
  if (call->refusal != NULL)
    {
      c3_json_add_string (out, "reason", call->refusal);
      add_array (out, "conflicts", call->conflicts);
    }
  else
    {
      add_array (out, "locks", call->locks);
      c3_json_add_string (out, "note", call->note);
    }
  c3_json_end_object (out);
  return g_string_free (out, FALSE);
}

char *
c3_locks_serve (C3Policy *policy, C3Holder *holder, const C3LocksRequest *request, GError **error)
{
  const C3Config *corrupt = c3_policy_find_corrupt (policy);
  if (corrupt != NULL)
    {
      c3_fail (error, C3_ERROR_INVALID, "%s", corrupt->problem);
      return NULL;
    }
  g_auto (Call) call = {
    .policy = policy,
    .holder = holder,
    .request = request,
    .batch = c3_lease_batch_new (),
    .locks = g_string_new (NULL),
    .conflicts = g_string_new (NULL),
  };
  if (!check_request (request, error) || !gather (&call, error) || !consult_policy (&call, error))
    return NULL;
  if (call.refusal == NULL)
    carry_out (&call);
  return format_reply (&call);
}
