/* Where one program finds git's files and settings, as the command has left them so far. */
#pragma once

#include "git/ignore.h"
#include "shell/programs/call.h"

/* Lives in the arena, as does all that is returned here. */
typedef struct C3GitSetup
{
  C3Shell *shell;
  C3GitSource source;
  const char *unread; /* The first file that could not be read, or NULL. */
} C3GitSetup;

/* For a program that is told nothing. */
C3GitSetup *c3_git_setup_new (C3Shell *shell);
/* Sets call->git from the options and the variables. Git also leaves a folder outside its work tree. */
void c3_call_set_up_git (C3ProgramCall *call);

/* The top of the work tree for the real folder @here. */
const char *c3_git_setup_find_top (const C3GitSetup *self, const char *here);
C3Ignores *c3_git_setup_new_ignores (C3GitSetup *self, const C3IgnoreOptions *options);
/* Notes that @path is taken only for want of an answer. @lacking is the file that has it, or NULL for a
 * config or ignore file. */
void c3_git_setup_note_guess (const C3GitSetup *self, const char *path, const char *lacking);
