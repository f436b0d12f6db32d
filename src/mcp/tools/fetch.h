#pragma once

#include "mcp/tools/tool.h"

/* The hosts that http_fetch may reach, as texts. Empty when a config is corrupt. */
GPtrArray *c3_fetch_list_hosts (C3Policy *policy);
