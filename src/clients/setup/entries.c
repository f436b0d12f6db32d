#include "clients/setup/entries.h"

#include "base/json-writer.h"
#include "base/text.h"
#include "clients/setup/variables.h"

#include <string.h>

/* Only status 2 blocks everywhere, and a program that is missing or killed leaves another. The shell says
 * why. Each tail means the same in fish, as Codex uses the login shell. */
#define CALL_TAIL " || exit 2"
/* At the end of a turn, a refusal would order the agent to go on. */
#define END_TAIL " >/dev/null || true"
/* The most that Codex allows at the end of a session. */
#define END_TIMEOUT_S 3
#define MAX_EVENTS 9

G_STATIC_ASSERT (C3_PATIENT_TIMEOUT_S > C3_HOOK_LONGEST_S);

typedef struct
{
  const char *name;
  C3HookRole role;
  gboolean is_end; /* Of a turn or a session. */
} Event;

typedef struct
{
  Event items[MAX_EVENTS];
  guint n;
} Events;

static void
add_events (Events *events, const char *const *names, gsize n_names, Event kind)
{
  for (gsize i = 0; i < n_names && (kind.name = names[i]) != NULL; i++)
    events->items[events->n++] = kind;
}

static Events
list_events (const C3Registration *registration)
{
  const C3Setup *setup = registration->setup;
  /* Nobody has seen an untried client obey a long timeout. */
  const gboolean waits = !registration->is_released && !registration->client->is_untried;
  Events events = { { { setup->call_event, waits ? C3_HOOK_FOR_WAITING_CALL : C3_HOOK_FOR_CALL } }, 1 };
  add_events (&events, setup->end_events, G_N_ELEMENTS (setup->end_events), (Event){ .is_end = TRUE });
  if (registration->is_released)
    return events;
  add_events (&events, setup->output_events, G_N_ELEMENTS (setup->output_events),
              (Event){ .role = C3_HOOK_FOR_OUTPUT });
  add_events (&events, setup->other_events, G_N_ELEMENTS (setup->other_events),
              (Event){ .role = C3_HOOK_FOR_EVENT });
  return events;
}

/* What the shell does in the place of a c3 that is missing or killed. */
static char *
make_fallback (const C3Client *client, C3HookRole role)
{
  if (role == C3_HOOK_FOR_CALL || role == C3_HOOK_FOR_WAITING_CALL)
    return g_strdup (CALL_TAIL);
  if (role == C3_HOOK_FOR_EVENT || client->templates.replacing == NULL)
    return g_strdup (" || true");
  g_autoptr (C3Reply) reply = c3_reply_new_withholding (client, "c3 failed, so this output is withheld.");
  return g_strdup_printf (" || echo '%s'", g_strchomp (reply->out->str));
}

/* @options is empty, or starts with a space. */
static char *
make_ending (const C3Client *client, C3HookRole role, const char *options)
{
  const char *word = c3_hook_role_word (role);
  g_autofree char *fallback = make_fallback (client, role);
  return g_strconcat (word != NULL ? " " : "", word != NULL ? word : "", options, fallback, NULL);
}

static char *
make_command (const C3Client *client, const char *program, const char *ending)
{
  g_autofree char *word = c3_text_shell_word (program);
  return g_strconcat (word, " hook ", client->name, ending, NULL);
}

char *
c3_hook_command_line (const C3Client *client, const char *program, C3HookRole role, const char *options)
{
  g_autofree char *ending = make_ending (client, role, options);
  return make_command (client, program, ending);
}

static char *
find_program_before (const C3Client *client, const char *command, const char *tail)
{
  g_autofree char *ending = g_strconcat (" hook ", client->name, tail, NULL);
  if (command == NULL || !g_str_has_suffix (command, ending))
    return NULL;
  g_autofree char *start = g_strndup (command, strlen (command) - strlen (ending));
  g_auto (GStrv) words = NULL;
  if (!g_shell_parse_argv (start, NULL, &words, NULL) || words[1] != NULL)
    return NULL;
  g_autofree char *name = g_path_get_basename (words[0]);
  return *tail != '\0' || strcmp (name, "c3") == 0 ? g_strdup (words[0]) : NULL;
}

/* A command that does anything more than run c3 is the user's own. */
static char *
find_program (const C3Client *client, const char *command)
{
  char *program = find_program_before (client, command, END_TAIL);
  for (C3HookRole role = 0; program == NULL && role < C3_N_HOOK_ROLES; role++)
    {
      g_autofree char *ending = make_ending (client, role, "");
      program = find_program_before (client, command, ending);
    }
  return program != NULL ? program : find_program_before (client, command, "");
}

static char *
find_direct_program (const C3Client *client, const char *command, JsonNode *args)
{
  const gboolean has_role =
      c3_hook_role_parse (c3_json_string (c3_json_element (args, 2))) != C3_HOOK_FOR_CALL;
  return c3_json_length (args) == (has_role ? 3 : 2)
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
          entry.guards =
              event != registration->setup->end_events[0] && event != registration->setup->end_events[1];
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
  const Events events = list_events (registration);
  for (guint i = 0; i < events.n; i++)
    list_event (registration, doc, events.items[i].name, entries);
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
make_entry (const C3Registration *registration, const Event *event, const char *program, gboolean is_direct)
{
  const C3Setup *setup = registration->setup;
  g_autofree char *command = event->is_end
                                 ? make_command (registration->client, program, END_TAIL)
                                 : c3_hook_command_line (registration->client, program, event->role, "");
  const gint64 seconds = event->is_end                             ? END_TIMEOUT_S
                         : event->role == C3_HOOK_FOR_WAITING_CALL ? C3_PATIENT_TIMEOUT_S
                                                                   : C3_CLIENT_TIMEOUT_S;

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
      if (c3_hook_role_word (event->role) != NULL)
        c3_json_add_string (json, NULL, c3_hook_role_word (event->role));
      c3_json_end_array (json);
    }
  c3_json_add_integer (json, setup->timeout_key, setup->counts_milliseconds ? seconds * 1000 : seconds);
  if (event->name == setup->call_event && setup->blocks_on_failure)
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
needs_direct_entry (const C3Registration *registration, const C3JsonDoc *doc, const Event *event)
{
  if (!registration->setup->takes_args || event->is_end)
    return FALSE;
  g_autoptr (C3HookVariable) wrapper = c3_registration_find_variable (registration, TRUE);
  g_autoptr (GArray) own = list_own (registration, doc, registration->setup->call_event);
  return wrapper != NULL || (own->len > 0 && g_array_index (own, C3HookEntry, 0).is_direct);
}

static gboolean
add_entry (const C3Registration *registration, C3JsonDoc *doc, const Event *event, const char *program,
           GError **error)
{
  g_autoptr (GArray) own = list_own (registration, doc, event->name);
  g_autoptr (GString) json =
      make_entry (registration, event, program, needs_direct_entry (registration, doc, event));
  if (own->len == 1 && !g_array_index (own, C3HookEntry, 0).has_matcher)
    return update_entry (registration, doc, &g_array_index (own, C3HookEntry, 0), json->str, error);

  if (registration->setup->layout == C3_LAYOUT_GROUPS)
    g_string_append (g_string_prepend (json, "{\"hooks\":["), "]}");
  return remove_entries (registration, doc, own, error)
         && c3_json_doc_append (doc, C3_JSON_PATH ("hooks", event->name), json->str, error);
}

gboolean
c3_entries_add (const C3Registration *registration, C3JsonDoc *doc, const char *program, GError **error)
{
  if (registration->setup->layout == C3_LAYOUT_FLAT && c3_json_doc_get (doc, C3_JSON_PATH ("version")) == NULL
      && !c3_json_doc_set (doc, C3_JSON_PATH ("version"), "1", error))
    return FALSE;
  const Events events = list_events (registration);
  for (guint i = 0; i < events.n; i++)
    if (!add_entry (registration, doc, &events.items[i], program, error))
      return FALSE;
  return TRUE;
}

gboolean
c3_entries_remove (const C3Registration *registration, C3JsonDoc *doc, GError **error)
{
  const Events events = list_events (registration);
  for (guint i = events.n; i > 0; i--)
    {
      const char *event = events.items[i - 1].name;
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
