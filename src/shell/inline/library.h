/* The functions that the languages bring with them. library.c says which names each stands for. */
#pragma once

#include "shell/inline/machine.h"

#include <string.h>

/* No argument is a choice. NULL stands for a result that is not known. */
typedef C3Value *C3Primitive (const C3Invocation *self);

/* library-files.c */
C3Primitive c3_code_copy, c3_code_enter, c3_code_exit, c3_code_import, c3_code_load_env, c3_code_open,
    c3_code_start, c3_code_touch, c3_code_use_keyring;

/* library-paths.c */
C3Primitive c3_code_change_ending, c3_code_find, c3_code_get_place, c3_code_get_size, c3_code_list_parents,
    c3_code_glob, c3_code_join_paths, c3_code_list_folder, c3_code_make_absolute, c3_code_make_relative,
    c3_code_take_part, c3_code_test_file, c3_code_walk;

/* library-texts.c */
C3Primitive c3_code_add, c3_code_compare, c3_code_convert, c3_code_decode, c3_code_make_character,
    c3_code_order, c3_code_format, c3_code_get_variable, c3_code_has, c3_code_join, c3_code_match,
    c3_code_negate, c3_code_replace, c3_code_slice, c3_code_split;

/* library-lists.c */
C3Primitive c3_code_append, c3_code_get, c3_code_get_attribute, c3_code_make_table, c3_code_parse_options,
    c3_code_map, c3_code_pair, c3_code_pass_on, c3_code_remove, c3_code_take;

/* library-contents.c */

/* What reading @path gives. */
C3Value *c3_code_new_contents (const C3Machine *self, const C3Value *path);
/* The result of a search or a replacement that finds nothing in such a value. Else NULL. */
C3Value *c3_code_use_contents (const C3Invocation *self);

static inline C3Value *
argument (const C3Invocation *self, guint index)
{
  return index < self->arguments->n ? self->arguments->items[index] : self->machine->unknown;
}

/* A keyword argument, or a member of an object of options, by any of @names. NULL where there is none. */
C3Value *c3_code_option (const C3Invocation *self, const char *names);
/* The argument at @index, unless it is given by one of @names. */
C3Value *c3_code_argument (const C3Invocation *self, guint index, const char *names);
/* Whether the @text that is built of the arguments counts as listed. One that is partly unknown does only if
 * it starts that way: "migrations/" and a number is a new name. */
gboolean c3_code_builds_listed (const C3Invocation *self, const char *text);
