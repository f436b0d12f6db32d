/* What is known while a command is followed: its findings, its limits, and the states it may be in. */
#pragma once

#include "policy/policy.h"
#include "shell/syntax/syntax.h"

/* Stands in a value for text that cannot be known, so that the known rest can still be judged. */
#define C3_UNKNOWN "\x01"
#define C3_MAX_VALUE_LENGTH (16 * C3_MIB)
#define C3_MAX_SHELL_STATES 8

gboolean c3_is_known (const char *text);
/* Whether @word is one of the space-separated @words. */
gboolean c3_is_one_of (const char *word, const char *words);
/* What follows the last slash. */
const char *c3_last_name (const char *path);

typedef struct
{
  C3Policy *policy;
  C3View *view;
  C3Arena *arena;
  const char *session;

  GPtrArray *decisions;
  guint n_refusals;
  guint n_allowed_reads;
  GPtrArray *amendments; /* See search.h. May be NULL, as may the tables. */
  GHashTable *judged;    /* The accesses that are already among the decisions. */
  GHashTable *made;      /* Absolute path to what the command has put there. */

  gint64 walk_deadline;
  guint n_steps;
  guint n_lines_read; /* A loop that reads goes on until its input ends. */
  guint depth;
  guint code_depth; /* Of the inline code that is being followed, in all programs. */
  guint n_wrappers; /* Programs that are running the current one. */
  guint n_loops;
  guint n_guesses; /* Text that is only guessed to be a command may be anything, and so never asks. */
  guint doubt;     /* How many of the enclosing conditions may fail. */
  gboolean is_stopped;
} C3Shell;

void c3_shell_init (C3Shell *self, C3Policy *policy);
void c3_shell_clear (C3Shell *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3Shell, c3_shell_clear)

/* Takes @decision. */
void c3_shell_record (C3Shell *self, C3Decision *decision);
/* Refuses the command and stops following it. @excess completes "c3 refuses a command that". */
void c3_shell_exceed (C3Shell *self, const char *excess);
void c3_shell_exceed_nesting (C3Shell *self);
/* Counts one step of work. Returns FALSE once a limit is passed. */
gboolean c3_shell_step (C3Shell *self);
/* Whether @text may grow further. */
gboolean c3_shell_has_room (C3Shell *self, const GString *text);

typedef struct
{
  const char *text;
  const C3Word *origin; /* The word that it came from, or NULL. */
} C3Field;

/* A list in the arena. A copy shares the items, so only the original may grow. */
typedef struct
{
  C3Field *items;
  guint n;
  guint capacity;
} C3Fields;

void c3_fields_add (C3Shell *shell, C3Fields *self, const char *text, const C3Word *origin);
void c3_fields_add_all (C3Shell *shell, C3Fields *self, C3Fields more);
C3Fields c3_fields_single (C3Shell *shell, const char *text);
C3Fields c3_fields_from (C3Fields self, guint first);
/* The runs of @text between any of @separators. None is empty. */
C3Fields c3_fields_split (C3Shell *shell, const char *text, const char *separators);
const char *c3_fields_join (C3Shell *shell, C3Fields self, const char *separator);

/* A folder of this machine as a container sees it. */
typedef struct C3Mount
{
  const struct C3Mount *next;
  const char *inside;
  const char *outside;
} C3Mount;

/* Where paths start from. */
typedef struct
{
  C3Shell *shell;
  const char *folder; /* Absolute. */
  gboolean is_remote; /* Another machine or a container: only the mounts are ours. */
  const C3Mount *mounts;
} C3ShellPlace;

typedef enum
{
  C3_TRUTH_UNKNOWN,
  C3_TRUTH_TRUE,
  C3_TRUTH_FALSE,
} C3Truth;

C3Truth c3_truth (gboolean value);
C3Truth c3_truth_not (C3Truth self);
C3Truth c3_truth_and (C3Truth a, C3Truth b);
C3Truth c3_truth_or (C3Truth a, C3Truth b);

typedef enum
{
  C3_FLOW_ON,
  C3_FLOW_CONTINUE,
  C3_FLOW_BREAK,
  C3_FLOW_RETURN,
} C3Flow;

/* A variable, an array or a function. The keys that are no variable's name are listed below. */
typedef struct
{
  C3Fields values;
  const C3Node *function;
} C3Binding;

#define C3_KEY_ARGUMENTS "@"
#define C3_KEY_CALLS "(calls)" /* The names of the functions that are running. */
#define C3_KEY_FOLDER_STACK "(folders)"
#define C3_KEY_FUNCTION "() " /* Before its name. */
#define C3_KEY_OPTION "-o "   /* Before its name; bound to "on" or "off". */

/* One state that the shell may be in. Copying it is cheap, and the copies are independent. */
typedef struct
{
  C3ShellPlace place;
  const struct C3Bindings *bindings;
  C3Truth status;
  C3Flow flow;
} C3ShellState;

/* NULL if the command has not set it. */
const C3Binding *c3_state_find (const C3ShellState *self, const char *key);
const char *c3_state_get (const C3ShellState *self, const char *key);
/* @key must live as long as the arena. A NULL @binding forgets it. */
void c3_state_bind (C3ShellState *self, const char *key, const C3Binding *binding);
void c3_state_set_all (C3ShellState *self, const char *key, C3Fields values);
void c3_state_set (C3ShellState *self, const char *key, const char *value);
gboolean c3_state_has_option (const C3ShellState *self, const char *name);

/* The states that the branches so far can lead to. */
typedef struct
{
  guint n;
  C3ShellState items[C3_MAX_SHELL_STATES];
} C3ShellStates;

C3ShellStates c3_states_single (const C3ShellState *state);
/* Equal states merge. Past the limit, the latest are left out. */
void c3_states_add (C3ShellStates *self, const C3ShellState *state);
void c3_states_add_all (C3ShellStates *self, const C3ShellStates *more);
