#include "clients/setup/entries.h"

#include "base/json-writer.h"
#include "base/text.h"
#include "clients/hook/hook.h"
#include "clients/setup/variables.h"

#include <string.h>

/* Only status 2 blocks everywhere, and a program that is missing or killed leaves another. The shell says
 * why. Both tails mean the same in fish, as Codex uses the login shell. */
#define CALL_TAIL " || exit 2"
#define WAIT_TAIL " " C3_WAIT_OPERAND CALL_TAIL
/* At the end of a turn, a refusal would order the agent to go on. */
#define END_TAIL " >/dev/null || true"
#define N_EVENTS 3
/* The most that Codex allows at the end of a session. */
#define END_TIMEOUT_S 3

G_STATIC_ASSERT (C3_PATIENT_TIMEOUT_S > C3_HOOK_LONGEST_S);

static const char *
event_at (const C3Registration *registration, guint index)
{
  return index == 0 ? registration->setup->call_event : registration->setup->end_events[index - 1];
}

static char *
make_command (const C3Client *client, const char *program, const char *tail)
{
  g_autofree char *word = c3_text_shell_word (program);
  return g_strconcat (word, " hook ", client->name, tail, NULL);
}

char *
c3_tool_call_command (const C3Client *client, const char *program, const char *options)
{
  g_autofree char *tail = g_strconcat (options, CALL_TAIL, NULL);
  return make_command (client, program, tail);
}

/* A command that does anything more than run c3 is the user's own. */
static char *
find_program (const C3Client *client, const char *command)
{
  static const char *const tails[] = { WAIT_TAIL, CALL_TAIL, END_TAIL, "" };
  for (gsize i = 0; command != NULL && i < G_N_ELEMENTS (tails); i++)
    {
      g_autofree char *ending = g_strconcat (" hook ", client->name, tails[i], NULL);
      if (!g_str_has_suffix (command, ending))
        continue;
      g_autofree char *start = g_strndup (command, strlen (command) - strlen (ending));
      g_auto (GStrv) words = NULL;
      if (!g_shell_parse_argv (start, NULL, &words, NULL) || words[1] != NULL)
        return NULL;
      g_autofree char *name = g_path_get_basename (words[0]);
      return *tails[i] != '\0' || strcmp (name, "c3") == 0 ? g_strdup (words[0]) : NULL;
    }
  return NULL;
}

static char *
find_direct_program (const C3Client *client, const char *command, JsonNode *args)
{
  const gboolean waits = g_strcmp0 (c3_json_string (c3_json_element (args, 2)), C3_WAIT_OPERAND) == 0;
  return c3_json_length (args) == (waits ? 3 : 2)
                 && g_strcmp0 (c3_json_string (c3_json_element (args, 0)), "hook") == 0
                 && g_strcmp0 (c3_json_string (c3_json_element (args, 1)), client->name) == 0
             ? g_strdup (command)
             : NULL;
}

static void
clear_entry (C3HookEntry *self)
{
  g_free (self->program);
}

static GArray *
new_list (void)
{
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (C3HookEntry));
  g_array_set_clear_func (entries, (GDestroyNotify) clear_entry);
  return entries;
}

static void
list_event (const C3Registration *registration, const C3JsonDoc *doc, const char *event, GArray *entries)
{
  const gboolean is_flat = registration->setup->layout == C3_LAYOUT_FLAT;
  JsonNode *groups = c3_json_doc_get (doc, C3_JSON_PATH ("hooks", event));
  for (guint i = 0; i < c3_json_length (groups); i++)
    {
      JsonNode *group = c3_json_element (groups, i);
      JsonNode *members = c3_json_member (group, "hooks");
      for (guint j = 0; j < (is_flat ? 1 : c3_json_length (members)); j++)
        {
          C3HookEntry entry = { event, i, j, is_flat ? group : c3_json_element (members, j) };
          entry.command = c3_json_member_string (entry.node, registration->setup->command_key);
          entry.has_matcher = c3_json_member (group, "matcher") != NULL;
          JsonNode *args = registration->setup->takes_args ? c3_json_member (entry.node, "args") : NULL;
          entry.is_direct = args != NULL;
          entry.program = entry.is_direct ? find_direct_program (registration->client, entry.command, args)
                                          : find_program (registration->client, entry.command);
          g_array_append_val (entries, entry);
        }
    }
}

GArray *
c3_entries_list (const C3Registration *registration, const C3JsonDoc *doc)
{
  GArray *entries = new_list ();
  for (guint i = 0; i < N_EVENTS; i++)
    list_event (registration, doc, event_at (registration, i), entries);
  return entries;
}

static GArray *
list_own (const C3Registration *registration, const C3JsonDoc *doc, const char *event)
{
  GArray *entries = new_list ();
  list_event (registration, doc, event, entries);
  for (guint i = entries->len; i > 0; i--)
    if (g_array_index (entries, C3HookEntry, i - 1).program == NULL)
      g_array_remove_index (entries, i - 1);
  return entries;
}

/* From the last, so that the places of the others hold. */
static gboolean
remove_entries (const C3Registration *registration, C3JsonDoc *doc, const GArray *entries, GError **error)
{
  for (guint i = entries->len; i > 0; i--)
    {
      const C3HookEntry *entry = &g_array_index (entries, C3HookEntry, i - 1);
      g_autofree char *group = g_strdup_printf ("%u", entry->group);
      C3JsonPath members = C3_JSON_PATH ("hooks", entry->event, group, "hooks");
      const gboolean is_alone = registration->setup->layout == C3_LAYOUT_FLAT
                                || c3_json_length (c3_json_doc_get (doc, members)) == 1;
      if (is_alone ? !c3_json_doc_remove (doc, C3_JSON_PATH ("hooks", entry->event, group), error)
                   : !c3_json_doc_remove_element (doc, members, entry->index, error))
        return FALSE;
    }
  return TRUE;
}

static GString *
make_entry (const C3Registration *registration, const char *event, const char *program, gboolean is_direct)
{
  const C3Setup *setup = registration->setup;
  const gboolean is_call = event == setup->call_event;
  /* Nobody has seen an untried client obey a long timeout. */
  const gboolean waits = is_call && !registration->is_released && !registration->client->is_untried;
  g_autofree char *command = make_command (registration->client, program,
                                           waits     ? WAIT_TAIL
                                           : is_call ? CALL_TAIL
                                                     : END_TAIL);
  const gint64 seconds = waits ? C3_PATIENT_TIMEOUT_S : is_call ? C3_CLIENT_TIMEOUT_S : END_TIMEOUT_S;

  GString *json = g_string_new (NULL);
  c3_json_begin_object (json, NULL);
  if (!setup->is_untyped)
    c3_json_add_string (json, "type", "command");
  c3_json_add_string (json, setup->command_key, is_direct ? program : command);
  if (is_direct)
    {
      c3_json_begin_array (json, "args");
      c3_json_add_string (json, NULL, "hook");
      c3_json_add_string (json, NULL, registration->client->name);
      if (waits)
        c3_json_add_string (json, NULL, C3_WAIT_OPERAND);
      c3_json_end_array (json);
    }
  c3_json_add_integer (json, setup->timeout_key, setup->counts_milliseconds ? seconds * 1000 : seconds);
  if (is_call && setup->blocks_on_failure)
    c3_json_add_string (json, "onFailure", "block");
  c3_json_end_object (json);
  return json;
}

/* In its place, which Codex's trust in the entries after it depends on. */
static gboolean
update_entry (const C3Registration *registration, C3JsonDoc *doc, const C3HookEntry *entry, const char *json,
              GError **error)
{
  g_autoptr (GString) text = g_string_new (json);
  g_autoptr (JsonNode) wanted = c3_json_parse (text, C3_JSON_STRICT, error);
  if (wanted == NULL || json_node_equal (wanted, entry->node))
    return wanted != NULL;
  g_autofree char *group = g_strdup_printf ("%u", entry->group);
  g_autofree char *index = g_strdup_printf ("%u", entry->index);
  const char *inner = registration->setup->layout == C3_LAYOUT_FLAT ? NULL : "hooks";
  return c3_json_doc_set (doc, C3_JSON_PATH ("hooks", entry->event, group, inner, index), json, error);
}

/* Only where it is needed, as Copilot and Cursor also run Claude's hooks and may not know "args". And not at
 * the end of a turn, where nothing would keep a failure from ordering the agent to go on. */
static gboolean
needs_direct_entry (const C3Registration *registration, const char *event, const GArray *own)
{
  if (!registration->setup->takes_args || event != registration->setup->call_event)
    return FALSE;
  g_autoptr (C3HookVariable) wrapper = c3_registration_find_variable (registration, TRUE);
  return wrapper != NULL || (own->len > 0 && g_array_index (own, C3HookEntry, 0).is_direct);
}

static gboolean
add_entry (const C3Registration *registration, C3JsonDoc *doc, const char *event, const char *program,
           GError **error)
{
  g_autoptr (GArray) own = list_own (registration, doc, event);
  g_autoptr (GString) json =
      make_entry (registration, event, program, needs_direct_entry (registration, event, own));
  if (own->len == 1 && !g_array_index (own, C3HookEntry, 0).has_matcher)
    return update_entry (registration, doc, &g_array_index (own, C3HookEntry, 0), json->str, error);

  if (registration->setup->layout == C3_LAYOUT_GROUPS)
    g_string_append (g_string_prepend (json, "{\"hooks\":["), "]}");
  return remove_entries (registration, doc, own, error)
         && c3_json_doc_append (doc, C3_JSON_PATH ("hooks", event), json->str, error);
}

gboolean
c3_entries_add (const C3Registration *registration, C3JsonDoc *doc, const char *program, GError **error)
{
  if (registration->setup->layout == C3_LAYOUT_FLAT && c3_json_doc_get (doc, C3_JSON_PATH ("version")) == NULL
      && !c3_json_doc_set (doc, C3_JSON_PATH ("version"), "1", error))
    return FALSE;
  for (guint i = 0; i < N_EVENTS; i++)
    if (!add_entry (registration, doc, event_at (registration, i), program, error))
      return FALSE;
  return TRUE;
}

gboolean
c3_entries_remove (const C3Registration *registration, C3JsonDoc *doc, GError **error)
{
  for (guint i = N_EVENTS; i > 0; i--)
    {
      const char *event = event_at (registration, i - 1);
      g_autoptr (GArray) own = list_own (registration, doc, event);
      if (own->len > 0
          && (!remove_entries (registration, doc, own, error)
              || !c3_json_doc_prune (doc, C3_JSON_PATH ("hooks", event), error)))
        return FALSE;
    }
  return TRUE;
}

char *
c3_entries_print (const C3Registration *registration, const char *program)
{
  g_autoptr (C3JsonDoc) doc = c3_json_doc_new ("{}\n", 3, C3_JSON_STRICT, NULL);
  c3_entries_add (registration, doc, program, NULL);
  return g_strdup (c3_json_doc_get_text (doc));
}
