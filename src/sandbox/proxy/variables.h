/* The variables that lead a run's programs to the proxy, and those of the user's that the proxy needs. */
#pragma once

#include "sandbox/launch/backend.h"

/* The folder for the run's certificates. NULL when the plan binds nothing. */
char *c3_proxy_folder (const C3Plan *plan);
/* NAME=VALUE, from this process's environment. */
GStrv c3_proxy_list_variables (const C3Plan *plan);
/* Points programs at the proxy and at its certificate. */
void c3_proxy_announce (const C3RunContext *context, GPtrArray *environment);
