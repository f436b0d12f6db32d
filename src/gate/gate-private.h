#pragma once

#include "gate/gate.h"

struct C3Gate
{
  C3Caller caller;
  C3Policy *policy;
  char *audit_folder;
};

void c3_answer_warn (C3Answer *self, const char *warning);

/* The last stage. A log that cannot be written changes no verdict. */
void c3_gate_record_call (C3Gate *self, const GPtrArray *decisions, C3Answer *answer);
