#include "policy/labels.h"

#include "policy/policy-private.h"

static gboolean
config_labels (const C3Config *config, C3Label label, const C3Key *key, const C3Anchors *anchors)
{
  const GPtrArray *globs = config->labels[label];
  for (guint i = 0; globs != NULL && i < globs->len; i++)
    if (c3_glob_match (globs->pdata[i], key, anchors, 0) >= 0)
      return TRUE;
  return FALSE;
}

static gboolean
name_has_label (C3Policy *self, const char *name, C3Label label)
{
  const C3Subject subject = c3_policy_subject (self, name, C3_OP_READ);
  c3_policy_gather_roots (self, subject.root);
  const C3Base homes[] = { c3_base_of (self->homes[0], subject.key),
                           c3_base_of (self->homes[1], subject.key) };
  for (guint i = 0; i < self->path_roots->len; i++)
    {
      const C3Root *root = self->path_roots->pdata[i];
      const C3Base base = c3_base_of (root->key, subject.key);
      C3Anchors anchors = { &base, 1, homes, G_N_ELEMENTS (homes) };
      for (guint j = 0; j < self->everywhere->len; j++)
        if (config_labels (self->everywhere->pdata[j], label, subject.key, &anchors))
          return TRUE;
      anchors.floor = &base;
      for (guint j = 0; j < root->configs->len; j++)
        if (config_labels (root->configs->pdata[j], label, subject.key, &anchors))
          return TRUE;
    }
  return FALSE;
}

gboolean
c3_policy_labels_name (C3Policy *self, const char *name)
{
  for (C3Label label = 0; label < C3_N_LABELS; label++)
    if (name_has_label (self, name, label))
      return TRUE;
  return FALSE;
}

void
c3_policy_collect_labelled_folders (C3Policy *self, GHashTable *folders)
{
  g_autoptr (GArray) sources = c3_policy_gather_sources (self, NULL);
  for (guint i = 0; i < sources->len; i++)
    for (C3Label label = 0; label < C3_N_LABELS; label++)
      {
        const GPtrArray *globs = g_array_index (sources, C3Source, i).config->labels[label];
        for (guint j = 0; globs != NULL && j < globs->len; j++)
          c3_glob_collect_folders (globs->pdata[j], folders);
      }
}

gboolean
c3_policy_has_label (C3Policy *self, const char *path, C3Label label)
{
  g_autoptr (C3Names) names = c3_view_resolve (self->view, "/", path);
  g_autoptr (GPtrArray) spellings = c3_policy_spell (self, names, C3_OP_READ);
  for (guint i = 0; i < spellings->len; i++)
    if (name_has_label (self, spellings->pdata[i], label))
      return TRUE;
  return FALSE;
}
