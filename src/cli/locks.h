#pragma once

#include "cli/cli.h"

extern const C3Command c3_locks_force_release_command;
