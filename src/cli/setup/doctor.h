/* What `c3 doctor`'s checks share. */
#pragma once

#include "cli/cli.h"

typedef enum
{
  C3_HEALTH_FAIL,
  C3_HEALTH_WARN, /* A part of c3 is not in use here, and what is in use holds. */
  C3_HEALTH_OK,
} C3Health;

typedef struct C3Doctor C3Doctor;

/* One finding of the check that is running. @subject and @fix may be NULL. */
void c3_doctor_report (C3Doctor *self, C3Health health, const char *subject, const char *fix,
                       const char *format, ...) G_GNUC_PRINTF (5, 6);

void c3_doctor_check_credentials (C3Doctor *self, C3Cli *cli);
void c3_doctor_check_hooks (C3Doctor *self, C3Cli *cli);
void c3_doctor_check_sandbox (C3Doctor *self, C3Cli *cli);
