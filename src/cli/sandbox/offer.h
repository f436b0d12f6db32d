/* Offering, at the end of a run, to save the grants that it lacked. */
#pragma once

#include "cli/cli.h"
#include "cli/sandbox/supervise.h"

/* It does nothing unless a person is at the terminal. A failure is printed, and changes no exit status. */
void c3_offer_grants (C3Cli *cli, const C3Plan *plan, const C3Run *run, const C3Foreground *foreground);
