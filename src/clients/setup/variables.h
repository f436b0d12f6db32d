/* The environment variables that make a client skip a hook. */
#pragma once

#include "clients/setup/registration.h"

typedef struct
{
  const char *name;
  char *place; /* The file that sets it, or NULL for the environment. */
} C3HookVariable;

void c3_hook_variable_free (C3HookVariable *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3HookVariable, c3_hook_variable_free)

/* The first that is in force for @registration, or NULL. With @wraps_shell, it is one of those that reach
 * only a hook which the client starts through a shell; without, one of the others. */
C3HookVariable *c3_registration_find_variable (const C3Registration *registration, gboolean wraps_shell);
