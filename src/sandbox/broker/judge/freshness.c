#include "sandbox/broker/judge/freshness.h"

#include "base/clock.h"
#include "base/path.h"

#define LIFETIME_US G_USEC_PER_SEC
/* A policy of many rules lives this many times as long as it took to load. */
#define LIFETIME_PER_LOAD 50
#define LOOK_INTERVAL_US 1000

struct C3Freshness
{
  guint generation; /* Atomic. */

  GMutex mutex;
  GHashTable *configs; /* The working directory's config files, present or not, to their guint64 stamps. */
  gint64 next_look;
};

C3Freshness *
c3_freshness_new (void)
{
  C3Freshness *self = g_new0 (C3Freshness, 1);
  self->configs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return self;
}

void
c3_freshness_free (C3Freshness *self)
{
  g_hash_table_unref (self->configs);
  g_free (self);
}

guint64
c3_file_stamp (const char *path)
{
  struct stat info;
  if (stat (path, &info) != 0)
    return 0;
  const guint64 parts[] = { info.st_ino, info.st_size, info.st_ctim.tv_sec, info.st_ctim.tv_nsec };
  guint64 stamp = 0;
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    stamp = (stamp + parts[i]) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  return stamp | 1;
}

void
c3_freshness_spoil (C3Freshness *self)
{
  g_atomic_int_inc (&self->generation);
}

static void
look_at_configs (C3Freshness *self, gint64 now)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  if (now < self->next_look)
    return;
  self->next_look = now + LOOK_INTERVAL_US;

  GHashTableIter iter;
  g_hash_table_iter_init (&iter, self->configs);
  for (gpointer file, known; g_hash_table_iter_next (&iter, &file, &known);)
    {
      const guint64 stamp = c3_file_stamp (file);
      if (stamp != *(guint64 *) known)
        c3_freshness_spoil (self);
      *(guint64 *) known = stamp;
    }
}

/* The policy looks for the hard links to secrets only once, and making a link changes the file's ctime. */
static gboolean
may_have_new_name (const C3Query *query, const C3PolicyAge *age)
{
  const struct stat *info = &query->target->info;
  return query->op != C3_OP_DELETE && S_ISREG (info->st_mode) && info->st_nlink > 1
         && c3_time_to_us (&info->st_ctim) + C3_TICK_US >= age->made_at;
}

gboolean
c3_freshness_check (C3Freshness *self, const C3PolicyAge *age, const C3Query *queries, guint n_queries)
{
  for (guint i = 0; i < n_queries; i++)
    if (queries[i].span >= C3_SPAN_TREE || may_have_new_name (&queries[i], age))
      return FALSE;
  const gint64 now = g_get_monotonic_time ();
  look_at_configs (self, now);
  return now < age->expires_at && age->generation == (guint) g_atomic_int_get (&self->generation);
}

C3PolicyAge
c3_freshness_begin (C3Freshness *self)
{
  return (C3PolicyAge){ g_atomic_int_get (&self->generation), g_get_real_time (), g_get_monotonic_time () };
}

/* Takes @file. */
static void
watch (C3Freshness *self, char *file)
{
  if (g_hash_table_contains (self->configs, file))
    {
      g_free (file);
      return;
    }
  const guint64 stamp = c3_file_stamp (file);
  g_hash_table_insert (self->configs, file, g_memdup2 (&stamp, sizeof stamp));
}

void
c3_freshness_end (C3Freshness *self, C3PolicyAge *age, C3Policy *policy)
{
  const gint64 load_time = g_get_monotonic_time () - age->expires_at;
  age->expires_at += MAX (LIFETIME_US, LIFETIME_PER_LOAD * load_time);

  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  /* Each time, as a config may have come to extend another file. */
  g_autoptr (GArray) sources = c3_policy_list_sources (policy, NULL);
  for (guint i = 1; i < sources->len; i++)
    watch (self, g_strdup (g_array_index (sources, C3Source, i).config->file));
  watch (self, g_strdup (C3_SYSTEM_CONFIG));
  watch (self, g_strdup (c3_policy_get_global (policy)->file));
  for (const C3Root *root = c3_policy_get_project (policy); root != NULL; root = root->parent)
    {
      watch (self, c3_path_join (root->path, C3_CONFIG_FILE));
      watch (self, c3_path_join (root->path, C3_AGENT_LOCK));
    }
}
