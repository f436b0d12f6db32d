/* A file of keys and values in a known format, and its masked copy. Nothing here touches the disk. */
#pragma once

#include "base/file.h"
#include "policy/config/mask.h"
#include "secrets/secret.h"

#define C3_DOCUMENT_MAX_MIB 1
#define C3_DOCUMENT_MAX_SIZE (C3_DOCUMENT_MAX_MIB * C3_MIB)
/* Of all paths, stand-ins and filled references together. */
#define C3_DOCUMENT_MAX_GROWTH (16 * C3_MIB)

typedef struct
{
  /* Sections and keys from the top, ending in NULL: {"API_KEY"}, {"pypi", "password"}, {"HOST", "login"}. */
  GStrv path;
  char *key; /* The same, joined by dots. */
  /* As a program reads it: without quotes and escapes, and with dotenv's references filled in, from the file
   * or else from c3's environment. */
  char *value;
  char *shown; /* What that program reads from the copy instead. It equals @value where that is no secret. */
  guint line;
  gboolean needs_shell; /* As $(COMMAND) in a script does. @value then is the text as it is written. */
} C3Field;

typedef struct
{
  GString *copy;    /* Masking it again gives the same fields. */
  GArray *fields;   /* C3Field, in the file's order. A key that is set twice has two. */
  GArray *secrets;  /* C3Secret: each whole value that the copy hides, and each credential inside a URL. */
  GArray *left_out; /* guint: the lines that c3 did not understand, which the copy lacks. */
} C3Document;

/* @format is no preset. @file is the resolved path, from which the stand-ins are made. A value stays that
 * equals the one in @template, which may be NULL. An error gives the cause and the line, but no text of the
 * file, and does not name the file. */
C3Document *c3_document_parse (const GString *text, C3MaskKind format, const char *file,
                               const C3Document *template, GError **error);
/* The same for a dotenv file that is loaded after others. Its references may name their @variables. */
C3Document *c3_document_parse_after (GHashTable *variables, const GString *text, C3MaskKind format,
                                     const char *file, const C3Document *template, GError **error);
void c3_document_free (C3Document *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Document, c3_document_free)

/* The last field of that key, as it is the one that counts. NULL when there is none. */
const C3Field *c3_document_find (const C3Document *self, const char *key);
