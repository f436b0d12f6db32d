/* Literals, brackets and names, and the calls, members and indexes that follow them. */
#include "shell/inline/parser.h"

#define INFIX_WORDS                                                                                          \
  "if unless while until for foreach do then end else elsif and or eq ne lt gt le ge cmp in rescue"

gboolean
c3_code_starts_operand (const C3CodeParser *self)
{
  const C3Token *token = &self->tokens.token;
  if (token->kind == C3_TOKEN_END || is_cut_off (self))
    return FALSE;
  if (token->kind == C3_TOKEN_SYMBOL)
    return is_at (self, speaks (self, C3_PERL) ? "( [ ! \\ @ $" : speaks (self, C3_AWK) ? "(" : "( [ !");
  return speaks (self, C3_PERL) ? !is_at (self, INFIX_WORDS) || is_at (self, "do")
                                : !is_at (self, INFIX_WORDS);
}

static C3Code *
new_function (const C3CodeParser *self, C3Code *parameters, C3Code *body)
{
  return new_code (self, C3_CODE_FUNCTION, parameters, body);
}

static C3Code *
parse_item (C3CodeParser *self)
{
  const gboolean has_key = self->tokens.token.kind == C3_TOKEN_NAME && !speaks (self, C3_PYTHON | C3_PHP)
                           && *self->tokens.token.text != '$'
                           && is_before (self, speaks (self, C3_PERL) ? "=>" : ":");
  C3Code *item = has_key ? new_word (self, C3_CODE_TEXT, accept_name (self))
                         : c3_code_parse_expression (self, C3_BINDS_WORDS);
  if (accept (self, ": =>"))
    return new_code (self, C3_CODE_PAIR, item, c3_code_parse_expression (self, C3_BINDS_WORDS));
  if (!speaks (self, C3_JAVASCRIPT) || item->kind != C3_CODE_CALL || !accept (self, "{"))
    return item;
  return new_code (self, C3_CODE_PAIR,
                   new_word (self, C3_CODE_TEXT, item->first->text != NULL ? item->first->text : C3_UNKNOWN),
                   new_function (self, item->second, c3_code_parse_block (self)));
}

/* The list's text is set if it has a comma or a loop, and its kind is a table's if it starts with a pair. */
C3Code *
c3_code_parse_items (C3CodeParser *self)
{
  C3Code *list = new_code (self, C3_CODE_LIST, NULL, NULL);
  const gboolean owned_do = self->owns_do;
  self->owns_do = FALSE;
  self->n_brackets++;
  for (C3Code **tail = &list->first; !is_at_closing (self);)
    {
      const char *before = self->tokens.at;
      if (accept (self, ", ;"))
        {
          list->text = ",";
          continue;
        }
      C3Code *item = parse_item (self);
      if (list->first == NULL && (item->kind == C3_CODE_PAIR || item->kind == C3_CODE_KEYWORDS))
        list->kind = C3_CODE_TABLE;
      if (speaks (self, C3_PYTHON) && is_at (self, "for async"))
        {
          item = c3_code_parse_comprehension (self, item);
          list->text = ",";
        }
      tail = &(*tail = item)->next;
      if (self->tokens.at == before && !is_at_closing (self))
        advance (self);
    }
  advance (self);
  self->n_brackets--;
  self->owns_do = owned_do;
  return list;
}

static C3Code *
parse_arrow (C3CodeParser *self, C3Code *parameters)
{
  return new_function (self, parameters,
                       accept (self, "{") ? c3_code_parse_block (self)
                                          : c3_code_parse_expression (self, C3_BINDS_ASSIGNMENT));
}

static C3Code *
parse_brackets (C3CodeParser *self)
{
  const char bracket = *self->tokens.token.text;
  advance (self);
  if (bracket == '{' && speaks (self, C3_PERL) && !is_before (self, "=>"))
    return c3_code_parse_block (self);
  C3Code *list = c3_code_parse_items (self);
  if (bracket == '(' && speaks (self, C3_JAVASCRIPT) && accept (self, "=>"))
    return parse_arrow (self, list);
  if (bracket == '(' && list->kind == C3_CODE_LIST && list->text == NULL && list->first != NULL
      && list->first->next == NULL)
    return list->first;
  if (bracket == '{' && (!speaks (self, C3_PYTHON) || list->first == NULL))
    list->kind = C3_CODE_TABLE;
  return list;
}

/* Perl and Ruby need no brackets, and Perl no comma after a handle or a block. */
static C3Code *
parse_bare_arguments (C3CodeParser *self)
{
  C3Code *list = new_code (self, C3_CODE_LIST, NULL, NULL);
  const gboolean is_perl = speaks (self, C3_PERL);
  gboolean goes_on = c3_code_starts_operand (self) || (is_perl && is_at (self, "{"));
  for (C3Code **tail = &list->first; goes_on; tail = &(*tail)->next)
    {
      const gboolean has_key =
          self->tokens.token.kind == C3_TOKEN_NAME && is_before (self, is_perl ? "=>" : ":");
      *tail = has_key ? parse_item (self) : c3_code_parse_expression (self, C3_BINDS_ASSIGNMENT);
      goes_on = accept (self, ", =>") || (is_perl && c3_code_starts_operand (self));
    }
  return list;
}

/* After "do" or "{". */
static C3Code *
parse_ruby_block (C3CodeParser *self)
{
  C3Code *parameters = new_code (self, C3_CODE_LIST, NULL, NULL);
  if (accept (self, "|"))
    {
      C3Code **tail = &parameters->first;
      do
        tail = &(*tail = c3_code_parse_expression (self, C3_BINDS_PREFIX))->next;
      while (accept (self, ","));
      accept (self, "|");
    }
  return new_function (self, parameters, c3_code_parse_block (self));
}

static C3Code *
parse_call (C3CodeParser *self, C3Code *callee)
{
  const gboolean is_bracketed = !is_cut_off (self) && accept (self, "(");
  C3Code *list = is_bracketed ? c3_code_parse_items (self) : parse_bare_arguments (self);
  if (speaks (self, C3_RUBY) && !is_cut_off (self) && accept (self, self->owns_do ? "{" : "{ do"))
    {
      C3Code **tail = &list->first;
      while (*tail != NULL)
        tail = &(*tail)->next;
      *tail = parse_ruby_block (self);
    }
  return new_code (self, C3_CODE_CALL, callee, list);
}

/* The first argument of map and grep is run for each of the others, and opendir sets its first. */
static C3Code *
parse_perl_call (C3CodeParser *self, C3Code *name)
{
  if (*name->text == '-')
    return new_call (self, name->text,
                     c3_code_starts_operand (self) ? c3_code_parse_expression (self, C3_BINDS_SUM)
                                                   : new_word (self, C3_CODE_NAME, "$_"),
                     NULL);
  C3Code *call = parse_call (self, name);
  C3Code *first = call->second->first;
  if (first != NULL && strcmp (name->text, "opendir") == 0)
    {
      call->second->first = first->next;
      return new_code (self, C3_CODE_ASSIGN, first, call);
    }
  if (first != NULL && c3_is_one_of (name->text, "map grep"))
    {
      C3Code *topic = new_chain (self, C3_CODE_LIST, new_word (self, C3_CODE_NAME, "$_"), NULL);
      call->second->first = new_function (self, topic, first);
      call->second->first->next = first->next;
    }
  return call;
}

static C3Code *
parse_name (C3CodeParser *self)
{
  C3Code *name = new_word (self, C3_CODE_NAME, accept_name (self));
  if (speaks (self, C3_JAVASCRIPT) && accept (self, "=>"))
    return parse_arrow (self, new_chain (self, C3_CODE_LIST, name, NULL));
  if (speaks (self, C3_PERL) && (g_ascii_islower (*name->text) || *name->text == '-'))
    return parse_perl_call (self, name);
  const gboolean has_arguments =
      self->tokens.token.after_space && (c3_code_starts_operand (self) || is_at (self, "{ do"));
  return speaks (self, C3_RUBY) && g_ascii_islower (*name->text) && has_arguments
                 && !(self->owns_do && is_at (self, "do"))
             ? parse_call (self, name)
             : name;
}

static C3Code *
parse_words (C3CodeParser *self)
{
  const C3Fields words = c3_fields_split (self->tokens.shell, self->tokens.token.text, " \t\n");
  C3Code *list = new_code (self, C3_CODE_LIST, NULL, NULL);
  C3Code **tail = &list->first;
  for (guint i = 0; i < words.n; i++)
    tail = &(*tail = new_word (self, C3_CODE_TEXT, words.items[i].text))->next;
  advance (self);
  return list;
}

static C3Code *
parse_primary (C3CodeParser *self)
{
  while (speaks (self, C3_PERL) && accept (self, "$ @ %"))
    ;
  const C3Token token = self->tokens.token;
  C3Code *code = NULL;
  switch (token.kind)
    {
    case C3_TOKEN_NAME:
      code = c3_code_parse_keyword (self);
      return code != NULL ? code : parse_name (self);
    case C3_TOKEN_STRING:
      return c3_code_parse_string (self);
    case C3_TOKEN_WORDS:
      return parse_words (self);
    case C3_TOKEN_COMMAND:
      return new_call (self, "system", c3_code_parse_string (self), NULL);
    case C3_TOKEN_ANGLES:
      code = c3_code_parse_string (self);
      return *token.text == '\0'
                 ? new_call (self, "slurp", new_word (self, C3_CODE_NAME, "$ARGV"), NULL)
                 : new_call (self, strpbrk (token.text, "*?") != NULL ? "glob" : "length", code, NULL);
    case C3_TOKEN_NUMBER:
    case C3_TOKEN_REGEX:
    case C3_TOKEN_EDIT:
      advance (self);
      return new_word (self,
                       token.kind == C3_TOKEN_NUMBER  ? C3_CODE_NUMBER
                       : token.kind == C3_TOKEN_REGEX ? C3_CODE_REGEX
                                                      : C3_CODE_UNKNOWN,
                       token.text);
    default:
      return is_at (self, "( [ {") ? parse_brackets (self) : new_code (self, C3_CODE_UNKNOWN, NULL, NULL);
    }
}

/* After the opening bracket. [A:B] is a call of slice(). */
static C3Code *
parse_index (C3CodeParser *self, C3Code *owner)
{
  if (speaks (self, C3_PERL) && self->tokens.token.kind == C3_TOKEN_NAME && *self->tokens.token.text != '$'
      && is_before (self, "}"))
    self->tokens.token.kind = C3_TOKEN_STRING;
  C3Code *list = c3_code_parse_items (self);
  C3Code *key = list->first;
  if (key == NULL || key->kind != C3_CODE_PAIR)
    return new_code (self, C3_CODE_INDEX, owner, key);
  C3Code *start = key->first->kind != C3_CODE_UNKNOWN ? key->first : new_word (self, C3_CODE_NUMBER, "0");
  C3Code *end = key->second->kind != C3_CODE_UNKNOWN ? key->second : NULL;
  return new_code (self, C3_CODE_CALL, new_member (self, owner, "slice"),
                   new_chain (self, C3_CODE_LIST, start, end));
}

static C3Code *
parse_member (C3CodeParser *self, C3Code *owner, gboolean is_scoped)
{
  const char *name = accept_name (self);
  if (name == NULL)
    return accept (self, "{") ? parse_index (self, owner) : owner;
  C3Code *member = new_member (self, owner, name);
  if (!speaks (self, C3_RUBY) || is_scoped)
    return member;
  return is_at (self, "[") && !self->tokens.token.after_space
             ? new_code (self, C3_CODE_CALL, member, new_code (self, C3_CODE_LIST, NULL, NULL))
             : parse_call (self, member);
}

C3Code *
c3_code_parse_operand (C3CodeParser *self)
{
  C3Code *code = parse_primary (self);
  while (self->tokens.token.kind == C3_TOKEN_SYMBOL && !is_cut_off (self))
    {
      const gboolean is_near =
          !self->tokens.token.after_space || speaks (self, C3_PYTHON | C3_JAVASCRIPT | C3_PHP);
      const gboolean is_scoped = is_at (self, "::");
      if (accept (self, speaks (self, C3_PERL | C3_PHP) ? ":: ->" : ". :: ?. &."))
        code = parse_member (self, code, is_scoped);
      else if (is_near && is_at (self, "("))
        code = parse_call (self, code);
      else if (is_near && accept (self, speaks (self, C3_PERL) && code->kind != C3_CODE_CALL ? "[ {" : "["))
        code = parse_index (self, code);
      else if (accept (self, "++ --"))
        code = new_code (self, C3_CODE_ASSIGN, code, NULL);
      else
        break;
    }
  return code;
}
