/* Answers a question from what a person has approved, or turns it into a request. */
#include "gate/gate-private.h"

#include "base/identity.h"
#include "gate/waiting.h"
#include "stores/approvals/store.h"

#include <sys/stat.h>

/* A call with more is approved in parts, each short enough to read. */
#define MAX_QUESTIONS 100
#define MAX_LABEL_LENGTH 200
#define MAX_SHOWN_LENGTH 2000

static char *
digest_of (const char *const *parts, gsize n_parts)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  for (gsize i = 0; i < n_parts; i++)
    {
      const char *part = parts[i] != NULL ? parts[i] : "";
      g_checksum_update (checksum, (const guchar *) part, (gssize) strlen (part) + 1);
    }
  return g_strdup (g_checksum_get_string (checksum));
}

typedef struct
{
  C3Gate *gate;
  const char *home;
  char *holder;
  char *anyone; /* The holder of what is allowed to every session. */
  char *call;   /* Its digest, made on first use. */
} Asker;

static void
clear_asker (Asker *self)
{
  g_free (self->holder);
  g_free (self->anyone);
  g_free (self->call);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Asker, clear_asker)

static Asker
make_asker (C3Gate *gate)
{
  g_autofree char *identity = c3_identity_of_hook (gate->caller.session);
  return (Asker){ gate, c3_view_get_home (c3_policy_get_view (gate->policy))->real,
                  digest_of ((const char *const[]){ identity }, 1), digest_of (NULL, 0) };
}

static gboolean
is_about_content (const C3Decision *decision)
{
  return decision->cause == C3_CAUSE_RULE && decision->order != NULL;
}

/* One content of one file is the same whoever checks it out, and the run that asked has often ended. */
static const char *
holder_of (const Asker *asker, const C3Decision *decision)
{
  return is_about_content (decision) ? asker->anyone : asker->holder;
}

/* A folder that a rule matches by its own name stands for all that it holds, too. */
static gboolean
is_about_tree (const C3Decision *decision)
{
  struct stat info;
  return decision->tree != NULL || (lstat (decision->file, &info) == 0 && S_ISDIR (info.st_mode));
}

/* The texts are borrowed. The subject is NULL when nothing tells this question from another. */
static C3Question
question_of (Asker *asker, const C3Decision *decision)
{
  const C3Caller *caller = &asker->gate->caller;
  const gboolean is_ruled = decision->cause == C3_CAUSE_RULE;
  /* Leave for one content is none for another. */
  if (is_about_content (decision))
    return (C3Question){ C3_QUESTION_CALL, decision->order, .command = decision->order };
  if (decision->file != NULL && is_ruled && !is_about_tree (decision))
    return (C3Question){ C3_QUESTION_FILE, decision->file, decision->op, decision->rule };
  if (decision->file != NULL && (is_ruled || caller->call == NULL))
    return (C3Question){ C3_QUESTION_TREE, decision->tree != NULL ? decision->tree : decision->file,
                         decision->op, decision->rule };

  if (asker->call == NULL && caller->call != NULL)
    {
      const char *cwd = c3_view_get_cwd (c3_policy_get_view (asker->gate->policy))->real;
      const char *const parts[] = { asker->holder, cwd, caller->tool, caller->call };
      asker->call = digest_of (parts, G_N_ELEMENTS (parts));
    }
  return (C3Question){ C3_QUESTION_CALL, asker->call };
}

static const C3Request *
find_answer (Asker *asker, const GPtrArray *requests, C3RequestState state, const C3Decision *decision)
{
  const C3Question question = question_of (asker, decision);
  return requests != NULL && question.subject != NULL
             ? c3_requests_find_cover (requests, holder_of (asker, decision), state, &question)
             : NULL;
}

static char *
label (const char *text)
{
  return text != NULL ? g_strndup (text, MAX_LABEL_LENGTH) : NULL;
}

/* NULL unless it tells all that the person would approve. */
static char *
show_call (const C3Caller *caller, const GPtrArray *open)
{
  if (caller->shown_call != NULL)
    return g_strdup (caller->shown_call);
  g_autoptr (GString) orders = g_string_new (NULL);
  for (guint i = 0; i < open->len; i++)
    {
      const char *order = ((const C3Decision *) open->pdata[i])->order;
      if (order == NULL || orders->len + strlen (order) > MAX_SHOWN_LENGTH)
        return NULL;
      g_string_append (g_string_append (orders, i > 0 ? "; " : ""), order);
    }
  return g_strdup (orders->str);
}

/* NULL when one of the questions cannot be approved. */
static C3Request *
draft_request (Asker *asker, const GPtrArray *open)
{
  const C3Caller *caller = &asker->gate->caller;
  const char *holder = holder_of (asker, open->pdata[0]);
  g_autoptr (C3Request) draft = g_new (C3Request, 1);
  *draft = (C3Request){
    .holder = g_strdup (holder),
    .client = label (caller->client),
    .session = label (caller->session),
    .tool = label (caller->tool),
    .project = g_strdup (c3_policy_get_project (asker->gate->policy)->path),
    .questions = c3_questions_new (),
  };
  for (guint i = 0; i < open->len && draft->questions->len < MAX_QUESTIONS; i++)
    {
      C3Question question = question_of (asker, open->pdata[i]);
      if (question.subject == NULL)
        return NULL;
      if (holder_of (asker, open->pdata[i]) != holder || c3_request_covers (draft, &question))
        continue;
      question.subject = g_strdup (question.subject);
      question.rule = g_strdup (question.rule);
      question.command = question.command == NULL && question.type == C3_QUESTION_CALL
                             ? show_call (caller, open)
                             : g_strdup (question.command);
      g_array_append_val (draft->questions, question);
    }
  return g_steal_pointer (&draft);
}

/* The rule or finding stays, as it is what the question was about. */
static void
settle (C3Decision *decision, C3ApprovalState state, const char *request, const char *failure)
{
  decision->approval = (C3Approval){ state, decision->cause, g_strdup (request), g_strdup (failure) };
  decision->cause = C3_CAUSE_APPROVAL;
  decision->verdict = state == C3_APPROVAL_GRANTED ? C3_VERDICT_ALLOW : C3_VERDICT_DENY;
  decision->remedy.kind = state == C3_APPROVAL_PENDING ? C3_REMEDY_APPROVE : C3_REMEDY_NONE;
}

static void
refuse_open_questions (Asker *asker, const GPtrArray *requests, const GPtrArray *open, C3Answer *answer)
{
  for (guint i = 0; i < open->len; i++)
    {
      const C3Request *denied = find_answer (asker, requests, C3_REQUEST_DENIED, open->pdata[i]);
      if (denied != NULL)
        {
          settle (open->pdata[i], C3_APPROVAL_DENIED, denied->id, NULL);
          return;
        }
    }

  g_autoptr (C3Request) draft = draft_request (asker, open);
  g_autoptr (GError) error = NULL;
  g_autofree char *id = draft != NULL ? c3_requests_file (asker->home, draft, &error) : NULL;
  if (error != NULL)
    c3_answer_warn (answer, error->message);
  const C3ApprovalState state = id != NULL      ? C3_APPROVAL_PENDING
                                : draft != NULL ? C3_APPROVAL_UNFILED
                                                : C3_APPROVAL_IMPOSSIBLE;
  for (guint i = 0; i < open->len; i++)
    settle (open->pdata[i], state, id, error != NULL ? error->message : NULL);
}

void
c3_gate_apply_approvals (C3Gate *self, const GPtrArray *decisions, C3Answer *answer)
{
  if (answer->verdict != C3_VERDICT_ASK)
    return;

  g_auto (Asker) asker = make_asker (self);
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) requests = c3_requests_list (asker.home, &error);
  if (error != NULL)
    c3_answer_warn (answer, error->message);

  g_autoptr (GPtrArray) open = g_ptr_array_new ();
  for (guint i = 0; i < decisions->len; i++)
    {
      C3Decision *decision = decisions->pdata[i];
      if (decision->verdict != C3_VERDICT_ASK)
        continue;
      if (find_answer (&asker, requests, C3_REQUEST_APPROVED, decision) == NULL)
        g_ptr_array_add (open, decision);
      else
        settle (decision, C3_APPROVAL_GRANTED, NULL, NULL);
    }
  if (open->len > 0 && !self->caller.can_ask)
    refuse_open_questions (&asker, requests, open, answer);
}

C3Patience
c3_patience_make (guint seconds, int cancel_fd)
{
  return (C3Patience){ g_get_monotonic_time () + (gint64) seconds * G_USEC_PER_SEC, cancel_fd };
}

gboolean
c3_gate_needs_approval (const C3Gate *self, const GPtrArray *decisions)
{
  const C3Decision *strictest = c3_decisions_find_strictest (decisions);
  return strictest != NULL && strictest->verdict == C3_VERDICT_ASK && !self->caller.can_ask;
}

C3Inquiry *
c3_gate_inquire (C3Gate *self, const GPtrArray *decisions, const char *preview, gint64 deadline)
{
  if (!c3_gate_needs_approval (self, decisions))
    return NULL;
  g_auto (Asker) asker = make_asker (self);
  g_autoptr (GPtrArray) requests = c3_requests_list (asker.home, NULL);
  g_autoptr (GPtrArray) open = g_ptr_array_new ();
  for (guint i = 0; i < decisions->len; i++)
    {
      C3Decision *decision = decisions->pdata[i];
      if (decision->verdict != C3_VERDICT_ASK
          || find_answer (&asker, requests, C3_REQUEST_APPROVED, decision) != NULL)
        continue;
      if (find_answer (&asker, requests, C3_REQUEST_DENIED, decision) != NULL)
        return NULL;
      g_ptr_array_add (open, decision);
    }

  g_autoptr (C3Inquiry) inquiry = open->len > 0 ? c3_inquiry_new (asker.home, deadline) : NULL;
  g_autoptr (C3Request) draft = inquiry != NULL ? draft_request (&asker, open) : NULL;
  g_autofree char *id = draft != NULL ? c3_requests_file (asker.home, draft, NULL) : NULL;
  if (id == NULL)
    return NULL;
  c3_inquiry_send (inquiry, id, preview);
  return g_steal_pointer (&inquiry);
}

gboolean
c3_gate_await (C3Gate *self, const GPtrArray *decisions, const char *preview, C3Patience *patience)
{
  if (!c3_gate_needs_approval (self, decisions) || g_get_monotonic_time () >= patience->deadline)
    return FALSE;
  if (c3_gate_is_remote (self))
    return c3_gate_forward_wait (self, decisions, preview, &patience->deadline);

  g_autoptr (C3Inquiry) inquiry = c3_gate_inquire (self, decisions, preview, patience->deadline);
  if (inquiry == NULL)
    return FALSE;
  C3InquiryEnd end = C3_INQUIRY_INTERRUPTED;
  while (end == C3_INQUIRY_INTERRUPTED)
    end = c3_inquiry_await (inquiry, patience->cancel_fd);
  if (end != C3_INQUIRY_APPROVED)
    patience->deadline = 0;
  return TRUE;
}
