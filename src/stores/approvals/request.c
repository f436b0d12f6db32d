#include "stores/approvals/request.h"

#include "base/i18n.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "base/text.h"

static const char *const type_names[] = { "file", "tree", "call" };
static const char *const state_names[] = { "waiting", "approved", "denied" };

static void
clear_question (C3Question *self)
{
  g_free (self->subject);
  g_free (self->rule);
  g_free (self->command);
}

GArray *
c3_questions_new (void)
{
  GArray *questions = g_array_new (FALSE, FALSE, sizeof (C3Question));
  g_array_set_clear_func (questions, (GDestroyNotify) clear_question);
  return questions;
}

char *
c3_question_describe (const C3Question *self)
{
  if (self->type == C3_QUESTION_CALL)
    return g_strdup (self->command != NULL ? self->command
                                           : _ ("one tool call, whose text c3 does not keep"));
  return g_strdup_printf (self->type == C3_QUESTION_TREE ? _ ("%s %s and all that it holds") : "%s %s",
                          c3_op_name (self->op), self->subject);
}

const char *
c3_request_state_name (C3RequestState state)
{
  return state_names[state];
}

void
c3_request_free (C3Request *self)
{
  if (self == NULL)
    return;
  g_free (self->id);
  g_free (self->holder);
  g_free (self->client);
  g_free (self->session);
  g_free (self->tool);
  g_free (self->project);
  g_array_unref (self->questions);
  g_free (self);
}

/* Clients save a file through a draft beside it, such as NAME.tmp.4242.9f3a1c2e. That name is new at each
 * try, so nobody could approve it beforehand. No program takes such an ending for code or settings. */
static gboolean
is_draft_of (const char *file, const char *path)
{
#define SERIALS "(\\.([0-9]+|[0-9a-f]{8,}))*"
  return g_str_has_prefix (path, file)
         && g_regex_match_simple ("^" SERIALS "\\.tmp" SERIALS "\\z", path + strlen (file), G_REGEX_RAW, 0);
}

/* One edit is a read, a create, a delete and a write to the kernel, so leave to change a file covers all. */
static gboolean
answers (const C3Question *granted, const C3Question *asked)
{
  if (g_strcmp0 (granted->rule, asked->rule) != 0 || (granted->op == C3_OP_READ && asked->op != C3_OP_READ))
    return FALSE;
  if (granted->type == C3_QUESTION_TREE && asked->type != C3_QUESTION_CALL)
    return c3_path_below (granted->subject, asked->subject) != NULL;
  return granted->type == asked->type
         && (strcmp (granted->subject, asked->subject) == 0
             || (granted->op != C3_OP_READ && granted->type == C3_QUESTION_FILE
                 && is_draft_of (granted->subject, asked->subject)));
}

gboolean
c3_request_covers (const C3Request *self, const C3Question *question)
{
  for (guint i = 0; i < self->questions->len; i++)
    if (answers (&g_array_index (self->questions, C3Question, i), question))
      return TRUE;
  return FALSE;
}

typedef void (*AddText) (GString *out, const char *key, const char *value);

static void
add_members (const C3Request *self, AddText add_text, GString *out)
{
  add_text (out, "id", self->id);
  add_text (out, "state", state_names[self->state]);
  add_text (out, "client", self->client);
  add_text (out, "session", self->session);
  add_text (out, "tool", self->tool);
  add_text (out, "project", self->project);
  c3_json_add_integer (out, "changed_at", self->changed_at);
  c3_json_add_integer (out, "expires_at", self->expires_at);
  c3_json_begin_array (out, "questions");
  for (guint i = 0; i < self->questions->len; i++)
    {
      const C3Question *question = &g_array_index (self->questions, C3Question, i);
      c3_json_begin_object (out, NULL);
      add_text (out, "type", type_names[question->type]);
      if (question->type == C3_QUESTION_CALL)
        add_text (out, "digest", question->subject);
      else
        {
          add_text (out, "op", c3_op_name (question->op));
          add_text (out, "path", question->subject);
          add_text (out, "rule", question->rule);
        }
      if (question->command != NULL)
        add_text (out, "command", question->command);
      c3_json_end_object (out);
    }
  c3_json_end_array (out);
}

void
c3_request_add_to_json (const C3Request *self, GString *out)
{
  add_members (self, c3_json_add_string, out);
}

static void
add_escaped (GString *out, const char *key, const char *value)
{
  g_autofree char *escaped = value != NULL ? g_uri_escape_string (value, "/*:", FALSE) : NULL;
  c3_json_add_string (out, key, escaped);
}

static char *
read_escaped (JsonNode *object, const char *key)
{
  return g_uri_unescape_string (c3_json_member_string (object, key), NULL);
}

void
c3_request_save (const C3Request *self, GString *out)
{
  c3_json_begin_object (out, NULL);
  add_escaped (out, "holder", self->holder);
  add_members (self, add_escaped, out);
  c3_json_end_object (out);
}

static gboolean
load_question (JsonNode *node, GArray *questions)
{
  const int type =
      c3_text_index (c3_json_member_string (node, "type"), type_names, G_N_ELEMENTS (type_names));
  C3Question question = {
    .type = MAX (type, 0),
    .subject = read_escaped (node, type == C3_QUESTION_CALL ? "digest" : "path"),
    .rule = read_escaped (node, "rule"),
    .command = read_escaped (node, "command"),
  };
  const gboolean is_sound =
      type >= 0 && question.subject != NULL
      && (type == C3_QUESTION_CALL
          || (question.subject[0] == '/' && c3_op_parse (c3_json_member_string (node, "op"), &question.op)));
  g_array_append_val (questions, question);
  return is_sound;
}

C3Request *
c3_request_load (JsonNode *node)
{
  const int state =
      c3_text_index (c3_json_member_string (node, "state"), state_names, G_N_ELEMENTS (state_names));
  g_autoptr (C3Request) self = g_new (C3Request, 1);
  *self = (C3Request){
    .id = read_escaped (node, "id"),
    .state = MAX (state, 0),
    .holder = read_escaped (node, "holder"),
    .client = read_escaped (node, "client"),
    .session = read_escaped (node, "session"),
    .tool = read_escaped (node, "tool"),
    .project = read_escaped (node, "project"),
    .changed_at = c3_json_integer (c3_json_member (node, "changed_at"), -1),
    .expires_at = c3_json_integer (c3_json_member (node, "expires_at"), -1),
    .questions = c3_questions_new (),
  };

  JsonNode *questions = c3_json_member (node, "questions");
  gboolean is_sound = state >= 0 && self->id != NULL && self->holder != NULL && self->changed_at >= 0
                      && self->expires_at >= 0 && c3_json_length (questions) > 0;
  for (guint i = 0; is_sound && i < c3_json_length (questions); i++)
    is_sound = load_question (c3_json_element (questions, i), self->questions);
  return is_sound ? g_steal_pointer (&self) : NULL;
}
