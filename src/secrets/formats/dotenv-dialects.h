/* Where the programs that read dotenv files take a value to end. They disagree about quotes and backslashes,
 * so a line that one takes for an assignment can be a part of a secret for another.
 *
 * Lines in these texts end in "\n", and a "\r" before it counts as a space. */
#pragma once

#include <glib.h>

#define C3_DOTENV_SPACES " \t\r\f\v"
#define C3_DOTENV_KEY_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.-"

typedef enum
{
  C3_DOTENV_NODE,
  C3_DOTENV_PYTHON,
  C3_DOTENV_COMPOSE,
  C3_DOTENV_SHELL,
} C3DotenvDialect;

/* After "export" and the spaces that follow it, or else @at. */
const char *c3_dotenv_skip_export (const char *at);
/* Whether only spaces and a comment are left on the line. */
gboolean c3_dotenv_ends_line (const char *at);
/* After the quote that closes the one at @quote. NULL when there is none. */
const char *c3_dotenv_skip_quoted (const char *quote, C3DotenvDialect dialect);
/* After the shell's word at @at, with all its quotes and substitutions. NULL when one is not closed. */
const char *c3_dotenv_skip_word (const char *at);

/* One flag for each byte of @text and for its end, which is set where some dialect is within a value that
 * began on an earlier line. In a script, only the shell counts, and so does every command. */
guint8 *c3_dotenv_find_continuations (const char *text, gboolean is_script);
