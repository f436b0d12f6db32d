#include "sandbox/launch/refusals.h"

struct C3Refusals
{
  GMutex mutex;
  GPtrArray *list;
  GHashTable *known; /* Action and resource to the entry in the list. */
  guint64 n_unlisted;
};

static void
free_refusal (C3Refusal *self)
{
  c3_decision_free (self->decision);
  g_free (self);
}

C3Refusals *
c3_refusals_new (void)
{
  C3Refusals *self = g_new0 (C3Refusals, 1);
  g_mutex_init (&self->mutex);
  self->list = g_ptr_array_new_with_free_func ((GDestroyNotify) free_refusal);
  self->known = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

void
c3_refusals_free (C3Refusals *self)
{
  if (self == NULL)
    return;
  g_hash_table_unref (self->known);
  g_ptr_array_unref (self->list);
  g_mutex_clear (&self->mutex);
  g_free (self);
}

gboolean
c3_refusals_add (C3Refusals *self, const C3Decision *decision, C3Asker asker)
{
  g_autofree char *key =
      g_strconcat (c3_decision_get_action (decision), " ", c3_decision_get_resource (decision), NULL);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  C3Refusal *refusal = g_hash_table_lookup (self->known, key);
  if (refusal != NULL)
    {
      refusal->count++;
      return FALSE;
    }
  if (self->list->len >= C3_MAX_REFUSALS)
    {
      self->n_unlisted++;
      return FALSE;
    }

  refusal = g_new (C3Refusal, 1);
  *refusal = (C3Refusal){ c3_decision_copy (decision), asker, 1 };
  g_ptr_array_add (self->list, refusal);
  g_hash_table_insert (self->known, g_steal_pointer (&key), refusal);
  return TRUE;
}

const GPtrArray *
c3_refusals_list (const C3Refusals *self)
{
  return self->list;
}

guint64
c3_refusals_count_unlisted (const C3Refusals *self)
{
  return self->n_unlisted;
}
