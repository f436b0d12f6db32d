/* The commands of `access builtin`. */
#pragma once

#include "cli/cli.h"

extern const C3Command c3_access_builtin_list_command;
extern const C3Command c3_access_builtin_disable_command;
extern const C3Command c3_access_builtin_enable_command;
