/* The stage that keeps two agents from writing one file. */
#include "gate/leasing.h"

#include "base/identity.h"
#include "base/text.h"
#include "gate/gate-private.h"
#include "stores/leases/refusal.h"
#include "stores/leases/turns.h"

static C3Holder *
make_holder (const C3Gate *self)
{
  g_autofree char *identity = c3_identity_of_hook (self->caller.session);
  return c3_holder_new (identity, self->caller.client != NULL ? self->caller.client : "");
}

static const char *
get_home (C3Gate *self)
{
  return c3_view_get_home (c3_policy_get_view (self->policy))->real;
}

static void
add_target (C3Gate *self, GArray *batch, const C3Root *root, C3LeaseTarget *target)
{
  if (c3_leases_check_enabled (self->policy, root, NULL) == C3_LEASES_SOUND)
    c3_lease_batch_add (batch, root, target);
  else
    c3_lease_target_clear (target);
}

static void
add_write (C3Gate *self, GArray *batch, C3Decision *decision, gboolean takes)
{
  /* A copy's destination is a tree too, but it lists each file that it overwrites. */
  const gboolean with_contents =
      decision->op == C3_OP_DELETE || (decision->op == C3_OP_WRITE && decision->tree != NULL);
  /* The decision about a folder may name just the one file in it that a rule matched. */
  const char *file = with_contents && decision->tree != NULL ? decision->tree : decision->file;
  C3LeaseTarget target = { .with_contents = with_contents, .takes = takes, .data = decision };
  const C3Root *root = c3_lease_locate (self->policy, file, &target);
  if (root != NULL)
    add_target (self, batch, root, &target);

  g_autoptr (GPtrArray) nested = with_contents ? c3_policy_list_roots_below (self->policy, file) : NULL;
  for (guint i = 0; nested != NULL && i < nested->len; i++)
    if (((const C3Root *) nested->pdata[i])->has_state)
      add_target (self, batch, nested->pdata[i],
                  &(C3LeaseTarget){ g_strdup (""), g_strdup (""), .with_contents = TRUE, .data = decision });
}

/* Takes @finding, which names the holders. */
static void
refuse (const C3LeaseTarget *target, C3LeaseObstacle obstacle, char *finding)
{
  static const C3RemedyKind remedies[] = {
    [C3_OBSTACLE_HELD] = C3_REMEDY_RELEASE_LEASE,
    [C3_OBSTACLE_STALE] = C3_REMEDY_LIST_LEASES,
    [C3_OBSTACLE_UNAVAILABLE] = C3_REMEDY_SWEEP_LEASES,
  };
  C3Decision *decision = target->data;
  c3_decision_overrule (decision, C3_VERDICT_DENY, C3_CAUSE_LEASE);
  decision->obstacle = obstacle;
  decision->remedy.kind = remedies[obstacle];
  decision->finding = finding;
}

static gboolean
open_or_refuse (GArray *batch, C3StoreMode mode)
{
  g_autoptr (GError) error = NULL;
  if (c3_lease_batch_open (batch, mode, &error))
    return TRUE;
  const C3LeasePart *part = &g_array_index (batch, C3LeasePart, 0);
  while (part->store != NULL)
    part++;
  refuse (&g_array_index (part->targets, C3LeaseTarget, 0), C3_OBSTACLE_UNAVAILABLE,
          c3_lease_refusal_unavailable (error));
  return FALSE;
}

static gboolean
is_known_to_be_clear (const C3Gate *self, const GArray *batch)
{
  for (guint i = 0; self->glance != NULL && i < batch->len; i++)
    {
      const C3LeasePart *part = &g_array_index (batch, C3LeasePart, i);
      for (guint j = 0; j < part->targets->len; j++)
        if (!c3_lease_glance_is_clear (self->glance, part->root->path,
                                       &g_array_index (part->targets, C3LeaseTarget, j)))
          return FALSE;
    }
  return self->glance != NULL;
}

static gboolean
has_losses (GArray *batch, C3Holder *holder)
{
  g_autoptr (GArray) losses = c3_lease_batch_find (batch, c3_lease_table_find_losses, holder);
  return losses->len > 0;
}

static gboolean
refuse_stale_or_held (GArray *batch, C3Holder *holder)
{
  g_autoptr (GArray) losses = c3_lease_batch_find (batch, c3_lease_table_find_losses, holder);
  g_autoptr (GArray) conflicts = c3_lease_batch_find (batch, c3_lease_table_find_conflicts, holder);
  if (losses->len > 0)
    refuse (g_array_index (losses, C3LeaseMatch, 0).target, C3_OBSTACLE_STALE,
            c3_lease_refusal_stale (losses, conflicts));
  else if (conflicts->len > 0)
    refuse (g_array_index (conflicts, C3LeaseMatch, 0).target, C3_OBSTACLE_HELD,
            c3_lease_refusal_held (conflicts));
  c3_lease_forget_losses (losses);
  return losses->len > 0 || conflicts->len > 0;
}

static void
take (C3Gate *self, const C3LeasePart *part, C3Holder *holder, C3Answer *answer)
{
  const C3LeaseTerms terms = {
    .ttl = c3_policy_get_setting (self->policy, part->root, C3_SETTING_LOCKS_TTL_S) * 1000,
    .intent = "editing",
    .ends_with_turn = TRUE,
  };
  const gint64 fencing = part->table->fencing;
  g_ptr_array_unref (c3_lease_table_grant (part->table, holder, part->targets, &terms));
  g_autoptr (GError) error = NULL;
  if (part->table->fencing != fencing && !c3_turn_note (get_home (self), holder, part->root->path, &error))
    c3_answer_warn (answer, error->message);
}

void
c3_gate_apply_leases (C3Gate *self, const GPtrArray *decisions, C3Answer *answer)
{
  /* Also while the user is being asked, as no later event says that the write went ahead. */
  const gboolean takes = self->caller.leasing == C3_LEASING_TAKE
                         && (answer->verdict == C3_VERDICT_ALLOW || self->caller.can_ask);
  g_autoptr (GArray) batch = c3_lease_batch_new ();
  for (guint i = 0; i < decisions->len; i++)
    {
      C3Decision *decision = decisions->pdata[i];
      if (decision->op != C3_OP_READ && decision->file != NULL)
        add_write (self, batch, decision, takes && !decision->takes_no_lease);
    }
  if (batch->len == 0 || (!takes && is_known_to_be_clear (self, batch))
      || !open_or_refuse (batch, takes ? C3_STORE_WRITE : C3_STORE_READ))
    return;

  g_autoptr (C3Holder) holder = make_holder (self);
  for (guint i = 0; self->glance != NULL && i < batch->len; i++)
    c3_lease_glance_note (self->glance, &g_array_index (batch, C3LeasePart, i), holder);
  if (!takes && has_losses (batch, holder) && !open_or_refuse (batch, C3_STORE_WRITE))
    return;
  const gboolean is_refused = refuse_stale_or_held (batch, holder);
  for (guint i = 0; takes && !is_refused && i < batch->len; i++)
    take (self, &g_array_index (batch, C3LeasePart, i), holder, answer);

  g_autoptr (GError) error = NULL;
  if (!c3_lease_batch_save (batch, &error))
    c3_answer_warn (answer, error->message);
}

static gboolean
release_in (const char *root, C3Holder *holder, C3StoreMode mode, GError **error)
{
  g_autoptr (C3LeaseStore) store = c3_lease_store_open (root, mode, error);
  if (store == NULL)
    return FALSE;
  c3_lease_table_end_turn (c3_lease_store_get_table (store), holder);
  /* Most turns hold nothing, and so need no lock. */
  if (mode == C3_STORE_READ && c3_lease_store_get_table (store)->changed)
    return release_in (root, holder, C3_STORE_WRITE, error);
  return c3_lease_store_save (store, error);
}

gboolean
c3_gate_release_turn (C3Gate *self, GError **error)
{
  g_autoptr (C3Holder) holder = make_holder (self);
  g_autoptr (GPtrArray) roots = c3_turn_list (get_home (self), holder);
  /* Its MCP server notes its leases under another name. */
  const C3Root *here = c3_leases_find_home (c3_policy_get_project (self->policy));
  if (c3_leases_check_enabled (self->policy, here, NULL) == C3_LEASES_SOUND
      && !c3_texts_contain (roots, here->path))
    g_ptr_array_add (roots, g_strdup (here->path));

  gboolean released = TRUE;
  for (guint i = 0; i < roots->len; i++)
    released &= release_in (roots->pdata[i], holder, C3_STORE_READ, released ? error : NULL);
  if (released)
    c3_turn_forget (get_home (self), holder);
  return released;
}

char *
c3_gate_run_locks (C3Gate *self, const C3LocksRequest *request, GError **error)
{
  if (c3_gate_is_remote (self))
    {
      g_autofree char *json = c3_locks_request_format (request);
      return c3_gate_forward_locks (self, json, error);
    }
  g_autoptr (C3Holder) holder = make_holder (self);
  return c3_locks_serve (self->policy, holder, request, error);
}

char *
c3_gate_serve_locks (C3Gate *self, JsonNode *request, GError **error)
{
  g_auto (C3LocksRequest) parsed = { 0 };
  return c3_locks_request_parse (request, &parsed, error) ? c3_gate_run_locks (self, &parsed, error) : NULL;
}
