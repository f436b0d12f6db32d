#pragma once

#include <stddef.h>

/* A C3FuzzTarget's run(). */
int c3_fuzz_exchange (const char *text, size_t length, const char *home);
