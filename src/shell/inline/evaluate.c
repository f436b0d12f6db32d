/* The value of each kind of node. */
#include "shell/inline/machine.h"

#include <string.h>

#define MAX_DEPTH (8 * C3_MAX_NESTING)
#define NODES_PER_STEP 16

static C3Value *
get_element (C3Machine *self, const C3Value *list, const C3Value *key)
{
  gint64 index = 0;
  if (list->is_vague || key->kind != C3_VALUE_NUMBER
      || !g_ascii_string_to_signed (key->text, 10, G_MININT, G_MAXINT, &index, NULL))
    return c3_value_pick (self->shell, list);
  index += index < 0 ? list->n : 0;
  return index >= 0 && index < list->n ? list->items[index] : self->unknown;
}

static C3Value *
invoke_method (C3Machine *self, C3Value *receiver, const char *name, const C3Value *more, C3Value *keywords)
{
  C3Value *arguments = new_list (self, receiver, NULL);
  if (more != NULL)
    c3_value_extend (self->shell, arguments, more);
  return c3_code_invoke ((C3Invocation){ self, NULL, name, TRUE, arguments, keywords });
}

C3Value *
c3_code_get_item (C3Machine *self, C3Value *owner, C3Value *key)
{
  C3Value *found = NULL;
  const C3Value *choice = owner->kind == C3_VALUE_CHOICE ? owner : key;
  for (guint i = 0;
       choice->kind == C3_VALUE_CHOICE && i < choice->n && (i == 0 || c3_shell_step (self->shell)); i++)
    found = c3_value_new_choice (self->shell, found,
                                 c3_code_get_item (self, choice == owner ? owner->items[i] : owner,
                                                   choice == owner ? key : key->items[i]));
  if (found != NULL)
    return found;

  if (owner->kind == C3_VALUE_LIST)
    return get_element (self, owner, key);
  if (owner->kind == C3_VALUE_NAME)
    return strcmp (owner->text, "Dir") == 0
               ? c3_code_invoke ((C3Invocation){ self, NULL, "glob", FALSE, new_list (self, key, NULL) })
               : c3_code_resolve (self, owner->text, c3_value_text (key));
  const C3Cell *cell = c3_value_find (owner, c3_value_text (key));
  return cell != NULL
             ? cell->value
             : c3_code_invoke ((C3Invocation){ self, NULL, "[]", FALSE, new_list (self, owner, key) });
}

/* A text's or a list's property is a method without arguments. */
static C3Value *
get_member (C3Machine *self, C3Value *owner, const char *name)
{
  if (owner->kind == C3_VALUE_NAME)
    return c3_code_resolve (self, owner->text, name);
  C3Value *found = NULL;
  for (guint i = 0; owner->kind == C3_VALUE_CHOICE && i < owner->n; i++)
    found = c3_value_new_choice (self->shell, found, get_member (self, owner->items[i], name));
  const C3Cell *cell = c3_value_find (owner, name);
  return found != NULL ? found : cell != NULL ? cell->value : invoke_method (self, owner, name, NULL, NULL);
}

static void
add_pair (C3Machine *self, C3Value *table, const C3Code *pair)
{
  const gboolean is_bare = pair->kind == C3_CODE_ASSIGN && pair->first->text != NULL;
  C3Value *key = is_bare ? new_text (self, pair->first->text) : c3_code_evaluate (self, pair->first);
  const char *text = c3_value_text (key);
  c3_code_set (self, table, text, c3_code_evaluate (self, pair->second));
  /* A key that is a path stays one. */
  if (table->n > 0 && table->items[table->n - 1]->text == text && key->kind == C3_VALUE_TEXT)
    table->items[table->n - 1] = key;
}

void
c3_code_add_item (C3Machine *self, C3Value *container, C3Code *code)
{
  if (code->kind == C3_CODE_FOR)
    {
      C3Value *outer = self->yielded;
      self->yielded = container;
      self->scope = new_table (self, self->scope);
      c3_code_evaluate (self, code);
      self->scope = self->scope->outer;
      self->yielded = outer;
    }
  else if (container->kind == C3_VALUE_TABLE && (code->kind == C3_CODE_PAIR || code->kind == C3_CODE_ASSIGN))
    add_pair (self, container, code);
  else if (container->kind == C3_VALUE_TABLE
           && (code->kind == C3_CODE_SPREAD || code->kind == C3_CODE_KEYWORDS))
    c3_code_update (self, container, c3_code_evaluate (self, code));
  else if (container->kind == C3_VALUE_TABLE)
    c3_code_set (self, container, code->kind == C3_CODE_NAME ? code->text : C3_UNKNOWN,
                 c3_code_evaluate (self, code));
  else
    {
      C3Value *value = c3_code_evaluate (self, code);
      if (code->kind == C3_CODE_SPREAD || (speaks (self, C3_PERL) && value->kind == C3_VALUE_LIST))
        c3_value_extend (self->shell, container, value);
      else
        c3_value_append (self->shell, container,
                         self->is_unsure && value->is_listed && container == self->yielded ? self->unknown
                                                                                           : value);
    }
}

static C3Value *
build (C3Machine *self, const C3Code *code)
{
  C3Value *container =
      c3_value_new (self->shell, code->kind == C3_CODE_TABLE ? C3_VALUE_TABLE : C3_VALUE_LIST, NULL);
  for (C3Code *item = code->first; item != NULL; item = item->next)
    c3_code_add_item (self, container, item);
  return container;
}

static C3Value *
call_member (C3Machine *self, C3Value *receiver, const char *name, C3Value *arguments, C3Value *keywords)
{
  C3Value *result = NULL;
  for (guint i = 0;
       receiver->kind == C3_VALUE_CHOICE && i < receiver->n && (i == 0 || c3_shell_step (self->shell)); i++)
    result = c3_value_new_choice (self->shell, result,
                                  call_member (self, receiver->items[i], name, arguments, keywords));
  if (result != NULL)
    return result;
  if (receiver->kind == C3_VALUE_NAME)
    return c3_code_invoke ((C3Invocation){ self, receiver->text, name, FALSE, arguments, keywords });
  const C3Cell *cell = c3_value_find (receiver, name);
  return cell != NULL && cell->value->kind >= C3_VALUE_FUNCTION
             ? c3_code_call (self, cell->value, arguments, keywords, receiver)
             : invoke_method (self, receiver, name, arguments, keywords);
}

static C3Value *
evaluate_call (C3Machine *self, const C3Code *code)
{
  const gboolean is_member = code->first->kind == C3_CODE_MEMBER;
  C3Value *callee = c3_code_evaluate (self, is_member ? code->first->first : code->first);
  C3Value *arguments = new_list (self, NULL, NULL);
  C3Value *keywords = NULL;
  for (C3Code *item = code->second->first; item != NULL; item = item->next)
    if (item->kind == C3_CODE_KEYWORDS || (item->kind == C3_CODE_PAIR && speaks (self, C3_RUBY))
        || (item->kind == C3_CODE_ASSIGN && speaks (self, C3_PYTHON) && g_strcmp0 (item->text, "=") == 0))
      c3_code_add_item (self, keywords = keywords != NULL ? keywords : new_table (self, NULL), item);
    else if (item->kind == C3_CODE_FOR)
      {
        C3Value *generated = new_list (self, NULL, NULL);
        c3_code_add_item (self, generated, item);
        c3_value_append (self->shell, arguments, generated);
      }
    else
      c3_code_add_item (self, arguments, item);
  return is_member ? call_member (self, callee, code->first->text, arguments, keywords)
                   : c3_code_call (self, callee, arguments, keywords, NULL);
}

static C3Value *
evaluate_node (C3Machine *self, C3Code *code)
{
  switch (code->kind)
    {
    case C3_CODE_UNKNOWN:
      return self->unknown;
    case C3_CODE_TEXT:
      return new_text (self, code->text);
    case C3_CODE_NUMBER:
      return c3_value_new (self->shell, C3_VALUE_NUMBER, code->text);
    case C3_CODE_REGEX:
      return c3_value_new (self->shell, C3_VALUE_REGEX, code->text);
    case C3_CODE_NAME:
      {
        const C3Cell *cell = c3_code_find_variable (self, code->text);
        return cell != NULL ? cell->value : c3_code_resolve (self, NULL, code->text);
      }
    case C3_CODE_LIST:
    case C3_CODE_TABLE:
      return build (self, code);
    case C3_CODE_PAIR:
      c3_code_evaluate (self, code->first);
      return c3_code_evaluate (self, code->second);
    case C3_CODE_SPREAD:
    case C3_CODE_KEYWORDS:
      return c3_code_evaluate (self, code->first);
    case C3_CODE_MEMBER:
      return get_member (self, c3_code_evaluate (self, code->first), code->text);
    case C3_CODE_INDEX:
      {
        C3Value *owner = c3_code_evaluate (self, code->first);
        return c3_code_get_item (self, owner, c3_code_evaluate (self, code->second));
      }
    case C3_CODE_CALL:
      return evaluate_call (self, code);
    case C3_CODE_ASSIGN:
      {
        C3Value *value = c3_code_evaluate (self, code->second);
        c3_code_assign (self, code->first, value, FALSE);
        return value;
      }
    case C3_CODE_DECLARE:
      c3_code_assign (self, code, self->unknown, TRUE);
      return self->unknown;
    case C3_CODE_FUNCTION:
      return c3_code_define (self, code);
    default:
      return c3_code_run_control (self, code);
    }
}

C3Value *
c3_code_evaluate (C3Machine *self, C3Code *code)
{
  C3Shell *shell = self->shell;
  if (++self->n_nodes % NODES_PER_STEP == 0)
    c3_shell_step (shell);
  if (++shell->code_depth > MAX_DEPTH)
    c3_shell_exceed (shell, "has code whose calls and operators nest deeper than the limit of 512");
  C3Value *value = code != NULL && !shell->is_stopped ? evaluate_node (self, code) : self->unknown;
  shell->code_depth--;
  return value;
}
