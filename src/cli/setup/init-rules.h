/* The steps of `c3 init` that add rules to the project. With @takes, neither asks. Each adds members to the
 * JSON object that is open in @json. */
#pragma once

#include "cli/cli.h"

gboolean c3_init_offer_import (C3Cli *cli, gboolean takes, GString *json, GError **error);
gboolean c3_init_offer_rules (C3Cli *cli, gboolean takes, GString *json, GError **error);
