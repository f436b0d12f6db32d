/* The tracked files that are protected, and that a merge in the run could therefore not update. */
#include "sandbox/plan/plan-private.h"

#include "base/path.h"

#include <string.h>

typedef struct
{
  char *name; /* From the checkout. A folder's ends in a slash, which is how the index sorts it. */
  const char *reason;
} Protected;

typedef struct
{
  const C3Planner *planner;
  GArray *sorted; /* Protected. */
  guint next;
} Merge;

static void
clear_protected (Protected *self)
{
  g_free (self->name);
}

static int
compare_protected (gconstpointer a, gconstpointer b)
{
  return strcmp (((const Protected *) a)->name, ((const Protected *) b)->name);
}

static void
add_protected (Merge *self, const GArray *places)
{
  for (guint i = 0; i < places->len; i++)
    {
      const C3Place *place = C3_PLACE_AT (places, i);
      const char *name = c3_path_below (self->planner->checkout->path, place->path);
      if (name != NULL)
        g_array_append_vals (
            self->sorted,
            &(Protected){ g_strconcat (name, place->type == C3_FILE_FOLDER ? "/" : "", NULL), place->reason },
            1);
    }
}

static void
note_if_frozen (const C3TrackedFile *file, gpointer data)
{
  for (Merge *self = data; S_ISREG (file->mode) && self->next < self->sorted->len; self->next++)
    {
      const Protected *candidate = &g_array_index (self->sorted, Protected, self->next);
      const int order = strcmp (file->name, candidate->name);
      if (order < 0)
        return;
      if (order > 0
          && !(g_str_has_suffix (candidate->name, "/") && g_str_has_prefix (file->name, candidate->name)))
        continue;
      g_autofree char *path = c3_path_join (self->planner->checkout->path, file->name);
      c3_places_add (self->planner->plan->frozen, path, C3_PLACE_TRACKED, C3_FILE_REGULAR, candidate->reason);
      return;
    }
}

gboolean
c3_plan_frozen_files (C3Planner *self)
{
  if (!self->request->explains || self->index == NULL)
    return TRUE;
  g_autoptr (GArray) sorted = g_array_new (FALSE, FALSE, sizeof (Protected));
  g_array_set_clear_func (sorted, (GDestroyNotify) clear_protected);
  Merge merge = { self, sorted };
  add_protected (&merge, self->plan->hidden);
  add_protected (&merge, self->plan->read_only);
  g_array_sort (sorted, compare_protected);
  c3_git_index_list (self->index, note_if_frozen, &merge);
  return TRUE;
}
