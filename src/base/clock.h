/* Times and durations as people type and read them. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

/* A file's times come from a clock that moves in ticks, which are at most this long. */
#define C3_TICK_US 10000

gint64 c3_clock_now (void);                         /* Seconds since the epoch. */
gint64 c3_time_to_us (const struct timespec *time); /* As g_get_real_time(). */
/* Waits until the tick of a file's ctime is over. Before Linux 6.13, another save in that tick leaves the
 * same times, so whoever reads the file sooner and keeps the result may never notice that save. */
void c3_clock_await_tick (const struct stat *info);

/* Reads "90s", "15m", "1h30m", "2d" or "1w". A number needs its unit, and zero is an error. */
gboolean c3_duration_parse (const char *text, gint64 *seconds, GError **error);
/* Reads a duration as that long ago, or an ISO 8601 date or time, which is local unless it has a zone. */
gboolean c3_moment_parse (const char *text, gint64 *epoch_us, GError **error);
/* The two largest units, such as "1h 5m". */
char *c3_duration_format (gint64 seconds);
/* Local time to the second. */
char *c3_time_format (gint64 epoch_seconds);
