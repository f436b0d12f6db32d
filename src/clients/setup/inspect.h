/* Whether a client would really run c3's hook. Nothing here changes a file. */
#pragma once

#include "clients/setup/entries.h"

typedef enum
{
  C3_HOOK_MISSING,
  C3_HOOK_UNREADABLE,
  C3_HOOK_MOVED, /* Its program is gone. */
  C3_HOOK_OFF,
  C3_HOOK_UNTRUSTED,
  C3_HOOK_OUTDATED,       /* Not what `hook install` writes, so it may miss tools or fail open. */
  C3_HOOK_AWAITING_TRUST, /* The client will ask whether to trust this folder, and runs it only then. */
  C3_HOOK_ACTIVE,
} C3HookState;

const char *c3_hook_state_name (C3HookState state);

typedef struct
{
  C3HookState state;
  char *program;    /* NULL when nothing is registered. */
  gboolean redacts; /* It is active, and also runs after a call. */
  char *problem;    /* These two are translated, and NULL when nothing is to be done. */
  char *fix;
} C3HookStatus;

C3HookStatus *c3_registration_inspect (const C3Registration *registration);
void c3_hook_status_free (C3HookStatus *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3HookStatus, c3_hook_status_free)

/* Sends a refused and a harmless read through the registered command, and an output with a dummy secret if it
 * redacts. @is_own means that its program is this c3, which then logs nothing. Another version may not know
 * the option for that. */
gboolean c3_registration_probe (const C3Registration *registration, const C3HookStatus *status,
                                gboolean is_own, GError **error);
