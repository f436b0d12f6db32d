#pragma once

#include "cli/doctor.h"

void c3_doctor_check_sandbox (C3Doctor *self, C3Cli *cli);
