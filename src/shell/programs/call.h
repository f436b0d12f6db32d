/* One run of a program, with its arguments sorted by what the table says of them. */
#pragma once

#include "shell/eval/run.h"
#include "shell/programs/table.h"

/* These take no argument for a file's contents or for code. */
#define C3_TEXT_BUILTINS "echo printf test [ : true export local declare typeset readonly set"

typedef struct
{
  C3Role role;        /* C3_ROLE_NONE for an option that takes no value. */
  const char *option; /* Its first spelling in the table. NULL for an operand. */
  const char *value;
  guint index; /* In argv. */
  gboolean after_dashes;
} C3Argument;

struct C3ProgramCall
{
  C3Shell *shell;
  C3ShellPlace place;
  C3Io io;
  C3ShellStates *states; /* One state, which a builtin may change. Gone by the time that a printer runs. */

  const C3Program *program;
  guint32 flags;
  C3Fields argv;
  C3Argument *arguments;
  guint n_arguments;
  guint last_option; /* The index of the word after which another option can be put. */
  gboolean has_printed;
  struct C3GitSetup *git; /* For git, and for tools that read its ignore files. Else NULL. */
};

#define C3_EACH_ARGUMENT(argument, call)                                                                     \
  for (const C3Argument *argument = (call)->arguments; argument < (call)->arguments + (call)->n_arguments;   \
       argument++)

/* options.c */

const C3Program *c3_program_find (const char *name);
/* Also takes python3.12, clang-format-15 and rimraf@latest. */
const C3Program *c3_program_find_unversioned (const char *name);
/* Whether a program's path is that of an installed one. A project's own ./test or scripts/install is not. */
gboolean c3_program_is_installed (const char *path);
/* Sets the program, the flags and the arguments from argv. */
void c3_call_parse (C3ProgramCall *self);

gboolean c3_call_is (const C3ProgramCall *self, C3Flag any);
gboolean c3_call_has (const C3ProgramCall *self, const char *option);
guint c3_call_count (const C3ProgramCall *self, const char *option);
/* The last value of an option, or NULL. */
const char *c3_call_get (const C3ProgramCall *self, const char *option);
const char *c3_call_get_or (const C3ProgramCall *self, const char *option, const char *fallback);
C3Fields c3_call_list (const C3ProgramCall *self, C3Role role);
C3Fields c3_call_list_operands (const C3ProgramCall *self);

/* alternatives.c */

/* Where the call was refused a secret file, picks the `c3 secrets` command that does what it was for.
 * @first is the index of the first decision on what feeds it. */
void c3_call_choose_alternative (const C3ProgramCall *self, guint first);

/* call.c */

/* @states holds one state. */
void c3_call_program (C3ShellStates *states, const C3Io *io, C3Fields argv);
/* Judges @value as an argument with the role "maybe". */
void c3_call_apply_maybe (const C3ProgramCall *self, const char *value);
/* The state that a child of the call starts in. */
C3ShellState c3_call_get_child (const C3ProgramCall *self);
/* Both follow a child, whose output is the call's. A leading NAME=VALUE sets a variable, as with env. */
void c3_call_run (C3ProgramCall *self, C3Fields argv);
void c3_call_run_script (C3ProgramCall *self, const char *text);
/* A file's text, or the call's input for "-". */
C3Stream *c3_call_open (const C3ProgramCall *self, const char *path);
/* The texts of the arguments with @role, or the call's input if there are none. */
const char *c3_call_read_all (const C3ProgramCall *self, C3Role role);

/* credentials.c */

/* Judges a command that prints a stored credential as a read of its file. */
void c3_call_judge_disclosure (const C3ProgramCall *self);

/* environment.c */

/* Whether what the call runs would show the variables that it loads from a file. */
gboolean c3_call_prints_environment (const C3ProgramCall *self);
