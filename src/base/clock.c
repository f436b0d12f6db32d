#include "base/clock.h"

#include "base/error.h"
#include "base/i18n.h"

#define MAX_DURATION_S ((gint64) 100 * 365 * 86400)

static const struct
{
  char letter;
  gint64 seconds;
} units[] = { { 'w', 604800 }, { 'd', 86400 }, { 'h', 3600 }, { 'm', 60 }, { 's', 1 } };

gint64
c3_clock_now (void)
{
  return g_get_real_time () / G_USEC_PER_SEC;
}

gint64
c3_time_to_us (const struct timespec *time)
{
  return time->tv_sec * G_USEC_PER_SEC + time->tv_nsec / 1000;
}

void
c3_clock_await_tick (const struct stat *info)
{
  const gint64 age = g_get_real_time () - c3_time_to_us (&info->st_ctim);
  if (age >= 0 && age < C3_TICK_US)
    g_usleep (C3_TICK_US - age);
}

static gint64
unit_seconds (char letter)
{
  for (gsize i = 0; i < G_N_ELEMENTS (units); i++)
    if (units[i].letter == g_ascii_tolower (letter))
      return units[i].seconds;
  return 0;
}

gboolean
c3_duration_parse (const char *text, gint64 *seconds, GError **error)
{
  gint64 total = 0;
  const char *at = text;
  while (g_ascii_isdigit (*at) && total <= MAX_DURATION_S)
    {
      char *end = NULL;
      const gint64 count = g_ascii_strtoll (at, &end, 10);
      if (unit_seconds (*end) == 0 || count > MAX_DURATION_S)
        break;
      total += count * unit_seconds (*end);
      at = end + 1 + strspn (end + 1, " ");
    }
  if (*at != '\0' || total == 0 || total > MAX_DURATION_S)
    return c3_fail (error, C3_ERROR_INVALID,
                    _ ("'%s' is not a duration. Give a number and a unit, such as 90s, 15m, 2h or 7d."),
                    text);
  *seconds = total;
  return TRUE;
}

char *
c3_duration_format (gint64 seconds)
{
  seconds = MAX (seconds, 0);
  gsize i = 1; /* Days read better than weeks. */
  while (i + 1 < G_N_ELEMENTS (units) && seconds < units[i].seconds)
    i++;

  GString *text = g_string_new (NULL);
  g_string_printf (text, "%" G_GINT64_FORMAT "%c", seconds / units[i].seconds, units[i].letter);
  const gint64 rest = seconds % units[i].seconds;
  if (i + 1 < G_N_ELEMENTS (units) && rest >= units[i + 1].seconds)
    g_string_append_printf (text, " %" G_GINT64_FORMAT "%c", rest / units[i + 1].seconds,
                            units[i + 1].letter);
  return g_string_free (text, FALSE);
}

char *
c3_time_format (gint64 epoch_seconds)
{
  const time_t moment = (time_t) epoch_seconds;
  struct tm local;
  char text[64];
  if (localtime_r (&moment, &local) == NULL || strftime (text, sizeof text, "%Y-%m-%d %H:%M:%S", &local) == 0)
    return g_strdup ("?");
  return g_strdup (text);
}

gboolean
c3_moment_parse (const char *text, gint64 *epoch_us, GError **error)
{
  gint64 ago = 0;
  if (c3_duration_parse (text, &ago, NULL))
    {
      *epoch_us = MAX (g_get_real_time () - MIN (ago, c3_clock_now ()) * G_USEC_PER_SEC, 0);
      return TRUE;
    }

  g_autoptr (GTimeZone) zone = g_time_zone_new_local ();
  static const char *const missing_parts[] = { "", ":00", "T00:00:00" };
  for (gsize i = 0; i < G_N_ELEMENTS (missing_parts); i++)
    {
      g_autofree char *whole = g_strconcat (text, missing_parts[i], NULL);
      g_autoptr (GDateTime) moment = g_date_time_new_from_iso8601 (whole, zone);
      if (moment != NULL)
        {
          *epoch_us = g_date_time_to_unix (moment) * G_USEC_PER_SEC + g_date_time_get_microsecond (moment);
          return TRUE;
        }
    }
  return c3_fail (error, C3_ERROR_INVALID,
                  _ ("'%s' is neither a duration such as 2h nor a date such as 2026-01-31."), text);
}
