/* What JSON, YAML and TOML share: values below nested keys. An array adds no step to the path. */
#pragma once

#include "secrets/formats/masker.h"

#define C3_TREE_MAX_DEPTH 128

typedef struct
{
  C3Masker *masker;
  GPtrArray *path;     /* The names as the copy shows them. */
  const char *counted; /* How far into the text @line has been counted. */
  guint line;
} C3Tree;

C3Tree c3_tree_init (C3Masker *masker, const char *text);
void c3_tree_clear (C3Tree *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3Tree, c3_tree_clear)

/* Moves @line on to the one that holds @at. */
void c3_tree_advance (C3Tree *self, const char *at);
/* Goes below the key @name. Returns: (transfer none): the name for the copy. */
const char *c3_tree_push (C3Tree *self, const char *name);
void c3_tree_pop (C3Tree *self, guint n_steps);
/* Adds a field, and returns the value for the copy. @is_literal tells that it is not written as a string. */
char *c3_tree_add_value (C3Tree *self, const char *value, gboolean is_literal);
