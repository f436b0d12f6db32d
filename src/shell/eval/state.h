/* What is known while a command is followed: its findings, its limits, and the states it may be in. */
#pragma once

#include "base/path.h"
#include "base/text.h"
#include "policy/policy.h"
#include "shell/syntax/syntax.h"

#define C3_MAX_VALUE_LENGTH (16 * C3_MIB)
#define C3_MAX_SHELL_STATES 8

gboolean c3_is_known (const char *text);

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

typedef struct
{
  C3Policy *policy;
  C3View *view;
  C3Arena *arena;
  const char *session;

  GPtrArray *decisions;
  guint n_refusals;
  guint n_allowed_reads;
  guint pipeline_start;  /* The first of the decisions on what feeds the current command. */
  GPtrArray *amendments; /* See search.h. May be NULL, as may the tables. */
  GHashTable *judged;    /* The accesses that are already among the decisions. */
  GHashTable *made;      /* Absolute path to what the command has put there. */
  GHashTable *guessed;   /* Absolute path to the unread file that would tell whether a tool takes it. */
  GHashTable *marks;     /* See fresh.h. */
  GHashTable *checkouts; /* See staging.h. It lives in the arena, as do the next three. */
  GArray *searches;      /* See narrow.h. */
  GPtrArray *scratch_folders;
  struct C3Generated *generated;
  C3Fields moves; /* The source and the destination of each. */

  gint64 walk_deadline;
  gint64 move_deadline; /* Of all moves together. 0 before the first. */
  guint n_steps;
  guint n_lines_read; /* A loop that reads goes on until its input ends. */
  guint depth;
  guint code_depth; /* Of the inline code that is being followed, in all programs. */
  guint n_wrappers; /* Programs that are running the current one. */
  guint n_sweeps;   /* Those of them that act on each file of a tree or a list. */
  guint n_loops;
  guint n_guesses; /* Text that is only guessed to be a command may be anything, and so never asks. */
  guint doubt;     /* How many of the enclosing conditions may fail. */
  gboolean is_stopped;
  gboolean has_run_tool;  /* One that may have put files into a fresh folder unseen. */
  gboolean is_destroying; /* The delete that is being judged is no half of a move. */
  guint n_outside_losses;
  gboolean reads_indirectly; /* A program may get a file without opening it, as `git show` does. */

  const char *limit;            /* See c3_shell_give_up(). */
  const char *question;         /* The reason of the latest c3_shell_ask(). */
  gboolean spells_unknown;      /* See c3_shell_note_text(). */
  gboolean has_unnamed_folders; /* Merging has forgotten the names of missing ones. */
  struct C3Picks *picks;        /* Of the innermost node. */
  guint n_pairwise_picks;
  const struct C3FunctionCall *calls;
  struct C3Reader *readers; /* See readers.h. */
  struct C3Reader *lasting_readers;
  gboolean uses_last_argument; /* Only then is $_ kept. */
} C3Shell;

void c3_shell_init (C3Shell *self, C3Policy *policy);
void c3_shell_clear (C3Shell *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3Shell, c3_shell_clear)

/* Takes @decision. */
void c3_shell_record (C3Shell *self, C3Decision *decision);
/* c3_decision_prefer() for each decision from the index @first on. */
void c3_shell_prefer (C3Shell *self, guint first, C3Alternative wanted);
/* Refuses the command and stops following it. @excess completes "c3 refuses a command that". */
void c3_shell_exceed (C3Shell *self, const char *excess);
void c3_shell_exceed_nesting (C3Shell *self);
/* Asks about the command. @reason is a static text that completes "c3 cannot tell which files it uses, as".
 */
void c3_shell_ask (C3Shell *self, const char *reason);
/* Returns C3_UNKNOWN, for a value that could be known but lies past a limit. From then on, any unknown value
 * may derive from it. @limit is a reason for c3_shell_ask(). */
const char *c3_shell_give_up (C3Shell *self, const char *limit);
/* For @text that is taken as a name or as code. Asks if c3 may have given up on a part of it. */
void c3_shell_rely_on (C3Shell *self, const char *text);
/* For @text that is really there. If it holds the byte of C3_UNKNOWN, names with that byte count as real. */
void c3_shell_note_text (C3Shell *self, const char *text);
/* c3_append_escape(), with a note of what it gives. */
const char *c3_shell_append_escape (C3Shell *self, GString *out, const char *at);
/* Counts one step of work. Returns FALSE once a limit is passed. */
gboolean c3_shell_step (C3Shell *self);
/* Whether @text may grow further. */
gboolean c3_shell_has_room (C3Shell *self, const GString *text);

void c3_fields_add (C3Shell *shell, C3Fields *self, const char *text, const C3Word *origin);
void c3_fields_add_all (C3Shell *shell, C3Fields *self, C3Fields more);
C3Fields c3_fields_single (C3Shell *shell, const char *text);
/* Both give @fallback for an empty list. */
C3Fields c3_fields_or (C3Shell *shell, C3Fields self, const char *fallback);
const char *c3_fields_first (C3Fields self, const char *fallback);
C3Fields c3_fields_from (C3Fields self, guint first);
/* The runs of @text between any of @separators. None is empty. */
C3Fields c3_fields_split (C3Shell *shell, const char *text, const char *separators);
const char *c3_fields_join (C3Shell *shell, C3Fields self, const char *separator);
void c3_fields_sort (C3Fields self);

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
typedef struct C3Binding
{
  C3Fields values;
  const C3Node *function;
  const char *limit; /* At which c3 gave up on a part of the values, or NULL. */
  gboolean is_list;  /* It was built from its own earlier value, as a list of options is. */

  /* A choice has these instead of values. An alternative is NULL where the command has not set it. */
  gboolean is_thinned;
  guint n_alternatives;
  const struct C3Binding *const *alternatives;
} C3Binding;

#define C3_KEY_ARGUMENTS "@"
#define C3_KEY_IN_FUNCTION "(function)"
#define C3_KEY_FOLDER_STACK "(folders)"
#define C3_KEY_FUNCTION "() "     /* Before its name. */
#define C3_KEY_EXPORTED "export " /* Before a variable's name. */
#define C3_KEY_OPTION "-o "       /* Before its name; bound to "on" or "off". */

typedef struct C3Folder
{
  const struct C3Folder *next;
  const char *path;
  guint n; /* From here on. */
} C3Folder;

/* One state that the shell may be in. Copying it is cheap, and the copies are independent. */
typedef struct
{
  C3ShellPlace place;
  const C3Folder *other_folders; /* That a merged state may be in. A node is run in one at a time. */
  const struct C3Bindings *bindings;
  C3Truth status;
  C3Flow flow;
} C3ShellState;

/* What is bound, which may be a choice. For keeping it, not for using it. */
const C3Binding *c3_state_peek (const C3ShellState *self, const char *key);
/* NULL if the command has not set it. Of a choice, the value in this run. */
const C3Binding *c3_state_find (const C3ShellState *self, const char *key);
const char *c3_state_get (const C3ShellState *self, const char *key);
/* @key must live as long as the arena. A NULL @binding forgets it. */
void c3_state_bind (C3ShellState *self, const char *key, const C3Binding *binding);
void c3_state_set_all (C3ShellState *self, const char *key, C3Fields values);
void c3_state_set (C3ShellState *self, const char *key, const char *value);
/* Marks the value that @key has just been given as a list. */
void c3_state_mark_list (C3ShellState *self, const char *key);
/* Returns the key that records it. */
const char *c3_state_export (C3ShellState *self, const char *name);
/* Whether the command has set or unset @name, and the programs that it starts see that. */
gboolean c3_state_passes_on (const C3ShellState *self, const char *name);
void c3_state_set_option (C3ShellState *self, const char *name, gboolean is_on);
gboolean c3_state_has_option (const C3ShellState *self, const char *name);

typedef void C3Difference (const char *key, const C3Binding *own, const C3Binding *other, gpointer data);
/* Calls @visit for each key that is bound differently. What the states share takes no time. */
void c3_state_compare (const C3ShellState *self, const C3ShellState *other, C3Difference *visit,
                       gpointer data);

/* The states that the branches so far can lead to. */
typedef struct
{
  guint n;
  /* Later states are merged in too. One that stayed apart would differ from the rest more and more, and each
   * merge would take longer. */
  gboolean is_merged;
  C3ShellState items[C3_MAX_SHELL_STATES];
} C3ShellStates;

C3ShellStates c3_states_single (const C3ShellState *state);
/* Equal states become one. Past the limit, all are merged. */
void c3_states_add (C3ShellStates *self, const C3ShellState *state);
void c3_states_add_all (C3ShellStates *self, const C3ShellStates *more);
