/* What a command is, and what it gets. */
#pragma once

#include "gate/gate.h"

typedef enum
{
  C3_EXIT_OK = 0,
  C3_EXIT_REFUSED = 1,
  C3_EXIT_ERROR = 2,
  C3_EXIT_ASK = 3,
  /* For `c3 run` and `c3 secrets run`, which leave the others to their command, as timeout(1) does. */
  C3_EXIT_TIMED_OUT = 124,
  C3_EXIT_RUN_FAILED = 125,
  C3_EXIT_CANNOT_START = 126,
  C3_EXIT_NOT_FOUND = 127,
  C3_EXIT_SIGNALLED = 128, /* Plus the signal. */
} C3Exit;

typedef struct C3Cli C3Cli;

typedef struct C3Command
{
  const char *name;
  const char *summary;  /* Marked with N_(). */
  const char *operands; /* For the usage line. May be NULL. */
  const char *example;
  /* Returns the exit status. An error that it sets is printed for it. NULL in a plain group. */
  int (*run) (C3Cli *cli, GError **error);
  const struct C3Command *const *children; /* NULL-terminated. May be NULL. */
  gboolean reports;                        /* It takes --json. */
} C3Command;

struct C3Cli
{
  const C3Command *command;
  char *title;     /* Such as "c3 access check". */
  GStrv arguments; /* All that follow the title, after a dummy for the program's name. */
  GStrv operands;  /* Set by c3_cli_parse(). */
  char *path;      /* --path, or NULL. */
  gboolean json;
  C3Gate *gate;
};

void c3_cli_clear (C3Cli *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3Cli, c3_cli_clear)

#define C3_ANY_NUMBER G_MAXUINT

/* Reads @options (may be NULL), the common ones and the operands. Prints the help and exits when asked to.
 * Give a text option as G_OPTION_ARG_FILENAME: GLib refuses non-ASCII strings in the C locale. */
gboolean c3_cli_parse (C3Cli *self, const GOptionEntry *options, guint min_operands, guint max_operands,
                       GError **error);
/* Before parsing: takes the words of a command to run off the arguments, so that its options are not read as
 * c3's. It starts after "--", or at the first word that is no option. */
GStrv c3_cli_cut_off_command (C3Cli *self, const GOptionEntry *options);
/* A usage error that points to --help. Returns FALSE. */
gboolean c3_cli_fail_usage (const C3Cli *self, GError **error, const char *format, ...) G_GNUC_PRINTF (3, 4);

/* Made on first use, for the directory that --path names. */
C3Gate *c3_cli_get_gate (C3Cli *self);
C3Policy *c3_cli_get_policy (C3Cli *self);
const char *c3_cli_get_home (C3Cli *cli);
/* For what stands even when it cannot be logged: a failure is only printed. */
void c3_cli_record (C3Cli *self, const C3AuditRecord *record);
/* The spelling of an absolute path for messages. */
char *c3_cli_abbreviate (C3Cli *cli, const char *path);
/* Fails when a scope is corrupt. */
gboolean c3_cli_require_sound_config (C3Cli *self, GError **error);

/* Whether a question can be shown, and its answer typed. */
gboolean c3_has_terminal (void);
/* For the commands that only a person may run: fails with C3_ERROR_REFUSED unless on a terminal. */
gboolean c3_cli_require_person (const C3Cli *self, GError **error);
/* Prints @prompt, and fails with C3_ERROR_REFUSED unless the person then types one of @spellings, which end
 * in NULL. */
gboolean c3_cli_require_retype (const char *prompt, const char *const *spellings, GError **error);

/* Asks a question for which Enter means yes. The end of the input means no. */
gboolean c3_cli_confirm (const char *question);
/* Prints @prompt, and reads one line from the terminal without echo. Nothing typed is C3_ERROR_REFUSED. */
char *c3_cli_read_hidden (const char *prompt, GError **error);

/* Prints @error, which may be NULL, and flushes the output. Returns the status to exit with. */
int c3_cli_conclude (const C3Cli *self, int status, const GError *error);
/* The status for a failure: refused for C3_ERROR_REFUSED, else error. */
C3Exit c3_exit_for_error (const GError *error);
C3Exit c3_exit_for_decision (const C3Decision *decision);
