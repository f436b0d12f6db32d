/* Reduces c3's parse tree and shfmt's to the same sorted list of facts. */
#include "shell/harness.h"

#include "base/json.h"
#include "shell/eval/state.h"

#include <string.h>

typedef struct
{
  GPtrArray *facts;
  const char *script;
} Outline;

#define add_fact(self, ...) g_ptr_array_add ((self)->facts, g_strdup_printf (__VA_ARGS__))

static int
compare_facts (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

static void
end_line (Outline *self, GString *out)
{
  g_ptr_array_sort (self->facts, compare_facts);
  for (guint i = 0; i < self->facts->len; i++)
    g_string_append_printf (out, "%s; ", (const char *) self->facts->pdata[i]);
  g_string_append_c (out, '\n');
  g_ptr_array_set_size (self->facts, 0);
}

static void visit_node (Outline *self, const C3Node *node);

static void
visit_words (Outline *self, const C3Word *words)
{
  for (const C3Word *word = words; word != NULL; word = word->next)
    for (const C3Part *part = word->parts; part != NULL; part = part->next)
      if (part->kind == C3_PART_PARAMETER)
        {
          add_fact (self, "parameter %s", part->parameter->name);
          visit_words (self, part->parameter->index);
          visit_words (self, part->parameter->operand);
          visit_words (self, part->parameter->replacement);
        }
      else if (part->kind == C3_PART_COMMAND || part->kind == C3_PART_PROCESS)
        {
          add_fact (self, "%s", part->kind == C3_PART_COMMAND ? "CmdSubst" : "ProcSubst");
          visit_node (self, part->body);
        }
      else if (part->kind != C3_PART_TEXT)
        visit_words (self, part->words);
}

static void
visit_node (Outline *self, const C3Node *node)
{
  static const char *const types[C3_NODE_ARITHMETIC + 1] = {
    [C3_NODE_CASE] = "CaseClause", [C3_NODE_FUNCTION] = "FuncDecl", [C3_NODE_TEST] = "TestClause"
  };
  const char *name =
      node->kind == C3_NODE_SIMPLE && node->words != NULL ? c3_word_get_plain (node->words) : NULL;
  if (types[node->kind] != NULL)
    add_fact (self, "%s", types[node->kind]);
  if (name != NULL && c3_is_one_of (name, "export local declare typeset readonly"))
    add_fact (self, "DeclClause");
  else if (node->kind == C3_NODE_SIMPLE)
    {
      for (const C3Word *word = node->assignments; word != NULL; word = word->next)
        add_fact (self, "assignment");
      /* The text in backticks and here-documents is copied, and has its own offsets. */
      for (const C3Word *word = node->words; word != NULL; word = word->next)
        add_fact (self, "%s %zu", word == node->words ? "command" : "word",
                  word->source == self->script ? word->end : 0);
    }

  visit_words (self, node->assignments);
  visit_words (self, node->words);
  for (const C3Redirect *redirect = node->redirects; redirect != NULL; redirect = redirect->next)
    {
      add_fact (self, "redirection");
      visit_words (self, redirect->word);
    }
  for (const C3Node *child = node->children; child != NULL; child = child->next)
    visit_node (self, child);
}

char *
c3_harness_outline (const char *script)
{
  g_autoptr (C3Arena) arena = c3_arena_new ();
  g_autoptr (GPtrArray) facts = g_ptr_array_new_with_free_func (g_free);
  Outline self = { facts, script };
  GString *out = g_string_new (NULL);
  for (const C3Node *node = c3_parse (arena, script, 0).tree->children; node != NULL; node = node->next)
    {
      visit_node (&self, node);
      end_line (&self, out);
    }
  return g_string_free (out, FALSE);
}

static void
note_shfmt_node (Outline *self, JsonNode *node, gboolean is_copied)
{
  const char *type = c3_json_member_string (node, "Type");
  type = type != NULL ? type : "";
  if (c3_is_one_of (type, "CmdSubst ProcSubst CaseClause FuncDecl TestClause DeclClause"))
    add_fact (self, "%s", type);
  if (strcmp (type, "ParamExp") == 0)
    add_fact (self, "parameter %s", c3_json_member_string (c3_json_member (node, "Param"), "Value"));
  for (guint i = 0; i < c3_json_length (c3_json_member (node, "Redirs")); i++)
    add_fact (self, "redirection");
  if (strcmp (type, "CallExpr") != 0)
    return;

  for (guint i = 0; i < c3_json_length (c3_json_member (node, "Assigns")); i++)
    add_fact (self, "assignment");
  JsonNode *words = c3_json_member (node, "Args");
  for (guint i = 0; i < c3_json_length (words); i++)
    {
      JsonNode *end = c3_json_member (c3_json_member (c3_json_element (words, i), "End"), "Offset");
      add_fact (self, "%s %" G_GINT64_FORMAT, i == 0 ? "command" : "word",
                is_copied ? 0 : c3_json_integer (end, -1));
    }
}

static void
visit_shfmt (Outline *self, JsonNode *node, gboolean is_copied)
{
  for (guint i = 0; i < c3_json_length (node); i++)
    visit_shfmt (self, c3_json_element (node, i), is_copied);
  if (!c3_json_is_object (node))
    return;

  note_shfmt_node (self, node, is_copied);
  is_copied |= c3_json_boolean (c3_json_member (node, "Backquotes"), FALSE);
  JsonObjectIter iter;
  json_object_iter_init (&iter, json_node_get_object (node));
  const char *key = NULL;
  for (JsonNode *member = NULL; json_object_iter_next (&iter, &key, &member);)
    visit_shfmt (self, member, is_copied || strcmp (key, "Hdoc") == 0);
}

char *
c3_harness_shfmt_outline (const char *json)
{
  g_autoptr (GString) text = g_string_new (json);
  g_autoptr (JsonNode) root = c3_json_parse (text, C3_JSON_STRICT, NULL);
  g_autoptr (GPtrArray) facts = g_ptr_array_new_with_free_func (g_free);
  Outline self = { facts };
  GString *out = g_string_new (NULL);
  JsonNode *statements = c3_json_member (root, "Stmts");
  for (guint i = 0; i < c3_json_length (statements); i++)
    {
      visit_shfmt (&self, c3_json_element (statements, i), FALSE);
      end_line (&self, out);
    }
  return g_string_free (out, FALSE);
}
