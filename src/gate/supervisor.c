#include "gate/supervisor.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/path.h"
#include "gate/gate-private.h"
#include "gate/leasing.h"
#include "gate/waiting.h"
#include "gate/wire.h"
#include "stores/leases/store.h"

#include <string.h>

#define MAX_LABEL_LENGTH 100
#define MAX_ACCESSES 20000

typedef struct
{
  C3Op op;
  C3Verdict verdict;
  C3Cause cause;
  const char *path;
  const char *file;
  const char *tree;
  const char *reason;
} Claimed;

static gboolean
is_absolute (const char *path)
{
  return path != NULL && path[0] == '/' && strlen (path) <= C3_PATH_MAX_LENGTH;
}

static C3Decision *
decide_again (C3Policy *policy, const char *folder, const char *path, C3Op op)
{
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (policy), folder, path);
  return c3_policy_decide_alone (policy, names, op);
}

/* A hook knows more than the file, such as the command around it, so it may be stricter than the supervisor.
 * Then only its verdict is kept, and no rule that the supervisor did not find itself. */
static C3Decision *
take_stricter_claim (const Claimed *claimed, C3Decision *own)
{
  C3Decision *decision = own != NULL ? own : g_new0 (C3Decision, 1);
  const gboolean is_kept = claimed->cause == C3_CAUSE_INPUT || claimed->cause == C3_CAUSE_RESERVED
                           || claimed->cause == C3_CAUSE_LOSS;
  c3_decision_overrule (decision, claimed->verdict, is_kept ? claimed->cause : C3_CAUSE_UNKNOWN);
  return decision;
}

/* NULL when the claim is of no consequence. */
static C3Decision *
judge (C3Policy *policy, const char *cwd, const Claimed *claimed)
{
  C3Decision *own =
      is_absolute (claimed->file) ? decide_again (policy, "/", claimed->file, claimed->op) : NULL;
  /* The rule may have matched a link on the way. */
  if (own != NULL && own->verdict > claimed->verdict && claimed->path != NULL)
    c3_decision_keep_stricter (&own, decide_again (policy, cwd, claimed->path, claimed->op));
  if (claimed->verdict < (own != NULL ? own->verdict : C3_VERDICT_ALLOW))
    own = take_stricter_claim (claimed, own);
  if (own == NULL)
    return NULL;

  /* The reason goes back to the hook, and nowhere else. */
  if (own->verdict == claimed->verdict && own->verdict != C3_VERDICT_ALLOW)
    {
      g_free (own->finding);
      own->finding = g_strdup (claimed->reason != NULL ? claimed->reason : "");
    }
  if (is_absolute (claimed->tree) && own->file != NULL && c3_path_below (claimed->tree, own->file) != NULL)
    own->tree = g_strdup (claimed->tree);
  return own;
}

static GPtrArray *
judge_all (const C3Supervisor *self, C3Policy *policy, const char *cwd, GVariant *accesses, GError **error)
{
  g_autoptr (GPtrArray) decisions = g_ptr_array_new_with_free_func ((GDestroyNotify) c3_decision_free);
  for (gsize i = 0; i < g_variant_n_children (accesses); i++)
    {
      g_autoptr (GVariant) access = g_variant_get_child_value (accesses, i);
      guint8 numbers[3];
      for (gsize j = 0; j < G_N_ELEMENTS (numbers); j++)
        g_variant_get_child (access, j, "y", &numbers[j]);
      const Claimed claimed = { numbers[0],
                                numbers[1],
                                numbers[2],
                                c3_wire_get_text (access, 3),
                                c3_wire_get_text (access, 4),
                                c3_wire_get_text (access, 5),
                                c3_wire_get_text (access, 6) };
      if (i >= MAX_ACCESSES || claimed.op > C3_OP_DELETE || claimed.verdict > C3_VERDICT_ALLOW
          || (claimed.verdict != C3_VERDICT_ALLOW && claimed.reason == NULL))
        {
          c3_fail (error, C3_ERROR_INVALID,
                   _ ("The supervisor got a malformed or overlong list of accesses."));
          return NULL;
        }
      const gboolean is_asked_later = claimed.cause == C3_CAUSE_SECRET && self->asks_about_orders;
      C3Decision *decision = !is_asked_later ? judge (policy, cwd, &claimed) : NULL;
      if (decision != NULL)
        g_ptr_array_add (decisions, decision);
    }
  return g_steal_pointer (&decisions);
}

static gboolean
stays_in_lease_root (const C3Supervisor *self, C3Policy *policy, const char *path)
{
  const C3Root *root = c3_leases_find_home (c3_policy_find_root (policy, path));
  return root == NULL || g_strcmp0 (root->path, self->lease_root) == 0;
}

static char *
label (GVariant *request, gsize index)
{
  const char *text = c3_wire_get_text (request, index);
  return text != NULL ? g_strndup (text, MAX_LABEL_LENGTH) : NULL;
}

/* A hook's call, as the supervisor has judged it. */
typedef struct
{
  char *client;
  char *tool;
  char *digest;
  C3Gate *gate;
  GPtrArray *decisions;
} Call;

static void
clear_call (Call *self)
{
  g_clear_pointer (&self->decisions, g_ptr_array_unref);
  c3_gate_free (self->gate);
  g_free (self->client);
  g_free (self->tool);
  g_free (self->digest);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Call, clear_call)

static gboolean
read_call (const C3Supervisor *self, GVariant *request, Call *call, GError **error)
{
  const char *cwd = is_absolute (c3_wire_get_text (request, 2)) ? c3_wire_get_text (request, 2) : "/";
  call->client = label (request, 0);
  call->tool = label (request, 1);
  call->digest =
      c3_wire_get_text (request, 3) != NULL ? g_strconcat (c3_wire_get_text (request, 3), cwd, NULL) : NULL;
  call->gate = c3_gate_new (&(C3Caller){ .cwd = self->caller->cwd,
                                         .client = call->client,
                                         .session = self->caller->session,
                                         .tool = call->tool,
                                         .call = call->digest,
                                         .saver = self->caller->saver });
  g_autoptr (GVariant) accesses = g_variant_get_child_value (request, 5);
  call->decisions = judge_all (self, call->gate->policy, cwd, accesses, error);
  return call->decisions != NULL;
}

static GVariant *
await (const C3Supervisor *self, GVariant *request, GError **error)
{
  g_autoptr (GVariant) described = g_variant_get_child_value (request, 0);
  g_auto (Call) call = { 0 };
  if (!read_call (self, described, &call, error))
    return NULL;
  gint64 wanted = 0;
  g_variant_get_child (request, 2, "x", &wanted);
  C3Patience patience = c3_patience_make (C3_MAX_WAIT_S, self->connection);
  patience.deadline = MIN (patience.deadline, wanted);
  const gboolean has_waited =
      c3_gate_await (call.gate, call.decisions, c3_wire_get_text (request, 1), &patience);
  return g_variant_new ("(bx)", has_waited, patience.deadline);
}

static GVariant *
pass (const C3Supervisor *self, GVariant *request, GError **error)
{
  g_auto (Call) call = { 0 };
  if (!read_call (self, request, &call, error))
    return NULL;
  C3Gate *gate = call.gate;
  const GPtrArray *decisions = call.decisions;

  gboolean takes = FALSE;
  g_variant_get_child (request, 4, "b", &takes);
  for (guint i = 0; takes && i < decisions->len; i++)
    {
      const char *root = ((const C3Decision *) decisions->pdata[i])->root;
      takes = root == NULL || stays_in_lease_root (self, gate->policy, root);
    }
  gate->caller.leasing = takes ? C3_LEASING_TAKE : C3_LEASING_HONOUR;

  g_autoptr (C3Answer) answer = c3_gate_pass (gate, decisions);
  for (guint i = 0; i < decisions->len; i++)
    if (((const C3Decision *) decisions->pdata[i])->verdict == C3_VERDICT_DENY)
      self->on_refusal (decisions->pdata[i], self->data);
  return g_variant_new ("(y@ay@ay)", answer->verdict, c3_wire_text (answer->reason),
                        c3_wire_text (answer->warning));
}

/* Only for what the supervisor's own config claims. */
static GVariant *
attest (const C3Supervisor *self, GVariant *request, GError **error G_GNUC_UNUSED)
{
  g_autoptr (C3Gate) gate = c3_gate_new (self->caller);
  const C3Config *global = c3_policy_get_global (gate->policy);
  guint8 mode = 0;
  g_variant_get_child (request, 0, "y", &mode);
  for (guint i = 0; i < global->switches->len; i++)
    {
      const C3Switch *entry = &g_array_index (global->switches, C3Switch, i);
      if (entry->builtin != NULL && entry->mode == mode
          && g_strcmp0 (entry->builtin->glob, c3_wire_get_text (request, 1)) == 0
          && g_strcmp0 (entry->only, c3_wire_get_text (request, 2)) == 0)
        return g_variant_new (
            "(y)", c3_gate_attest (&(C3Claim){ entry->builtin->glob, entry->mode, global->file, entry->only },
                                   gate));
    }
  return g_variant_new ("(y)", C3_ATTESTATION_MISSING);
}

static GVariant *
end_turn (const C3Supervisor *self, GVariant *request G_GNUC_UNUSED, GError **error)
{
  g_autoptr (C3Gate) gate = c3_gate_new (self->caller);
  if (self->caller->saver != NULL)
    c3_saver_end_turn (self->caller->saver, gate->policy, NULL);
  return self->lease_root == NULL || c3_gate_release_turn (gate, error) ? g_variant_new ("()") : NULL;
}

static gboolean
may_lock (const C3Supervisor *self, C3Policy *policy, JsonNode *paths)
{
  gboolean stays = stays_in_lease_root (self, policy, c3_view_get_cwd (c3_policy_get_view (policy))->real);
  for (guint i = 0; stays && i < c3_json_length (paths); i++)
    {
      const char *path = c3_json_string (c3_json_element (paths, i));
      g_autoptr (C3Names) names =
          c3_view_resolve (c3_policy_get_view (policy), NULL, path != NULL ? path : ".");
      stays = stays_in_lease_root (self, policy, names->real);
    }
  return stays;
}

static GVariant *
locks (const C3Supervisor *self, GVariant *request, GError **error)
{
  C3Caller caller = *self->caller;
  caller.cwd = is_absolute (c3_wire_get_text (request, 0)) ? c3_wire_get_text (request, 0) : caller.cwd;
  g_autoptr (C3Gate) gate = c3_gate_new (&caller);
  g_autoptr (GString) text = g_string_new (c3_wire_get_text (request, 1));
  g_autoptr (JsonNode) parsed = c3_json_parse (text, C3_JSON_MESSAGE, error);
  if (parsed == NULL)
    return NULL;
  if (!may_lock (self, gate->policy, c3_json_member (parsed, "paths")))
    {
      c3_fail (error, C3_ERROR_REFUSED,
               _ ("Inside `c3 run`, leases are kept only for the run's own project."));
      return NULL;
    }
  g_autofree char *json = c3_gate_serve_locks (gate, parsed, error);
  return json != NULL ? g_variant_new ("(^ay)", json) : NULL;
}

GBytes *
c3_supervisor_answer (const C3Supervisor *self, const guint8 *data, gsize length)
{
  static GVariant *(*const handlers[C3_N_WIRE_KINDS]) (const C3Supervisor *, GVariant *, GError **) = {
    [C3_WIRE_PASS] = pass,   [C3_WIRE_ATTEST] = attest, [C3_WIRE_END_TURN] = end_turn,
    [C3_WIRE_LOCKS] = locks, [C3_WIRE_WAIT] = await,
  };
  C3WireHeader header;
  memcpy (&header, data, sizeof header);
  g_autoptr (GError) error = NULL;
  if (header.version != C3_WIRE_VERSION || header.kind >= C3_N_WIRE_KINDS || handlers[header.kind] == NULL)
    c3_fail (&error, C3_ERROR_INVALID,
             _ ("The supervisor of this run does not understand the request, and may be another version of "
                "c3. Restart `c3 run`."));
  else
    {
      g_autoptr (GVariant) request = c3_wire_unpack (data, length, FALSE);
      GVariant *reply = handlers[header.kind](self, request, &error);
      if (reply != NULL)
        return c3_wire_pack (header.kind, reply);
    }
  return c3_wire_pack (C3_WIRE_FAILURE, g_variant_new ("(y^ay)", error->code, error->message));
}
