#include "gate/ordering.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/text.h"
#include "secrets/document.h"
#include "secrets/dotenv-edit.h"

#include <string.h>

/* A person has to read all of it. */
#define MAX_LINE_LENGTH 2000

C3Decision *
c3_gate_admit_file (C3Gate *self, const char *path, C3Op op, GError **error)
{
  C3Policy *policy = c3_gate_get_policy (self);
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (policy), NULL, path);
  g_autoptr (C3Decision) decision = c3_policy_decide_alone (policy, names, op);
  if (c3_decision_admits_orders (decision))
    return g_steal_pointer (&decision);
  g_autofree char *reason = c3_policy_word (policy, decision);
  c3_fail (error, decision->cause == C3_CAUSE_CONFIG ? C3_ERROR_INVALID : C3_ERROR_REFUSED, "%s", reason);
  return NULL;
}

/* A request is stored, so it has the value only as the masked copy would. But where a URL leads is what a
 * person needs to know. */
static char *
describe_assignment (const char *key, const char *value, GError **error)
{
  g_autoptr (GString) line = g_string_new (NULL);
  g_autoptr (C3Document) document = c3_dotenv_set (line, key, value, error)
                                        ? c3_document_parse (line, C3_MASK_DOTENV, "/", NULL, error)
                                        : NULL;
  if (document == NULL)
    return NULL;
  g_autoptr (GUri) uri = g_uri_parse (value, G_URI_FLAGS_NONE, NULL);
  if (document->secrets->len == 0)
    return g_strconcat (key, "=", value, NULL);
  if (uri != NULL && g_uri_get_host (uri) != NULL && strchr (g_uri_get_path (uri), '@') == NULL)
    {
      g_autofree char *server = g_uri_join (G_URI_FLAGS_NONE, g_uri_get_scheme (uri), NULL,
                                            g_uri_get_host (uri), g_uri_get_port (uri), "", NULL, NULL);
      return g_strdup_printf ("%s=%s/...", key, server);
    }
  return g_strconcat (key, "=...", NULL);
}

static void
append_word (GString *line, const char *before, const char *word)
{
  g_autofree char *quoted = c3_text_shell_word (word);
  g_string_append (g_string_append (line, before), quoted);
}

static char *
describe (const C3Order *order, const char *cwd, GError **error)
{
  const gboolean sets = order->kind == C3_ORDER_SET;
  g_autofree char *assignment = sets ? describe_assignment (order->words[0], order->words[1], error) : NULL;
  if (sets && assignment == NULL)
    return NULL;

  g_autoptr (GString) line = g_string_new (sets ? "c3 secrets set" : "c3 secrets run");
  if (sets)
    append_word (line, " ", assignment);
  else if (strcmp (order->cwd, cwd) != 0)
    append_word (line, " --path ", order->cwd);
  for (char **path = order->paths; *path != NULL; path++)
    append_word (line, " --file ", *path);
  for (char **word = order->words; !sets && *word != NULL; word++)
    append_word (line, word == order->words ? " -- " : " ", *word);
  if (line->len <= MAX_LINE_LENGTH)
    return g_string_free (g_steal_pointer (&line), FALSE);
  c3_fail (error, C3_ERROR_LIMIT,
           _ ("The command may have at most 2,000 bytes, because a person must read it to approve it."));
  return NULL;
}

gboolean
c3_gate_approve_order (const C3Caller *caller, const C3Order *order, C3Patience *patience, GError **error)
{
  const gboolean sets = order->kind == C3_ORDER_SET;
  g_autofree char *line = describe (order, caller->cwd, error);
  if (line == NULL)
    return FALSE;
  g_autofree char *call = g_strconcat (line, " ", sets ? order->words[1] : NULL, NULL);
  C3Caller asker = *caller;
  asker.tool = sets ? "secrets set" : "secrets run";
  asker.call = call;
  asker.shown_call = line;
  g_autoptr (C3Gate) gate = c3_gate_new (&asker);

  g_autoptr (GPtrArray) decisions = g_ptr_array_new_with_free_func ((GDestroyNotify) c3_decision_free);
  for (char **path = order->paths; *path != NULL; path++)
    {
      C3Decision *decision = c3_gate_admit_file (gate, *path, sets ? C3_OP_WRITE : C3_OP_READ, error);
      if (decision == NULL)
        return FALSE;
      c3_decision_overrule (decision, C3_VERDICT_ASK, C3_CAUSE_SECRET);
      decision->kind = C3_KIND_CONFIRM;
      c3_decision_set_finding (decision, "The user must approve before %s.",
                               sets ? "you change a secret file" : "a command gets real secrets");
      g_ptr_array_add (decisions, decision);
    }
  if (c3_gate_await (gate, decisions, NULL, patience))
    return FALSE;
  g_autoptr (C3Answer) answer = c3_gate_pass (gate, decisions);
  return answer->verdict == C3_VERDICT_ALLOW || c3_fail (error, C3_ERROR_REFUSED, "%s", answer->reason);
}
