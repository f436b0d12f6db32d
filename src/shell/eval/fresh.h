/* The folders that a command makes for itself in a temporary one. The builtins for .env files and for git's
 * folder guard what a person owns, so they do not hold for what the command puts there. */
#pragma once

#include "shell/eval/files.h"

/* What is known of a path. Each mark holds for all below it too. */
typedef enum
{
  C3_MARK_FRESH = 1 << 0,      /* Nothing was there before the command. */
  C3_MARK_FILLED = 1 << 1,     /* It has got files that c3 has not seen, as from a clone or an archive. */
  C3_MARK_BORROWED = 1 << 2,   /* It holds or shares the files of a folder that was there before. */
  C3_MARK_REPOSITORY = 1 << 3, /* The command has made a repository in it. */
} C3Marks;

/* Until the end, the shell's policy sets those builtins aside. So it does for deleting git's lock files. */
void c3_shell_begin_exemptions (C3Shell *self);
void c3_shell_end_exemptions (C3Shell *self);

/* For the real @path, at which nothing is left of what was there. It becomes fresh if it is temporary. */
void c3_shell_claim (C3Shell *self, const char *path);
/* These two apply only in a fresh folder. */
void c3_place_mark (const C3ShellPlace *self, const char *path, C3Marks marks);
void c3_shell_note_own_file (C3Shell *self, const char *path);
C3Marks c3_place_get_marks (const C3ShellPlace *self, const char *path);
C3Marks c3_shell_get_marks (const C3Shell *self, const char *path);
