/* Tools that c3 does not know, MCP tools among them. The words in a tool's name tell what it does, and those
 * in a key whether its value is a path. */
#include "clients/hook/call.h"

#include "base/path.h"
#include "base/text.h"

#include <string.h>

typedef enum
{
  ACTION_UNKNOWN, /* Taken as reading, like a program that the shell's table lacks. */
  ACTION_LIST,
  ACTION_SEARCH,
  ACTION_READ,
  ACTION_COPY,
  ACTION_WRITE,
  ACTION_MOVE,
  ACTION_DELETE,
} Action;

/* Each list has a space on both sides of every word. Of several verbs in a name, the last row's counts. */
static const char *const verbs[] = {
  [ACTION_LIST] = " list ls tree stat info exists glob metadata ",
  [ACTION_SEARCH] = " grep rg ripgrep ",
  [ACTION_READ] = " read view cat open load show head tail upload ",
  [ACTION_COPY] = " copy cp duplicate ",
  [ACTION_WRITE] =
      (" write edit multiedit save create update put append patch replace insert modify overwrite "
       "touch mkdir truncate chmod download "),
  [ACTION_MOVE] = " move mv rename ",
  [ACTION_DELETE] = " delete remove rm rmdir unlink trash ",
};
static const char shell_verbs[] = " shell bash sh terminal exec execute run command process ";
static const char other_languages[] = " sql query slash ";

/* A key is known by its last word. */
static const char path_words[] = " path paths file files filename filenames filepath pathname dir directory "
                                 "folder source src destination dest dst target ";
static const char command_words[] = " command cmd argv ";
static const char content_words[] = " content contents text data body edits ";
static const char prose_words[] = " content contents text data body message prompt description title query "
                                  "pattern string str summary comment reason question label name ";
/* And by any of these. */
static const char output_words[] = " output out destination dest dst save ";
static const char input_words[] = " input source src from template ";
static const char destination_words[] = " destination dest dst target to new ";
static const char bystander_words[] = " project repo repository root workspace base working exclude ignore ";

typedef struct
{
  const C3ToolCall *call;
  Action action;
  gboolean runs_commands;
  GPtrArray *sources;      /* Of a move or copy. */
  GPtrArray *destinations; /* Likewise. */
} Guess;

/* "readFile" and "read_file" both give " read ", " file ". */
static GStrv
split_words (const char *name)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autoptr (GString) word = g_string_new (" ");
  const gsize length = strlen (name);
  for (gsize i = 0; i <= length; i++)
    {
      const char c = name[i];
      const gboolean is_hump = i > 0 && g_ascii_isupper (c) && g_ascii_islower (name[i - 1]);
      if (word->len > 1 && (is_hump || !g_ascii_isalpha (c)))
        {
          g_strv_builder_add (words, g_string_append_c (word, ' ')->str);
          g_string_truncate (word, 1);
        }
      if (g_ascii_isalpha (c))
        g_string_append_c (word, g_ascii_tolower (c));
    }
  return g_strv_builder_end (words);
}

static gboolean
has_any (GStrv words, const char *list)
{
  for (; *words != NULL; words++)
    if (strstr (list, *words) != NULL)
      return TRUE;
  return FALSE;
}

static gboolean
ends_with_any (GStrv words, const char *list)
{
  return *words != NULL && strstr (list, words[g_strv_length (words) - 1]) != NULL;
}

static gboolean
carries_content (JsonNode *arguments)
{
  g_autoptr (GList) keys =
      c3_json_is_object (arguments) ? json_object_get_members (json_node_get_object (arguments)) : NULL;
  for (const GList *key = keys; key != NULL; key = key->next)
    {
      g_auto (GStrv) words = split_words (key->data);
      JsonNode *value = c3_json_member (arguments, key->data);
      if (ends_with_any (words, content_words)
          && (c3_json_string (value) != NULL || c3_json_is_array (value)))
        return TRUE;
    }
  return FALSE;
}

/* Under a key that says nothing, only a URI or the spelled-out path of a file that exists is plainly one. */
static gboolean
looks_like_file (const Guess *self, const char *text)
{
  if (g_ascii_strncasecmp (text, "file://", strlen ("file://")) == 0)
    return TRUE;
  const gsize dots = strspn (text, ".");
  if (text[text[0] == '~' ? 1 : MIN (dots, 2)] != '/')
    return FALSE;
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (self->call->policy), NULL, text);
  return names->type == C3_FILE_REGULAR;
}

static void
judge_named_path (const Guess *self, GStrv key, const char *path)
{
  const gboolean transfers = self->action == ACTION_MOVE || self->action == ACTION_COPY;
  const gboolean is_only_read =
      has_any (key, bystander_words) || (self->action == ACTION_WRITE && has_any (key, input_words));
  if (is_only_read && !has_any (key, output_words))
    c3_tool_call_judge_path (self->call, path, C3_OP_READ);
  else if (transfers)
    g_ptr_array_add (has_any (key, destination_words) ? self->destinations : self->sources, (gpointer) path);
  else if (has_any (key, output_words))
    c3_tool_call_judge_path (self->call, path, C3_OP_WRITE);
  else if (self->action == ACTION_SEARCH)
    c3_tool_call_add (self->call,
                      c3_judge_search (self->call->policy, NULL,
                                       &(C3SearchCall){ .paths = (const char *const[]){ path, NULL },
                                                        .skips_ignored = TRUE }));
  else if (self->action != ACTION_LIST)
    c3_tool_call_judge_path (self->call, path,
                             self->action == ACTION_DELETE  ? C3_OP_DELETE
                             : self->action == ACTION_WRITE ? C3_OP_WRITE
                                                            : C3_OP_READ);
}

static gboolean
judge_text (const Guess *self, const char *name, JsonNode *value, GError **error)
{
  g_auto (GStrv) key = split_words (name);
  const char *text = c3_json_string (value);
  if (self->action == ACTION_WRITE && !ends_with_any (key, prose_words) && c3_is_agent_patch (text))
    c3_tool_call_add (self->call, c3_judge_patch (self->call->policy, NULL, text));

  /* "source" may as well hold code, and "path" a web address. */
  if (*text == '\0' || strchr (text, '\n') != NULL || strlen (text) > C3_PATH_MAX_LENGTH
      || g_str_has_prefix (text, "http://") || g_str_has_prefix (text, "https://"))
    return TRUE;
  const gboolean is_end =
      (self->action == ACTION_MOVE || self->action == ACTION_COPY) && ends_with_any (key, " from to ");
  if (is_end || ends_with_any (key, path_words) || (has_any (key, " file ") && ends_with_any (key, " name ")))
    {
      if (!c3_payload_get_text (value, name, &text, error))
        return FALSE;
      judge_named_path (self, key, text);
    }
  else if (!ends_with_any (key, prose_words) && looks_like_file (self, text))
    {
      if (g_strv_length (key) == 1 && ends_with_any (key, " uri url "))
        judge_named_path (self, key, text);
      else if (self->action != ACTION_LIST)
        c3_tool_call_judge_path (self->call, text, C3_OP_READ);
    }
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
  if (!self->runs_commands
      || (c3_json_string (value) == NULL && (program == NULL || strchr (program, ' ') != NULL)))
    return FALSE;
  g_auto (GStrv) key = split_words (name);
  return ends_with_any (key, command_words);
}

/* The parser bounds the depth. */
static gboolean
judge_value (const Guess *self, JsonNode *parent, const char *name, JsonNode *value, GError **error)
{
  if (is_command (self, name, value))
    return judge_command (self, parent, name, value, error);
  if (c3_json_string (value) != NULL)
    return judge_text (self, name, value, error);
  for (guint i = 0; i < c3_json_length (value); i++)
    if (!judge_value (self, parent, name, c3_json_element (value, i), error))
      return FALSE;

  g_autoptr (GList) keys =
      c3_json_is_object (value) ? json_object_get_members (json_node_get_object (value)) : NULL;
  for (const GList *key = keys; key != NULL; key = key->next)
    if (!judge_value (self, value, key->data, c3_json_member (value, key->data), error))
      return FALSE;
  return TRUE;
}

static void
judge_transfer (const Guess *self)
{
  C3Policy *policy = self->call->policy;
  C3View *view = c3_policy_get_view (policy);
  const C3TreeOptions all = { .deadline = g_get_monotonic_time () + C3_WALK_BUDGET_US };
  for (guint i = 0; i < self->destinations->len; i++)
    c3_tool_call_judge_path (self->call, self->destinations->pdata[i], C3_OP_WRITE);
  for (guint i = 0; i < self->sources->len; i++)
    {
      g_autoptr (C3Names) source = c3_view_resolve (view, NULL, self->sources->pdata[i]);
      const C3Op op = self->action == ACTION_MOVE ? C3_OP_DELETE : C3_OP_READ;
      g_ptr_array_add (self->call->decisions, c3_policy_decide_tree (policy, source, op, &all));
      if (self->destinations->len == 0)
        continue;

      g_autoptr (C3Names) given =
          c3_view_resolve (view, NULL, self->destinations->pdata[MIN (i, self->destinations->len - 1)]);
      g_autofree char *name = g_path_get_basename (source->absolute);
      g_autoptr (C3Names) inside =
          given->type == C3_FILE_FOLDER ? c3_view_resolve (view, given->absolute, name) : NULL;
      if (inside != NULL || source->type == C3_FILE_FOLDER)
        g_ptr_array_add (self->call->decisions,
                         c3_policy_decide_transfer (policy, source, inside != NULL ? inside : given, &all));
    }
}

gboolean
c3_tool_call_judge_other (const C3ToolCall *self, GError **error)
{
  JsonNode *arguments = self->payload->arguments;
  /* The server's name says nothing of what this tool does. */
  const char *server_end = g_strrstr (self->payload->tool, "__");
  g_auto (GStrv) name = split_words (server_end != NULL ? server_end : self->payload->tool);
  g_autoptr (GPtrArray) sources = g_ptr_array_new ();
  g_autoptr (GPtrArray) destinations = g_ptr_array_new ();
  Guess guess = { self, ACTION_DELETE, has_any (name, shell_verbs) && !has_any (name, other_languages),
                  sources, destinations };
  while (guess.action != ACTION_UNKNOWN && !has_any (name, verbs[guess.action]))
    guess.action--;
  if (guess.action == ACTION_UNKNOWN && !has_any (name, " get find search ") && carries_content (arguments))
    guess.action = ACTION_WRITE;

  if (!judge_value (&guess, NULL, "", arguments, error))
    return FALSE;
  judge_transfer (&guess);
  return TRUE;
}
