#pragma once

#include <glib.h>

/* As rename(), for a @file that need not survive a power cut. Returns FALSE with errno set. */
gboolean c3_rename_without_flush (const char *draft, const char *file);
