/* What the commands of `c3 requests` share. */
#pragma once

#include "cli/cli.h"
#include "stores/approvals/store.h"

extern const C3Command c3_requests_watch_command;

/* Stores and logs a person's answer. Returns the request in its new state. */
C3Request *c3_cli_answer_request (C3Cli *cli, const char *id, C3RequestState state, GError **error);
