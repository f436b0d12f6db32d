#pragma once

#include "stores/approvals/request.h"

/* Prints who asks, what the call would do and what a yes grants. @preview may be NULL. */
void c3_print_question (const C3Request *request, const char *preview);
