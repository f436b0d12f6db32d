#include "base/error.h"
#include "base/i18n.h"
#include "base/replace.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "cli/stores/deck-text.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* The other screen, with no cursor and no wrapping of lines; and back. */
#define ENTER_SCREEN "\033[?1049h\033[?25l\033[?7l"
#define LEAVE_SCREEN "\033[?7h\033[?25h\033[?1049l"
#define CURSOR_HOME "\033[H"
#define CLEAR_LINE "\033[2K"
#define RESET_COLOUR "\033[0m"
#define CLEAR_BELOW "\033[J"

typedef struct
{
  C3Cli *cli;
  C3History *history;
  const char *page; /* The file to write, "-", or NULL. */
  gboolean watches;
  gboolean fills_screen;
} Show;

static gboolean
write_page (const char *file, const GString *page, GError **error)
{
  struct stat info;
  if (strcmp (file, "-") == 0)
    return fputs (page->str, stdout) >= 0;
  /* The page holds parts of the audit log, which is private. */
  if (stat (file, &info) != 0 || S_ISREG (info.st_mode))
    return c3_file_replace (file, page->str, page->len, 0600, error);
  g_auto (C3Fd) fd = open (file, O_WRONLY | O_CLOEXEC | O_NOCTTY);
  return (fd >= 0 && c3_fd_write (fd, page->str, page->len))
         || c3_fail_errno (error, _ ("Cannot write %s"), file);
}

/* @line is safe text with colour codes. A cut is marked, so that half a name does not pass for a whole. */
static void
append_clipped (GString *frame, const char *line, guint n_columns)
{
  for (guint used = 0; *line != '\0';)
    {
      const gboolean is_code = *line == '\033';
      const gsize length = is_code ? strcspn (line, "m") + 1 : (gsize) (g_utf8_next_char (line) - line);
      char character[8] = "";
      g_strlcpy (character, line, is_code ? 1 : length + 1);
      used += c3_text_width (character);
      if (used >= n_columns)
        {
          g_string_append (frame, RESET_COLOUR ">");
          return;
        }
      g_string_append_len (frame, line, (gssize) length);
      line += length;
    }
}

static void
fill_screen (const GString *text)
{
  struct winsize size = { 0 };
  const guint n_rows = ioctl (STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 1 ? size.ws_row : 24;
  g_auto (GStrv) lines = g_strsplit (text->str, "\n", -1);
  const guint n_lines = g_strv_length (lines) - 1;
  const guint n_shown = MIN (n_lines, n_rows - 1);
  g_autoptr (GString) frame = g_string_new (CURSOR_HOME);
  for (guint i = 0; i < n_shown; i++)
    {
      append_clipped (g_string_append (frame, CLEAR_LINE), lines[i],
                      size.ws_col > 0 ? size.ws_col : G_MAXUINT);
      g_string_append_c (frame, '\n');
    }
  g_string_append (frame, CLEAR_BELOW);
  if (n_shown < n_lines)
    g_string_append_printf (frame, _ ("%u more lines do not fit. Name fewer projects, or leave out --watch."),
                            n_lines - n_shown);
  else
    g_string_append (frame, _ ("Press Ctrl-C to stop."));
  fputs (frame->str, stdout);
}

static gboolean
show (const Show *self, GError **error)
{
  g_autoptr (C3Gate) gate = c3_gate_new (&(C3Caller){ .cwd = self->cli->path });
  g_autoptr (C3Deck) deck =
      c3_deck_gather (c3_gate_get_policy (gate), self->history, (const char *const *) self->cli->operands);
  g_autoptr (GString) page = self->page != NULL ? c3_deck_format_page (deck, self->watches) : NULL;
  if (page != NULL && !write_page (self->page, page, error))
    return FALSE;
  if (page != NULL && !self->cli->json)
    return TRUE;

  g_autoptr (GString) text = self->cli->json ? g_string_append_c (c3_deck_format_json (deck), '\n')
                                             : c3_deck_format_text (deck, c3_wants_colour (STDOUT_FILENO));
  if (self->fills_screen)
    fill_screen (text);
  else
    fputs (text->str, stdout);
  return TRUE;
}

static void
switch_screen (const Show *self, const char *codes)
{
  if (self->fills_screen)
    fputs (codes, stdout);
  fflush (stdout);
}

/* Signals are taken between frames, so the terminal is always put back as it was. */
static gboolean
watch (const Show *self, GError **error)
{
  const sigset_t signals = self->fills_screen
                               ? C3_SIGNAL_SET (SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH)
                               : C3_SIGNAL_SET (0);
  sigprocmask (SIG_BLOCK, &signals, NULL);

  switch_screen (self, ENTER_SCREEN);
  while (show (self, error) && fflush (stdout) == 0)
    {
      const int number = sigtimedwait (&signals, NULL, &(struct timespec){ .tv_sec = 1 });
      if (number == SIGTSTP)
        {
          switch_screen (self, LEAVE_SCREEN);
          raise (SIGSTOP);
          switch_screen (self, ENTER_SCREEN);
        }
      else if (number > 0 && number != SIGWINCH)
        break;
    }
  switch_screen (self, LEAVE_SCREEN);
  return *error == NULL;
}

static int
run (C3Cli *cli, GError **error)
{
  g_autofree char *page = NULL;
  gboolean watches = FALSE;
  const GOptionEntry options[] = {
    { "html", 0, 0, G_OPTION_ARG_FILENAME, &page,
      N_ ("Write a self-contained HTML page to FILE, or to standard output if FILE is -"), "FILE" },
    { "watch", 'w', 0, G_OPTION_ARG_NONE, &watches, N_ ("Refresh the view every second, until interrupted") },
    { NULL },
  };
  if (!c3_cli_parse (cli, options, 0, C3_ANY_NUMBER, error))
    return C3_EXIT_ERROR;
  const gboolean prints_page = g_strcmp0 (page, "-") == 0;
  if (g_strcmp0 (page, "") == 0 || (prints_page && (watches || cli->json)))
    {
      c3_cli_fail_usage (
          cli, error, _ ("--html needs the name of a file. With --watch or --json, that name cannot be -."));
      return C3_EXIT_ERROR;
    }

  g_autoptr (C3History) history = c3_history_new (c3_gate_get_audit_folder (c3_cli_get_gate (cli)));
  const gboolean has_screen = isatty (STDOUT_FILENO) && g_strcmp0 (g_getenv ("TERM"), "dumb") != 0;
  const Show self = { cli, history, page, watches, watches && has_screen && page == NULL && !cli->json };
  const gboolean tells = page != NULL && !prints_page && !cli->json;
  if (tells && watches)
    c3_print_line (C3_STYLE_PLAIN, _ ("Keeping %s up to date. Press Ctrl-C to stop."), page);
  if (!(watches ? watch : show) (&self, error))
    return C3_EXIT_ERROR;
  if (tells && isatty (STDOUT_FILENO))
    c3_print_line (C3_STYLE_PLAIN, _ ("Wrote %s."), page);
  return C3_EXIT_OK;
}

const C3Command c3_deck_command = {
  .name = "deck",
  .summary = N_ ("Show projects side by side: leases, rules, requests and refusals"),
  .operands = "[DIR...]",
  .example = "c3 deck ~/app ~/site --html deck.html",
  .run = run,
  .reports = TRUE,
};
