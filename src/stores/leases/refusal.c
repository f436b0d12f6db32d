#include "stores/leases/refusal.h"

#include "base/clock.h"
#include "base/text.h"

#define MOST_NAMED 5

static char *
finish (GString *text)
{
  g_autofree char *raw = g_string_free (text, FALSE);
  return c3_text_safe (raw);
}

/* Another tool may have stored an intent of any length. */
static void
describe (GString *out, const C3Lease *lease, const C3Moment *now)
{
  g_autofree char *left = c3_duration_format ((c3_lease_get_time_left (lease, now) + 999) / 1000);
  g_string_append_printf (out, " %s is held by %.200s (session %.200s), with %s left%s", lease->path,
                          lease->agent[0] != '\0' ? lease->agent : "another agent", lease->session, left,
                          lease->ends_with_turn ? " unless its turn ends sooner" : "");
  if (lease->intent[0] != '\0')
    g_string_append_printf (out, "; its intent: \"%.*s\"", C3_LEASE_MAX_INTENT, lease->intent);
  g_string_append_c (out, '.');
}

static void
describe_all (GString *out, const GArray *conflicts)
{
  for (guint i = 0; i < MIN (conflicts->len, MOST_NAMED); i++)
    {
      const C3LeaseMatch *match = &g_array_index (conflicts, C3LeaseMatch, i);
      describe (out, match->lease, &match->table->now);
    }
  if (conflicts->len > MOST_NAMED)
    g_string_append_printf (out, " %u more paths are held; `c3 locks list` shows them.",
                            conflicts->len - MOST_NAMED);
}

char *
c3_lease_refusal_held (const GArray *conflicts)
{
  GString *text = g_string_new ("[c3-lock:held]");
  describe_all (text, conflicts);
  g_string_append (text, " Do not work around this. Work on other files for now; when the lease has ended, "
                         "read the file again and retry.");
  return finish (text);
}

char *
c3_lease_refusal_stale (const GArray *losses, const GArray *conflicts)
{
  GString *text = g_string_new ("[c3-lock:stale]");
  for (guint i = 0; i < MIN (losses->len, MOST_NAMED); i++)
    {
      const C3Lease *lease = g_array_index (losses, C3LeaseMatch, i).lease;
      g_string_append_printf (text, " Your lease on %s %s.", lease->path,
                              lease->fate == C3_LEASE_FORCED ? "was ended by the user"
                                                             : "ran out, and another agent took it over");
    }
  if (losses->len > MOST_NAMED)
    g_string_append_printf (text, " You lost %u more leases.", losses->len - MOST_NAMED);
  describe_all (text, conflicts);
  g_string_append (text, " What you read earlier may be out of date. Do not work around this: read the file "
                         "again, then retry.");
  return finish (text);
}

char *
c3_lease_refusal_not_held (const char *path, const C3Lease *current, const C3Moment *now)
{
  GString *text = g_string_new (NULL);
  g_string_printf (text, "[c3-lock:stale] That lease on %s is not in force.", path);
  if (current != NULL)
    describe (text, current, now);
  g_string_append (text, " Acquire the lease again, and read the file again before you write it.");
  return finish (text);
}

char *
c3_lease_refusal_unavailable (const GError *cause)
{
  GString *text = g_string_new (NULL);
  g_string_printf (text, "[c3-lock:unavailable] %s%s Do not work around this.", cause->message,
                   g_str_has_suffix (cause->message, ".") ? "" : ".");
  return finish (text);
}
