#pragma once

#include "clients/setup/inspect.h"

/* Takes both texts. Returns FALSE, so that a chain of checks stops at the first finding. */
gboolean c3_hook_status_set (C3HookStatus *self, C3HookState state, char *problem, char *fix);

/* Each returns FALSE when it finds that the client skips @entry, which is c3's hook for tool calls. */
gboolean c3_registration_check_switches (const C3Registration *registration, const C3HookEntry *entry,
                                         C3HookStatus *status);
gboolean c3_registration_check_trust (const C3Registration *registration, const C3HookEntry *entry,
                                      C3HookStatus *status);
