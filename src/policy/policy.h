/* The rules in force for one working directory, and the one function that decides.
 *
 * A policy loads each project's rules when a path first leads there, and remembers what it has seen of the
 * tree. It serves one request on one thread; a long-lived process makes a new one to see changes.
 */
#pragma once

#include "git/names.h"
#include "policy/decision.h"
#include "policy/paths/roots.h"

#define C3_WALK_BUDGET_US ((gint64) 2 * G_USEC_PER_SEC)
/* A move is limited by a count, so that the machine's load does not decide it. The time is far more than that
 * count takes, and less than any client gives a hook that may wait. */
#define C3_MOVE_MAX_ENTRIES 1000000
#define C3_MOVE_BUDGET_US ((gint64) 40 * G_USEC_PER_SEC)

#define C3_GIT_BUILTIN "**/.git/**"

typedef struct C3Policy C3Policy;

typedef struct
{
  const char *cwd;             /* NULL: this process's. */
  const char *home;            /* NULL: this process's. */
  const char *system_config;   /* NULL: C3_SYSTEM_CONFIG. */
  const char *const *programs; /* c3's own programs, which are read-only. May be NULL. */
  C3AttestFunc attest;         /* NULL: every builtin is on. */
  gpointer attest_data;
  const GSList *former_configs; /* As for c3_roots_new(). */
} C3PolicyOptions;

/* Never fails: a corrupt scope shows in each decision. */
C3Policy *c3_policy_new (const C3PolicyOptions *options);
void c3_policy_free (C3Policy *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Policy, c3_policy_free)

C3View *c3_policy_get_view (C3Policy *self);

/* What a sandboxed run sets aside, so that git and build tools work. It never reaches tier 0. Each function
 * gets one absolute spelling of a file, may be NULL, and must not call the policy. */
typedef struct
{
  /* Whether a rule that matches is set aside. */
  gboolean (*waives) (const C3Rule *rule, const char *name, C3Op op, gpointer data);
  /* The depth of a folder above @name, or 0. A rule that matches wholly inside it stops only reads, unless it
   * is the builtin for git's own folder. */
  guint (*ceiling) (const char *name, gpointer data);
  gpointer data;
  /* Whether a project's corrupt config counts as empty, as while a clone is still writing it. */
  gboolean (*excuses) (const char *config_file, gpointer data);
} C3Exemptions;

/* NULL clears it. */
void c3_policy_set_exemptions (C3Policy *self, const C3Exemptions *exemptions);

/* Deciding. None returns NULL. */

/* Deleting a folder is judged by all that it holds. */
C3Decision *c3_policy_decide (C3Policy *self, const C3Names *names, C3Op op);
/* Resolves @path from the working directory, and decides. */
C3Decision *c3_policy_check (C3Policy *self, const char *path, C3Op op);
/* Never looks inside a folder, as for rmdir. */
C3Decision *c3_policy_decide_alone (C3Policy *self, const C3Names *names, C3Op op);
/* Judges making a symlink at @names, in the tree @within (may be NULL). A link can stand in for a folder, so
 * it also may not take a name that a rule leads through, such as ".claude". */
C3Decision *c3_policy_decide_link (C3Policy *self, const C3Names *names, const C3Names *within);
/* The same for making a folder, which an ignore file may treat otherwise than a file of that name. */
C3Decision *c3_policy_decide_folder (C3Policy *self, const C3Names *names, const C3Names *within);

typedef struct
{
  /* Whether the tool takes this file, or enters this folder. Asked for every folder, but for a file only
   * when a rule may match it, so it can afford to read ignore files. NULL: it takes all. */
  gboolean (*selects) (const C3Entry *entry, gpointer data);
  gpointer data;
  gboolean follow_links;
  gint64 deadline;   /* As g_get_monotonic_time(). 0: C3_WALK_BUDGET_US from now. */
  guint max_entries; /* Not 0: the limit of a walk whose deadline is later than the usual one. */
} C3TreeOptions;

/* For a caller that has a deadline of its own: returns until when a move may be judged, as far as it can put
 * that deadline off. */
typedef gint64 (*C3MoveTimeFunc) (gconstpointer data);
void c3_policy_set_move_time (C3Policy *self, C3MoveTimeFunc func, gconstpointer data);
/* The deadline for a move's walks, where other walks have @usual. */
gint64 c3_policy_begin_move (const C3Policy *self, gint64 usual);

/* Judges @op on @top and all that it holds, and returns the strictest answer. A tree too large to walk
 * asks, with C3_CAUSE_UNKNOWN. Reading a tree opens only its files, not its folders or unfollowed links. */
C3Decision *c3_policy_decide_tree (C3Policy *self, const C3Names *top, C3Op op, const C3TreeOptions *options);
/* Judges the creation of @destination, and of each file of the folder @source at its place below it. */
C3Decision *c3_policy_decide_transfer (C3Policy *self, const C3Names *source, const C3Names *destination,
                                       const C3TreeOptions *options);

/* For a caller that walks a folder itself, and wants to judge only the entries that a rule may match. */
typedef struct C3Sifter C3Sifter;
/* @top must outlive it. */
C3Sifter *c3_sifter_new (C3Policy *policy, const C3Names *top, C3Op op);
void c3_sifter_free (C3Sifter *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Sifter, c3_sifter_free)
/* For the walk's hook of that name. A folder below the top must have been sifted just before. */
void c3_sifter_enter (C3Sifter *self, const char *folder, const C3Listing *listing);
gboolean c3_sifter_may_refuse (C3Sifter *self, const C3Entry *entry);

/* c3_refusal_word(), from the working directory. */
char *c3_policy_word (const C3Policy *self, const C3Decision *decision);

/* Git's files, wherever they lie. */

/* As c3_git_name_parse(), but it knows what a ".git" leads to and what a config includes. */
C3GitName c3_policy_parse_git_name (C3Policy *self, const char *real);
/* Those files and folders, existing or not, for the roots that changes have been judged in. */
GPtrArray *c3_policy_list_git_paths (C3Policy *self);
/* A config of git's that c3 has failed to look through, for @innermost or a root above it, or NULL. @cause
 * is then a clause in English, which gettext knows. */
const char *c3_policy_find_unclear_git_config (C3Policy *self, const C3Root *innermost, const char **cause);

/* What is in force. */

typedef struct
{
  const C3Config *config;
  const C3Root *root; /* Where a project's rules are anchored; NULL for the other scopes. */
} C3Source;

/* C3Source, for the working directory and the absolute @folder (may be NULL): builtins, system, global, then
 * each project's, and after each what it extends. Files that do not exist are left out. */
GArray *c3_policy_list_sources (C3Policy *self, const char *folder);
/* const C3Config: the scopes' own configs that extend the absolute @file, or one behind that link, also by
 * way of another. */
GPtrArray *c3_policy_list_extenders (C3Policy *self, const char *file);
/* Loads a config or an agent.lock anew, with all that it extends, to serve as a former config. */
C3Config *c3_policy_load_config (C3Policy *self, const char *file, C3Scope scope);
/* The first corrupt source for the working directory, or NULL. */
const C3Config *c3_policy_find_corrupt (C3Policy *self);
/* A refusal that names @corrupt. */
C3Decision *c3_policy_refuse_corrupt (const C3Config *corrupt);

/* The innermost project of the working directory, which is that directory when there is none. */
const C3Root *c3_policy_get_project (const C3Policy *self);
/* The innermost root at or above the absolute @folder, or NULL. */
const C3Root *c3_policy_find_root (C3Policy *self, const char *folder);
/* The innermost that has a .git, or NULL. */
const C3Root *c3_policy_find_checkout (C3Policy *self, const char *folder);
/* const C3Root: those at or below the absolute @folder that decisions have met, as the walk for a delete
 * does. */
GPtrArray *c3_policy_list_roots_below (const C3Policy *self, const char *folder);
const C3Config *c3_policy_get_global (const C3Policy *self);
/* The absolute places, existing or not, of a file that a builtin spells as @place, such as "~/.npmrc": those
 * that variables have moved it to, with the most specific variable's first, and then the default. */
GPtrArray *c3_policy_list_places (const C3Policy *self, const char *place);
/* The config that pins this builtin on, or NULL: the system's, or that of a project at or above @root (may be
 * NULL) or the working directory. */
const C3Config *c3_policy_find_pin (const C3Policy *self, const C3Builtin *builtin, const C3Root *root);
/* Whether it is pinned on for the working directory. */
gboolean c3_policy_is_pinned (const C3Policy *self, const C3Builtin *builtin);
/* What the keyring says of a claim of the global config. */
C3Attestation c3_policy_attest (const C3Policy *self, const C3Claim *claim);
/* The mode that both keys agree on for the whole builtin, which is C3_MODE_DENY while it is on. */
C3Mode c3_policy_get_mode (C3Policy *self, const C3Builtin *builtin);
/* The rule's kind, but a confirm builtin whose mode is "deny" refuses writes. */
C3Kind c3_policy_get_kind (const C3Policy *self, const C3Rule *rule);
/* The nearest value wins: @root's (may be NULL) and the roots above it, then global, then system. For the
 * audit section the system scope comes first, so that a user cannot undo what a fleet has set. */
gint64 c3_policy_get_setting (const C3Policy *self, const C3Root *root, C3Setting setting);

typedef enum
{
  C3_MASKING_AS_CONFIGURED,
  C3_MASKING_ON,
  C3_MASKING_OFF,
} C3Masking;

/* Whether programs in a run get masked copies. A "false" in any scope wins, and a project's "true" counts for
 * nothing. *@veto is then set to the config that says so, and else to NULL. @veto may be NULL. */
gboolean c3_policy_masks (C3Policy *self, C3Masking wanted, const C3Config **veto);

/* Walks the project. Returns its sources and those of the projects nested in it, and adds to the set
 * @idle_rules each project rule that matches no file. If the walk is cut short it sets @error, and adds none.
 */
GArray *c3_policy_survey (C3Policy *self, GHashTable *idle_rules, GError **error);
