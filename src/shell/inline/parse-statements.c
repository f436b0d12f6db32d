/* Statements, and whatever else starts with a keyword. */
#include "shell/inline/parser.h"

#define ANY (~0U)
#define BRACED (C3_JAVASCRIPT | C3_PERL | C3_PHP | C3_AWK)
#define RUBY_CLAUSES "else elsif when rescue ensure"

/* Takes the statements up to a closing bracket or one of @ends. In Python they must lie deeper than @indent.
 */
static C3Code *
parse_statements (C3CodeParser *self, const char *ends, gint64 indent)
{
  C3Code *block = new_code (self, C3_CODE_BLOCK, NULL, NULL);
  const C3Token *token = &self->tokens.token;
  for (C3Code **tail = &block->first;
       !is_at_closing (self) && !is_at (self, ends) && !(token->starts_line && token->indent <= indent);)
    if (!accept (self, ";"))
      tail = &(*tail = c3_code_parse_statement (self))->next;
  return block;
}

C3Code *
c3_code_parse_block (C3CodeParser *self)
{
  const gboolean is_ruby = speaks (self, C3_RUBY);
  const gboolean owned_do = self->owns_do;
  self->owns_do = FALSE;
  C3Code *block = parse_statements (self, is_ruby ? "end " RUBY_CLAUSES : "", -1);
  C3Code *whole = is_ruby && is_at (self, RUBY_CLAUSES) ? new_code (self, C3_CODE_BLOCK, block, NULL) : block;
  while (is_ruby && accept (self, RUBY_CLAUSES))
    block = block->next = new_if (self, NULL, parse_statements (self, "end " RUBY_CLAUSES, -1), NULL);
  advance (self);
  self->owns_do = owned_do;
  return whole;
}

/* What a head on a line with @indent governs. */
static C3Code *
parse_body (C3CodeParser *self, guint indent)
{
  if (speaks (self, C3_PYTHON))
    {
      while (!is_at_closing (self) && !self->tokens.token.starts_line && !accept (self, ":"))
        if (accept (self, "( ["))
          c3_code_parse_items (self);
        else
          advance (self);
      return parse_statements (self, "", indent);
    }
  if (speaks (self, C3_RUBY))
    {
      accept (self, "do");
      return c3_code_parse_block (self);
    }
  return is_at (self, ";") ? NULL : c3_code_parse_statement (self);
}

static C3Code *
parse_head (C3CodeParser *self)
{
  if (speaks (self, BRACED) && accept (self, "("))
    return c3_code_parse_block (self);
  self->owns_do = TRUE;
  C3Code *head = c3_code_parse_tuple (self, C3_BINDS_WORDS);
  self->owns_do = FALSE;
  return head;
}

/* Each of these starts after its @keyword. */

static C3Code *
parse_if (C3CodeParser *self, const C3Token *keyword)
{
  const gboolean is_ruby = speaks (self, C3_RUBY);
  C3Code *first = NULL;
  C3Code **tail = &first;
  gboolean goes_on = TRUE;
  do
    {
      C3Code *condition = parse_head (self);
      if (first == NULL && *keyword->text == 'u')
        condition = new_call (self, "!", condition, NULL);
      accept (self, "then");
      *tail = new_if (self, condition,
                      is_ruby ? parse_statements (self, "end " RUBY_CLAUSES, -1)
                              : parse_body (self, keyword->indent),
                      NULL);
      tail = &(*tail)->third;
      if (speaks (self, BRACED))
        accept (self, ";");
      goes_on = !speaks (self, C3_PYTHON) || self->tokens.token.indent == keyword->indent;
      if (speaks (self, BRACED) && is_at (self, "else") && is_before (self, "if"))
        {
          advance (self);
          self->tokens.token.text = "elif";
        }
    }
  while (goes_on && accept (self, "elif elsif elseif"));
  if (goes_on && accept (self, "else"))
    *tail = parse_body (self, keyword->indent);
  else if (is_ruby)
    accept (self, "end");
  return first;
}

static C3Code *
parse_while (C3CodeParser *self, const C3Token *keyword)
{
  C3Code *condition = parse_head (self);
  condition = *keyword->text == 'u' ? new_call (self, "!", condition, NULL) : condition;
  return new_code (self, C3_CODE_WHILE, condition, parse_body (self, keyword->indent));
}

static C3Code *
new_for (const C3CodeParser *self, C3Code *target, C3Code *list, C3Code *body)
{
  C3Code *loop = new_code (self, C3_CODE_FOR, target, list);
  loop->third = body;
  return loop;
}

/* for (TARGET of LIST), foreach (LIST as KEY => TARGET), and the form with three parts. */
static C3Code *
parse_bracketed_for (C3CodeParser *self)
{
  C3Code *first = c3_code_parse_expression (self, C3_BINDS_BITS);
  const gboolean is_reversed = accept (self, "as");
  if (!is_reversed && !accept (self, "of in"))
    {
      C3Code *head = new_chain (self, C3_CODE_BLOCK, new_code (self, C3_CODE_ASSIGN, first, NULL),
                                c3_code_parse_block (self));
      return new_chain (self, C3_CODE_BLOCK, head,
                        new_code (self, C3_CODE_WHILE, NULL, parse_body (self, 0)));
    }
  C3Code *second = c3_code_parse_items (self)->first;
  if (is_reversed && second != NULL && second->kind == C3_CODE_PAIR)
    {
      first = new_call (self, "(pairs)", first, NULL);
      second = new_chain (self, C3_CODE_LIST, second->first, second->second);
    }
  return new_for (self, is_reversed ? second : first, is_reversed ? first : second, parse_body (self, 0));
}

static C3Code *
parse_for (C3CodeParser *self, const C3Token *keyword)
{
  accept (self, "await my our");
  if (speaks (self, BRACED & ~C3_PERL) && accept (self, "("))
    return parse_bracketed_for (self);
  C3Code *target = !speaks (self, C3_PERL)
                       ? c3_code_parse_tuple (self, C3_BINDS_BITS)
                       : new_word (self, C3_CODE_NAME,
                                   self->tokens.token.kind == C3_TOKEN_NAME ? accept_name (self) : "$_");
  accept (self, "in");
  C3Code *list =
      speaks (self, C3_PERL) && accept (self, "(") ? c3_code_parse_items (self) : parse_head (self);
  return new_for (self, target, list, parse_body (self, keyword->indent));
}

C3Code *
c3_code_parse_comprehension (C3CodeParser *self, C3Code *item)
{
  C3Code *first = NULL;
  C3Code **tail = &first;
  while (is_at (self, "for async if"))
    if (accept (self, "if"))
      tail = &(*tail = new_if (self, c3_code_parse_expression (self, C3_BINDS_OR), NULL, NULL))->second;
    else if (!accept (self, "async") && accept (self, "for"))
      {
        C3Code *target = c3_code_parse_tuple (self, C3_BINDS_BITS);
        accept (self, "in");
        tail = &(*tail = new_for (self, target, c3_code_parse_expression (self, C3_BINDS_OR), NULL))->third;
      }
  *tail = new_code (self, C3_CODE_YIELD, item, NULL);
  return first;
}

static C3Code *
parse_function (C3CodeParser *self, const C3Token *keyword)
{
  accept (self, "*");
  const char *name = accept_name (self);
  C3Code *parameters = !is_cut_off (self) && accept (self, "(") ? c3_code_parse_items (self) : NULL;
  while (speaks (self, BRACED) && !is_at_closing (self) && !is_at (self, "{ ; =>"))
    advance (self);
  C3Code *body = accept (self, "=> =") ? c3_code_parse_expression (self, C3_BINDS_ASSIGNMENT)
                                       : parse_body (self, keyword->indent);
  C3Code *function = new_code (self, C3_CODE_FUNCTION, parameters, body);
  function->text = name;
  return function;
}

static C3Code *
parse_lambda (C3CodeParser *self, const C3Token *keyword G_GNUC_UNUSED)
{
  C3Code *parameters = new_code (self, C3_CODE_LIST, NULL, NULL);
  C3Code **tail = &parameters->first;
  do
    tail = &(*tail = c3_code_parse_expression (self, C3_BINDS_ASSIGNMENT))->next;
  while (accept (self, ","));
  accept (self, ":");
  return new_code (self, C3_CODE_FUNCTION, parameters, c3_code_parse_expression (self, C3_BINDS_CHOICE));
}

static C3Code *
parse_class (C3CodeParser *self, const C3Token *keyword)
{
  const char *name = accept_name (self);
  while (speaks (self, C3_JAVASCRIPT) && !is_at_closing (self) && !is_at (self, "{"))
    advance (self);
  return new_code (self, C3_CODE_ASSIGN, new_word (self, C3_CODE_NAME, name != NULL ? name : ""),
                   speaks (self, C3_JAVASCRIPT)
                       ? c3_code_parse_operand (self)
                       : new_code (self, C3_CODE_CLASS, parse_body (self, keyword->indent), NULL));
}

static C3Code *
parse_plain_body (C3CodeParser *self, const C3Token *keyword)
{
  C3Code *head = *keyword->text == 'w' ? parse_head (self) : new_code (self, C3_CODE_UNKNOWN, NULL, NULL);
  return new_chain (self, C3_CODE_BLOCK, head, parse_body (self, keyword->indent));
}

static C3Code *
parse_try (C3CodeParser *self, const C3Token *keyword)
{
  return new_code (self, C3_CODE_TRY, parse_body (self, keyword->indent), NULL);
}

/* Its cases are not worked out, so it counts as a test of its subject that may go either way. */
static C3Code *
parse_switch (C3CodeParser *self, const C3Token *keyword)
{
  C3Code *subject = parse_head (self);
  return new_if (self, new_call (self, "(switch)", subject, NULL), parse_body (self, keyword->indent), NULL);
}

static C3Code *
parse_handler (C3CodeParser *self, const C3Token *keyword)
{
  if (speaks (self, BRACED) && accept (self, "("))
    c3_code_parse_items (self);
  return new_if (self, NULL, parse_body (self, keyword->indent), NULL);
}

static C3Code *
parse_case (C3CodeParser *self, const C3Token *keyword G_GNUC_UNUSED)
{
  return new_if (self, NULL, parse_statements (self, "case default", -1), NULL);
}

/* "import a.b as c", "from a import b as c", "import a, { b as c } from 'd'" and "import * as a from 'b'". */
static C3Code *
parse_import (C3CodeParser *self, const C3Token *keyword)
{
  C3Code *module = new_call (self, "require", new_word (self, C3_CODE_TEXT, ""), NULL);
  const char **module_name = &module->second->first->text;
  C3Code *block = new_code (self, C3_CODE_BLOCK, module, NULL);
  C3Code **tail = &module->next;
  gboolean is_member = FALSE;
  gboolean is_bracketed = FALSE;
  while (self->tokens.token.kind != C3_TOKEN_END && !is_at (self, ";")
         && (is_bracketed || !self->tokens.token.starts_line))
    {
      const C3Token token = self->tokens.token;
      advance (self);
      is_bracketed = token.kind == C3_TOKEN_SYMBOL && strchr ("({})", *token.text) != NULL
                         ? strchr ("({", *token.text) != NULL
                         : is_bracketed;
      const char *alias = accept (self, "as") ? accept_name (self) : token.text;
      if (strcmp (token.text, "import") == 0)
        is_member = TRUE;
      else if (token.kind == C3_TOKEN_STRING || (*keyword->text == 'f' && !is_member))
        *module_name = token.text;
      else if (alias != NULL && c3_name_length (alias) > 0 && strcmp (alias, "from") != 0)
        {
          C3Code *source = is_member || is_bracketed ? new_member (self, module, token.text)
                           : speaks (self, C3_PYTHON)
                               ? new_call (self, "require", new_word (self, C3_CODE_TEXT, token.text), NULL)
                               : module;
          tail =
              &(*tail = new_code (self, C3_CODE_ASSIGN, new_word (self, C3_CODE_NAME, alias), source))->next;
        }
    }
  return block;
}

static C3Code *
parse_jump (C3CodeParser *self, const C3Token *keyword)
{
  if (!c3_is_one_of (keyword->text, "return yield"))
    return new_code (self, c3_is_one_of (keyword->text, "break last") ? C3_CODE_BREAK : C3_CODE_CONTINUE,
                     NULL, NULL);
  const gboolean spreads = accept (self, "from *");
  C3Code *value = self->tokens.token.starts_line || is_at (self, "if unless end")
                      ? NULL
                      : c3_code_parse_tuple (self, C3_BINDS_ASSIGNMENT);
  return new_code (self, *keyword->text == 'r' ? C3_CODE_RETURN : C3_CODE_YIELD,
                   spreads ? new_code (self, C3_CODE_SPREAD, value, NULL) : value, NULL);
}

static C3Code *
parse_declaration (C3CodeParser *self, const C3Token *keyword G_GNUC_UNUSED)
{
  C3Code *target =
      accept (self, "(") ? c3_code_parse_items (self) : c3_code_parse_expression (self, C3_BINDS_PREFIX);
  if (speaks (self, C3_JAVASCRIPT) && accept (self, ":"))
    c3_code_parse_expression (self, C3_BINDS_BITS);
  return new_code (self, C3_CODE_DECLARE, target, NULL);
}

static C3Code *
parse_global (C3CodeParser *self, const C3Token *keyword G_GNUC_UNUSED)
{
  return new_code (self, C3_CODE_GLOBAL, NULL, NULL);
}

static C3Code *
parse_async (C3CodeParser *self, const C3Token *keyword G_GNUC_UNUSED)
{
  return speaks (self, C3_PYTHON) ? c3_code_parse_statement (self)
                                  : c3_code_parse_expression (self, C3_BINDS_ASSIGNMENT);
}

/* print > FILE, print | COMMAND and getline < FILE. */
static C3Code *
parse_awk_transfer (C3CodeParser *self, const C3Token *keyword)
{
  C3Code *list = new_code (self, C3_CODE_LIST, NULL, NULL);
  for (C3Code **tail = &list->first; c3_code_starts_operand (self) || accept (self, ",");)
    tail = &(*tail = c3_code_parse_expression (self, C3_BINDS_BITS))->next;
  const char *effect = is_at (self, "<") ? "slurp" : is_at (self, "|") ? "system" : "(output)";
  if (!accept (self, *keyword->text == 'g' ? "<" : "> >> |"))
    return list;
  return new_call (self, effect, c3_code_parse_expression (self, C3_BINDS_BITS), list);
}

static C3Code *
parse_form (C3CodeParser *self, gboolean is_statement)
{
  static const struct
  {
    char keywords[32];
    guint as_statement; /* The languages in which it starts one. */
    guint as_value;
    C3Code *(*parse) (C3CodeParser *self, const C3Token *keyword);
  } forms[] = {
    { "if", ~C3_RUBY, C3_RUBY, parse_if },
    { "unless", C3_PERL, C3_RUBY, parse_if },
    { "while", ANY, 0, parse_while },
    { "until", C3_PERL | C3_RUBY, 0, parse_while },
    { "for foreach", ANY, 0, parse_for },
    { "def", C3_PYTHON | C3_RUBY, 0, parse_function },
    { "function", BRACED, BRACED, parse_function },
    { "sub", C3_PERL, C3_PERL, parse_function },
    { "fn", 0, C3_PHP, parse_function },
    { "lambda", 0, C3_PYTHON, parse_lambda },
    { "class", C3_PYTHON | C3_JAVASCRIPT, 0, parse_class },
    { "try", C3_PYTHON | C3_JAVASCRIPT | C3_PHP, 0, parse_try },
    { "finally with", C3_PYTHON | C3_JAVASCRIPT | C3_PHP, 0, parse_plain_body },
    { "do", BRACED, C3_PERL, parse_plain_body },
    { "begin class module", 0, C3_RUBY, parse_plain_body },
    { "switch", C3_JAVASCRIPT | C3_PHP, 0, parse_switch },
    { "case", 0, C3_RUBY, parse_switch },
    { "match", C3_PYTHON, 0, parse_switch },
    { "except catch else", ANY, 0, parse_handler },
    { "case default", C3_JAVASCRIPT | C3_PHP, 0, parse_case },
    { "import", C3_PYTHON | C3_JAVASCRIPT, 0, parse_import },
    { "from", C3_PYTHON, 0, parse_import },
    { "return break continue", 0, ANY, parse_jump },
    { "global nonlocal", C3_PYTHON, 0, parse_global },
    { "yield", 0, C3_PYTHON | C3_JAVASCRIPT, parse_jump },
    { "next last", 0, C3_PERL | C3_RUBY, parse_jump },
    { "const let", 0, C3_JAVASCRIPT, parse_declaration },
    { "my our local", 0, C3_PERL, parse_declaration },
    { "async", C3_PYTHON, C3_JAVASCRIPT, parse_async },
    { "print printf getline", 0, C3_AWK, parse_awk_transfer },
  };
  const C3Token keyword = self->tokens.token;
  for (gsize i = 0; keyword.kind == C3_TOKEN_NAME && i < G_N_ELEMENTS (forms); i++)
    if (speaks (self, is_statement ? forms[i].as_statement : forms[i].as_value)
        && is_at (self, forms[i].keywords) && !(forms[i].parse == parse_import && is_before (self, "("))
        && !(forms[i].parse == parse_switch && speaks (self, C3_PYTHON) && is_before (self, "= . , ( [ :")))
      {
        advance (self);
        return forms[i].parse (self, &keyword);
      }
  return NULL;
}

C3Code *
c3_code_parse_keyword (C3CodeParser *self)
{
  return parse_form (self, FALSE);
}

/* A, B = X, Y and A: TYPE = X. After any other colon stands a body, as after "case". */
static C3Code *
parse_python_statement (C3CodeParser *self)
{
  const guint indent = self->tokens.token.indent;
  C3Code *left = c3_code_parse_tuple (self, C3_BINDS_CHOICE);
  if (accept (self, ":"))
    {
      if (self->tokens.token.starts_line || (left->kind != C3_CODE_NAME && left->kind != C3_CODE_MEMBER))
        return new_if (self, NULL, parse_statements (self, "", indent), NULL);
      c3_code_parse_expression (self, C3_BINDS_CHOICE);
      if (!is_at (self, "="))
        return new_code (self, C3_CODE_DECLARE, left, NULL);
    }
  const char *sign = self->tokens.token.text;
  if (accept (self, "="))
    return new_code (self, C3_CODE_ASSIGN, left, c3_code_parse_statement (self));
  if (!accept (self, "+= -= /= |= *="))
    return left;
  C3Code *old = new_code (self, C3_CODE_BLOCK, left, NULL);
  return new_code (self, C3_CODE_ASSIGN, left,
                   new_call (self, c3_arena_copy (self->tokens.shell->arena, sign, 1), old,
                             c3_code_parse_tuple (self, C3_BINDS_CHOICE)));
}

/* STATEMENT if CONDITION, and so on. */
static C3Code *
parse_modifiers (C3CodeParser *self, C3Code *code)
{
  for (const char *word; word = self->tokens.token.text,
                         !is_cut_off (self) && accept (self, "if unless while until for foreach rescue");)
    {
      C3Code *head = c3_code_parse_expression (self, C3_BINDS_WORDS);
      head = *word == 'u' ? new_call (self, "!", head, NULL) : head;
      code = *word == 'f'   ? new_for (self, new_word (self, C3_CODE_NAME, "$_"), head, code)
             : *word == 'r' ? new_code (self, C3_CODE_OR, code, head)
             : c3_is_one_of (word, "if unless") ? new_if (self, head, code, NULL)
                                                : new_code (self, C3_CODE_WHILE, head, code);
    }
  return code;
}

/* Always moves on, unless a bracket closes. */
C3Code *
c3_code_parse_statement (C3CodeParser *self)
{
  const char *before = self->tokens.at;
  descend (self);
  C3Code *code =
      speaks (self, BRACED) && accept (self, "{") ? c3_code_parse_block (self) : parse_form (self, TRUE);
  if (code == NULL && speaks (self, C3_PYTHON))
    code = parse_python_statement (self);
  else if (code == NULL)
    {
      code = c3_code_parse_expression (self, C3_BINDS_WORDS);
      code = speaks (self, C3_PERL | C3_RUBY) ? parse_modifiers (self, code) : code;
    }
  if (self->tokens.at == before && !is_at_closing (self))
    advance (self);
  self->depth--;
  return code;
}

C3Code *
c3_code_parse (C3Shell *shell, C3Dialect dialect, const char *text)
{
  C3CodeParser self = { c3_tokens_begin (shell, dialect, text) };
  C3Code *program = new_code (&self, C3_CODE_BLOCK, NULL, NULL);
  /* A bracket too many ends only one part. */
  for (C3Code **tail = &program->first; self.tokens.token.kind != C3_TOKEN_END; advance (&self))
    tail = &(*tail = parse_statements (&self, "", -1))->next;
  return program;
}
