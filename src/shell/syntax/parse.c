/* The grammar, by recursive descent straight over the text. */
#include "shell/syntax/lex.h"

#include <string.h>

static C3Node *parse_command (C3Parser *self);

void
c3_parser_fail (C3Parser *self, const char *where, const char *problem)
{
  if (self->result.problem == NULL)
    {
      self->result.problem = problem;
      self->result.problem_offset = where - self->source;
    }
  self->at += strlen (self->at);
}

gboolean
c3_parser_descend (C3Parser *self)
{
  if (self->depth <= C3_MAX_NESTING)
    {
      self->depth++;
      return TRUE;
    }
  self->result.is_too_deep |= self->result.problem == NULL;
  c3_parser_fail (self, self->at, "it is nested too deep");
  return FALSE;
}

static gboolean
looks_at (const C3Parser *self, const char *text)
{
  return *self->at == *text && strncmp (self->at, text, strlen (text)) == 0;
}

gboolean
c3_parser_accept (C3Parser *self, const char *text)
{
  if (!looks_at (self, text))
    return FALSE;
  self->at += strlen (text);
  return TRUE;
}

static gboolean
looks_at_keyword (const C3Parser *self, const char *keyword)
{
  return looks_at (self, keyword) && c3_lex_ends_word (self->at[strlen (keyword)]);
}

static gboolean
accept_keyword (C3Parser *self, const char *keyword)
{
  c3_lex_skip_blanks (self);
  return looks_at_keyword (self, keyword) && c3_parser_accept (self, keyword);
}

static void
fail_expecting (C3Parser *self, const char *what)
{
  c3_parser_fail (self, self->at, c3_arena_concat (self->arena, what, " is missing", ""));
}

static void
expect_keyword (C3Parser *self, const char *keyword)
{
  if (!accept_keyword (self, keyword))
    fail_expecting (self, c3_arena_concat (self->arena, "'", keyword, "'"));
}

static C3Word *
expect_word (C3Parser *self, const char *what)
{
  C3Word *word = c3_lex_word (self);
  if (word == NULL)
    fail_expecting (self, what);
  return word != NULL ? word : c3_lex_literal (self, "");
}

static const char *
expect_name (C3Parser *self)
{
  const char *name = c3_word_get_plain (expect_word (self, "a name"));
  if (name == NULL)
    fail_expecting (self, "a name");
  return name != NULL ? name : "";
}

static C3Node *
new_node (C3Parser *self, C3NodeKind kind, C3Node *children)
{
  C3Node *node = C3_ARENA_NEW (self->arena, C3Node);
  node->kind = kind;
  node->children = children;
  return node;
}

/* The digits or {NAME} before a redirection's operator. */
static gsize
descriptor_length (const char *at)
{
  const gsize length = at[0] == '{' ? c3_name_length (at + 1) + 2 : strspn (at, "0123456789");
  if (at[0] == '{' && at[length - 1] != '}')
    return 0;
  return at[length] == '<' || at[length] == '>' ? length : 0;
}

static C3Redirect *
parse_redirect (C3Parser *self)
{
  static const struct
  {
    char text[4];
    C3RedirectKind kind;
  } operators[] = {
    { "<<<", C3_REDIRECT_STRING },    { "<<-", C3_REDIRECT_DOCUMENT }, { "<<", C3_REDIRECT_DOCUMENT },
    { "<>", C3_REDIRECT_READ_WRITE }, { "<&", C3_REDIRECT_DUPLICATE }, { "<", C3_REDIRECT_READ },
    { ">>", C3_REDIRECT_APPEND },     { ">&", C3_REDIRECT_DUPLICATE }, { ">|", C3_REDIRECT_WRITE },
    { ">", C3_REDIRECT_WRITE },       { "&>>", C3_REDIRECT_APPEND },   { "&>", C3_REDIRECT_WRITE },
  };
  c3_lex_skip_blanks (self);
  const char *start = self->at;
  const char *at = start + descriptor_length (start);
  if (at[0] == '\0' || strchr ("<>&", at[0]) == NULL || at[1] == '(')
    return NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (operators); i++)
    if (strncmp (at, operators[i].text, strlen (operators[i].text)) == 0)
      {
        C3Redirect *redirect = C3_ARENA_NEW (self->arena, C3Redirect);
        redirect->kind = operators[i].kind;
        redirect->fd = at == start ? *at != '<' : at == start + 1 ? *start - '0' : G_MAXINT;
        self->at = at + strlen (operators[i].text);
        if (redirect->kind == C3_REDIRECT_DOCUMENT)
          c3_lex_document (self, redirect, operators[i].text[2] == '-');
        else
          redirect->word = expect_word (self, "the file of a redirection");
        return redirect;
      }
  return NULL;
}

static gboolean
accept_empty_brackets (C3Parser *self)
{
  c3_lex_skip_blanks (self);
  if (*self->at != '(')
    return FALSE;
  const char *close = self->at + 1 + strspn (self->at + 1, " \t");
  if (*close == ')')
    self->at = close + 1;
  return *close == ')';
}

static C3Node *
parse_function_body (C3Parser *self, const char *name)
{
  c3_lex_skip_lines (self);
  C3Node *node = new_node (self, C3_NODE_FUNCTION, NULL);
  node->name = name;
  if (c3_parser_descend (self))
    {
      node->children = parse_command (self);
      self->depth--;
    }
  return node;
}

static C3Node *
parse_simple (C3Parser *self)
{
  C3Node *node = new_node (self, C3_NODE_SIMPLE, NULL);
  C3Word **assignments = &node->assignments;
  C3Word **words = &node->words;
  C3Redirect **redirects = &node->redirects;
  for (C3Word *word;;)
    if ((*redirects = parse_redirect (self)) != NULL)
      redirects = &(*redirects)->next;
    else if ((word = c3_lex_word (self)) == NULL)
      break;
    else if (node->words == NULL && c3_word_is_assignment (word))
      assignments = &(*assignments = word)->next;
    else if (node->words == NULL && c3_word_get_plain (word) != NULL && accept_empty_brackets (self))
      return parse_function_body (self, c3_word_get_plain (word));
    else
      words = &(*words = word)->next;

  if (node->assignments == NULL && node->words == NULL && node->redirects == NULL)
    fail_expecting (self, "a command");
  return node;
}

static C3Node *
parse_until (C3Parser *self, const char *keyword)
{
  C3Node *node = c3_parse_sequence (self);
  if (node->children == NULL)
    fail_expecting (self, "a command");
  expect_keyword (self, keyword);
  return node;
}

static C3Node *
parse_group (C3Parser *self)
{
  return parse_until (self, "}");
}

static C3Node *
parse_if (C3Parser *self)
{
  C3Node *node = new_node (self, C3_NODE_IF, NULL);
  C3Node **tail = &node->children;
  do
    {
      tail = &(*tail = parse_until (self, "then"))->next;
      tail = &(*tail = c3_parse_sequence (self))->next;
    }
  while (accept_keyword (self, "elif"));
  if (accept_keyword (self, "else"))
    *tail = c3_parse_sequence (self);
  expect_keyword (self, "fi");
  return node;
}

static C3Node *
new_loop (C3Parser *self, C3Node *condition, C3Node *body)
{
  condition->next = body;
  return new_node (self, C3_NODE_WHILE, condition);
}

static C3Node *
parse_while (C3Parser *self)
{
  C3Node *condition = parse_until (self, "do");
  return new_loop (self, condition, parse_until (self, "done"));
}

static C3Node *
parse_until_loop (C3Parser *self)
{
  C3Node *condition = new_node (self, C3_NODE_NOT, parse_until (self, "do"));
  return new_loop (self, condition, parse_until (self, "done"));
}

static C3Node *
parse_loop_body (C3Parser *self)
{
  c3_lex_skip_blanks (self);
  c3_parser_accept (self, ";");
  c3_lex_skip_lines (self);
  if (accept_keyword (self, "{"))
    return parse_group (self);
  expect_keyword (self, "do");
  return parse_until (self, "done");
}

static C3Node *
parse_arithmetic (C3Parser *self)
{
  C3Word *expression = c3_lex_arithmetic (self);
  C3Node *node = expression != NULL ? new_node (self, C3_NODE_ARITHMETIC, NULL) : NULL;
  if (node != NULL)
    node->words = expression;
  return node;
}

static C3Node *
parse_for (C3Parser *self)
{
  c3_lex_skip_blanks (self);
  C3Node *counter = parse_arithmetic (self);
  if (counter != NULL)
    return new_loop (self, counter, parse_loop_body (self));

  C3Node *node = new_node (self, C3_NODE_FOR, NULL);
  node->name = expect_name (self);
  c3_lex_skip_lines (self);
  if (accept_keyword (self, "in"))
    for (C3Word **tail = &node->words; (*tail = c3_lex_word (self)) != NULL;)
      tail = &(*tail)->next;
  else
    node->words = c3_lex_word (&(C3Parser){ self->arena, "\"$@\"", "\"$@\"" });
  node->children = parse_loop_body (self);
  return node;
}

static C3Node *
parse_case_item (C3Parser *self)
{
  C3Word *patterns = NULL;
  C3Word **tail = &patterns;
  c3_parser_accept (self, "(");
  do
    {
      tail = &(*tail = expect_word (self, "a pattern or 'esac'"))->next;
      c3_lex_skip_blanks (self);
    }
  while (c3_parser_accept (self, "|"));
  if (!c3_parser_accept (self, ")"))
    fail_expecting (self, "')'");

  C3Node *item = c3_parse_sequence (self);
  item->words = patterns;
  item->falls_through = c3_parser_accept (self, ";;&") || c3_parser_accept (self, ";&");
  if (!item->falls_through && !c3_parser_accept (self, ";;") && !looks_at_keyword (self, "esac"))
    fail_expecting (self, "'esac'");
  return item;
}

static C3Node *
parse_case (C3Parser *self)
{
  C3Node *node = new_node (self, C3_NODE_CASE, NULL);
  node->words = expect_word (self, "a word");
  c3_lex_skip_lines (self);
  expect_keyword (self, "in");
  C3Node **tail = &node->children;
  while (c3_lex_skip_lines (self), self->result.problem == NULL && !accept_keyword (self, "esac"))
    tail = &(*tail = parse_case_item (self))->next;
  return node;
}

static C3Node *
parse_function (C3Parser *self)
{
  const char *name = expect_name (self);
  accept_empty_brackets (self);
  return parse_function_body (self, name);
}

static C3Word *
parse_test_word (C3Parser *self, const C3Word *previous)
{
  static const char operators[][3] = { "&&", "||", "(", ")", "<", ">" };
  if (previous != NULL && g_strcmp0 (c3_word_get_plain (previous), "=~") == 0)
    return c3_lex_regex (self);
  C3Word *word = c3_lex_word (self);
  for (gsize i = 0; word == NULL && i < G_N_ELEMENTS (operators); i++)
    if (c3_parser_accept (self, operators[i]))
      word = c3_lex_literal (self, operators[i]);
  return word;
}

static C3Node *
parse_test (C3Parser *self)
{
  C3Node *node = new_node (self, C3_NODE_TEST, NULL);
  C3Word **tail = &node->words;
  for (C3Word *word = NULL; c3_lex_skip_lines (self), !accept_keyword (self, "]]"); tail = &word->next)
    if ((*tail = word = parse_test_word (self, word)) == NULL)
      {
        fail_expecting (self, "']]'");
        break;
      }
  return node;
}

static C3Node *
parse_compound (C3Parser *self)
{
  static const struct
  {
    char keyword[9];
    C3Node *(*parse) (C3Parser *self);
  } forms[] = {
    { "{", parse_group }, { "if", parse_if },      { "while", parse_while }, { "until", parse_until_loop },
    { "for", parse_for }, { "select", parse_for }, { "case", parse_case },   { "function", parse_function },
    { "[[", parse_test },
  };
  for (gsize i = 0; i < G_N_ELEMENTS (forms); i++)
    if (accept_keyword (self, forms[i].keyword))
      return forms[i].parse (self);

  const char *open = self->at;
  C3Node *node = parse_arithmetic (self);
  if (node != NULL || !c3_parser_accept (self, "("))
    return node;
  node = new_node (self, C3_NODE_SUBSHELL, c3_parse_sequence (self));
  if (!c3_parser_accept (self, ")"))
    c3_parser_fail (self, open, "this ( is never closed");
  return node;
}

static C3Node *
parse_command (C3Parser *self)
{
  if (accept_keyword (self, "coproc"))
    {
      c3_lex_skip_blanks (self);
      const char *after_name = self->at + c3_name_length (self->at);
      if (after_name[0] == ' ' && (after_name[1] == '{' || after_name[1] == '('))
        self->at = after_name;
    }
  C3Node *node = parse_compound (self);
  if (node == NULL)
    return parse_simple (self);
  for (C3Redirect **tail = &node->redirects; (*tail = parse_redirect (self)) != NULL;)
    tail = &(*tail)->next;
  return node;
}

static C3Node *
parse_pipeline (C3Parser *self)
{
  gboolean is_negated = FALSE;
  for (;;)
    if (accept_keyword (self, "!"))
      is_negated = !is_negated;
    else if (accept_keyword (self, "time"))
      accept_keyword (self, "-p");
    else
      break;

  C3Node *first = parse_command (self);
  for (C3Node *last = first; c3_lex_skip_blanks (self), self->at[0] == '|' && self->at[1] != '|';)
    {
      self->at += self->at[1] == '&' ? 2 : 1;
      c3_lex_skip_lines (self);
      last = last->next = parse_command (self);
    }
  C3Node *node = first->next != NULL ? new_node (self, C3_NODE_PIPELINE, first) : first;
  return is_negated ? new_node (self, C3_NODE_NOT, node) : node;
}

static C3Node *
parse_chain (C3Parser *self)
{
  C3Node *first = parse_pipeline (self);
  for (C3Node *last = first; looks_at (self, "&&") || looks_at (self, "||");)
    {
      const gboolean after_or = *self->at == '|';
      self->at += 2;
      c3_lex_skip_lines (self);
      last = last->next = parse_pipeline (self);
      last->after_or = after_or;
    }
  return first->next != NULL ? new_node (self, C3_NODE_CHAIN, first) : first;
}

static gboolean
ends_sequence (const C3Parser *self)
{
  static const char keywords[][5] = { "}", "then", "elif", "else", "fi", "do", "done", "esac" };
  for (gsize i = 0; i < G_N_ELEMENTS (keywords); i++)
    if (looks_at_keyword (self, keywords[i]))
      return TRUE;
  return *self->at == '\0' || *self->at == ')' || looks_at (self, ";;") || looks_at (self, ";&");
}

C3Node *
c3_parse_sequence (C3Parser *self)
{
  C3Node *node = new_node (self, C3_NODE_SEQUENCE, NULL);
  if (!c3_parser_descend (self))
    return node;
  for (C3Node **tail = &node->children; c3_lex_skip_lines (self), !ends_sequence (self);)
    {
      C3Node *chain = parse_chain (self);
      if (c3_parser_accept (self, "&"))
        chain = new_node (self, C3_NODE_SUBSHELL, chain);
      else if (!ends_sequence (self) && *self->at != '\n' && !c3_parser_accept (self, ";"))
        c3_parser_fail (self, self->at, "this is unexpected");
      if (self->result.problem == NULL)
        tail = &(*tail = chain)->next;
    }
  self->depth--;
  return node;
}

C3Parse
c3_parse (C3Arena *arena, const char *text, guint depth)
{
  C3Parser self = { arena, text, text, depth };
  self.result.tree = c3_parse_sequence (&self);
  if (*self.at != '\0')
    c3_parser_fail (&self, self.at, "this is unexpected");
  return self.result;
}
