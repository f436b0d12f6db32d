/* Whether the broker works on this machine, by trying each thing that it rests on. */
#pragma once

#include <glib.h>

/* The error says what failed, and what to do. */
gboolean c3_broker_try (GError **error);
/* Whether the kernel has all that the trial would try, and no filter, Yama or profile is in the way. */
gboolean c3_broker_is_sure_to_work (void);
/* Whether it can also act on a caller's sockets, which containers commonly forbid. */
gboolean c3_broker_can_take_sockets (void);
