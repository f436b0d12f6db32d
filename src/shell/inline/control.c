/* Blocks, branches, loops and the code's own functions. */
#include "shell/inline/machine.h"

#include <string.h>

/* These leave the rest of the command room within the shell's own limits. */
#define MAX_ROUNDS 100000
#define MAX_STEPS 600000
#define MAX_MEMORY (128 * C3_MIB)
/* A loop whose end is unknown is followed twice, and then while its rounds bring new texts. */
#define UNKNOWN_ROUNDS 2
/* Of the rounds that take no listed name. Numbers are not worked out, so a queue of them may never end. */
#define MAX_WHILE_ROUNDS 256
#define MAX_RECURSION_DEPTH (4 * C3_MAX_NESTING)

gboolean
c3_code_take_round (C3Machine *self)
{
  C3Shell *shell = self->shell;
  self->is_cut_short |= !c3_shell_step (shell) || ++self->n_rounds > MAX_ROUNDS || shell->n_steps > MAX_STEPS
                        || c3_arena_get_size (shell->arena) > MAX_MEMORY
                        || g_get_monotonic_time () > shell->walk_deadline;
  return !self->is_cut_short;
}

/* In Perl, a regular expression by itself is held against $_. */
static C3Value *
match_topic (C3Machine *self, C3Value *value)
{
  const C3Cell *topic =
      value->kind == C3_VALUE_REGEX && speaks (self, C3_PERL) ? c3_code_find_variable (self, "$_") : NULL;
  return topic != NULL ? c3_code_invoke (
             (C3Invocation){ self, NULL, "=~", FALSE, new_list (self, topic->value, value) })
                       : value;
}

C3Truth
c3_code_test (C3Machine *self, C3Value *value)
{
  value = match_topic (self, value);
  /* awk's variables carry over from line to line. */
  const C3Truth truth = speaks (self, C3_AWK) ? C3_TRUTH_UNKNOWN : c3_value_truth (value);
  self->is_unsure |=
      truth == C3_TRUTH_UNKNOWN && value->is_listed && value->kind != C3_VALUE_LIST && value->limit == NULL;
  return truth;
}

static C3Value *
run_block (C3Machine *self, const C3Code *code)
{
  C3Value *outer = self->scope;
  for (const C3Code *item = code->first; item != NULL && speaks (self, C3_JAVASCRIPT) && self->scope == outer;
       item = item->next)
    if (item->kind == C3_CODE_ASSIGN && item->first->kind == C3_CODE_DECLARE)
      self->scope = new_table (self, outer);
  /* Elsewhere than in Python, a function can be called above its definition. */
  for (C3Code *item = code->first; item != NULL && !speaks (self, C3_PYTHON); item = item->next)
    if (item->kind == C3_CODE_FUNCTION && item->text != NULL)
      c3_code_define (self, item);
  C3Value *value = self->unknown;
  for (C3Code *item = code->first; item != NULL && self->flow == C3_FLOW_ON; item = item->next)
    {
      value = c3_code_evaluate (self, item);
      if (item->kind == C3_CODE_NAME && value->kind == C3_VALUE_FUNCTION && speaks (self, C3_RUBY))
        value = c3_code_call (self, value, new_list (self, NULL, NULL), NULL, NULL);
    }
  self->scope = outer;
  return value;
}

static C3Value *
run_if (C3Machine *self, const C3Code *code)
{
  const C3Truth truth = c3_code_test (self, c3_code_evaluate (self, code->first));
  return truth != C3_TRUTH_UNKNOWN
             ? c3_code_evaluate (self, truth == C3_TRUTH_TRUE ? code->second : code->third)
             : c3_code_evaluate_either (self, code->second, code->third);
}

static C3Value *
run_logic (C3Machine *self, const C3Code *code)
{
  const C3Truth deciding = c3_truth (code->kind == C3_CODE_OR);
  const gboolean was_unsure = self->is_unsure;
  C3Value *left = c3_code_evaluate (self, code->first);
  const C3Truth truth = c3_code_test (self, left);
  if (truth == deciding)
    return left->kind == C3_VALUE_REGEX ? c3_value_new_truth (self->shell, truth) : left;
  if (truth != C3_TRUTH_UNKNOWN)
    return c3_code_evaluate (self, code->second);
  C3Value *right = c3_code_evaluate_in_doubt (self, code->second);
  self->flow = C3_FLOW_ON;
  if (right->kind > C3_VALUE_TRUE || c3_value_truth (right) != deciding)
    return c3_value_new_choice (self->shell, left, right);
  self->is_unsure = was_unsure;
  return right;
}

void
c3_code_each (C3Machine *self, C3Value *list,
              gboolean (*visit) (C3Machine *self, C3Value *item, gpointer data), gpointer data)
{
  if (list->kind == C3_VALUE_CHOICE)
    {
      for (guint i = 0; i < list->n && !(i > 0 && self->is_cut_short); i++)
        c3_code_each (self, list->items[i], visit, data);
      return;
    }
  const gboolean has_items = (list->kind == C3_VALUE_LIST || list->kind == C3_VALUE_TABLE) && list->n > 0;
  const guint n_most = list->is_walk ? G_MAXUINT : list->n;
  const gboolean was_unsure = self->is_unsure;
  gboolean goes_on = TRUE;
  for (guint i = 0; goes_on; i++)
    {
      /* One unknown item stands for all that are left out. */
      const gboolean is_known = c3_code_take_round (self) && has_items;
      goes_on = visit (self,
                       is_known              ? list->items[i]
                       : list->limit != NULL ? c3_value_new_given_up (self->shell, list->limit)
                                             : self->unknown,
                       data)
                && is_known;
      self->is_unsure = was_unsure;
      if (list->is_walk)
        c3_code_walk_on (self, list, i);
      goes_on &= i + 1 < MIN (list->n, n_most) || (list->is_walk && self->is_cut_short);
    }
}

/* Returns whether the loop goes on. */
static gboolean
end_round (C3Machine *self)
{
  const C3Flow flow = self->flow;
  self->flow = flow == C3_FLOW_RETURN ? flow : C3_FLOW_ON;
  return flow < C3_FLOW_BREAK;
}

static gboolean
run_round (C3Machine *self, C3Value *item, gpointer loop)
{
  const C3Code *code = loop;
  c3_code_assign (self, code->first, item, FALSE);
  /* What stands for the items of an unknown list may be none, or many. */
  const gboolean is_doubtful = item->kind == C3_VALUE_UNKNOWN;
  (is_doubtful ? c3_code_evaluate_in_doubt : c3_code_evaluate) (self, code->third);
  self->flow = is_doubtful ? C3_FLOW_ON : self->flow;
  return end_round (self);
}

/* Whether @value is a known text, and is not one of @others or made of one. How often a text grows depends on
 * what cannot be known. */
static gboolean
is_new_text (const C3Value *value, const C3Value *others, gboolean may_be_among)
{
  gboolean is_new = c3_value_is_known_text (value);
  for (guint i = 0; is_new && i < others->n; i++)
    {
      const C3Value *other = others->items[i];
      is_new = other->kind != C3_VALUE_TEXT || (other == value && may_be_among)
               || (*other->text != '\0' ? strstr (value->text, other->text) == NULL : *value->text != '\0');
    }
  return is_new;
}

/* Of the texts that the variables may hold. Each round adds its own to those of the earlier ones. */
static guint
count_texts (const C3Machine *self)
{
  guint count = 0;
  for (const C3Value *scope = self->scope; scope != NULL; scope = scope->outer)
    for (guint i = 0; i < scope->n; i++)
      {
        const C3Value *value = c3_value_find (scope, scope->items[i]->text)->value;
        count += c3_value_is_known_text (value);
        for (guint j = 0; value->kind == C3_VALUE_CHOICE && j < value->n; j++)
          count += is_new_text (value->items[j], value, TRUE);
      }
  return count;
}

/* Returns FALSE where the loop has surely ended. */
static gboolean
test_and_run_round (C3Machine *self, const C3Code *code)
{
  const gboolean was_unsure = self->is_unsure;
  const gboolean may_run = c3_code_test (self, c3_code_evaluate (self, code->first)) != C3_TRUTH_FALSE;
  if (!may_run)
    return FALSE;
  c3_code_evaluate_in_doubt (self, code->second);
  self->flow = C3_FLOW_ON;
  self->is_unsure = was_unsure;
  c3_code_take_round (self);
  return TRUE;
}

static void
run_while (C3Machine *self, const C3Code *code)
{
  for (guint n_rounds = 0, n_idle = 0, n_texts = 0; n_rounds < MAX_WHILE_ROUNDS;)
    {
      const C3Machine before = *self;
      if (!test_and_run_round (self, code) || before.is_cut_short)
        return;
      n_rounds += self->n_listed_taken == before.n_listed_taken;
      if (self->n_taken != before.n_taken)
        continue;
      const guint n_before = n_texts;
      n_texts = count_texts (self);
      if (++n_idle >= UNKNOWN_ROUNDS && n_texts <= n_before)
        return;
    }

  const gboolean was_past_rounds = self->is_past_rounds;
  self->is_past_rounds = TRUE;
  test_and_run_round (self, code);
  self->is_past_rounds = was_past_rounds;
}

C3Value *
c3_code_run_control (C3Machine *self, C3Code *code)
{
  switch (code->kind)
    {
    case C3_CODE_BLOCK:
      return run_block (self, code);
    case C3_CODE_IF:
      return run_if (self, code);
    case C3_CODE_AND:
    case C3_CODE_OR:
      return run_logic (self, code);
    case C3_CODE_CLASS:
      {
        C3Value *members = self->scope = new_table (self, self->scope);
        c3_code_evaluate (self, code->first);
        self->scope = members->outer;
        return members;
      }
    case C3_CODE_FOR:
      {
        C3Value *list = c3_code_evaluate (self, code->second);
        c3_code_each (
            self, list->kind == C3_VALUE_TEXT && speaks (self, C3_PERL) ? new_list (self, list, NULL) : list,
            run_round, code);
        break;
      }
    case C3_CODE_GLOBAL:
      self->scope->sets_outer = TRUE;
      break;
    case C3_CODE_TRY:
      c3_code_evaluate (self, code->first);
      self->flow = self->flow == C3_FLOW_RETURN ? C3_FLOW_ON : self->flow;
      break;
    case C3_CODE_WHILE:
      run_while (self, code);
      break;
    case C3_CODE_YIELD:
      self->yielded = self->yielded != NULL ? self->yielded : new_list (self, NULL, NULL);
      if (code->first != NULL)
        c3_code_add_item (self, self->yielded, code->first);
      break;
    case C3_CODE_RETURN:
      {
        C3Value *value = c3_code_evaluate (self, code->first);
        self->returned = c3_value_new_choice (self->shell, self->returned, value);
        self->flow = C3_FLOW_RETURN;
        break;
      }
    default:
      self->flow = code->kind == C3_CODE_BREAK ? C3_FLOW_BREAK : C3_FLOW_CONTINUE;
    }
  return self->unknown;
}

C3Value *
c3_code_define (C3Machine *self, C3Code *function)
{
  C3Value *closure = c3_value_new (self->shell, C3_VALUE_FUNCTION, NULL);
  closure->function = function;
  closure->outer = self->scope;
  if (!function->is_defined)
    c3_value_append (self->shell, self->functions, closure);
  function->is_defined = TRUE;
  if (function->text != NULL)
    c3_code_set (self, self->scope, function->text, closure);
  return closure;
}

typedef struct C3CodeCall
{
  const struct C3CodeCall *outer;
  const C3Code *function;
  const C3Value *arguments;
} C3CodeCall;

/* Whether no running call of @function has had the like of @value: this text, or as short a list. */
static gboolean
is_new_argument (const C3Machine *self, const C3Code *function, const C3Value *value)
{
  for (guint i = 0; value->kind == C3_VALUE_CHOICE && i < value->n; i++)
    if (is_new_argument (self, function, value->items[i]))
      return TRUE;
  const gboolean is_list = value->kind == C3_VALUE_LIST && value->n > 0;
  gboolean is_new = is_list || c3_value_is_known_text (value);
  for (const C3CodeCall *call = self->calls; call != NULL && is_new && function->n_running > 1;
       call = call->outer)
    if (call->function == function && !is_list)
      is_new = is_new_text (value, call->arguments, FALSE);
    else if (call->function == function)
      for (guint i = 0; i < call->arguments->n; i++)
        is_new &= call->arguments->items[i]->kind != C3_VALUE_LIST || call->arguments->items[i]->n > value->n;
  return is_new;
}

/* A recursion is followed while it has a listed path to work on, as when it walks a tree, or a new value. */
static gboolean
may_recur (C3Machine *self, const C3Code *function, const C3Value *arguments)
{
  gboolean has_work = FALSE;
  for (guint i = 0; i < arguments->n && !has_work; i++)
    {
      const C3Value *value = arguments->items[i];
      has_work = (c3_value_is_known_text (value) && value->is_listed)
                 || is_new_argument (self, function, value)
                 || (value->limit != NULL && function->n_running == 1);
    }
  self->is_cut_short |= has_work && self->shell->code_depth >= MAX_RECURSION_DEPTH;
  return has_work && c3_code_take_round (self);
}

static C3Value *
run_function (C3Machine *self, const C3Value *closure, C3Value *arguments, const C3Value *keywords,
              C3Value *receiver)
{
  C3Code *function = closure->function;
  if (function->n_running > 0 && !may_recur (self, function, arguments))
    return self->unknown;
  const C3Code *first = function->first != NULL ? function->first->first : NULL;
  if (receiver != NULL && first != NULL && first->kind == C3_CODE_NAME
      && c3_is_one_of (first->text, "self cls"))
    {
      C3Value *all = new_list (self, receiver, NULL);
      c3_value_extend (self->shell, all, arguments);
      arguments = all;
    }

  const C3Machine caller = *self;
  self->calls = &(C3CodeCall){ caller.calls, function, arguments };
  self->scope = new_table (self, closure->outer);
  self->returned = self->yielded = NULL;
  function->was_called = TRUE;
  function->n_running++;
  if (speaks (self, C3_PERL) ? first == NULL : receiver != NULL)
    c3_code_set (self, self->scope, speaks (self, C3_PERL) ? "@_" : "this",
                 speaks (self, C3_PERL) ? arguments : receiver);
  c3_code_bind (self, function->first, arguments, keywords, TRUE);
  C3Value *last = c3_code_evaluate (self, function->second);
  function->n_running--;
  last = match_topic (self, last);

  const gboolean gives_last =
      self->flow == C3_FLOW_ON && function->second != NULL
      && (function->second->kind != C3_CODE_BLOCK || speaks (self, C3_PERL | C3_RUBY));
  C3Value *result = self->yielded != NULL          ? self->yielded
                    : self->flow == C3_FLOW_RETURN ? self->returned
                                                   : c3_value_new_choice (self->shell, self->returned,
                                                                          gives_last ? last : self->unknown);
  self->calls = caller.calls;
  self->scope = caller.scope;
  self->returned = caller.returned;
  self->yielded = caller.yielded;
  self->flow = caller.flow;
  return result != NULL ? result : self->unknown;
}

/* An object starts as a copy of its class. Without a constructor, the arguments fill in its fields. */
static C3Value *
construct (C3Machine *self, const C3Value *class, C3Value *arguments, const C3Value *keywords)
{
  const C3Cell *start = c3_value_find (class, speaks (self, C3_PYTHON) ? "__init__" : "constructor");
  C3Value *object = new_table (self, NULL);
  for (guint i = 0; i < class->n && c3_shell_step (self->shell); i++)
    {
      const char *key = class->items[i]->text;
      const C3Cell *named = start == NULL && keywords != NULL ? c3_value_find (keywords, key) : NULL;
      c3_code_set (self, object, key,
                   start == NULL && i < arguments->n
                       ? arguments->items[i]
                       : (named != NULL ? named : c3_value_find (class, key))->value);
    }
  if (start != NULL && start->value->kind == C3_VALUE_FUNCTION)
    run_function (self, start->value, arguments, keywords, object);
  return object;
}

C3Value *
c3_code_call (C3Machine *self, C3Value *callee, C3Value *arguments, C3Value *keywords, C3Value *receiver)
{
  if (callee->kind == C3_VALUE_CHOICE)
    {
      C3Value *result = NULL;
      for (guint i = 0; i < callee->n && (i == 0 || c3_shell_step (self->shell)); i++)
        result = c3_value_new_choice (self->shell, result,
                                      c3_code_call (self, callee->items[i], arguments, keywords, receiver));
      return result;
    }
  if (callee->kind == C3_VALUE_UNKNOWN && callee->limit != NULL)
    c3_shell_ask (self->shell, callee->limit);
  if (callee->kind == C3_VALUE_FUNCTION)
    return run_function (self, callee, arguments, keywords, receiver);
  if (callee->kind == C3_VALUE_TABLE)
    return construct (self, callee, arguments, keywords);
  const gboolean has_name = callee->kind == C3_VALUE_NAME;
  return c3_code_invoke ((C3Invocation){ self, has_name ? callee->owner : NULL, has_name ? callee->text : "",
                                         FALSE, arguments, keywords });
}

void
c3_code_run (C3ProgramCall *call, const char *text)
{
  C3Shell *shell = call->shell;
  C3Machine self = { call, shell, c3_value_new (shell, C3_VALUE_UNKNOWN, NULL) };
  c3_shell_rely_on (shell, text);
  self.scope = new_table (&self, NULL);
  self.functions = new_list (&self, NULL, NULL);
  C3_EACH_ARGUMENT (argument, call)
    if (g_strcmp0 (argument->option, "-r") == 0)
      c3_code_invoke ((C3Invocation){ &self, NULL, "require", FALSE,
                                      new_list (&self, new_text (&self, argument->value), NULL) });
    else if (g_strcmp0 (argument->option, "--assign") == 0 && strchr (argument->value, '=') != NULL)
      c3_code_set (&self, self.scope,
                   c3_arena_copy (shell->arena, argument->value, strcspn (argument->value, "=")),
                   new_text (&self, strchr (argument->value, '=') + 1));

  const C3Code *program = c3_code_parse (shell, call->program->dialect, text);
  for (C3Code *part = program->first; part != NULL; part = part->next, self.flow = C3_FLOW_ON)
    c3_code_evaluate (&self, part);
  /* A function may be called in ways that are not followed. */
  for (guint i = 0; i < self.functions->n; i++)
    if (!self.functions->items[i]->function->was_called)
      run_function (&self, self.functions->items[i], new_list (&self, NULL, NULL), NULL, NULL);
}
