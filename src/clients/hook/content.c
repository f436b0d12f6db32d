/* What a call would write, or tell a sub-agent: a secret, or a text that makes the client load one. */
#include "clients/hook/call.h"

#include "clients/hook/instructions.h"
#include "clients/hook/leaks.h"
#include "clients/hook/mentions.h"
#include "secrets/commonplace.h"

#include <string.h>

#define MAX_COMPARED_SIZE (8 * C3_MIB)
#define MAX_SOURCES 16

/* One file that the call writes. */
typedef struct
{
  const C3ToolCall *call;
  const C3Decision *write;
  char *name;      /* For messages. */
  GString *before; /* What it holds, which is not the call's doing. Read on first use. */
} Target;

static void
clear_target (Target *self)
{
  g_free (self->name);
  if (self->before != NULL)
    g_string_free (self->before, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Target, clear_target)

static const GString *
get_before (Target *self)
{
  if (self->before == NULL)
    self->before = c3_file_read (self->write->file, MAX_COMPARED_SIZE, NULL);
  if (self->before == NULL)
    self->before = g_string_new (NULL);
  return self->before;
}

/* Whichever tool it is, the new text is among its arguments. */
static void
append_strings (GString *out, JsonNode *node)
{
  if (c3_json_string (node) != NULL)
    g_string_append_c (g_string_append (out, c3_json_string (node)), '\n');
  for (guint i = 0; i < c3_json_length (node); i++)
    append_strings (out, c3_json_element (node, i));
  g_autoptr (GList) members =
      c3_json_is_object (node) ? json_object_get_values (json_node_get_object (node)) : NULL;
  for (const GList *member = members; member != NULL; member = member->next)
    append_strings (out, member->data);
}

static void
add_advised (const C3ToolCall *self, C3Decision *decision, const char *advice)
{
  g_free (decision->advice);
  decision->advice = g_strdup (advice);
  g_ptr_array_add (self->decisions, decision);
}

/* What the file holds already is not the call's doing. @target is NULL for the prompt of a sub-agent. */
static const char *
get_old_text (Target *target)
{
  return target != NULL ? get_before (target)->str : "";
}

/* A skill's mentions start in the working directory, and the imports of the others in their own folder. */
static void
judge_mentions (const C3ToolCall *self, Target *target, GHashTable *mentions)
{
  g_autoptr (GHashTable) old = c3_mentions_list (get_old_text (target));
  g_autofree char *folder = target != NULL ? g_path_get_dirname (target->write->file) : NULL;
  g_autoptr (C3Decision) strictest = NULL;
  GHashTableIter iter;
  g_hash_table_iter_init (&iter, mentions);
  for (gpointer mention; g_hash_table_iter_next (&iter, &mention, NULL);)
    {
      if (g_hash_table_contains (old, mention))
        continue;
      C3Decision *refusal = folder != NULL ? c3_import_judge (self->policy, folder, mention) : NULL;
      if (refusal == NULL)
        {
          g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (self->policy), NULL, mention);
          refusal = c3_mention_judge (self->policy, names);
        }
      if (refusal != NULL)
        c3_decision_keep_stricter (&strictest, refusal);
    }
  if (strictest != NULL)
    add_advised (self, g_steal_pointer (&strictest),
                 "Your text names that file after an \"@\", which makes the client load the file. To mention "
                 "the file without loading it, leave the \"@\" out.");
}

/* No hook sees what such a command prints, so a person must approve even one that c3 would let run. */
static void
judge_inline_commands (const C3ToolCall *self, Target *target, GHashTable *commands)
{
  g_autoptr (GHashTable) old = c3_inline_commands_list (get_old_text (target));
  gboolean has_new = FALSE;
  GHashTableIter iter;
  g_hash_table_iter_init (&iter, commands);
  for (gpointer command; g_hash_table_iter_next (&iter, &command, NULL);)
    {
      if (g_hash_table_contains (old, command))
        continue;
      has_new = TRUE;
      g_autoptr (C3Judgement) judgement =
          c3_judge_command (self->policy, NULL, self->payload->session, command);
      const C3Decision *strictest = c3_decisions_find_strictest (judgement->decisions);
      if (strictest != NULL && strictest->verdict == C3_VERDICT_DENY && strictest->cause != C3_CAUSE_INPUT)
        {
          add_advised (self, c3_decision_copy (strictest),
                       "Your text holds a command after a \"!\", which the client would run.");
          return;
        }
    }
  if (!has_new || target == NULL || target->write->verdict != C3_VERDICT_ALLOW
      || !c3_is_skill_file (target->write->file))
    return;
  C3Decision *question = c3_decision_new_finding (
      C3_VERDICT_ASK, C3_CAUSE_CONTENT,
      "The user must approve this: the client would run the command in %s without any hook.", target->name);
  question->order = g_strdup_printf ("write an inline command into %s", target->name);
  g_ptr_array_add (self->decisions, question);
}

/* @named are the secrets in @text. */
static void
judge_secrets (Target *target, C3Leaks *leaks, const GString *text, GPtrArray *named)
{
  g_autoptr (GPtrArray) written = g_ptr_array_copy (named, NULL, NULL);
  g_autoptr (GPtrArray) held = g_ptr_array_new ();
  g_autoptr (GPtrArray) lost = g_ptr_array_new ();
  c3_leaks_find (leaks, get_before (target), held);
  for (guint i = 0; i < held->len; i++)
    {
      g_ptr_array_remove (written, held->pdata[i]);
      if (strstr (text->str, ((const C3Secret *) held->pdata[i])->stand_in) != NULL)
        g_ptr_array_add (lost, held->pdata[i]);
    }
  if (lost->len == 0 && written->len == 0)
    return;

  g_autofree char *names = c3_leaks_name (leaks, lost->len > 0 ? lost : written);
  C3Decision *decision =
      lost->len > 0 ? c3_decision_new_finding (
          C3_VERDICT_DENY, C3_CAUSE_CONTENT,
          "%s holds the real value of %s, and you have only seen its stand-in. Edit the file without "
          "touching that value, or write the file without that value.",
          target->name, names)
                    : c3_decision_new_finding (
                        C3_VERDICT_ASK, C3_CAUSE_CONTENT,
                        "The user must approve this: the call puts the real value of %s into %s, which is "
                        "not protected. Use a placeholder, or read the variable at run time.",
                        names, target->name);
  decision->order = g_strdup_printf ("write the value of %s into %s", names, target->name);
  g_ptr_array_add (target->call->decisions, decision);
}

/* An edit may complete a text whose start is in the file, and a copy or move brings a text of its own. */
static GString *
predict_text (Target *target, const GString *arguments)
{
  const C3ToolCall *call = target->call;
  GString *text = g_string_new_len (arguments->str, (gssize) arguments->len);
  const C3CallText edit = c3_tool_call_get_text (call);
  g_autofree char *edited = edit.old_text != NULL ? c3_call_text_apply (&edit, get_before (target)) : NULL;
  g_string_append (text, edited != NULL ? edited : "");
  for (guint i = 0; i < MIN (call->decisions->len, MAX_SOURCES); i++)
    {
      const C3Decision *other = call->decisions->pdata[i];
      g_autoptr (C3Decision) reading =
          other->file != NULL && (other->op == C3_OP_READ || other->op == C3_OP_DELETE)
              ? c3_policy_check (call->policy, other->file, C3_OP_READ)
              : NULL;
      g_autoptr (GString) source = reading != NULL && reading->verdict == C3_VERDICT_ALLOW
                                       ? c3_file_read (other->file, MAX_COMPARED_SIZE, NULL)
                                       : NULL;
      g_string_append (g_string_append_c (text, '\n'), source != NULL ? source->str : "");
    }
  return text;
}

static gboolean
writes_file (const C3Decision *decision)
{
  return c3_decision_changes_file (decision) && decision->op != C3_OP_DELETE && decision->tree == NULL;
}

static Target
make_target (const C3ToolCall *call, const C3Decision *write)
{
  return (Target){ call, write, c3_view_abbreviate (c3_policy_get_view (call->policy), write->file) };
}

static void
judge_instructions (const C3ToolCall *self, const GString *arguments, guint n_decisions)
{
  g_autoptr (GHashTable) loaded = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) mentions = NULL;
  g_autoptr (GHashTable) commands = NULL;
  for (guint i = 0; i < n_decisions; i++)
    {
      const C3Decision *write = self->decisions->pdata[i];
      if (!writes_file (write) || !c3_may_be_instruction_file (write->file))
        continue;
      g_auto (Target) target = make_target (self, write);
      /* An edit has one file, and any other call has one text for all of its files. */
      if (mentions == NULL)
        {
          g_autoptr (GString) text = predict_text (&target, arguments);
          mentions = c3_mentions_list (text->str);
          commands = c3_inline_commands_list (text->str);
        }
      if (g_hash_table_size (mentions) + g_hash_table_size (commands) == 0)
        return;
      if (!c3_is_instruction_file (self->policy, loaded, write->file))
        continue;
      judge_mentions (self, &target, mentions);
      judge_inline_commands (self, &target, commands);
    }
}

static gboolean
writes_open_file (C3Policy *policy, const C3Decision *decision)
{
  if (!writes_file (decision))
    return FALSE;
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (policy), "/", decision->file);
  g_autoptr (C3Decision) reading = c3_policy_decide_alone (policy, names, C3_OP_READ);
  return (names->type == C3_FILE_REGULAR || names->type == C3_FILE_MISSING) && c3_decision_is_open (reading);
}

static void
judge_open_files (const C3ToolCall *self, C3Gate *gate, const GString *arguments, guint n_decisions)
{
  guint i = 0;
  while (i < n_decisions && !writes_open_file (self->policy, self->decisions->pdata[i]))
    i++;
  if (i == n_decisions)
    return;
  const gboolean has_stand_in = strstr (arguments->str, C3_STAND_IN_MARK) != NULL;
  g_autoptr (C3Leaks) leaks = c3_leaks_new (gate, has_stand_in ? arguments->str : NULL);
  g_autoptr (GPtrArray) named = g_ptr_array_new ();
  c3_leaks_find (leaks, arguments, named);
  /* An ordinary value may be written anywhere, but must not be lost to its stand-in. */
  for (guint j = named->len; j > 0; j--)
    if (c3_secret_is_ordinary (named->pdata[j - 1]))
      g_ptr_array_remove_index (named, j - 1);
  if (named->len == 0 && !has_stand_in)
    return;
  for (; i < n_decisions; i++)
    if (writes_open_file (self->policy, self->decisions->pdata[i]))
      {
        g_auto (Target) target = make_target (self, self->decisions->pdata[i]);
        judge_secrets (&target, leaks, arguments, named);
      }
}

static gboolean
has_text_to_judge (const C3ToolCall *self)
{
  for (guint i = 0; i < self->decisions->len; i++)
    if (writes_file (self->decisions->pdata[i]))
      return TRUE;
  return self->tool->kind == C3_TOOL_AGENT;
}

void
c3_tool_call_judge_content (const C3ToolCall *self, C3Gate *gate)
{
  const C3Decision *strictest = c3_decisions_find_strictest (self->decisions);
  const guint n_decisions = self->decisions->len;
  if ((strictest != NULL && strictest->verdict == C3_VERDICT_DENY) || !has_text_to_judge (self))
    return;
  g_autoptr (GString) arguments = g_string_new (NULL);
  append_strings (arguments, self->payload->arguments);
  if (self->tool->kind == C3_TOOL_AGENT)
    {
      g_autoptr (GHashTable) mentions = c3_mentions_list (arguments->str);
      g_autoptr (GHashTable) commands = c3_inline_commands_list (arguments->str);
      judge_mentions (self, NULL, mentions);
      judge_inline_commands (self, NULL, commands);
    }
  judge_instructions (self, arguments, n_decisions);
  judge_open_files (self, gate, arguments, n_decisions);
}
