/* Keeps a run from deleting the project's history. Safe from any thread. */
#pragma once

#include "sandbox/broker/judge/query.h"

typedef struct C3GitHistory C3GitHistory;

C3GitHistory *c3_git_history_new (const C3RunContext *context);
void c3_git_history_free (C3GitHistory *self);

/* Whether the call of @trap, of which @query is a part, would lose some of it. Before git prunes, this packs
 * the commits from outside a run that no ref leads to any more. */
gboolean c3_git_history_is_at_stake (C3GitHistory *self, const C3Query *query, const C3Trap *trap,
                                     const C3Arguments *arguments);
