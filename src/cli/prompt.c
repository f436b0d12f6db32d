/* Asking the person at the terminal. */
#include "base/error.h"
#include "base/i18n.h"
#include "base/text.h"
#include "cli/cli.h"

#include <poll.h>

#include <stdio.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

/* The lines of a pasted key come faster than this. */
#define PASTE_MS 100

gboolean
c3_has_terminal (void)
{
  return isatty (STDIN_FILENO) && isatty (STDERR_FILENO);
}

gboolean
c3_cli_require_person (const C3Cli *self, GError **error)
{
  return c3_has_terminal ()
         || c3_fail (error, C3_ERROR_REFUSED,
                     _ ("Only a person may run `%s`, so it needs a terminal. Nothing was changed."),
                     self->title);
}

/* People copy the quotes from their command line too. */
static gboolean
is_retyped (const char *typed, const char *expected)
{
  g_autofree char *unquoted = g_shell_unquote (typed, NULL);
  return strcmp (typed, expected) == 0 || g_strcmp0 (unquoted, expected) == 0;
}

gboolean
c3_cli_require_retype (const char *prompt, const char *const *spellings, GError **error)
{
  fflush (stdout);
  fprintf (stderr, "%s ", prompt);
  char typed[2 * C3_PATH_MAX_LENGTH];
  const gboolean has_answer = fgets (typed, sizeof typed, stdin) != NULL;
  if (!has_answer)
    fputc ('\n', stderr);
  for (const char *const *expected = spellings; has_answer && *expected != NULL; expected++)
    if (is_retyped (g_strstrip (typed), *expected))
      return TRUE;
  return c3_fail (error, C3_ERROR_REFUSED, _ ("What you typed is not '%s'. Nothing was changed."),
                  spellings[0]);
}

gboolean
c3_cli_confirm (const char *question)
{
  fflush (stdout);
  fprintf (stderr, "%s %s ", question, _ ("[Y/n]"));
  char typed[C3_KIB];
  if (fgets (typed, sizeof typed, stdin) != NULL)
    return *g_strstrip (typed) == '\0' || rpmatch (typed) == 1;
  fputc ('\n', stderr);
  return FALSE;
}

static gboolean
has_more (void)
{
  return poll (&(struct pollfd){ STDIN_FILENO, POLLIN }, 1, PASTE_MS) > 0;
}

/* It edits the line itself, as the terminal would cut one at 4,095 bytes. FALSE if the person gives up. */
static gboolean
read_keys (GString *typed, const struct termios *usual)
{
  for (cc_t key = 0; read (STDIN_FILENO, &key, 1) == 1;)
    if (key == usual->c_cc[VINTR] || key == usual->c_cc[VQUIT] || key == usual->c_cc[VEOF])
      return FALSE;
    else if (key == usual->c_cc[VKILL])
      g_string_truncate (typed, 0);
    else if (key == usual->c_cc[VERASE] || key == '\b')
      g_string_truncate (typed,
                         typed->len > 0
                             ? MAX (g_utf8_find_prev_char (typed->str, typed->str + typed->len), typed->str)
                                   - typed->str
                             : 0);
    else if (key == '\n' && !has_more ())
      return TRUE;
    else
      g_string_append_c (typed, (char) key);
  return FALSE;
}

char *
c3_cli_read_hidden (const char *prompt, GError **error)
{
  struct termios usual = { 0 };
  const gboolean is_known = tcgetattr (STDIN_FILENO, &usual) == 0;
  struct termios hidden = usual;
  hidden.c_lflag &= ~(tcflag_t) (ECHO | ICANON | ISIG);
  hidden.c_cc[VMIN] = 1;
  hidden.c_cc[VTIME] = 0;
  if (!is_known || tcsetattr (STDIN_FILENO, TCSANOW, &hidden) != 0)
    {
      c3_fail_errno (error, _ ("Cannot read %s"), _ ("standard input"));
      return NULL;
    }
  g_autofree char *safe = c3_text_safe (prompt);
  fprintf (stderr, "%s ", safe);
  g_autoptr (GString) typed = g_string_new (NULL);
  const gboolean is_whole = read_keys (typed, &usual);
  tcsetattr (STDIN_FILENO, TCSAFLUSH, &usual);
  fputc ('\n', stderr);
  if (is_whole && *g_strchomp (typed->str) != '\0')
    return g_strdup (typed->str);
  c3_fail (error, C3_ERROR_REFUSED, _ ("No value was typed. Nothing was changed."));
  return NULL;
}
