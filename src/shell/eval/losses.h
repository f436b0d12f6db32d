/* What a command would destroy. Whether the undo store can save that is for the gate to find out. */
#pragma once

#include "shell/eval/files.h"

/* Marks the changes from the index @first of the decisions on as the work of a destructive command. */
void c3_shell_note_losses (C3Shell *self, guint first);
/* Asks before the command would do what @format says, with the @safer way as advice. */
void c3_shell_ask_about_loss (C3Shell *self, const char *safer, const char *format, ...) G_GNUC_PRINTF (3, 4);

/* Judges a delete that cannot be taken back. A recursive one, or one that a program such as find makes for
 * each name, asks if it would destroy files outside the project, or the only copy of a repository's commits.
 */
void c3_place_delete (const C3ShellPlace *self, const char *path, gboolean is_recursive);
/* For the delete of a folder that has just been judged: asks about each repository in it with such commits.
 */
void c3_shell_judge_histories (C3Shell *self, const char *folder);
/* A later delete of @to then destroys what the real @from holds now. */
void c3_shell_note_move (C3Shell *self, const char *from, const char *to);
