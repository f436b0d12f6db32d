#include "stores/leases/lease.h"

#include "base/identity.h"
#include "base/json-scan.h"
#include "base/json-writer.h"
#include "base/os/uptime.h"

#define CLOCK_SKEW_MS 5000 /* Between hosts that share a project. */
#define LONGEST_SESSION 200

C3Moment
c3_moment_now (void)
{
  return (C3Moment){ g_get_real_time () / 1000, c3_uptime_ms (), c3_pid_space_get () };
}

static gboolean
is_of_boot (const C3Lease *self, const C3PidSpace *pid_space)
{
  return pid_space->boot[0] != '\0' && strcmp (self->boot, pid_space->boot) == 0;
}

gboolean
c3_lease_is_of_pid_space (const C3Lease *self, const C3PidSpace *pid_space)
{
  return pid_space->pid_namespace != 0 && self->pid_namespace == pid_space->pid_namespace
         && is_of_boot (self, pid_space);
}

gint64
c3_lease_get_time_left (const C3Lease *self, const C3Moment *now)
{
  gint64 left = self->expires_at - now->wall;
  if (self->expires_uptime > 0 && is_of_boot (self, &now->pid_space))
    left = MIN (left, self->expires_uptime - now->uptime);
  /* More than it ever had: the clock was set back, and nothing tells how long ago. */
  const gint64 term = self->expires_at - self->acquired_at;
  return left > term + CLOCK_SKEW_MS ? 0 : MAX (MIN (left, term), 0);
}

void
c3_lease_add_time (GString *out, const char *key, gint64 milliseconds)
{
  char number[32];
  g_snprintf (number, sizeof number, "%" G_GINT64_FORMAT ".%03d", milliseconds / 1000,
              (int) (milliseconds % 1000));
  c3_json_add_raw (out, key, number);
}

void
c3_lease_add_common_members (const C3Lease *self, GString *out)
{
  c3_json_add_string (out, "relpath", self->key);
  c3_json_add_string (out, "agent_id", self->agent);
  c3_json_add_string (out, "session_id", self->session);
  c3_json_add_integer (out, "fencing_token", self->token);
  c3_json_add_string (out, "intent", self->intent);
  c3_lease_add_time (out, "acquired_at", self->acquired_at);
  c3_lease_add_time (out, "expires_at", self->expires_at);
  c3_json_add_string (out, "lock_id", self->id);
}

void
c3_lease_add_to_json (const C3Lease *self, const C3Moment *now, GString *out)
{
  c3_json_begin_object (out, NULL);
  c3_lease_add_common_members (self, out);
  c3_json_add_string (out, "path", self->path);
  c3_json_add_integer (out, "expires_in_s",
                       self->fate == C3_LEASE_HELD ? (c3_lease_get_time_left (self, now) + 999) / 1000 : 0);
  c3_json_add_boolean (out, "ends_with_turn", self->ends_with_turn);
  c3_json_end_object (out);
}

char *
c3_lease_storable (const char *text)
{
  if (g_utf8_validate (text, -1, NULL))
    return g_strdup (text);
  g_autofree char *quoted = c3_json_quote (text);
  return c3_json_decode_string (quoted);
}

struct C3Holder
{
  char *session;
  char *agent;
  gboolean knows_process;
  C3Process process;
};

C3Holder *
c3_holder_new (const char *identity, const char *agent)
{
  C3Holder *self = g_new0 (C3Holder, 1);
  self->session = strlen (identity) <= LONGEST_SESSION
                      ? c3_lease_storable (identity)
                      : g_compute_checksum_for_string (G_CHECKSUM_SHA256, identity, -1);
  self->agent = c3_lease_storable (agent);
  return self;
}

void
c3_holder_free (C3Holder *self)
{
  if (self == NULL)
    return;
  g_free (self->session);
  g_free (self->agent);
  g_free (self);
}

const char *
c3_holder_get_session (const C3Holder *self)
{
  return self->session;
}

const char *
c3_holder_get_agent (const C3Holder *self)
{
  return self->agent;
}

C3Process
c3_holder_get_process (C3Holder *self, const C3PidSpace *pid_space)
{
  if (!self->knows_process)
    self->process = c3_identity_find_process (self->session, pid_space);
  self->knows_process = TRUE;
  return self->process;
}

gboolean
c3_holder_owns (C3Holder *self, const C3Lease *lease, const C3PidSpace *pid_space)
{
  if (strcmp (lease->session, self->session) == 0)
    return TRUE;
  /* Some clients tell their hooks the session, but not their shell or their MCP servers. Those go by the
   * agent's process. Two sessions of one process stay two holders. */
  if (c3_identity_is_process (lease->session) == c3_identity_is_process (self->session)
      || lease->process.pid == 0 || !c3_lease_is_of_pid_space (lease, pid_space))
    return FALSE;
  const C3Process own = c3_holder_get_process (self, pid_space);
  return own.pid == lease->process.pid && own.start == lease->process.start;
}
