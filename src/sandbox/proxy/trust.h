/* The files of root certificates by which c3-proxy knows a bound host. */
#pragma once

#include "sandbox/plan/plan.h"

/* NULL on a machine that has none. */
const char *c3_proxy_find_system_roots (void);
/* Those that the user's environment, npmrc and global git config name. */
GStrv c3_proxy_list_roots (const C3Plan *plan);
