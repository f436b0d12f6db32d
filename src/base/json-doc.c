#include "base/json-doc.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "base/lock.h"
#include "base/replace.h"
#include "base/text.h"

#include <string.h>

#define EDIT_LOCK_WAIT_MS 5000

struct C3JsonDoc
{
  GString *text;
  GString *plain; /* As the scan left it: the same offsets, without comments. Items point into it. */
  JsonNode *root;
  C3JsonSyntax syntax;
};

/* Takes @text. The document is unchanged on failure. */
static gboolean
adopt (C3JsonDoc *self, GString *text, GError **error)
{
  g_autoptr (GString) owned = text;
  g_autoptr (GString) plain = g_string_new_len (text->str, (gssize) text->len);
  g_autoptr (JsonNode) root = c3_json_parse (plain, self->syntax, error);
  if (root == NULL)
    return FALSE;
  if (!c3_json_is_object (root))
    return c3_fail (error, C3_ERROR_INVALID, _ ("line 1: the top level must be an object, {...}"));

  const C3JsonDoc old = *self;
  *self = (C3JsonDoc){ owned, plain, root, old.syntax };
  owned = old.text;
  plain = old.plain;
  root = old.root;
  return TRUE;
}

C3JsonDoc *
c3_json_doc_new (const char *text, gsize length, C3JsonSyntax syntax, GError **error)
{
  C3JsonDoc doc = { .syntax = syntax };
  return adopt (&doc, g_string_new_len (text, (gssize) length), error) ? g_memdup2 (&doc, sizeof doc) : NULL;
}

C3JsonDoc *
c3_json_doc_load (const char *path, gsize limit, C3JsonSyntax syntax, GError **error)
{
  g_autoptr (GString) text = c3_file_read (path, limit, error);
  if (text == NULL)
    return NULL;
  C3JsonDoc *self = c3_json_doc_new (text->str, text->len, syntax, error);
  if (self == NULL)
    g_prefix_error (error, "%s, ", path);
  return self;
}

void
c3_json_doc_free (C3JsonDoc *self)
{
  if (self == NULL)
    return;
  g_string_free (self->text, TRUE);
  g_string_free (self->plain, TRUE);
  json_node_unref (self->root);
  g_free (self);
}

const char *
c3_json_doc_get_text (const C3JsonDoc *self)
{
  return self->text->str;
}

JsonNode *
c3_json_doc_get_root (const C3JsonDoc *self)
{
  return self->root;
}

static guint
index_of (const char *step)
{
  guint64 index = G_MAXUINT;
  g_ascii_string_to_unsigned (step, 10, 0, G_MAXUINT, &index, NULL);
  return (guint) index;
}

JsonNode *
c3_json_doc_get (const C3JsonDoc *self, C3JsonPath path)
{
  JsonNode *node = self->root;
  for (; *path != NULL; path++)
    node = c3_json_is_array (node) ? c3_json_element (node, index_of (*path)) : c3_json_member (node, *path);
  return node;
}

static gboolean
step_into (C3JsonItem *container, const char *step)
{
  const char opener = *container->value;
  C3JsonItem item = { 0 };
  for (guint i = 0; (opener == '{' || opener == '[') && c3_json_next_item (container->value, &item); i++)
    {
      g_autofree char *key = opener == '{' ? c3_json_decode_string (item.start) : NULL;
      if (key != NULL ? strcmp (key, step) == 0 : i == index_of (step))
        {
          *container = item;
          return TRUE;
        }
    }
  return FALSE;
}

/* Follows @path as far as it exists, and returns the steps that are left. */
static C3JsonPath
locate (const C3JsonDoc *self, C3JsonPath path, C3JsonItem *item)
{
  item->start = item->value = c3_json_skip_space (self->plain->str);
  item->end = c3_json_skip_value (item->value);
  while (*path != NULL && step_into (item, *path))
    path++;
  return path;
}

guint
c3_json_doc_get_line (const C3JsonDoc *self, C3JsonPath path)
{
  C3JsonItem item;
  locate (self, path, &item);
  return c3_text_line_at (self->plain->str, item.start);
}

static gssize
offset_of (const C3JsonDoc *self, const char *at)
{
  return at - self->plain->str;
}

/* A line break and the indentation of the line that holds @at. */
static char *
margin_at (const C3JsonDoc *self, const char *at)
{
  const char *line = self->text->str + offset_of (self, at);
  while (line > self->text->str && line[-1] != '\n')
    line--;
  return g_strdup_printf ("%s%.*s", strstr (self->text->str, "\r\n") != NULL ? "\r\n" : "\n",
                          (int) strspn (line, " \t"), line);
}

static char *
indent_step (const C3JsonDoc *self)
{
  C3JsonItem first = { 0 };
  if (!c3_json_next_item (c3_json_skip_space (self->plain->str), &first))
    return g_strdup ("  ");
  g_autofree char *margin = margin_at (self, first.start);
  const char *indent = margin + strspn (margin, "\r\n");
  return g_strdup (*indent != '\0' ? indent : "  ");
}

/* Lays compact @json out over lines that start with @margin, or on one line when that is NULL. */
static void
append_laid_out (GString *out, const char *json, const char *margin, const char *step)
{
  g_autoptr (GString) indent = g_string_new (margin);
  const gsize step_length = margin != NULL ? strlen (step) : 0;
  for (const char *at = json; *at != '\0';)
    {
      const gboolean opens = *at == '{' || *at == '[';
      const gboolean whole = *at == '"' || (opens && (at[1] == '}' || at[1] == ']'));
      const char *end = whole ? c3_json_skip_value (at) : at + 1;
      if (*at == '}' || *at == ']')
        g_string_append (out, g_string_truncate (indent, indent->len - step_length)->str);
      g_string_append_len (out, at, end - at);
      if (opens && !whole)
        g_string_append (out, g_string_append_len (indent, step, (gssize) step_length)->str);
      else if (*at == ',' || *at == ':')
        g_string_append (out, *at == ',' && margin != NULL ? indent->str : " ");
      at = end;
    }
}

static gssize
skip_space_backwards (const GString *text, gssize offset)
{
  while (offset > 0 && g_ascii_isspace (text->str[offset - 1]))
    offset--;
  return offset;
}

/* A lone CR ends a comment too. */
static gboolean
has_line_break (const char *start, gssize length)
{
  return memchr (start, '\n', length) != NULL || memchr (start, '\r', length) != NULL;
}

/* Adds @json last in @container, in the layout of its neighbours. */
static gboolean
insert_item (C3JsonDoc *self, const C3JsonItem *container, const char *json, GError **error)
{
  C3JsonItem last = { 0 };
  while (c3_json_next_item (container->value, &last))
    ;
  const gboolean is_empty = last.end == NULL;
  const gboolean has_lines = has_line_break (container->value, container->end - container->value);
  g_autofree char *step = indent_step (self);
  g_autofree char *outer = margin_at (self, container->value);
  g_autofree char *inner = is_empty    ? g_strconcat (outer, step, NULL)
                           : has_lines ? margin_at (self, last.start)
                                       : NULL;

  g_autoptr (GString) addition = g_string_new (inner != NULL ? inner : " ");
  append_laid_out (addition, json, inner, step);
  if (is_empty && !has_lines)
    g_string_append (addition, outer);

  /* After any comment, so that the comment stays beside the item that it describes. */
  GString *text = g_string_new (self->text->str);
  g_string_insert (text, skip_space_backwards (text, offset_of (self, container->end - 1)), addition->str);
  if (!is_empty)
    g_string_insert_c (text, offset_of (self, last.end), ',');
  return adopt (self, text, error);
}

static gboolean
fail_wrong_type (const C3JsonDoc *self, const C3JsonItem *item, const char *problem, GError **error)
{
  return c3_fail (error, C3_ERROR_INVALID, _ ("line %u: %s"), c3_text_line_at (self->plain->str, item->start),
                  problem);
}

gboolean
c3_json_doc_set (C3JsonDoc *self, C3JsonPath path, const char *json, GError **error)
{
  C3JsonItem item;
  C3JsonPath missing = locate (self, path, &item);
  if (*missing == NULL)
    {
      g_autofree char *margin = margin_at (self, item.start);
      g_autofree char *step = indent_step (self);
      GString *text = g_string_new_len (self->text->str, offset_of (self, item.value));
      append_laid_out (text, json, margin, step);
      return adopt (self, g_string_append (text, self->text->str + offset_of (self, item.end)), error);
    }
  if (*item.value != '{')
    return fail_wrong_type (self, &item, _ ("expected an object here"), error);

  g_autoptr (GString) member = g_string_new (NULL);
  guint depth = 0;
  for (; missing[depth + 1] != NULL; depth++)
    c3_json_begin_object (member, missing[depth]);
  c3_json_add_raw (member, missing[depth], json);
  for (; depth > 0; depth--)
    c3_json_end_object (member);
  return insert_item (self, &item, member->str, error);
}

gboolean
c3_json_doc_append (C3JsonDoc *self, C3JsonPath array, const char *json, GError **error)
{
  C3JsonItem item;
  if (*locate (self, array, &item) != NULL)
    {
      g_autofree char *list = g_strconcat ("[", json, "]", NULL);
      return c3_json_doc_set (self, array, list, error);
    }
  if (*item.value != '[')
    return fail_wrong_type (self, &item, _ ("expected a list here"), error);
  return insert_item (self, &item, json, error);
}

static gboolean
remove_item (C3JsonDoc *self, const C3JsonItem *item, GError **error)
{
  const char *plain = self->plain->str;
  GString *text = g_string_new (self->text->str);
  gssize from = offset_of (self, item->start);
  gssize to = offset_of (self, item->end);
  const gssize after = offset_of (self, c3_json_skip_space (item->end));
  const gssize before = skip_space_backwards (self->plain, from) - 1;
  const gboolean is_last = plain[after] != ',';
  if (!is_last)
    g_string_erase (text, after, 1);

  /* The space before the item goes with it, unless its line break is still needed by what follows. */
  const gssize gap = skip_space_backwards (text, from);
  const gssize trailing = (gssize) strspn (text->str + to, " \t");
  const gboolean ends_line = text->str[to + trailing] == '\r' || text->str[to + trailing] == '\n';
  if (ends_line || (is_last && !has_line_break (text->str + gap, from - gap)))
    from = gap;
  else
    to += trailing;

  const gssize closer = c3_json_skip_space (text->str + to) - text->str;
  if (is_last && plain[before] != ',' && gap == before + 1 && closer == after)
    g_string_erase (text, gap, closer - gap);
  else
    g_string_erase (text, from, to - from);
  if (is_last && plain[before] == ',')
    g_string_erase (text, before, 1);
  return adopt (self, text, error);
}

gboolean
c3_json_doc_remove (C3JsonDoc *self, C3JsonPath path, GError **error)
{
  g_return_val_if_fail (*path != NULL, FALSE);
  C3JsonItem item;
  return *locate (self, path, &item) != NULL || remove_item (self, &item, error);
}

gboolean
c3_json_doc_remove_element (C3JsonDoc *self, C3JsonPath array, guint index, GError **error)
{
  g_autofree char *step = g_strdup_printf ("%u", index);
  C3JsonItem item;
  return *locate (self, array, &item) != NULL || !step_into (&item, step) || remove_item (self, &item, error);
}

gboolean
c3_json_doc_prune (C3JsonDoc *self, C3JsonPath path, GError **error)
{
  guint length = g_strv_length ((char **) path);
  g_autofree const char **steps = g_memdup2 (path, (length + 1) * sizeof *path);
  for (; length > 0; steps[--length] = NULL)
    {
      C3JsonItem item;
      if (*locate (self, steps, &item) != NULL)
        continue;
      /* Looked for in the real text, where a comment counts as content. */
      const char *inside = self->text->str + offset_of (self, item.value) + 1;
      if (strchr ("{[", *item.value) == NULL || strchr ("}]", *c3_json_skip_space (inside)) == NULL)
        break;
      if (!remove_item (self, &item, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
is_blank (const char *path, gsize limit)
{
  g_autoptr (GString) text = c3_file_read (path, limit, NULL);
  return text != NULL && c3_json_skip_space (text->str) == text->str + text->len;
}

/* Sets *@edited to the new text, or leaves it NULL when nothing changes. */
static gboolean
try_edit (const char *path, const C3JsonEdit *edit, char **edited, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (C3JsonDoc) doc = c3_json_doc_load (path, edit->limit, edit->syntax, &cause);
  if (g_error_matches (cause, C3_ERROR, C3_ERROR_NOT_FOUND)
      || (doc == NULL && edit->accepts_blank && is_blank (path, edit->limit)))
    doc = c3_json_doc_new ("{}\n", 3, edit->syntax, error);
  else if (doc == NULL)
    g_propagate_error (error, g_steal_pointer (&cause));
  if (doc == NULL)
    return FALSE;

  g_autofree char *before = g_strdup (doc->text->str);
  if (!edit->apply (doc, edit->data, error))
    return FALSE;
  if (doc->text->len > edit->limit)
    return c3_fail (error, C3_ERROR_LIMIT, _ ("The edit would make %s larger than its size limit"), path);
  if (strcmp (before, doc->text->str) != 0)
    *edited = g_strdup (doc->text->str);
  return TRUE;
}

gboolean
c3_json_file_edit (const char *path, const C3JsonEdit *edit, gboolean *changed, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *edited = NULL;
  if (!g_file_test (folder, G_FILE_TEST_IS_DIR))
    {
      /* An edit that changes nothing must not leave a folder behind. */
      if (!try_edit (path, edit, &edited, error))
        return FALSE;
      if (changed != NULL)
        *changed = FALSE;
      if (edited == NULL)
        return TRUE;
      g_clear_pointer (&edited, g_free);
      if (!c3_folder_make (folder, (edit->new_mode & 077) != 0 ? 0755 : 0700, error))
        return FALSE;
    }

  /* The folder is locked, as the file itself is about to be replaced. */
  g_auto (C3Fd) lock = c3_lock_folder (folder, EDIT_LOCK_WAIT_MS, error);
  if (lock < 0 || !try_edit (path, edit, &edited, error))
    return FALSE;
  if (edited != NULL && !c3_file_replace (path, edited, strlen (edited), edit->new_mode, error))
    return FALSE;
  if (changed != NULL)
    *changed = edited != NULL;
  return TRUE;
}
