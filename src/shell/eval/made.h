/* What a command has made or written so far, and so what a file holds by now. */
#pragma once

#include "shell/eval/files.h"

/* The type of @names, or of what the command has made in its place. */
C3FileType c3_shell_get_type (const C3Shell *shell, const C3Names *names);
gboolean c3_shell_has_made_link (const C3Shell *shell, const char *path);
/* The names that the command has made in a folder. */
C3Fields c3_place_list_made (const C3ShellPlace *self, const char *folder);

/* Before a write is judged: notes the file as the command's own if it lies in a fresh folder, or is a new
 * hidden file right in a temporary one. */
void c3_shell_prepare_write (C3Shell *self, const C3Names *names);
/* Judges the write, and returns the stream that takes what is written, or NULL. */
C3Stream *c3_place_write (const C3ShellPlace *self, const char *path, gboolean appends);
void c3_place_make_folder (const C3ShellPlace *self, const char *path);
/* These judge nothing. */
void c3_place_assume_folder (const C3ShellPlace *self, const char *path);
void c3_place_assume_link (const C3ShellPlace *self, const char *path, const char *target);
void c3_place_assume_rewritten (const C3ShellPlace *self, const char *path);
void c3_place_assume_gone (const C3ShellPlace *self, const char *path);
/* A real @folder that is surely removed stays in c3's picture of the tree, but a link may take its place. */
void c3_shell_assume_removed (C3Shell *self, const char *folder);
gboolean c3_place_is_removed (const C3ShellPlace *self, const char *folder);
/* A name under /dev/fd for @contents. */
const char *c3_place_name_stream (const C3ShellPlace *self, C3Stream *contents);
/* The stream behind such a name, or NULL. */
C3Stream *c3_place_find_pipe (const C3ShellPlace *self, const char *path);

/* What the command itself has written to @path, or NULL. */
C3Stream *c3_place_find_written (const C3ShellPlace *self, const char *path);
/* What a file holds. That of a protected or large file is unknown, and a NUL ends a line. */
C3Stream *c3_place_open (const C3ShellPlace *self, const char *path);
/* Reads the absolute @path now, if the policy leaves it open. Otherwise NULL. */
GString *c3_shell_read_file (C3Shell *self, const char *path, gsize limit);
