/* Judging the paths that a command names, in the tree as the command has changed it so far. */
#pragma once

#include "shell/eval/stream.h"

/* Whether the bytes of C3_UNKNOWN in @path are part of a real name, as the command or the disk spells it. */
gboolean c3_place_is_real (const C3ShellPlace *self, const char *path);
/* What starts unknown may start anywhere, and is judged as if at the top. */
gboolean c3_place_starts_unknown (const C3ShellPlace *self, const char *path);
/* NULL where there is nothing to judge: a device, a file elsewhere, or a name that cannot be known. */
C3Names *c3_place_resolve (const C3ShellPlace *self, const char *path);
/* The place that `cd @path` leads to. */
C3ShellPlace c3_place_enter (const C3ShellPlace *self, const char *path);
/* What @path leads to, through links. */
C3FileType c3_place_get_type (const C3ShellPlace *self, const char *path);
/* The names in a folder, in no order. */
C3Fields c3_place_list (const C3ShellPlace *self, const char *folder);
/* @folder and @name, spelled as a program would print them. */
const char *c3_place_join (const C3ShellPlace *self, const char *folder, const char *name);

/* Takes @decision. One that allows a name which is partly unknown is dropped. */
void c3_place_record (const C3ShellPlace *self, C3Decision *decision);

/* Judges one name, and never what a folder holds. C3_OP_WRITE stands for a creation too. */
void c3_place_touch (const C3ShellPlace *self, const char *path, C3Op op);
void c3_place_touch_names (const C3ShellPlace *self, const C3Names *names, C3Op op);
/* For an argument that may be no path at all. */
void c3_place_read_if_file (const C3ShellPlace *self, const char *path);
void c3_place_write_if_refused (const C3ShellPlace *self, const char *path);
/* @options may be NULL. */
void c3_place_touch_tree (const C3ShellPlace *self, const char *path, C3Op op, const C3TreeOptions *options);
/* The decision for a folder, which also counts the links that the command has made in it. */
C3Decision *c3_place_decide_tree (const C3ShellPlace *self, const C3Names *top, C3Op op,
                                  const C3TreeOptions *options);
/* Judges the writing of files with unknown names into @folder. */
void c3_place_fill (const C3ShellPlace *self, const char *folder);
/* Judges the removal of an empty folder. It fails for anything else, which therefore passes. */
void c3_place_remove_folder (const C3ShellPlace *self, const char *path);
/* Walks the real folder @top with the visitor of @walk. At a closed folder the command asks. So it does at
 * the deadline, and FALSE is returned. */
gboolean c3_place_walk (const C3ShellPlace *self, const char *top, C3Walk walk);
