/* A JSON file that a person owns. An edit splices the text, so every other byte stays: order, numbers,
 * indentation, line ends, a BOM and comments. */
#pragma once

#include "base/json.h"

#include <sys/types.h>

typedef struct C3JsonDoc C3JsonDoc;

/* A place in a document: keys, and decimal indexes for arrays, ending in NULL. */
typedef const char *const *C3JsonPath;
#define C3_JSON_PATH(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* The top level must be an object. */
C3JsonDoc *c3_json_doc_new (const char *text, gsize length, C3JsonSyntax syntax, GError **error);
/* Messages name the file. C3_ERROR_NOT_FOUND when there is none. */
C3JsonDoc *c3_json_doc_load (const char *path, gsize limit, C3JsonSyntax syntax, GError **error);
void c3_json_doc_free (C3JsonDoc *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3JsonDoc, c3_json_doc_free)

const char *c3_json_doc_get_text (const C3JsonDoc *self);
/* Nodes are valid until the next edit. */
JsonNode *c3_json_doc_get_root (const C3JsonDoc *self);
JsonNode *c3_json_doc_get (const C3JsonDoc *self, C3JsonPath path);
/* The line of @path, or of as much of it as exists. */
guint c3_json_doc_get_line (const C3JsonDoc *self, C3JsonPath path);

/* @json is one compact value, or for an array several with commas between them. Missing objects on the way,
 * and a missing array, are made. */
gboolean c3_json_doc_set (C3JsonDoc *self, C3JsonPath path, const char *json, GError **error);
gboolean c3_json_doc_append (C3JsonDoc *self, C3JsonPath array, const char *json, GError **error);
/* Removing what is not there succeeds. */
gboolean c3_json_doc_remove (C3JsonDoc *self, C3JsonPath path, GError **error);
gboolean c3_json_doc_remove_element (C3JsonDoc *self, C3JsonPath array, guint index, GError **error);
/* Removes @path if it is an empty container, and likewise each of its parents. */
gboolean c3_json_doc_prune (C3JsonDoc *self, C3JsonPath path, GError **error);

typedef struct
{
  gboolean (*apply) (C3JsonDoc *doc, gpointer data, GError **error);
  gpointer data;
  gsize limit;
  C3JsonSyntax syntax;
  mode_t new_mode;
  gboolean accepts_blank; /* A file of nothing but spaces reads as a missing one. */
} C3JsonEdit;

/* Locks, reads, applies and atomically replaces the file, if the edit changed anything. The edit may be
 * applied twice, the first time as a trial. A missing file reads as {}. One that cannot be parsed is left
 * alone. @changed may be NULL. */
gboolean c3_json_file_edit (const char *path, const C3JsonEdit *edit, gboolean *changed, GError **error);
