/* `requests watch`. stores/approvals/watchers.h has both ends of its socket. */
#include "base/clock.h"
#include "base/error.h"
#include "base/i18n.h"
#include "cli/output.h"
#include "cli/stores/requests-question.h"
#include "cli/stores/requests.h"
#include "stores/approvals/watchers.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

/* Well within the two minutes after which clients end a shell command. */
#define DEFAULT_WAIT_S 60
#define MAX_CALLS 256
/* After a question has gone by itself, so that an answer that was meant for it does not meet the next. */
#define PAUSE_US G_USEC_PER_SEC

/* What this watcher knows of a waiting request. */
typedef struct
{
  char *preview;
  gint64 due_at; /* When its calls stop waiting. 0 until one has come. */
  gboolean is_skipped;
  gboolean is_overdue;
  gboolean is_in_the_way; /* The person has been told that a call waits behind it. */
} Note;

typedef struct
{
  C3Cli *cli;
  gint64 wait_s;
  C3Fd socket;
  GMainLoop *loop;
  GPtrArray *calls;  /* C3WaitingCall. */
  GHashTable *notes; /* By id. */
  char *shown;       /* The id of the question that the next line answers, or NULL. */
  gint64 paused_until;
  char *problem; /* The last that was printed. */
} Watcher;

static void
free_note (Note *self)
{
  g_free (self->preview);
  g_free (self);
}

static Note *
get_note (const Watcher *self, const char *id)
{
  if (!g_hash_table_contains (self->notes, id))
    g_hash_table_insert (self->notes, g_strdup (id), g_new0 (Note, 1));
  return g_hash_table_lookup (self->notes, id);
}

static void
withdraw_question (Watcher *self, const char *reason)
{
  printf ("\n%s\n", reason);
  g_clear_pointer (&self->shown, g_free);
  self->paused_until = g_get_monotonic_time () + PAUSE_US;
}

static void
take_call (Watcher *self)
{
  g_autoptr (C3WaitingCall) call = c3_watcher_accept (self->socket);
  if (call == NULL || self->calls->len == MAX_CALLS)
    return;
  Note *note = get_note (self, call->id);
  if (note->due_at == 0)
    note->due_at = g_get_monotonic_time () + self->wait_s * G_USEC_PER_SEC;
  /* Also for a call without a preview, which must not pass for the one before it. */
  if (strcmp (note->preview != NULL ? note->preview : "", call->preview) != 0)
    {
      g_free (note->preview);
      note->preview = g_strdup (call->preview);
      if (g_strcmp0 (self->shown, call->id) == 0)
        withdraw_question (self, _ ("The agent has replaced this request with a new one."));
    }
  g_ptr_array_add (self->calls, g_steal_pointer (&call));
}

static gboolean
is_waiting (const GPtrArray *requests, const char *id)
{
  const C3Request *request = c3_requests_find (requests, id);
  return request != NULL && request->state == C3_REQUEST_WAITING;
}

static gboolean
is_done_with (gpointer id, gpointer note G_GNUC_UNUSED, gpointer requests)
{
  return !is_waiting (requests, id);
}

static gboolean
is_due (const Note *note)
{
  return note->due_at != 0 && g_get_monotonic_time () >= note->due_at;
}

/* While the question on the screen is overdue, the person is away, and no call waits behind it. */
static void
hold_calls (const Watcher *self)
{
  const gboolean is_away = self->shown != NULL && is_due (get_note (self, self->shown));
  for (guint i = self->calls->len; i-- > 0;)
    {
      const C3WaitingCall *call = self->calls->pdata[i];
      const Note *note = g_hash_table_lookup (self->notes, call->id);
      if (note == NULL || note->is_skipped || is_due (note) || is_away || !c3_waiting_call_hold (call))
        g_ptr_array_remove_index (self->calls, i);
    }
}

static void
prompt (void)
{
  printf ("%s ", _ ("Allow this for ten minutes? [y]es, [n]o, [s]kip:"));
}

static void
follow_shown (Watcher *self, const GPtrArray *requests)
{
  Note *note = g_hash_table_lookup (self->notes, self->shown);
  const C3Request *request = c3_requests_find (requests, self->shown);
  if (note == NULL)
    withdraw_question (self, request == NULL ? _ ("The request has expired.")
                             : request->state == C3_REQUEST_APPROVED
                                 ? _ ("The request was approved elsewhere.")
                                 : _ ("The request was denied elsewhere."));
  else if (is_due (note) && !note->is_overdue)
    {
      note->is_overdue = TRUE;
      printf ("\n%s\n", _ ("The agent's call has stopped waiting. Until you answer this request, no other "
                           "call will wait for you."));
      prompt ();
    }
}

static gboolean
has_call (const Watcher *self, const char *id)
{
  for (guint i = 0; i < self->calls->len; i++)
    if (strcmp (((const C3WaitingCall *) self->calls->pdata[i])->id, id) == 0)
      return TRUE;
  return FALSE;
}

static void
ring_and_prompt (void)
{
  if (c3_wants_colour (STDOUT_FILENO))
    putchar ('\a');
  prompt ();
}

/* The question stays, or an agent could swap it for another just as the person says yes. */
static void
announce_others (const Watcher *self)
{
  Note *note = get_note (self, self->shown);
  if (note->is_in_the_way || self->calls->len == 0 || has_call (self, self->shown))
    return;
  note->is_in_the_way = TRUE;
  printf ("\n%s\n",
          _ ("A call is waiting with another question. Answer or skip this question to see the next."));
  ring_and_prompt ();
}

/* The oldest that holds up a call, or else the oldest. */
static void
show_next (Watcher *self, const GPtrArray *requests)
{
  const C3Request *next = NULL;
  for (guint i = 0; i < requests->len; i++)
    {
      const C3Request *request = requests->pdata[i];
      if (request->state == C3_REQUEST_WAITING && !get_note (self, request->id)->is_skipped
          && (next == NULL || (has_call (self, request->id) && !has_call (self, next->id))))
        next = request;
    }
  if (next == NULL)
    return;
  /* What was typed before the question appeared is no answer to it. */
  tcflush (STDIN_FILENO, TCIFLUSH);
  self->shown = g_strdup (next->id);
  c3_print_question (next, get_note (self, next->id)->preview);
  ring_and_prompt ();
}

/* A store that cannot be read has no requests, so no call waits. */
static GPtrArray *
list_requests (Watcher *self)
{
  g_autoptr (GError) error = NULL;
  GPtrArray *requests = c3_requests_list (c3_cli_get_home (self->cli), &error);
  if (error != NULL && g_strcmp0 (error->message, self->problem) != 0)
    c3_print_problem ("%s", error->message);
  g_free (self->problem);
  self->problem = error != NULL ? g_strdup (error->message) : NULL;
  return requests != NULL ? requests : g_ptr_array_new ();
}

/* A call connects, files its request and then names it. So the requests are read after a call is taken, and
 * none is shown while its preview may be on the way. */
static gboolean
update (gpointer data)
{
  Watcher *self = data;
  take_call (self);
  g_autoptr (GPtrArray) requests = list_requests (self);
  g_hash_table_foreach_remove (self->notes, is_done_with, requests);
  if (self->shown != NULL)
    follow_shown (self, requests);
  hold_calls (self);
  if (self->shown != NULL)
    announce_others (self);
  if (self->shown == NULL && g_get_monotonic_time () >= self->paused_until
      && poll (&(struct pollfd){ self->socket, POLLIN }, 1, 0) == 0)
    show_next (self, requests);
  fflush (stdout);
  return G_SOURCE_CONTINUE;
}

static gboolean
notice_call (int fd G_GNUC_UNUSED, GIOCondition condition G_GNUC_UNUSED, gpointer self)
{
  return update (self);
}

static void
answer (Watcher *self, const char *id, C3RequestState state)
{
  const gboolean was_held = has_call (self, id);
  g_autoptr (GError) error = NULL;
  g_autoptr (C3Request) request = c3_cli_answer_request (self->cli, id, state, &error);
  if (request == NULL)
    {
      c3_print_problem ("%s", error->message);
      get_note (self, id)->is_skipped = TRUE;
    }
  else if (state == C3_REQUEST_DENIED)
    c3_print_line (C3_STYLE_BAD, "%s", _ ("Denied."));
  else
    c3_print_line (C3_STYLE_GOOD, "%s",
                   was_held ? _ ("Approved.") : _ ("Approved. Tell the agent to try again."));
}

static gboolean
is_word (const char *typed, const char *word)
{
  return g_ascii_strcasecmp (typed, word) == 0 || (g_ascii_tolower (typed[0]) == word[0] && typed[1] == '\0');
}

static void
take_line (Watcher *self, const char *typed)
{
  if (is_word (typed, "yes") || is_word (typed, "no"))
    answer (self, self->shown, is_word (typed, "yes") ? C3_REQUEST_APPROVED : C3_REQUEST_DENIED);
  else if (is_word (typed, "skip"))
    get_note (self, self->shown)->is_skipped = TRUE;
  else
    {
      prompt ();
      return;
    }
  g_clear_pointer (&self->shown, g_free);
}

static gboolean
stop (gpointer loop)
{
  g_main_loop_quit (loop);
  return G_SOURCE_CONTINUE;
}

static gboolean
read_line (int fd, GIOCondition condition G_GNUC_UNUSED, gpointer data)
{
  Watcher *self = data;
  char typed[4 * C3_KIB + 1] = "";
  /* Ctrl-C may have discarded the line by now. The shell shares these flags, so they go back at once. */
  const int flags = fcntl (fd, F_GETFL);
  fcntl (fd, F_SETFL, flags | O_NONBLOCK);
  const gssize length = read (fd, typed, sizeof typed - 1);
  const gboolean was_discarded = length < 0 && errno == EAGAIN;
  fcntl (fd, F_SETFL, flags);
  if (length <= 0)
    return was_discarded ? G_SOURCE_CONTINUE : stop (self->loop);
  if (self->shown != NULL)
    take_line (self, g_strstrip (typed));
  return update (self);
}

static void
watch (Watcher *self)
{
  g_autofree char *limit = c3_duration_format (self->wait_s);
  c3_print_line (
      C3_STYLE_PLAIN,
      _ ("Watching for requests. An agent's call waits up to %s for your answer. Press Ctrl-C to stop."),
      limit);
  /* Input goes first, as update() may flush it. */
  const guint sources[] = {
    g_unix_fd_add_full (G_PRIORITY_HIGH, STDIN_FILENO, G_IO_IN | G_IO_HUP | G_IO_ERR, read_line, self, NULL),
    g_unix_fd_add (self->socket, G_IO_IN, notice_call, self),
    g_timeout_add (C3_PULSE_INTERVAL_MS, update, self),
    g_unix_signal_add (SIGINT, stop, self->loop),
    g_unix_signal_add (SIGTERM, stop, self->loop),
    g_unix_signal_add (SIGHUP, stop, self->loop),
  };
  update (self);
  g_main_loop_run (self->loop);
  for (gsize i = 0; i < G_N_ELEMENTS (sources); i++)
    g_source_remove (sources[i]);
  putchar ('\n');
}

static gboolean
check_start (C3Cli *cli, gint64 wait_s, GError **error)
{
  if (wait_s > C3_MAX_WAIT_S)
    return c3_cli_fail_usage (cli, error, _ ("A call can wait for at most ten minutes."));
  if (c3_gate_is_remote (c3_cli_get_gate (cli)))
    return c3_fail (error, C3_ERROR_REFUSED, _ ("`%s` does not work inside `c3 run`. Use another terminal."),
                    cli->title);
  return c3_cli_require_person (cli, error)
         && (isatty (STDOUT_FILENO)
             || c3_fail (error, C3_ERROR_REFUSED,
                         _ ("`%s` must show its questions on the terminal, so do not redirect its output."),
                         cli->title));
}

static int
run_watch (C3Cli *cli, GError **error)
{
  g_autofree char *wait = NULL;
  const GOptionEntry options[] = {
    { "wait", 0, 0, G_OPTION_ARG_FILENAME, &wait,
      N_ ("Let an agent's call wait this long for your answer (default: one minute)"), "DURATION" },
    { NULL },
  };
  gint64 wait_s = DEFAULT_WAIT_S;
  if (!c3_cli_parse (cli, options, 0, 0, error) || (wait != NULL && !c3_duration_parse (wait, &wait_s, error))
      || !check_start (cli, wait_s, error))
    return c3_exit_for_error (*error);
  g_autofree char *path = NULL;
  g_auto (C3Fd) socket = c3_watcher_listen (c3_cli_get_home (cli), &path, error);
  if (socket < 0)
    return C3_EXIT_ERROR;

  g_autoptr (GMainLoop) loop = g_main_loop_new (NULL, FALSE);
  g_autoptr (GPtrArray) calls = g_ptr_array_new_with_free_func ((GDestroyNotify) c3_waiting_call_free);
  g_autoptr (GHashTable) notes =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) free_note);
  Watcher watcher = { cli, wait_s, socket, loop, calls, notes };
  watch (&watcher);
  unlink (path);
  g_free (watcher.shown);
  g_free (watcher.problem);
  return C3_EXIT_OK;
}

const C3Command c3_requests_watch_command = {
  .name = "watch",
  .summary = N_ ("Answer each request as it arrives, while the agent waits; needs a terminal"),
  .example = "c3 requests watch",
  .run = run_watch,
};
