/* The doctor's check of the sandbox in a build without it. That was a choice, so it is no failure. */
#include "cli/setup/doctor.h"

#include "base/i18n.h"

void
c3_doctor_check_sandbox (C3Doctor *self, C3Cli *cli G_GNUC_UNUSED)
{
  c3_doctor_report (self, C3_HEALTH_WARN, NULL, _ ("Install a c3 that was built without -Dsandbox=disabled."),
                    "%s",
                    _ ("This c3 was built without its sandbox, so `c3 run` and `c3 mcp` start nothing. Only "
                       "hooks guard your files, and they do not see what a started program opens."));
}
