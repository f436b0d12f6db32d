#include "shell/syntax/lex.h"

#include <string.h>

struct C3Document
{
  C3Document *next;
  C3Redirect *redirect;
  const char *delimiter;
  gboolean is_literal;
  gboolean strips_tabs;
};

/* How one kind of text is read. */
typedef struct
{
  const char *stops;
  const char *escapable; /* What a backslash quotes. NULL: all, and single quotes count too. */
  const char *brackets;  /* A pair between which nothing stops it. May be NULL. */
  gboolean is_word;      /* Patterns, arrays and process substitutions may hold the stops. */
} Mode;

#define WORD_ENDS " \t\n;&|<>()"

typedef struct
{
  C3Parser *parser;
  C3Word *word;
  C3Part **tail;
} Builder;

static void read_parts (Builder *self, const Mode *mode);

static Builder
begin_word (C3Parser *parser)
{
  C3Word *word = C3_ARENA_NEW (parser->arena, C3Word);
  word->source = parser->source;
  return (Builder){ parser, word, &word->parts };
}

static C3Word *
read_word (C3Parser *parser, const Mode *mode)
{
  Builder builder = begin_word (parser);
  read_parts (&builder, mode);
  builder.word->end = parser->at - parser->source;
  return builder.word;
}

static C3Part *
add_part (Builder *self, C3PartKind kind, gboolean is_quoted)
{
  C3Part *part = C3_ARENA_NEW (self->parser->arena, C3Part);
  part->kind = kind;
  part->is_quoted = is_quoted;
  *self->tail = part;
  self->tail = &part->next;
  return part;
}

static void
add_text (Builder *self, const char *text, gsize length, gboolean is_quoted)
{
  add_part (self, C3_PART_TEXT, is_quoted)->text = c3_arena_copy (self->parser->arena, text, length);
}

static void
expect_closing (C3Parser *parser, const char *closing, const char *opened_at, const char *problem)
{
  if (!c3_parser_accept (parser, closing))
    c3_parser_fail (parser, opened_at, problem);
}

/* For text that had to be copied. A problem in it is reported at @where. */
static void
adopt_problem (C3Parser *self, const C3Parse *inner, const char *where)
{
  self->result.spells_unknown |= inner->spells_unknown;
  if (inner->problem == NULL)
    return;
  self->result.is_too_deep |= inner->is_too_deep;
  c3_parser_fail (self, where, inner->problem);
}

static void
read_single_quotes (Builder *self)
{
  C3Parser *parser = self->parser;
  const char *open = parser->at;
  parser->at = open + 1 + strcspn (open + 1, "'");
  add_text (self, open + 1, parser->at - open - 1, TRUE);
  expect_closing (parser, "'", open, "this ' is never closed");
}

static void
read_escaped_quotes (Builder *self)
{
  C3Parser *parser = self->parser;
  const char *open = parser->at;
  g_autoptr (GString) text = g_string_new (NULL);
  for (parser->at += 2; *parser->at != '\0' && *parser->at != '\'';)
    if (*parser->at == '\\')
      {
        parser->at = c3_append_escape (text, parser->at + 1);
        parser->result.spells_unknown |= text->str[text->len - 1] == *C3_UNKNOWN;
      }
    else
      g_string_append_c (text, *parser->at++);
  add_text (self, text->str, text->len, TRUE);
  expect_closing (parser, "'", open, "this $' is never closed");
}

static void
read_double_quotes (Builder *self)
{
  const char *open = self->parser->at++;
  if (*self->parser->at == '"')
    add_text (self, "", 0, TRUE);
  read_parts (self, &(Mode){ "\"", "$`\"\\" });
  expect_closing (self->parser, "\"", open, "this \" is never closed");
}

static void
read_backticks (Builder *self, const Mode *mode)
{
  C3Parser *parser = self->parser;
  const char *open = parser->at++;
  const char *escapable = mode->escapable != NULL ? mode->escapable : "$`\\";
  GString *text = g_string_new (NULL);
  for (; *parser->at != '\0' && *parser->at != '`'; parser->at++)
    {
      parser->at += parser->at[0] == '\\' && parser->at[1] != '\0' && strchr (escapable, parser->at[1]);
      g_string_append_c (text, *parser->at);
    }
  expect_closing (parser, "`", open, "this ` is never closed");
  const C3Parse inner =
      c3_parse (parser->arena, c3_arena_take (parser->arena, g_string_free (text, FALSE)), parser->depth + 1);
  add_part (self, C3_PART_COMMAND, mode->escapable != NULL)->body = inner.tree;
  adopt_problem (parser, &inner, open);
}

static void
read_substitution (Builder *self, C3PartKind kind, gboolean is_quoted)
{
  C3Parser *parser = self->parser;
  const char *open = parser->at;
  C3Document *outer_documents = g_steal_pointer (&parser->documents);
  parser->at += 2;
  parser->n_open_substitutions++;
  C3Part *part = add_part (self, kind, is_quoted);
  part->is_written = *open == '>';
  part->body = c3_parse_sequence (parser);
  parser->n_open_substitutions--;
  if (outer_documents != NULL)
    parser->documents = outer_documents;
  expect_closing (parser, ")", open, "this ( is never closed");
}

static gsize
parameter_name_length (const char *at, gboolean is_braced)
{
  if (g_ascii_isdigit (*at))
    return is_braced ? strspn (at, "0123456789") : 1;
  return *at != '\0' && strchr ("@*#?-$!", *at) != NULL ? 1 : c3_name_length (at);
}

static void
read_operator (C3Parser *parser, C3Parameter *parameter, gboolean is_quoted)
{
  static const char operators[][3] = { ":-", ":=", ":+", ":?", "##", "%%", "//", "/#", "/%", "^^", ",,", "-",
                                       "=",  "+",  "?",  "#",  "%",  "/",  "^",  ",",  ":",  "@",  "*" };
  gsize i = 0;
  while (i < G_N_ELEMENTS (operators) && !c3_parser_accept (parser, operators[i]))
    i++;
  if (i == G_N_ELEMENTS (operators))
    return;

  memcpy (parameter->sign, operators[i], sizeof operators[i]);
  const gboolean replaces = operators[i][0] == '/';
  const gboolean keeps_quoting = is_quoted && strpbrk (operators[i], "-=+?") != NULL;
  parameter->operand = read_word (parser, &(Mode){ replaces ? "/}" : "}", keeps_quoting ? "$`\"\\}" : NULL });
  if (replaces && c3_parser_accept (parser, "/"))
    parameter->replacement = read_word (parser, &(Mode){ "}" });
}

static void
read_parameter (Builder *self, gboolean is_quoted)
{
  C3Parser *parser = self->parser;
  const char *open = parser->at++;
  C3Parameter *parameter = C3_ARENA_NEW (parser->arena, C3Parameter);
  add_part (self, C3_PART_PARAMETER, is_quoted)->parameter = parameter;

  const gboolean is_braced = c3_parser_accept (parser, "{");
  if (is_braced && (*parser->at == '#' || *parser->at == '!') && parameter_name_length (parser->at + 1, TRUE))
    parameter->prefix = *parser->at++;
  const gsize length = parameter_name_length (parser->at, is_braced);
  parameter->name = c3_arena_copy (parser->arena, parser->at, length);
  parser->at += length;
  if (!is_braced)
    return;

  if (c3_parser_accept (parser, "["))
    {
      parameter->index = read_word (parser, &(Mode){ "]", NULL, "[]" });
      expect_closing (parser, "]", open, "this [ is never closed");
    }
  read_operator (parser, parameter, is_quoted);
  if (length == 0 || !c3_parser_accept (parser, "}"))
    c3_parser_fail (parser, open, "this ${ is malformed or never closed");
}

static void
read_dollar (Builder *self, gboolean is_quoted)
{
  C3Parser *parser = self->parser;
  const char next = parser->at[1];
  if (next == '(')
    {
      parser->at++;
      const C3Word *expression = c3_lex_arithmetic (parser);
      if (expression != NULL)
        add_part (self, C3_PART_ARITHMETIC, is_quoted)->words = expression;
      else
        {
          parser->at--;
          read_substitution (self, C3_PART_COMMAND, is_quoted);
        }
    }
  else if (next == '{' || parameter_name_length (parser->at + 1, FALSE) > 0)
    read_parameter (self, is_quoted);
  else if (next == '\'' && !is_quoted)
    read_escaped_quotes (self);
  else if (next == '"' && !is_quoted)
    parser->at++;
  else
    add_text (self, parser->at++, 1, TRUE);
}

static void
read_backslash (Builder *self, const Mode *mode)
{
  const char *at = self->parser->at;
  const gboolean escapes = at[1] != '\0' && (mode->escapable == NULL || strchr (mode->escapable, at[1]));
  if (at[1] != '\n')
    add_text (self, at + escapes, 1, TRUE);
  self->parser->at += escapes || at[1] == '\n' ? 2 : 1;
}

static void
read_array (Builder *self)
{
  C3Parser *parser = self->parser;
  const char *open = parser->at++;
  C3Word *words = NULL;
  for (C3Word **tail = &words; c3_lex_skip_lines (parser), (*tail = c3_lex_word (parser)) != NULL;)
    tail = &(*tail)->next;
  add_part (self, C3_PART_ARRAY, FALSE)->words = words;
  expect_closing (parser, ")", open, "this ( is never closed");
}

/* At a character that would end a word. Returns whether the word goes on through it. */
static gboolean
read_brackets (Builder *self)
{
  C3Parser *parser = self->parser;
  const char *at = parser->at;
  const gboolean opens_within = at[0] == '(' && self->word->parts != NULL;
  if ((at[0] == '<' || at[0] == '>') && at[1] == '(')
    read_substitution (self, C3_PART_PROCESS, TRUE);
  else if (opens_within && at[-1] == '=' && c3_word_is_assignment (self->word))
    read_array (self);
  else if (opens_within && strchr ("?*+@!", at[-1]) != NULL && at[1] != ')')
    {
      add_text (self, parser->at++, 1, FALSE);
      read_parts (self, &(Mode){ ")", NULL, "()" });
      add_text (self, ")", 1, FALSE);
      expect_closing (parser, ")", at, "this ( is never closed");
    }
  else
    return FALSE;
  return TRUE;
}

static void
read_plain (Builder *self, const Mode *mode, guint *n_open)
{
  const char *start = self->parser->at;
  const char *at = start;
  do
    {
      if (mode->brackets != NULL)
        *n_open += *at == mode->brackets[0] ? 1 : *at == mode->brackets[1] && *n_open > 0 ? -1 : 0;
      at++;
    }
  while (g_ascii_isalnum (*at)
         || (strchr ("\\$`\"'", *at) == NULL && (*n_open > 0 || strchr (mode->stops, *at) == NULL)));
  add_text (self, start, at - start, mode->escapable != NULL);
  self->parser->at = at;
}

static void
read_parts (Builder *self, const Mode *mode)
{
  C3Parser *parser = self->parser;
  const gboolean is_quoted = mode->escapable != NULL;
  guint n_open = 0;
  for (char c; (c = *parser->at) != '\0';)
    if (strchr (mode->stops, c) != NULL && (n_open == 0 || c == '"'))
      {
        if (!mode->is_word || strchr ("<>(", c) == NULL || !c3_parser_descend (parser))
          return;
        const gboolean goes_on = read_brackets (self);
        parser->depth--;
        if (!goes_on)
          return;
      }
    else if (c == '\\')
      read_backslash (self, mode);
    else if (c == '\'' && !is_quoted)
      read_single_quotes (self);
    else if (c == '"' && (!is_quoted || strchr (mode->escapable, '"') != NULL))
      read_double_quotes (self);
    else if (c == '`')
      read_backticks (self, mode);
    else if (c != '$')
      read_plain (self, mode, &n_open);
    else if (parser->at[1] == '(' && parser->at[2] != '(')
      read_dollar (self, is_quoted);
    else if (c3_parser_descend (parser))
      {
        read_dollar (self, is_quoted);
        parser->depth--;
      }
}

gboolean
c3_lex_ends_word (char c)
{
  return strchr (WORD_ENDS, c) != NULL;
}

C3Word *
c3_lex_word (C3Parser *self)
{
  c3_lex_skip_blanks (self);
  const char *at = self->at;
  if (c3_lex_ends_word (at[0]) && !((at[0] == '<' || at[0] == '>') && at[1] == '('))
    return NULL;
  return read_word (self, &(Mode){ WORD_ENDS, .is_word = TRUE });
}

C3Word *
c3_lex_regex (C3Parser *self)
{
  c3_lex_skip_blanks (self);
  return *self->at != '\0' ? read_word (self, &(Mode){ " \t\n)", NULL, "()" }) : NULL;
}

C3Word *
c3_lex_literal (C3Parser *self, const char *text)
{
  Builder builder = begin_word (self);
  add_text (&builder, text, strlen (text), FALSE);
  return builder.word;
}

/* Decided by counting brackets, as trying one reading and then the other doubles with each level. */
C3Word *
c3_lex_arithmetic (C3Parser *self)
{
  const char *open = self->at;
  if (open[0] != '(' || open[1] != '(')
    return NULL;
  const char *at = open + 2;
  for (guint n_open = 0; *at != '\0' && (*at != ')' || n_open > 0); at++)
    n_open += *at == '(' ? 1 : *at == ')' ? -1 : 0;
  if (at[0] != ')' || at[1] != ')')
    return NULL;

  self->at += 2;
  C3Word *word = read_word (self, &(Mode){ ")", "$`\"\\", "()" });
  expect_closing (self, "))", open, "this (( is never closed");
  return word;
}

void
c3_lex_document (C3Parser *self, C3Redirect *redirect, gboolean strips_tabs)
{
  c3_lex_skip_blanks (self);
  const char *start = self->at;
  if (c3_lex_word (self) == NULL)
    {
      c3_parser_fail (self, start, "a here-document needs a delimiter");
      return;
    }

  g_autofree char *spelling = g_strndup (start, self->at - start);
  char *delimiter = g_shell_unquote (spelling, NULL);
  C3Document *document = C3_ARENA_NEW (self->arena, C3Document);
  *document = (C3Document){ self->documents, redirect,
                            c3_arena_take (self->arena, delimiter != NULL ? delimiter : g_strdup (spelling)),
                            strpbrk (spelling, "'\"\\") != NULL, strips_tabs };
  self->documents = document;
  redirect->word = c3_lex_literal (self, "");
}

/* As in bash, the end of the text also ends a body. */
static char *
read_body (C3Parser *self, const C3Document *document)
{
  GString *body = g_string_new (NULL);
  const gsize length = strlen (document->delimiter);
  while (*self->at != '\0')
    {
      const char *line = self->at + (document->strips_tabs ? strspn (self->at, "\t") : 0);
      const char *end = line + strcspn (line, "\n");
      self->at = end + (*end == '\n');
      const gboolean starts_alike = strncmp (line, document->delimiter, length) == 0;
      if (starts_alike && line + length == end)
        break;
      if (starts_alike && line[length] == ')' && self->n_open_substitutions > 0)
        {
          self->at = line + length;
          break;
        }
      g_string_append_len (body, line, self->at - line);
    }
  return c3_arena_take (self->arena, g_string_free (body, FALSE));
}

static void
read_documents (C3Parser *self)
{
  C3Document *in_order = NULL;
  for (C3Document *document; (document = self->documents) != NULL; in_order = document)
    {
      self->documents = document->next;
      document->next = in_order;
    }
  for (const C3Document *document = in_order; document != NULL; document = document->next)
    {
      const char *start = self->at;
      const char *body = read_body (self, document);
      C3Parser inner = { self->arena, body, body, self->depth };
      Builder builder = begin_word (&inner);
      if (document->is_literal)
        add_part (&builder, C3_PART_TEXT, TRUE)->text = body;
      else
        read_parts (&builder, &(Mode){ "", "$`\\" });
      document->redirect->word = builder.word;
      adopt_problem (self, &inner.result, start + inner.result.problem_offset);
    }
}

void
c3_lex_skip_blanks (C3Parser *self)
{
  while (*self->at == ' ' || *self->at == '\t' || (self->at[0] == '\\' && self->at[1] == '\n'))
    self->at += *self->at == '\\' ? 2 : 1;
  if (*self->at == '#')
    self->at += strcspn (self->at, "\n");
}

void
c3_lex_skip_lines (C3Parser *self)
{
  for (c3_lex_skip_blanks (self); c3_parser_accept (self, "\n"); c3_lex_skip_blanks (self))
    read_documents (self);
}
