#include "policy/config/rule.h"

#include "base/text.h"

static const char *const kind_names[] = { "deny", "read_only", "confirm" };
static const char *const op_names[] = { "read", "write", "create", "delete" };
static const char *const verdict_names[] = { "deny", "ask", "allow" };
static const char *const scope_names[] = { "builtin", "builtin", "system", "global", "project" };

C3Rule
c3_rule_make (C3Kind kind, C3Scope scope, const char *text, C3Glob *glob)
{
  char *copy = g_strstrip (g_strdup (text));
  return (C3Rule){ *c3_glob_get_sketch (glob), kind, scope, copy, copy, glob };
}

const C3Glob *
c3_rule_get_glob (const C3Rule *self)
{
  if (self->glob == NULL)
    ((C3Rule *) self)->glob = c3_glob_new (self->text, NULL);
  g_assert (self->glob != NULL);
  return self->glob;
}

void
c3_rule_add_exception (C3Rule *self, const char *text, C3Glob *glob)
{
  if (self->except == NULL)
    {
      self->except = g_ptr_array_new_with_free_func ((GDestroyNotify) c3_glob_free);
      self->except_texts = g_ptr_array_new_with_free_func (g_free);
    }
  g_ptr_array_add (self->except, glob);
  g_ptr_array_add (self->except_texts, g_strdup (text));
}

const C3Glob *
c3_rule_get_exception (const C3Rule *self, guint index)
{
  if (self->except->pdata[index] == NULL)
    self->except->pdata[index] = c3_glob_new (self->except_texts->pdata[index], NULL);
  return self->except->pdata[index];
}

void
c3_rule_clear (C3Rule *self)
{
  g_clear_pointer (&self->own_text, g_free);
  g_clear_pointer (&self->mask.columns, g_free);
  g_clear_pointer (&self->glob, c3_glob_free);
  g_clear_pointer (&self->except, g_ptr_array_unref);
  g_clear_pointer (&self->except_texts, g_ptr_array_unref);
}

const char *
c3_kind_name (C3Kind kind)
{
  return kind_names[kind];
}

gboolean
c3_kind_parse (const char *name, C3Kind *kind)
{
  const int index = c3_text_index (name, kind_names, G_N_ELEMENTS (kind_names));
  if (index >= 0)
    *kind = index;
  return index >= 0;
}

const char *
c3_op_name (C3Op op)
{
  return op_names[op];
}

gboolean
c3_op_parse (const char *name, C3Op *op)
{
  const int index = c3_text_index (name, op_names, G_N_ELEMENTS (op_names));
  if (index >= 0)
    *op = index;
  return index >= 0;
}

const char *
c3_verdict_name (C3Verdict verdict)
{
  return verdict_names[verdict];
}

gboolean
c3_verdict_parse (const char *name, C3Verdict *verdict)
{
  const int index = c3_text_index (name, verdict_names, G_N_ELEMENTS (verdict_names));
  if (index >= 0)
    *verdict = index;
  return index >= 0;
}

const char *
c3_scope_name (C3Scope scope)
{
  return scope_names[scope];
}
