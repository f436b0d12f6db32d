/* One call of a git command that changes a checkout. A change to a protected file is held back until git
 * commits its index, and the first refusal puts back all that the command has changed. */
#pragma once

#include "sandbox/broker/checkout/transaction.h"
#include "sandbox/broker/perform/job.h"

/* Returns the call's result. It leaves the call to @perform, unless it holds it back or fails it. The tree
 * lock must be held for writing. */
int c3_checkout_take_step (C3Transaction *transaction, C3Referee *referee, C3Job *job,
                           int (*perform) (C3Job *job));
