/* The gate inside a sandboxed run, which leaves the stores and the keyring to the supervisor. */
#include "gate/gate-private.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/os/socket.h"
#include "gate/supervisor.h"
#include "gate/waiting.h"
#include "gate/wire.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

/* Within a hook's own limit, and above the keyring's. */
#define WAIT_S 3
#define MAX_REFUSALS_SENT 100

char *
c3_gate_find_supervisor (C3View *view)
{
  const char *id = g_getenv (C3_RUN_VARIABLE);
  return id != NULL && strlen (id) == C3_RUN_ID_LENGTH && strspn (id, "0123456789abcdef") == C3_RUN_ID_LENGTH
             ? c3_supervisor_socket_path (view, id)
             : NULL;
}

gboolean
c3_gate_is_remote (const C3Gate *self)
{
  return self->supervisor != NULL;
}

static C3Fd
send_request (const char *path, GBytes *request, time_t wait_s, GError **error)
{
  const struct timeval wait = { wait_s, 0 };
  struct sockaddr_un address;
  g_auto (C3Fd) folder = c3_socket_address (path, &address);
  g_auto (C3Fd) fd = socket (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  gsize size = 0;
  const void *data = g_bytes_get_data (request, &size);
  if (size > C3_SUPERVISOR_MAX_REQUEST)
    errno = EMSGSIZE;
  else if (folder >= 0 && setsockopt (fd, SOL_SOCKET, SO_SNDTIMEO, &wait, sizeof wait) == 0
           && setsockopt (fd, SOL_SOCKET, SO_RCVTIMEO, &wait, sizeof wait) == 0
           && connect (fd, (const struct sockaddr *) &address, sizeof address) == 0
           && send (fd, data, size, MSG_NOSIGNAL) == (gssize) size)
    return g_steal_fd (&fd);
  c3_fail_errno (error, "%s", path);
  return -1;
}

C3Fd
c3_gate_ask_for_errand (const C3Gate *self, GError **error)
{
  g_autoptr (GBytes) request = c3_wire_pack (C3_WIRE_ERRAND, g_variant_new ("()"));
  const C3Fd fd = send_request (self->supervisor, request, 0, error);
  if (fd < 0)
    g_prefix_error (error, "%s ", _ ("The supervisor of this run gave no answer."));
  return fd;
}

static GVariant *
ask_within (const C3Gate *self, C3WireKind kind, GVariant *body, time_t wait_s, GError **error)
{
  g_autoptr (GBytes) request = c3_wire_pack (kind, body);
  g_auto (C3Fd) fd = send_request (self->supervisor, request, wait_s, error);
  g_autoptr (GString) reply =
      fd >= 0 ? c3_fd_read (fd, self->supervisor, C3_SUPERVISOR_MAX_REQUEST, error) : NULL;
  const C3WireHeader *header = reply != NULL ? (const C3WireHeader *) reply->str : NULL;
  if (header == NULL || reply->len < sizeof *header
      || c3_supervisor_measure ((const guint8 *) reply->str, reply->len) != (gssize) reply->len
      || header->version != C3_WIRE_VERSION || (header->kind != kind && header->kind != C3_WIRE_FAILURE))
    {
      if (reply != NULL)
        c3_fail (
            error, C3_ERROR_FAILED,
            _ ("Either the supervisor is another version of c3, or this process is not part of its run."));
      g_prefix_error (error, "%s ", _ ("The supervisor of this run gave no answer."));
      return NULL;
    }

  g_autoptr (GVariant) result = c3_wire_unpack ((const guint8 *) reply->str, reply->len, TRUE);
  if (header->kind == kind)
    return g_steal_pointer (&result);
  guint8 code = 0;
  const char *message = NULL;
  g_variant_get (result, "(y^&ay)", &code, &message);
  c3_fail (error, code, "%s", message);
  return NULL;
}

static GVariant *
ask (const C3Gate *self, C3WireKind kind, GVariant *body, GError **error)
{
  return ask_within (self, kind, body, WAIT_S, error);
}

/* A plain read leaves no trace, and a refused call touches nothing. */
static gboolean
is_worth_sending (const C3Decision *decision, C3Verdict outcome)
{
  if (outcome == C3_VERDICT_DENY)
    return decision->verdict == C3_VERDICT_DENY;
  return decision->op != C3_OP_READ || !c3_decision_is_open (decision);
}

/* NULL when there is nothing to send. */
static GVariant *
describe_call (const C3Gate *self, const GPtrArray *decisions, C3Verdict outcome)
{
  g_auto (GVariantBuilder) accesses = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a" C3_WIRE_ACCESS_TYPE));
  guint n_sent = 0;
  for (guint i = 0; i < decisions->len && (outcome != C3_VERDICT_DENY || n_sent < MAX_REFUSALS_SENT); i++)
    {
      const C3Decision *decision = decisions->pdata[i];
      if (!is_worth_sending (decision, outcome))
        continue;
      g_autofree char *reason = c3_policy_word (self->policy, decision);
      g_variant_builder_add (&accesses, "(yyy@ay@ay@ay@ay)", decision->op, decision->verdict, decision->cause,
                             c3_wire_text (decision->path), c3_wire_text (decision->file),
                             c3_wire_text (decision->tree), c3_wire_text (reason));
      n_sent++;
    }
  if (n_sent == 0)
    return NULL;

  const C3Caller *caller = &self->caller;
  g_autofree char *call = caller->call != NULL && outcome == C3_VERDICT_ASK
                              ? g_compute_checksum_for_string (G_CHECKSUM_SHA256, caller->call, -1)
                              : NULL;
  return g_variant_new ("(@ay@ay@ay@ayba" C3_WIRE_ACCESS_TYPE ")", c3_wire_text (caller->client),
                        c3_wire_text (caller->tool),
                        c3_wire_text (c3_view_get_cwd (c3_policy_get_view (self->policy))->absolute),
                        c3_wire_text (call), caller->leasing == C3_LEASING_TAKE, &accesses);
}

gboolean
c3_gate_forward_call (C3Gate *self, const GPtrArray *decisions, C3Answer *answer, GError **error)
{
  GVariant *call = describe_call (self, decisions, answer->verdict);
  g_autoptr (GVariant) reply = call != NULL ? ask (self, C3_WIRE_PASS, call, error) : NULL;
  if (reply == NULL)
    return call == NULL;

  guint8 verdict = C3_VERDICT_DENY;
  g_variant_get_child (reply, 0, "y", &verdict);
  if (answer->verdict != C3_VERDICT_DENY)
    {
      const char *reason = c3_wire_get_text (reply, 1);
      answer->verdict = verdict == C3_VERDICT_ALLOW ? C3_VERDICT_ALLOW : C3_VERDICT_DENY;
      g_free (answer->reason);
      answer->reason = verdict == C3_VERDICT_ALLOW ? NULL : g_strdup (reason != NULL ? reason : "");
    }
  if (c3_wire_get_text (reply, 2) != NULL)
    c3_answer_warn (answer, c3_wire_get_text (reply, 2));
  return TRUE;
}

gboolean
c3_gate_forward_wait (C3Gate *self, const GPtrArray *decisions, const char *preview, gint64 *deadline)
{
  g_autofree char *start = g_strndup (preview, C3_MAX_PREVIEW + 1);
  GVariant *body =
      g_variant_new ("(@" C3_WIRE_PASS_TYPE "@ayx)", describe_call (self, decisions, C3_VERDICT_ASK),
                     c3_wire_text (start), *deadline);
  const time_t left_s = MAX (*deadline - g_get_monotonic_time (), 0) / G_USEC_PER_SEC;
  g_autoptr (GVariant) reply = ask_within (self, C3_WIRE_WAIT, body, left_s + WAIT_S, NULL);
  gboolean has_waited = TRUE;
  *deadline = 0;
  if (reply != NULL)
    g_variant_get (reply, "(bx)", &has_waited, deadline);
  return has_waited;
}

C3Attestation
c3_gate_forward_claim (const C3Gate *self, const C3Claim *claim)
{
  g_autoptr (GVariant) reply = ask (
      self, C3_WIRE_ATTEST,
      g_variant_new ("(y@ay@ay)", claim->mode, c3_wire_text (claim->glob), c3_wire_text (claim->only)), NULL);
  guint8 state = C3_ATTESTATION_NO_KEYRING;
  if (reply != NULL)
    g_variant_get (reply, "(y)", &state);
  return state <= C3_ATTESTATION_VALID ? state : C3_ATTESTATION_NO_KEYRING;
}

gboolean
c3_gate_forward_end_turn (C3Gate *self, GError **error)
{
  g_autoptr (GVariant) reply = ask (self, C3_WIRE_END_TURN, g_variant_new ("()"), error);
  return reply != NULL;
}

char *
c3_gate_forward_locks (C3Gate *self, const char *request_json, GError **error)
{
  const char *cwd = c3_view_get_cwd (c3_policy_get_view (self->policy))->real;
  g_autoptr (GVariant) reply =
      ask (self, C3_WIRE_LOCKS, g_variant_new ("(^ay^ay)", cwd, request_json), error);
  char *json = NULL;
  if (reply != NULL)
    g_variant_get (reply, "(^ay)", &json);
  return json;
}
