#include "stores/leases/table.h"

#define LOSS_MEMORY_MS ((gint64) 24 * 3600 * 1000)
#define MOST_LOSSES 1000
#define SMALLEST_EXTENSION_MS 1000 /* A burst of edits need not save the table each time. */

static guint
hash_process (gconstpointer process)
{
  return (guint) ((const C3Process *) process)->pid;
}

static gboolean
is_same_process (gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, sizeof (C3Process)) == 0;
}

C3LeaseTable *
c3_lease_table_new (const C3Moment *now)
{
  C3LeaseTable *self = g_new0 (C3LeaseTable, 1);
  self->now = *now;
  self->leases = g_ptr_array_new_with_free_func (g_free);
  self->strings = g_string_chunk_new (4096);
  self->foreign = g_string_new (NULL);
  self->ended = g_hash_table_new (hash_process, is_same_process);
  return self;
}

void
c3_lease_table_free (C3LeaseTable *self)
{
  if (self == NULL)
    return;
  g_hash_table_unref (self->ended);
  g_ptr_array_unref (self->leases);
  g_string_chunk_free (self->strings);
  g_string_free (self->foreign, TRUE);
  if (self->text != NULL)
    g_string_free (self->text, TRUE);
  g_free (self);
}

void
c3_lease_target_clear (C3LeaseTarget *self)
{
  g_free (self->key);
  g_free (self->path);
}

GArray *
c3_lease_targets_new (void)
{
  GArray *targets = g_array_new (FALSE, FALSE, sizeof (C3LeaseTarget));
  g_array_set_clear_func (targets, (GDestroyNotify) c3_lease_target_clear);
  return targets;
}

static void
mark_changed (C3LeaseTable *self, C3Lease *lease)
{
  lease->text = NULL;
  self->changed = TRUE;
}

/* A lapse is no change by itself, as every reader comes to the same finding. */
static void
set_fate (const C3LeaseTable *self, C3Lease *lease, C3LeaseFate fate)
{
  lease->fate = fate;
  lease->expires_at = self->now.wall;
  lease->text = NULL;
}

void
c3_lease_table_end (C3LeaseTable *self, C3Lease *lease, C3LeaseFate fate)
{
  set_fate (self, lease, fate);
  self->changed = TRUE;
}

static gboolean
has_holder_ended (C3LeaseTable *self, C3Lease *lease)
{
  if (lease->process.pid == 0 || !c3_lease_is_of_pid_space (lease, &self->now.pid_space))
    return FALSE;
  gpointer ended = NULL;
  if (!g_hash_table_lookup_extended (self->ended, &lease->process, NULL, &ended))
    {
      ended = c3_process_has_ended (lease->process) ? lease : NULL;
      g_hash_table_insert (self->ended, &lease->process, ended);
    }
  return ended != NULL;
}

/* Asks the system about the holder, so it is kept for the leases that matter to the call. */
static gboolean
is_in_force (C3LeaseTable *self, C3Lease *lease)
{
  if (lease->fate == C3_LEASE_HELD
      && (c3_lease_get_time_left (lease, &self->now) == 0 || has_holder_ended (self, lease)))
    set_fate (self, lease, C3_LEASE_LAPSED);
  return lease->fate == C3_LEASE_HELD;
}

static gboolean
is_own (C3LeaseTable *self, C3Holder *holder, const C3Lease *lease)
{
  return c3_holder_owns (holder, lease, &self->now.pid_space);
}

gboolean
c3_lease_key_go_up (GString *key)
{
  const gboolean has_parent = key->len > 0;
  const char *slash = strrchr (key->str, '/');
  g_string_truncate (key, slash != NULL ? slash - key->str : 0);
  return has_parent;
}

/* C3LeaseMatch for each lease of any fate that overlaps a target, in one pass over each list. */
static GArray *
find_overlaps (C3LeaseTable *self, const GArray *targets)
{
  g_autoptr (GHashTable) at_or_above = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) trees = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GString) key = g_string_new (NULL);
  for (guint i = 0; i < targets->len; i++)
    {
      C3LeaseTarget *target = &g_array_index (targets, C3LeaseTarget, i);
      if (target->with_contents)
        g_hash_table_insert (trees, target->key, target);
      g_string_assign (key, target->key);
      while (g_hash_table_insert (at_or_above, g_strdup (key->str), target) && c3_lease_key_go_up (key))
        continue;
    }

  GArray *matches = g_array_new (FALSE, FALSE, sizeof (C3LeaseMatch));
  for (guint i = 0; i < self->leases->len; i++)
    {
      C3LeaseMatch match = { self, self->leases->pdata[i] };
      match.target = g_hash_table_lookup (at_or_above, match.lease->key);
      if (g_hash_table_size (trees) > 0)
        for (g_string_assign (key, match.lease->key); match.target == NULL && c3_lease_key_go_up (key);)
          match.target = g_hash_table_lookup (trees, key->str);
      if (match.target != NULL)
        g_array_append_val (matches, match);
    }
  return matches;
}

typedef gboolean (*Keeps) (C3LeaseTable *self, C3Holder *holder, C3Lease *lease);

static GArray *
find_matches (C3LeaseTable *self, C3Holder *holder, const GArray *targets, Keeps keeps)
{
  GArray *matches = find_overlaps (self, targets);
  guint kept = 0;
  for (guint i = 0; i < matches->len; i++)
    if (keeps (self, holder, g_array_index (matches, C3LeaseMatch, i).lease))
      g_array_index (matches, C3LeaseMatch, kept++) = g_array_index (matches, C3LeaseMatch, i);
  return g_array_set_size (matches, kept);
}

static gboolean
is_conflict (C3LeaseTable *self, C3Holder *holder, C3Lease *lease)
{
  return !is_own (self, holder, lease) && is_in_force (self, lease);
}

GArray *
c3_lease_table_find_conflicts (C3LeaseTable *self, C3Holder *holder, const GArray *targets)
{
  return find_matches (self, holder, targets, is_conflict);
}

static gboolean
is_loss (C3LeaseTable *self, C3Holder *holder, C3Lease *lease)
{
  return (lease->fate == C3_LEASE_FORCED || lease->fate == C3_LEASE_TAKEN_OVER)
         && self->now.wall - lease->expires_at < LOSS_MEMORY_MS && is_own (self, holder, lease);
}

GArray *
c3_lease_table_find_losses (C3LeaseTable *self, C3Holder *holder, const GArray *targets)
{
  return find_matches (self, holder, targets, is_loss);
}

void
c3_lease_forget_losses (const GArray *losses)
{
  for (guint i = 0; i < losses->len; i++)
    {
      const C3LeaseMatch *loss = &g_array_index (losses, C3LeaseMatch, i);
      c3_lease_table_end (loss->table, loss->lease, C3_LEASE_GONE);
    }
}

static int
compare_keys (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(const C3Lease *const *) a)->key, (*(const C3Lease *const *) b)->key);
}

static GPtrArray *
sorted (GPtrArray *leases)
{
  g_ptr_array_sort (leases, compare_keys);
  return leases;
}

GPtrArray *
c3_lease_table_list (C3LeaseTable *self, C3Holder *holder)
{
  GPtrArray *found = g_ptr_array_new ();
  for (guint i = 0; i < self->leases->len; i++)
    if ((holder == NULL || is_own (self, holder, self->leases->pdata[i]))
        && is_in_force (self, self->leases->pdata[i]))
      g_ptr_array_add (found, self->leases->pdata[i]);
  return sorted (found);
}

GPtrArray *
c3_lease_table_sweep (C3LeaseTable *self)
{
  GPtrArray *lapsed = g_ptr_array_new ();
  for (guint i = 0; i < self->leases->len; i++)
    {
      C3Lease *lease = self->leases->pdata[i];
      if (lease->fate == C3_LEASE_HELD && !is_in_force (self, lease))
        g_ptr_array_add (lapsed, lease);
    }
  self->changed |= lapsed->len > 0;
  return sorted (lapsed);
}

static void
set_term (C3LeaseTable *self, C3Lease *lease, gint64 ttl)
{
  if (strcmp (lease->boot, self->now.pid_space.boot) != 0)
    lease->pid_namespace = 0; /* Its process belongs to the other boot. */
  lease->boot = self->now.pid_space.boot;
  lease->acquired_at = MIN (lease->acquired_at, self->now.wall);
  lease->expires_at = self->now.wall + ttl;
  lease->expires_uptime = self->now.uptime + ttl;
  mark_changed (self, lease);
}

void
c3_lease_table_extend (C3LeaseTable *self, C3Lease *lease, const C3LeaseTerms *terms)
{
  const gint64 gain = terms->ttl - c3_lease_get_time_left (lease, &self->now);
  if (terms->may_shorten || gain > (terms->ends_with_turn ? MIN (SMALLEST_EXTENSION_MS, terms->ttl / 10) : 0))
    set_term (self, lease, terms->ttl);
  /* An edit does not undo what its holder has asked for by name. */
  if (terms->ends_with_turn)
    return;
  lease->ends_with_turn = FALSE;
  if (terms->intent != NULL)
    lease->intent = g_string_chunk_insert_const (self->strings, terms->intent);
  mark_changed (self, lease);
}

static C3Lease *
add_lease (C3LeaseTable *self, C3Holder *holder, const C3LeaseTarget *target, const C3LeaseTerms *terms)
{
  const gint64 token = ++self->fencing;
  g_autofree char *id =
      g_strdup_printf ("%" G_GINT64_MODIFIER "x-%" G_GINT64_MODIFIER "x", self->now.wall, token);
  C3Lease *lease = g_new (C3Lease, 1);
  *lease = (C3Lease){
    .key = g_string_chunk_insert (self->strings, target->key),
    .path = g_string_chunk_insert (self->strings, target->path),
    .agent = g_string_chunk_insert_const (self->strings, c3_holder_get_agent (holder)),
    .session = g_string_chunk_insert_const (self->strings, c3_holder_get_session (holder)),
    .intent = g_string_chunk_insert_const (self->strings, terms->intent != NULL ? terms->intent : ""),
    .id = g_string_chunk_insert (self->strings, id),
    .token = token,
    .acquired_at = self->now.wall,
    .ends_with_turn = terms->ends_with_turn,
    .boot = self->now.pid_space.boot,
    .pid_namespace = self->now.pid_space.pid_namespace,
    .process = c3_holder_get_process (holder, &self->now.pid_space),
  };
  set_term (self, lease, terms->ttl);
  g_ptr_array_add (self->leases, lease);
  return lease;
}

/* Settles the lapsed leases that @targets overlap. Returns the holder's own that are in force, by key. */
static GHashTable *
take_over (C3LeaseTable *self, C3Holder *holder, const GArray *targets)
{
  GHashTable *own = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GArray) overlaps = find_overlaps (self, targets);
  for (guint i = 0; i < overlaps->len; i++)
    {
      const C3LeaseMatch *match = &g_array_index (overlaps, C3LeaseMatch, i);
      if (is_in_force (self, match->lease))
        g_hash_table_insert (own, (gpointer) match->lease->key, match->lease);
      else if (match->lease->fate == C3_LEASE_LAPSED && !is_own (self, holder, match->lease))
        c3_lease_table_end (self, match->lease, C3_LEASE_TAKEN_OVER);
      else if (match->lease->fate == C3_LEASE_LAPSED && strcmp (match->lease->key, match->target->key) == 0)
        c3_lease_table_end (self, match->lease, C3_LEASE_GONE);
    }
  return own;
}

static int
compare_targets (gconstpointer a, gconstpointer b)
{
  return strcmp (((const C3LeaseTarget *) a)->key, ((const C3LeaseTarget *) b)->key);
}

GPtrArray *
c3_lease_table_grant (C3LeaseTable *self, C3Holder *holder, const GArray *targets, const C3LeaseTerms *terms)
{
  g_autoptr (GArray) taken = g_array_new (FALSE, FALSE, sizeof (C3LeaseTarget));
  for (guint i = 0; i < targets->len; i++)
    if (g_array_index (targets, C3LeaseTarget, i).takes)
      g_array_append_val (taken, g_array_index (targets, C3LeaseTarget, i));
  g_array_sort (taken, compare_targets);

  g_autoptr (GHashTable) own = take_over (self, holder, taken);
  GPtrArray *granted = g_ptr_array_new ();
  for (guint i = 0; i < taken->len; i++)
    {
      const C3LeaseTarget *target = &g_array_index (taken, C3LeaseTarget, i);
      if (i > 0 && compare_targets (target - 1, target) == 0)
        continue;
      C3Lease *lease = g_hash_table_lookup (own, target->key);
      if (lease != NULL)
        c3_lease_table_extend (self, lease, terms);
      g_ptr_array_add (granted, lease != NULL ? lease : add_lease (self, holder, target, terms));
    }
  return granted;
}

void
c3_lease_table_end_turn (C3LeaseTable *self, C3Holder *holder)
{
  for (guint i = 0; i < self->leases->len; i++)
    {
      C3Lease *lease = self->leases->pdata[i];
      if (lease->ends_with_turn && lease->fate <= C3_LEASE_LAPSED && is_own (self, holder, lease))
        c3_lease_table_end (self, lease, C3_LEASE_GONE);
    }
}

void
c3_lease_table_tidy (C3LeaseTable *self)
{
  guint n_losses = 0;
  for (guint i = self->leases->len; i-- > 0;)
    {
      C3Lease *lease = self->leases->pdata[i];
      if (lease->fate == C3_LEASE_HELD && c3_lease_get_time_left (lease, &self->now) == 0)
        set_fate (self, lease, C3_LEASE_LAPSED);
      if (lease->fate != C3_LEASE_HELD && lease->fate != C3_LEASE_GONE
          && (self->now.wall - lease->expires_at >= LOSS_MEMORY_MS || ++n_losses > MOST_LOSSES))
        lease->fate = C3_LEASE_GONE;
    }
}
