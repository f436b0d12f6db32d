#include "sandbox/launch/refusals.h"

struct C3Refusals
{
  GMutex mutex;
  GPtrArray *list;
  GHashTable *known; /* "op what" to its entry in the list. */
  guint64 n_unlisted;
};

static void
free_refusal (C3Refusal *self)
{
  g_free (self->op);
  g_free (self->what);
  g_free (self->remedy);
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
c3_refusals_add (C3Refusals *self, const char *op, const char *what, const char *remedy)
{
  g_autofree char *key = g_strconcat (op, " ", what, NULL);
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
  *refusal = (C3Refusal){ g_strdup (op), g_strdup (what), g_strdup (remedy), 1 };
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
