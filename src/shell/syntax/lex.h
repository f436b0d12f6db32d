/* Words, quoting and here-documents. The grammar, in parse.c, and the words call each other. */
#pragma once

#include "shell/syntax/syntax.h"

typedef struct C3Document C3Document;

typedef struct
{
  C3Arena *arena;
  const char *source;
  const char *at;
  guint depth;
  guint n_open_substitutions;
  C3Document *documents; /* Here-documents whose bodies start at the next line, last first. */
  C3Parse result;
} C3Parser;

/* Keeps the first problem, and skips the rest of the text so that every loop ends. */
void c3_parser_fail (C3Parser *self, const char *where, const char *problem);
/* Returns FALSE past the limit. Otherwise the caller lowers the depth again. */
gboolean c3_parser_descend (C3Parser *self);
gboolean c3_parser_accept (C3Parser *self, const char *text);
/* Commands up to a closing word or bracket, which is left unread. */
C3Node *c3_parse_sequence (C3Parser *self);

gboolean c3_lex_ends_word (char c);
void c3_lex_skip_blanks (C3Parser *self); /* And a comment. */
void c3_lex_skip_lines (C3Parser *self);  /* And the here-documents that are due. */

/* Both give NULL where no word starts. */
C3Word *c3_lex_word (C3Parser *self);
C3Word *c3_lex_regex (C3Parser *self);
/* At "((": the expression, or NULL if these are two subshells. */
C3Word *c3_lex_arithmetic (C3Parser *self);
C3Word *c3_lex_literal (C3Parser *self, const char *text);
/* Reads the delimiter now, and fills in the redirection's word at the next line. */
void c3_lex_document (C3Parser *self, C3Redirect *redirect, gboolean strips_tabs);
