/* The run's way to the gate. Safe from any thread.
 *
 * Nearly every call is allowed with all builtins on and no lease in sight, and a worker settles that itself.
 * The rest go to a thread outside the Landlock ruleset, which has the keyring, approvals, leases and the
 * audit log.
 */
#pragma once

#include "sandbox/broker/judge/hold.h"
#include "sandbox/broker/judge/query.h"
#include "sandbox/launch/backend.h"

typedef struct C3Judge C3Judge;

/* Must be called on a thread that is not confined. */
C3Judge *c3_judge_new (const C3RunContext *context, C3Clones *clones, C3Ledger *ledger, GError **error);
void c3_judge_free (C3Judge *self);
const C3RunFacts *c3_judge_get_facts (const C3Judge *self);

/* The call goes ahead whole or not at all. Returns 0 or -EACCES, also where the first query gets a copy. If
 * it sets the inquiry of @hold, the refusal is not listed, and the call is to wait. @hold may be NULL. */
int c3_judge_ask (C3Judge *self, const C3Query *queries, guint n_queries, C3Hold *hold);
/* A dry run, with every builtin on. */
gboolean c3_judge_would_refuse (C3Judge *self, const C3Query *query);
/* The rule that such a dry run meets, or NULL. */
char *c3_judge_find_rule (C3Judge *self, const C3Query *query);
/* As c3_policy_parse_git_name(). */
C3GitName c3_judge_parse_git_name (C3Judge *self, const char *real);
/* Whether the run cannot freely write the config of a repository at the absolute @git_folder, which has no
 * link in it. */
gboolean c3_judge_guards_repository (C3Judge *self, const char *git_folder);

/* The call has changed where projects are, or their rules. */
void c3_judge_forget_tree (C3Judge *self);
/* Lists and logs what the plan refuses, and no rule. Takes @refusal. */
void c3_judge_note (C3Judge *self, C3Decision *refusal, C3Hold *hold);

/* Of calls. For when the run has ended. */
guint64 c3_judge_count_refused (const C3Judge *self);
