/* The masked copies that a config's "mask" rules ask for. */
#pragma once

#include "base/file.h"
#include "policy/config/mask.h"

#define C3_PRESET_MAX_SIZE (8 * C3_MIB)

/* @file is the resolved path. An error gives the cause, but no text of the file, and does not name the file.
 */
GString *c3_preset_apply (const C3Mask *mask, const GString *text, const char *file, GError **error);
