#include "stores/audit/segments.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/path.h"
#include "base/walk.h"
#include "policy/config/config.h"

#include <errno.h>

#define SEGMENT_ENDING ".jsonl"

char *
c3_audit_folder (const char *home)
{
  return c3_path_join (home, C3_STATE_FOLDER "/audit");
}

char *
c3_audit_host (void)
{
  return g_strcanon (g_strndup (g_get_host_name (), 100), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-._", '_');
}

char *
c3_segment_path (const char *folder, const char *host, guint64 first_seq)
{
  return g_strdup_printf ("%s/%s-%012" G_GUINT64_FORMAT SEGMENT_ENDING, folder, host, first_seq);
}

static void
clear_segment (C3Segment *self)
{
  g_free (self->path);
  g_free (self->host);
}

static int
compare_segments (gconstpointer first, gconstpointer second)
{
  const C3Segment *a = first;
  const C3Segment *b = second;
  const int by_host = strcmp (a->host, b->host);
  return by_host != 0 ? by_host : (a->first_seq > b->first_seq) - (a->first_seq < b->first_seq);
}

static void
add_if_segment (GArray *segments, const char *folder, const char *name, const char *host)
{
  const char *dash = strrchr (name, '-');
  if (dash == NULL || !g_ascii_isdigit (dash[1]))
    return;
  char *ending = NULL;
  const guint64 first_seq = g_ascii_strtoull (dash + 1, &ending, 10);
  g_autofree char *own_host = g_strndup (name, dash - name);
  if (strcmp (ending, SEGMENT_ENDING) != 0 || (host != NULL && strcmp (host, own_host) != 0))
    return;
  const C3Segment segment = { c3_path_join (folder, name), g_steal_pointer (&own_host), first_seq };
  g_array_append_val (segments, segment);
}

GArray *
c3_segments_list (const char *folder, const char *host, GError **error)
{
  g_autoptr (C3Listing) listing = c3_listing_new (folder);
  if (listing == NULL && errno != ENOENT)
    {
      c3_fail_errno (error, _ ("Cannot list the audit log in %s"), folder);
      return NULL;
    }

  GArray *segments = g_array_new (FALSE, FALSE, sizeof (C3Segment));
  g_array_set_clear_func (segments, (GDestroyNotify) clear_segment);
  for (guint i = 0; listing != NULL && i < listing->children->len; i++)
    add_if_segment (segments, folder, g_array_index (listing->children, C3Child, i).name, host);
  g_array_sort (segments, compare_segments);
  return segments;
}
