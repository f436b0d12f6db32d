#pragma once

#include "cli/cli.h"

/* For `c3 run --errand`, which a supervisor starts. Its caller gets the command's status. */
int c3_errand_serve (C3Cli *cli);
