#pragma once

#include "policy/policy.h"

typedef struct C3Aliases C3Aliases;
typedef struct C3GitAliases C3GitAliases;

struct C3Policy
{
  C3View *view;
  C3Roots *roots;
  C3Aliases *aliases;
  C3GitAliases *git_aliases;
  C3Config *builtins;
  C3Config *system;
  C3Config *global;
  GPtrArray *everywhere;    /* const C3Config: those three, each followed by what it extends. */
  GPtrArray *unchecked;     /* C3Config: extended files. */
  GPtrArray *working_roots; /* const C3Root above the working directory, innermost first. */
  C3Key *homes[2];          /* As typed, and real. */
  GArray *moves;            /* C3Move. */
  C3AttestFunc attest;
  gpointer attest_data;
  C3MoveTimeFunc move_time; /* May be NULL. */
  gconstpointer move_time_data;
  C3Exemptions exemptions;

  /* Reused between calls, to spare the allocations. */
  C3Key *key;
  GPtrArray *path_roots;
  GArray *bases;
};

/* Fills self->path_roots with @innermost, the roots above it and the working roots, each once. */
void c3_policy_gather_roots (C3Policy *self, const C3Root *innermost);

/* As c3_policy_list_sources(), but it checks no extended file, so the caller must show nothing of them. */
GArray *c3_policy_gather_sources (C3Policy *self, const char *folder);

/* extended.c */

/* Checks the extended files that were loaded since the last call: one that agents may not read becomes
 * corrupt, and the others become read-only by their real names too. No C3Subject outlives the call. */
void c3_policy_check_extended (C3Policy *self);
/* Adds a new string to @spellings for each extended file that @names is a hard link to. */
void c3_policy_add_extended_names (C3Policy *self, const C3Names *names, GPtrArray *spellings);

/* moves.c: where the environment has put the files that builtins name. */

typedef struct
{
  const C3BuiltinMove *row;
  char *path; /* Absolute. */
  C3Key *key;
  char *origin; /* The default place, absolute. */
  /* It is a folder that holds much else, such as home, so no builtin covers it as a whole. */
  gboolean is_shared;
  gboolean exists;
  gboolean is_real; /* Else another move has the same place with its links resolved. */
} C3Move;

/* Needs the view and the working roots. */
GArray *c3_moves_read (C3Policy *policy);
/* Takes a @path at or below the move's. Returns what it would be called in the default place. */
char *c3_move_undo (const C3Move *self, const char *path);

/* match.c: which rules match one name. */

typedef struct
{
  const char *path; /* Absolute. */
  const C3Key *key;
  const C3Root *root; /* The innermost above it. */
  C3Op op;
  const char *deleting; /* The folder whose deletion takes this file, or NULL. */
  gboolean is_new_link;
  gboolean is_new_folder;
} C3Subject;

/* @rule is NULL for a corrupt @config. Returns whether to go on. */
typedef gboolean (*C3MatchFunc) (const C3Config *config, const C3Rule *rule, gpointer data);

/* Calls @found for each rule that stands against the subject's op. It must not call back into the policy.
 * Returns FALSE if @found stopped it. */
gboolean c3_policy_match (C3Policy *self, const C3Subject *subject, C3MatchFunc found, gpointer data);
gboolean c3_policy_matches_any (C3Policy *self, const C3Subject *subject);
/* @folder as seen from @path. */
C3Base c3_base_of (const C3Key *folder, const C3Key *path);
/* The subject for @path; valid until the next such call. */
C3Subject c3_policy_subject (C3Policy *self, const char *path, C3Op op);

/* switches.c */

/* Takes NULL. Asks no keyring. */
gboolean c3_policy_lists_as_off (const C3Policy *self, const C3Builtin *builtin);
/* As c3_policy_get_kind(), for a file below @root. */
C3Kind c3_policy_get_kind_in (const C3Policy *self, const C3Rule *rule, const C3Root *root);
/* Also counts the exceptions that cover @name or @file, which may be NULL. *@attestation is the keyring's
 * last answer, or valid. */
C3Mode c3_policy_get_mode_for (C3Policy *self, const C3Builtin *builtin, const char *name, const char *file,
                               C3Attestation *attestation);

/* decide.c */

/* Every distinct name that @op on @names goes by, aliases included. */
GPtrArray *c3_policy_spell (C3Policy *self, const C3Names *names, C3Op op);
/* For a file in the tree @within, which may be NULL. */
C3Decision *c3_policy_decide_within (C3Policy *self, const C3Names *names, C3Op op, const C3Names *within);

/* aliases.c: second names of protected files. */

C3Aliases *c3_aliases_new (C3Policy *policy);
void c3_aliases_free (C3Aliases *self);
/* Takes in the places of @innermost and the roots above it, and for a change git's aliases too. */
void c3_aliases_cover (C3Aliases *self, const C3Root *innermost, C3Op op);
/* Both add new strings to @names. */
void c3_aliases_add_symlinks (const C3Aliases *self, const char *real, GPtrArray *names);
void c3_aliases_add_hard_links (C3Aliases *self, dev_t device, ino_t inode, GPtrArray *names);
/* Why the search so far may have missed a name, or NULL. */
const char *c3_aliases_get_fault (const C3Aliases *self);
/* Whether either, or git's aliases, would add a name, or may have missed one. */
gboolean c3_aliases_may_include (C3Aliases *self, const char *real, ino_t inode);

/* git-aliases.c: names below ".git" for git's files that lie elsewhere. */

C3GitAliases *c3_git_aliases_new (C3Policy *policy);
void c3_git_aliases_free (C3GitAliases *self);
void c3_git_aliases_cover (C3GitAliases *self, const C3Root *innermost);
/* Both add new strings to @names: the file's own (@inode may be 0), or those of all that would lie behind a
 * new @link. */
void c3_git_aliases_add (const C3GitAliases *self, const char *real, ino_t inode, GPtrArray *names);
void c3_git_aliases_add_behind (const C3GitAliases *self, const char *link, GPtrArray *names);
gboolean c3_git_aliases_may_include (const C3GitAliases *self, const char *real, ino_t inode);
