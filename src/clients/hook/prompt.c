/* What a model is told before its first call: the person's prompt, and c3's briefing. */
#include "clients/hook/events.h"

#include "base/text.h"
#include "clients/hook/instructions.h"
#include "clients/hook/leaks.h"
#include "clients/hook/mentions.h"

#include <string.h>

/* Gemini CLI and Qwen Code append the files that they have loaded, each after a heading. */
#define LOADED_FILES "\n--- Content from referenced files ---"
#define HEADING "\nContent from "
#define MAX_MENTIONED_SIZE (8 * C3_MIB)

static const char briefing[] =
    "c3 guards the secret files on this machine, such as .env. You cannot read them, and need not:\n"
    "- `c3 secrets list` names their keys, and `c3 secrets show FILE` prints a file with stand-ins for its "
    "secrets.\n"
    "- `c3 secrets run -- COMMAND` runs a command with the real values, and hides them in what it prints.\n"
    "- `c3 secrets set KEY=VALUE` adds or changes a key, once the user approves.\n"
    "A value that contains \"" C3_STAND_IN_MARK
    "\" is a stand-in. Never write one in the place of a real value.";

C3Reply *
c3_answer_session_start (const C3HookInput *input)
{
  const C3Client *client = input->payload->client;
  return c3_reply_new_filled (client, client->templates.briefing, NULL, briefing, NULL);
}

/* The text of a loaded file may itself speak of mentions, which nobody expands. */
static GHashTable *
list_files (JsonNode *root, const char *prompt)
{
  const char *loaded = strstr (prompt, LOADED_FILES);
  g_autofree char *typed = loaded != NULL ? g_strndup (prompt, loaded - prompt) : g_strdup (prompt);
  const char *told = c3_json_member_string (root, "typed"); /* By the plugin for OpenCode. */
  GHashTable *paths = c3_mentions_list (told != NULL ? told : typed);
  for (const char *at = loaded; at != NULL && (at = strstr (at, HEADING)) != NULL;)
    {
      at += strlen (HEADING);
      at += *at == '@';
      const gsize length = strcspn (at, "\n");
      if (length > 1 && at[length - 1] == ':')
        g_hash_table_add (paths, g_strndup (at, length - 1));
    }
  JsonNode *attachments = c3_json_member (root, "attachments");
  for (guint i = 0; i < c3_json_length (attachments); i++)
    {
      const char *path = c3_json_member_string (c3_json_element (attachments, i), "file_path");
      if (path != NULL)
        g_hash_table_add (paths, g_strdup (path));
    }
  return paths;
}

/* A file that only needs approval passes, as the person has named it. */
static char *
refuse_mention (const C3HookInput *input, GHashTable *paths)
{
  C3Policy *policy = c3_gate_get_policy (input->gate);
  GHashTableIter iter;
  g_hash_table_iter_init (&iter, paths);
  for (gpointer path; g_hash_table_iter_next (&iter, &path, NULL);)
    {
      g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (policy), NULL, path);
      g_autoptr (C3Decision) decision = c3_mention_judge (policy, names);
      if (decision == NULL || decision->verdict != C3_VERDICT_DENY)
        continue;
      g_autoptr (GPtrArray) decisions = g_ptr_array_new ();
      g_ptr_array_add (decisions, decision);
      g_autoptr (C3Answer) logged = c3_gate_pass (input->gate, decisions);
      if (decision->rule == NULL)
        return g_strdup (logged->reason);
      g_autofree char *name = c3_view_abbreviate (c3_policy_get_view (policy), decision->file);
      return g_strdup_printf ("The prompt would load %s, which the %s rule '%s' protects. To mention the "
                              "file without loading it, name it without the \"@\".",
                              name, c3_scope_name (decision->scope), decision->rule);
    }
  return NULL;
}

static void
find_in_open_files (C3Policy *policy, GHashTable *paths, C3Leaks *leaks, GPtrArray *found)
{
  GHashTableIter iter;
  g_hash_table_iter_init (&iter, paths);
  for (gpointer path; g_hash_table_iter_next (&iter, &path, NULL);)
    {
      g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (policy), NULL, path);
      g_autoptr (C3Decision) question = c3_mention_judge (policy, names);
      g_autoptr (GString) text = names->problem == NULL && names->type == C3_FILE_REGULAR && question == NULL
                                     ? c3_file_read (names->real, MAX_MENTIONED_SIZE, NULL)
                                     : NULL;
      if (text != NULL)
        c3_leaks_find (leaks, text, found);
    }
}

static char *
refuse_secret (const C3HookInput *input, JsonNode *prompt, GHashTable *paths)
{
  g_autoptr (C3Leaks) leaks = c3_leaks_new (input->gate, NULL);
  g_autoptr (GPtrArray) found = g_ptr_array_new ();
  c3_leaks_find_in_json (leaks, prompt, found);
  if (input->payload->client->hides_mentioned)
    find_in_open_files (c3_gate_get_policy (input->gate), paths, leaks, found);
  if (found->len == 0)
    return NULL;
  c3_leaks_record (leaks, found,
                   (C3AuditRecord){ .verdict = c3_verdict_name (C3_VERDICT_DENY), .op = "prompt" }, NULL);
  g_autofree char *names = c3_leaks_name (leaks, found);
  return g_strdup_printf ("The prompt, or a file that it loads, holds the value of %s. Name the key instead "
                          "of its value, and name the file without the \"@\".",
                          names);
}

C3Reply *
c3_answer_prompt (const C3HookInput *input)
{
  const C3Client *client = input->payload->client;
  JsonNode *node = c3_json_member (input->payload->root, "prompt");
  const char *prompt = c3_json_string (node) != NULL ? c3_json_string (node) : "";
  g_autoptr (GHashTable) paths = list_files (input->payload->root, prompt);
  g_autofree char *cause = refuse_mention (input, paths);
  /* Qwen Code sends an empty prompt after each call. */
  if (cause == NULL && *prompt != '\0')
    cause = refuse_secret (input, node, paths);
  if (cause == NULL)
    return c3_reply_new_silent (client, NULL);
  g_autofree char *safe = c3_text_safe (cause);
  g_autofree char *reason = g_strconcat ("c3 has not sent this prompt. ", safe, NULL);
  return c3_reply_new_filled (client, client->templates.blocking, NULL, reason, NULL);
}
