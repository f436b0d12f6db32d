/* The step of `c3 init` that belongs to `c3 shell-init`. */
#pragma once

#include "cli/cli.h"

/* Shows the line for the start-up file of the person's shell, unless it is there. With @may_ask it also
 * offers to add it. */
gboolean c3_init_offer_shell (C3Cli *cli, gboolean may_ask, GError **error);
