#pragma once

#include "cli/cli.h"

/* Offers to turn masked copies on in the global config, unless a config has settled that. With @takes it does
 * not ask. Adds "masks" to the JSON object that is open in @json. */
gboolean c3_init_offer_masking (C3Cli *cli, gboolean takes, GString *json, GError **error);
