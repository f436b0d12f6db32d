/* What the `c3 secrets` commands share. Each turns its arguments into an order. */
#pragma once

#include "cli/cli.h"
#include "secrets/document.h"
#include "secrets/order.h"
#include "secrets/redactor.h"

/* Absolute paths for @typed. With none typed, the project's .env. */
GStrv c3_secrets_name_files (C3Cli *cli, char *const *typed);
/* Carries it out here, or inside a run has it carried out. Returns the exit status. */
int c3_secrets_dispatch (C3Cli *cli, const C3Order *order, GError **error);
/* cli/sandbox/errand.c: that second way. */
int c3_secrets_forward (C3Cli *cli, const C3Order *order, GError **error);
/* The first way, which returns the exit status too. */
int c3_secrets_perform (C3Cli *cli, const C3Order *order, GError **error);

int c3_order_show (C3Cli *cli, const C3Order *order, GError **error);
int c3_order_list (C3Cli *cli, const C3Order *order, GError **error);
int c3_order_scan (C3Cli *cli, const C3Order *order, GError **error);
int c3_order_set (C3Cli *cli, const C3Order *order, GError **error);
int c3_order_run (C3Cli *cli, const C3Order *order, GError **error);

/* The keys and values of a file that the gate has admitted. It warns of the lines that are left out. */
C3Document *c3_secrets_load (C3Cli *cli, const C3Decision *admitted, GError **error);
void c3_secrets_warn_of_lines (C3Cli *cli, const char *file, const GArray *lines);
/* For an order to run: sets its files' values in *@environment, and returns the redactor for its output. */
C3Redactor *c3_secrets_prepare_run (C3Cli *cli, const C3Order *order, GStrv *environment, GError **error);
/* Logs a use of the file. A log that cannot be written is reported, and stops nothing. */
void c3_secrets_record (C3Cli *cli, const C3Decision *admitted, const char *detail);
