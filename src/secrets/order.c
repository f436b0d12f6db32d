#include "secrets/order.h"

#define ORDER_TYPE "(yaayaayayb)"

void
c3_order_clear (C3Order *self)
{
  g_clear_pointer (&self->paths, g_strfreev);
  g_clear_pointer (&self->words, g_strfreev);
  g_clear_pointer (&self->cwd, g_free);
}

GBytes *
c3_order_pack (const C3Order *self)
{
  const char *const none[] = { NULL };
  g_autoptr (GVariant) variant = g_variant_ref_sink (g_variant_new (
      "(y^aay^aay^ayb)", self->kind, self->paths != NULL ? (const char *const *) self->paths : none,
      self->words != NULL ? (const char *const *) self->words : none, self->cwd != NULL ? self->cwd : "/",
      self->json));
  return g_variant_get_data_as_bytes (variant);
}

gboolean
c3_order_unpack (C3Order *self, GBytes *bytes)
{
  static const struct
  {
    guint min_paths, max_paths, min_words, max_words;
  } shapes[C3_N_ORDERS] = {
    [C3_ORDER_SHOW] = { 1, 1, 0, 0 },
    [C3_ORDER_LIST] = { 1, G_MAXUINT, 0, 0 },
    [C3_ORDER_SCAN] = { 0, G_MAXUINT, 0, 0 },
    [C3_ORDER_SET] = { 1, 1, 2, 2 },
    [C3_ORDER_RUN] = { 1, G_MAXUINT, 1, G_MAXUINT },
  };
  g_autoptr (GVariant) variant =
      g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE (ORDER_TYPE), bytes, FALSE));
  guint8 kind = 0;
  g_variant_get (variant, "(y^aay^aay^ayb)", &kind, &self->paths, &self->words, &self->cwd, &self->json);
  const guint n_paths = g_strv_length (self->paths);
  const guint n_words = g_strv_length (self->words);
  gboolean is_whole = kind < C3_N_ORDERS && n_paths >= shapes[kind].min_paths
                      && n_paths <= shapes[kind].max_paths && n_words >= shapes[kind].min_words
                      && n_words <= shapes[kind].max_words && self->cwd[0] == '/';
  for (guint i = 0; i < n_paths; i++)
    is_whole &= self->paths[i][0] == '/';
  self->kind = is_whole ? kind : C3_ORDER_SHOW;
  return is_whole;
}
