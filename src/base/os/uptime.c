#include "base/os/uptime.h"

#include <time.h>

gint64
c3_uptime_ms (void)
{
  struct timespec now = { 0 };
  clock_gettime (CLOCK_BOOTTIME, &now);
  return (gint64) now.tv_sec * 1000 + now.tv_nsec / 1000000;
}
