/* What the "sandbox" section and the flags of `c3 run` may hold. */
#pragma once

#include "policy/config/config.h"

/* The key in the config. */
const char *c3_grant_name (C3Grant grant);
/* Checks one entry's form. The message quotes it. */
gboolean c3_grant_check (C3Grant grant, const char *text, GError **error);
