/* JSON and TOML, read and edited. */
#include "base/json-doc.h"
#include "base/json-writer.h"
#include "base/toml-doc.h"
#include "fuzz/subjects.h"

/* Reals are only told from other types: json-glib wraps an integer that does not fit, where c3 makes one. */
static gboolean
is_same_tree (JsonNode *ours, JsonNode *theirs)
{
  if (theirs == NULL || JSON_NODE_TYPE (ours) != JSON_NODE_TYPE (theirs))
    return FALSE;
  if (json_node_get_value_type (ours) == G_TYPE_DOUBLE)
    return c3_json_string (theirs) == NULL && !c3_json_is_boolean (theirs);
  if (JSON_NODE_HOLDS_VALUE (ours))
    return json_node_equal (ours, theirs);

  g_autoptr (GList) keys =
      c3_json_is_object (ours) ? json_object_get_members (json_node_get_object (ours)) : NULL;
  gboolean is_same = c3_json_is_object (ours)
                         ? g_list_length (keys) == json_object_get_size (json_node_get_object (theirs))
                         : c3_json_length (ours) == c3_json_length (theirs);
  for (const GList *key = keys; is_same && key != NULL; key = key->next)
    is_same = is_same_tree (c3_json_member (ours, key->data), c3_json_member (theirs, key->data));
  for (guint i = 0; is_same && i < c3_json_length (ours); i++)
    is_same = is_same_tree (c3_json_element (ours, i), c3_json_element (theirs, i));
  return is_same;
}

/* What passes the check must read as json-glib reads it, and any text must be writable. */
int
c3_fuzz_json (const char *text, size_t length, const char *home G_GNUC_UNUSED)
{
  g_autofree char *quoted = c3_json_quote (text);
  g_autoptr (GString) written = g_string_new (quoted);
  g_assert_true (c3_json_scan (written, C3_JSON_STRICT, NULL));

  const C3JsonSyntax syntax = length % 2 == 0 ? C3_JSON_STRICT : C3_JSON_WITH_COMMENTS;
  g_autoptr (GString) scanned = g_string_new_len (text, (gssize) length);
  if (!c3_json_scan (scanned, syntax, NULL))
    return FALSE;
  g_autoptr (GString) copy = g_string_new_len (text, (gssize) length);
  g_autoptr (JsonNode) ours = c3_json_parse (copy, syntax, NULL);
  g_autoptr (JsonNode) theirs = json_from_string (scanned->str, NULL);
  g_assert_true (is_same_tree (ours, theirs));
  return TRUE;
}

/* Finds a place in @node by @choice, and returns what holds it. */
static JsonNode *
choose_place (JsonNode *node, guint choice, GStrvBuilder *path, char **last_step)
{
  JsonNode *parent = NULL;
  for (; parent == NULL || choice % 4 != 0; choice /= 7)
    {
      g_autoptr (GList) keys =
          c3_json_is_object (node) ? json_object_get_members (json_node_get_object (node)) : NULL;
      const guint count = keys != NULL ? g_list_length (keys) : c3_json_length (node);
      if (count == 0)
        break;
      parent = node;
      g_free (*last_step);
      *last_step = keys != NULL ? g_strdup (g_list_nth_data (keys, choice % count))
                                : g_strdup_printf ("%u", choice % count);
      node = keys != NULL ? c3_json_member (node, *last_step) : c3_json_element (node, choice % count);
      g_strv_builder_add (path, *last_step);
    }
  return parent;
}

/* Splicing the text must do what the same edits do to json-glib's tree: add to a place, then remove it. */
int
c3_fuzz_settings (const char *text, size_t length, const char *home G_GNUC_UNUSED)
{
  static const char addition[] = "{\"a\":[1,\"],\",{}]}";
  g_autoptr (C3JsonDoc) doc = c3_json_doc_new (text, length, C3_JSON_WITH_COMMENTS, NULL);
  if (doc == NULL)
    return FALSE;
  g_autoptr (C3JsonDoc) model = c3_json_doc_new (text, length, C3_JSON_WITH_COMMENTS, NULL);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *step = NULL;
  JsonNode *parent = choose_place (c3_json_doc_get_root (model), g_str_hash (text), builder, &step);
  g_strv_builder_add (builder, "added");
  g_auto (GStrv) inside = g_strv_builder_end (builder);
  g_auto (GStrv) steps = g_strdupv (inside);
  g_clear_pointer (&steps[g_strv_length (steps) - 1], g_free);
  C3JsonPath place = (C3JsonPath) steps;

  JsonNode *node = c3_json_doc_get (model, place);
  if (c3_json_is_array (node))
    {
      json_array_add_element (json_node_get_array (node), json_from_string (addition, NULL));
      g_assert_true (c3_json_doc_append (doc, place, addition, NULL));
    }
  else if (c3_json_is_object (node))
    {
      json_object_set_member (json_node_get_object (node), "added", json_from_string (addition, NULL));
      g_assert_true (c3_json_doc_set (doc, (C3JsonPath) inside, addition, NULL));
    }
  g_assert_true (json_node_equal (c3_json_doc_get_root (doc), c3_json_doc_get_root (model)));
  if (parent == NULL)
    return TRUE;

  if (c3_json_is_array (parent))
    json_array_remove_element (json_node_get_array (parent), (guint) g_ascii_strtoull (step, NULL, 10));
  else
    json_object_remove_member (json_node_get_object (parent), step);
  g_assert_true (c3_json_doc_remove (doc, place, NULL));
  g_assert_true (json_node_equal (c3_json_doc_get_root (doc), c3_json_doc_get_root (model)));

  g_autoptr (C3JsonDoc) untouched = c3_json_doc_new (text, length, C3_JSON_WITH_COMMENTS, NULL);
  g_assert_true (c3_json_doc_remove (untouched, place, NULL) && c3_json_doc_prune (untouched, place, NULL));
  return TRUE;
}

static void
assert_toml_holds (const C3Toml *edited, C3TomlPath path, const char *expected)
{
  const char *text = c3_toml_get_text (edited);
  g_autoptr (C3Toml) saved = c3_toml_new (text, strlen (text), NULL);
  g_assert_nonnull (saved);
  g_autofree char *value = c3_toml_get (saved, path);
  g_assert_cmpstr (value, ==, expected);
}

/* Each edit leaves TOML that says what was set, and that keeps the value of a bystander. */
int
c3_fuzz_toml (const char *text, size_t length, const char *home G_GNUC_UNUSED)
{
  g_autoptr (C3Toml) toml = c3_toml_new (text, length, NULL);
  if (toml == NULL)
    return FALSE;
  C3TomlPath table = C3_TOML_PATH ("a", "b/c");
  C3TomlPath moved = C3_TOML_PATH ("a", "d");
  C3TomlPath bystander = C3_TOML_PATH ("x", "y");
  g_autofree char *kept = c3_toml_get (toml, bystander);
  if (c3_toml_set (toml, table, "k", "\"v\"", "note", NULL))
    assert_toml_holds (toml, C3_TOML_PATH ("a", "b/c", "k"), "\"v\"");
  c3_toml_remove_key (toml, C3_TOML_PATH ("a", "b/c", "e"));
  assert_toml_holds (toml, bystander, kept);
  c3_toml_rename_table (toml, table, moved);
  assert_toml_holds (toml, bystander, kept);
  c3_toml_remove_table (toml, moved);
  assert_toml_holds (toml, bystander, kept);
  return TRUE;
}
