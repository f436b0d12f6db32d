/* Tools that c3 does not know, MCP tools among them: finding the paths and commands among their arguments. */
#include "clients/hook/call.h"

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "clients/hook/names.h"

#include <string.h>

typedef struct
{
  const C3ToolCall *call;
  C3ToolMeaning tool;
  GPtrArray *sources;      /* Of a move, copy or search. */
  GPtrArray *destinations; /* Of a move or copy. */
} Guess;

static gboolean judge_value (const Guess *self, JsonNode *parent, const char *name, JsonNode *value,
                             GError **error);

static C3Names *
resolve (const Guess *self, const char *path)
{
  return c3_view_resolve (c3_policy_get_view (self->call->policy), NULL, path);
}

/* Whether @text is plainly no path, but a web address or, with @may_be_content, a long text or one of several
 * lines. A server may trim a path and drop its "." and "..", and links can shorten any path that starts at
 * something that exists, so neither kind counts. */
static gboolean
is_no_path (const Guess *self, const char *text, gboolean may_be_content)
{
  g_autofree char *trimmed = c3_trim_like_javascript (text);
  g_autofree char *plain = c3_path_normalize ("/", trimmed);
  const gboolean is_content = strchr (plain, '\n') != NULL || strlen (plain) > C3_PATH_MAX_LENGTH;
  const gboolean is_address =
      (g_str_has_prefix (text, "http://") && g_str_has_prefix (plain, "/http:/"))
      || (g_str_has_prefix (text, "https://") && g_str_has_prefix (plain, "/https:/"));
  if (!(may_be_content && is_content) && !is_address)
    return FALSE;

  plain[1 + strcspn (plain + 1, "/")] = '\0';
  g_autoptr (C3Names) start = resolve (self, plain + (trimmed[0] == '/' ? 0 : 1));
  return !g_str_has_prefix (trimmed, "../")
         && (start->problem != NULL || start->entry_type == C3_FILE_MISSING);
}

/* Under a key that says nothing, only a URI or the spelled-out path of a file that exists is plainly one. */
static gboolean
looks_like_file (const Guess *self, const char *text)
{
  if (g_ascii_strncasecmp (text, "file:/", strlen ("file:/")) == 0)
    return !is_no_path (self, text, TRUE);
  const gsize dots = strspn (text, ".");
  if (text[text[0] == '~' ? 1 : MIN (dots, 2)] != '/' || is_no_path (self, text, TRUE))
    return FALSE;
  g_autoptr (C3Names) names = resolve (self, text);
  /* A row of slashes is too long as a path, and is a folder once it is tidied. */
  g_autoptr (C3Names) tidied = resolve (self, names->absolute);
  return names->type == C3_FILE_REGULAR || tidied->type == C3_FILE_REGULAR || tidied->problem != NULL;
}

static gboolean
is_file (const Guess *self, const char *path)
{
  g_autoptr (C3Names) names = resolve (self, path);
  return names->type == C3_FILE_REGULAR;
}

static void
judge_named_path (const Guess *self, const C3KeyMeaning *key, const char *path)
{
  const C3Action action = self->tool.action;
  C3ToolCall call = *self->call;
  call.base = path != call.base ? call.base : NULL;
  const gboolean is_only_read =
      (key->is_bystander && !is_file (self, path)) || (action == C3_ACTION_WRITE && key->is_input);
  if (is_only_read && !key->is_output)
    c3_tool_call_judge_path (&call, path, C3_OP_READ);
  else if (action == C3_ACTION_MOVE || action == C3_ACTION_COPY)
    g_ptr_array_add (key->is_destination ? self->destinations : self->sources, g_strdup (path));
  else if (key->is_output)
    c3_tool_call_judge_path (&call, path, C3_OP_WRITE);
  else if (action == C3_ACTION_SEARCH)
    g_ptr_array_add (self->sources, g_strdup (path));
  else if (action != C3_ACTION_LIST)
    c3_tool_call_judge_path (&call, path,
                             action == C3_ACTION_DELETE  ? C3_OP_DELETE
                             : action == C3_ACTION_WRITE ? C3_OP_WRITE
                                                         : C3_OP_READ);
}

/* The shell knows what a unified diff changes. */
static void
judge_diff (const Guess *self, const char *text)
{
  if (strstr (text, "\n+++ ") == NULL && !g_str_has_prefix (text, "diff --git "))
    return;
  g_autofree char *word = c3_text_shell_word (text);
  g_autofree char *command = g_strconcat ("git apply <<< ", word, NULL);
  c3_tool_call_judge_command (self->call, NULL, command, NULL);
}

static gboolean
judge_text (const Guess *self, const char *name, const char *text, GError **error)
{
  const C3KeyMeaning key = c3_key_read (name);
  const C3Action action = self->tool.action;
  if ((self->tool.applies_patches || (action == C3_ACTION_WRITE && key.kind != C3_KEY_PROSE))
      && c3_is_agent_patch (text))
    c3_tool_call_judge_patch (self->call, text);
  else if (self->tool.applies_patches)
    judge_diff (self, text);
  if (key.kind == C3_KEY_PROSE || key.kind == C3_KEY_FILTER || *text == '\0')
    return TRUE;

  /* Servers take a list or an object as JSON in a string too. Each such level doubles the escapes. */
  g_autoptr (GString) json = *text == '[' || *text == '{' ? g_string_new (text) : NULL;
  g_autoptr (JsonNode) inner = json != NULL ? c3_json_parse (json, C3_JSON_STRICT, NULL) : NULL;
  if (inner != NULL
      && (key.kind == C3_KEY_PATH || (key.kind == C3_KEY_PATH_OR_TEXT && *text == '[')
          || g_str_has_prefix (name, "arg"))
      && !judge_value (self, NULL, name, inner, error))
    return FALSE;

  const gboolean is_end = key.kind == C3_KEY_END && (action == C3_ACTION_MOVE || action == C3_ACTION_COPY);
  const gboolean is_named = is_end || key.kind >= C3_KEY_PATH_OR_TEXT;
  if (is_named ? is_no_path (self, text, key.kind != C3_KEY_PATH) : !looks_like_file (self, text))
    return TRUE;
  if (c3_json_string_has_nul (text))
    return c3_fail (error, C3_ERROR_INVALID, "\"%.80s\" holds a NUL character", name);
  if (is_named || key.kind == C3_KEY_URI)
    judge_named_path (self, &key, text);
  else if (action != C3_ACTION_LIST)
    c3_tool_call_judge_path (self->call, text, C3_OP_READ);
  return TRUE;
}

/* Appends the texts of @list, each as one word. */
static gboolean
append_words (GString *command, const char *name, JsonNode *list, GError **error)
{
  for (guint i = 0; i < c3_json_length (list); i++)
    {
      JsonNode *element = c3_json_element (list, i);
      const char *text = c3_json_string (element);
      if (text != NULL && !c3_payload_get_text (element, name, &text, error))
        return FALSE;
      g_autofree char *word = c3_text_shell_word (text != NULL ? text : "");
      g_string_append (g_string_append_c (command, ' '), word);
    }
  return TRUE;
}

/* A command line, or a program whose arguments are in a list: its own, or one beside it. */
static gboolean
judge_command (const Guess *self, JsonNode *parent, const char *name, JsonNode *value, GError **error)
{
  const char *line = NULL;
  if (!c3_json_is_array (value) && !c3_payload_get_text (value, name, &line, error))
    return FALSE;
  g_autoptr (GString) command = g_string_new (line);
  return append_words (command, name, value, error)
         && append_words (command, "args", c3_json_member (parent, "args"), error)
         && c3_tool_call_judge_command (self->call, parent, command->str, error);
}

/* A list whose first text has a space may as well be one of whole commands, so each is judged as one. */
static gboolean
is_command (const Guess *self, const char *name, JsonNode *value)
{
  const char *program = c3_json_string (c3_json_element (value, 0));
  return self->tool.runs_commands
         && (c3_json_string (value) != NULL || (program != NULL && strchr (program, ' ') == NULL))
         && c3_key_read (name).kind == C3_KEY_COMMAND;
}

/* The parser bounds the depth. */
static gboolean
judge_value (const Guess *self, JsonNode *parent, const char *name, JsonNode *value, GError **error)
{
  if (is_command (self, name, value))
    return judge_command (self, parent, name, value, error);
  if (c3_json_string (value) != NULL)
    return judge_text (self, name, c3_json_string (value), error);
  for (guint i = 0; i < c3_json_length (value); i++)
    if (!judge_value (self, parent, name, c3_json_element (value, i), error))
      return FALSE;

  /* Under "files", an object may give a file's "name", or map each path to its content. */
  g_autoptr (GList) keys = c3_json_keys (value);
  const gboolean holds_files = keys != NULL && g_str_has_prefix (name, "file");
  for (const GList *key = keys; key != NULL; key = key->next)
    {
      const char *inner = holds_files && strcmp (key->data, "name") == 0 ? name : key->data;
      if (holds_files && strpbrk (inner, "./") != NULL
              ? !judge_text (self, name, inner, error)
              : !judge_value (self, value, inner, c3_json_member (value, key->data), error))
        return FALSE;
    }
  return TRUE;
}

static void
judge_transfer (const Guess *self, const char *from, const char *to)
{
  C3Policy *policy = self->call->policy;
  const gint64 usual = g_get_monotonic_time () + C3_WALK_BUDGET_US;
  const C3TreeOptions all = self->tool.action == C3_ACTION_MOVE
                                ? (C3TreeOptions){ .deadline = c3_policy_begin_move (policy, usual),
                                                   .max_entries = C3_MOVE_MAX_ENTRIES }
                                : (C3TreeOptions){ .deadline = usual };
  const C3Op op = self->tool.action == C3_ACTION_MOVE ? C3_OP_DELETE : C3_OP_READ;
  g_autoptr (GPtrArray) sources = c3_tool_call_list_readings (self->call, from);
  g_autoptr (GPtrArray) destinations =
      to != NULL ? c3_tool_call_list_readings (self->call, to) : g_ptr_array_new ();
  C3Decision *leaving = NULL;
  C3Decision *arriving = NULL;
  for (guint i = 0; i < sources->len; i++)
    {
      g_autoptr (C3Names) source = resolve (self, sources->pdata[i]);
      g_autofree char *name = g_path_get_basename (source->absolute);
      c3_decision_keep_stricter (&leaving, c3_policy_decide_tree (policy, source, op, &all));
      for (guint j = 0; j < destinations->len; j++)
        {
          g_autoptr (C3Names) given = resolve (self, destinations->pdata[j]);
          g_autoptr (C3Names) inside =
              given->type == C3_FILE_FOLDER
                  ? c3_view_resolve (c3_policy_get_view (policy), given->absolute, name)
                  : NULL;
          if (inside != NULL || source->type == C3_FILE_FOLDER)
            c3_decision_keep_stricter (
                &arriving, c3_policy_decide_transfer (policy, source, inside != NULL ? inside : given, &all));
        }
    }
  g_ptr_array_add (self->call->decisions, leaving);
  if (arriving != NULL)
    g_ptr_array_add (self->call->decisions, arriving);
}

/* "rename_file" may take a new name in the same folder. */
static void
add_new_name (const Guess *self)
{
  JsonNode *arguments = self->call->payload->arguments;
  const char *name = c3_json_member_string (
      arguments, c3_json_member (arguments, "newName") != NULL ? "newName" : "new_name");
  if (name == NULL || !self->tool.names_files || self->sources->len == 0)
    return;
  g_autofree char *folder = g_path_get_dirname (self->sources->pdata[0]);
  g_ptr_array_add (self->destinations, c3_path_join (folder, name));
}

static void
judge_transfers (const Guess *self)
{
  const GPtrArray *ends = self->destinations;
  if (ends->len == 0)
    add_new_name (self);
  for (guint i = 0; i < ends->len; i++)
    c3_tool_call_judge_path (self->call, ends->pdata[i], C3_OP_WRITE);
  for (guint i = 0; i < self->sources->len; i++)
    judge_transfer (self, self->sources->pdata[i],
                    ends->len > 0 ? ends->pdata[MIN (i, ends->len - 1)] : NULL);
}

/* The first text at the top of the arguments whose key passes @test, or NULL. */
static const char *
find_text (JsonNode *arguments, gboolean (*test) (C3KeyMeaning key))
{
  g_autoptr (GList) keys = c3_json_keys (arguments);
  for (const GList *key = keys; key != NULL; key = key->next)
    {
      const char *text = c3_json_member_string (arguments, key->data);
      if (text != NULL && *text != '\0' && test (c3_key_read (key->data)))
        return text;
    }
  return NULL;
}

static gboolean
is_filter (C3KeyMeaning key)
{
  return key.kind == C3_KEY_FILTER;
}

static gboolean
is_base (C3KeyMeaning key)
{
  return key.is_folder || (key.is_bystander && key.kind == C3_KEY_PATH);
}

static void
judge_search (const Guess *self)
{
  if (self->sources->len == 0 && !self->tool.searches_project)
    return;
  if (self->sources->len == 0)
    g_ptr_array_add (self->sources, g_strdup ("."));
  const char *glob = find_text (self->call->payload->arguments, is_filter);
  c3_tool_call_judge_search (self->call, self->sources,
                             (C3SearchCall){ .glob = glob, .splits_glob = TRUE, .skips_ignored = TRUE });
}

/* The server judges the rest of the call, and asks what must be asked. */
static gboolean
judge_own_secrets (const C3ToolCall *self, GError **error)
{
  const char *path = NULL;
  if (!c3_payload_get_text (c3_json_member (self->payload->arguments, "path"), "path", &path, error))
    return FALSE;
  g_autofree char *word = c3_text_shell_word (path != NULL && *path != '\0' ? path : ".");
  g_autofree char *command = g_strconcat ("c3 secrets scan -- ", word, NULL);
  return c3_tool_call_judge_command (self, NULL, command, error);
}

gboolean
c3_tool_call_judge_other (const C3ToolCall *self, GError **error)
{
  if (c3_tool_is_own_secrets (self->payload))
    return judge_own_secrets (self, error);
  JsonNode *arguments = self->payload->arguments;
  C3ToolCall call = *self;
  call.base = find_text (arguments, is_base);
  g_autoptr (GPtrArray) sources = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) destinations = g_ptr_array_new_with_free_func (g_free);
  const Guess guess = { &call, c3_tool_name_read (self->payload), sources, destinations };
  if (!judge_value (&guess, NULL, "", arguments, error))
    return FALSE;
  (guess.tool.action == C3_ACTION_SEARCH ? judge_search : judge_transfers) (&guess);
  return TRUE;
}
