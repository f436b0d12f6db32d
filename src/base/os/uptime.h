#pragma once

#include <glib.h>

/* Milliseconds since the machine started. Nobody can set this clock, and it runs while the machine sleeps. */
gint64 c3_uptime_ms (void);
