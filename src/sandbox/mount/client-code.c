#include "sandbox/mount/client-code.h"

#include "sandbox/launch/backend.h"

#include <stdio.h>
#include <string.h>

GHashTable *
c3_client_code_survey (const C3Plan *plan)
{
  GHashTable *names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_autoptr (GArray) code = c3_plan_list_client_code (plan);
  for (guint i = 0; i < code->len; i++)
    g_hash_table_insert (names, g_strdup (C3_PLACE_AT (code, i)->path),
                         g_file_read_link (C3_PLACE_AT (code, i)->path, NULL));
  return names;
}

static gboolean
is_unchanged (const char *path, GHashTable *before)
{
  g_autofree char *target = g_file_read_link (path, NULL);
  gpointer old_target = NULL;
  return g_hash_table_lookup_extended (before, path, NULL, &old_target)
         && g_strcmp0 (old_target, target) == 0;
}

static gboolean
is_empty_folder (const C3Place *place)
{
  g_autoptr (C3Listing) listing = place->type == C3_FILE_FOLDER ? c3_listing_new (place->path) : NULL;
  return listing != NULL && listing->children->len == 0;
}

void
c3_client_code_set_aside (const C3Plan *plan, GHashTable *before, GArray *notices)
{
  g_autoptr (GArray) code = c3_plan_list_client_code (plan);
  for (guint i = 0; i < code->len; i++)
    {
      const C3Place *place = C3_PLACE_AT (code, i);
      if (is_unchanged (place->path, before) || is_empty_folder (place))
        continue;
      g_autofree char *folder = g_path_get_dirname (place->path);
      g_autofree char *aside =
          g_strdup_printf ("%s/%.200s.refused-%08x", folder, strrchr (place->path, '/') + 1, g_random_int ());
      const C3NoticeKind kind =
          rename (place->path, aside) == 0 ? C3_NOTICE_CLIENT_SET_ASIDE : C3_NOTICE_CLIENT_LEFT;
      g_array_append_vals (notices, &(C3Notice){ kind, g_strdup (place->path) }, 1);
    }
}
