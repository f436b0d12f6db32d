#include "clients/hook/names.h"

#include <string.h>

/* Each list has a space on both sides of every word. */
static const char *const verbs[] = {
  [C3_ACTION_LIST] = " list ls tree stat info exists glob metadata ",
  [C3_ACTION_UNKNOWN] = "",
  [C3_ACTION_READ] = " read view cat open load show head tail upload ",
  [C3_ACTION_SEARCH] = " grep rg ripgrep ",
  [C3_ACTION_COPY] = " copy cp duplicate ",
  [C3_ACTION_WRITE] =
      (" write edit multiedit save create update put append patch replace insert modify overwrite "
       "touch mkdir truncate chmod download reformat "),
  [C3_ACTION_MOVE] = " move mv rename ",
  [C3_ACTION_DELETE] = " delete remove rm rmdir unlink trash ",
};
static const char looking_verbs[] = " get find search fetch inspect check lint analyze parse query describe ";
static const char shell_verbs[] = " shell bash sh zsh powershell terminal exec execute run command process ";
static const char other_languages[] = " sql query slash ";
/* With one of these, a listing or a search is of what files hold, and not of their names. */
static const char inside_words[] = " content contents text lines code pattern regex syntax ast ";

static const char path_words[] =
    " path paths filename filenames filepath filepaths pathname dir dirs directory "
    "directories folder folders ";
static const char file_words[] = " file files ";
static const char side_words[] = " source sources src destination dest dst target targets ";
static const char content_words[] = " content contents text data body edits ";
static const char prose_words[] = " content contents text data body message prompt description title query "
                                  "pattern string str summary comment reason question label name ";
/* "file_type" and "files_changed" tell of files, and give the tool none to open. */
static const char trait_words[] =
    " content contents text data body message description title query pattern patterns "
    "regex label type types kind id ids key format extension extensions ext "
    "encoding mode size hash sha mask glob filter prefix suffix separator count changed modified touched "
    "affected ignored ";
/* "name_path" leads to a symbol. */
static const char inner_paths[] = " name symbol ";
static const char output_words[] = " output out destination dest dst save ";
static const char input_words[] = " input source src from template ignore ";
static const char destination_words[] = " destination dest dst target to new ";
static const char bystander_words[] = " project repo repository root workspace base working ";

/* "readFile" and "read_file" both give " read ", " file ". "XMLFile" gives " xml ", " file ". */
static GStrv
split_words (const char *name)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autoptr (GString) word = g_string_new (" ");
  const gsize length = strlen (name);
  for (gsize i = 0; i <= length; i++)
    {
      const char c = name[i];
      const gboolean is_hump =
          i > 0 && g_ascii_isupper (c) && (g_ascii_islower (name[i - 1]) || g_ascii_islower (name[i + 1]));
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
is_in (const char *word, const char *list)
{
  return strstr (list, word) != NULL;
}

static gboolean
has_any (GStrv words, const char *list)
{
  for (; *words != NULL; words++)
    if (is_in (*words, list))
      return TRUE;
  return FALSE;
}

/* In "path_in_project" the project is only where the path starts, and in "file_to_read" the "to" is no
 * direction. */
static void
drop_preposition (GStrv words)
{
  for (guint i = 1; words[0] != NULL && words[i] != NULL && words[i + 1] != NULL; i++)
    {
      if (!is_in (words[i - 1], path_words) && !is_in (words[i - 1], file_words))
        continue;
      if (is_in (words[i], " to of for "))
        {
          /* "path_to_output" is "output_path". */
          g_free (words[i]);
          char *noun = words[i - 1];
          const guint n_after = g_strv_length (words + i + 1);
          memmove (words + i - 1, words + i + 1, n_after * sizeof *words);
          words[i - 1 + n_after] = noun;
          words[i + n_after] = NULL;
          return;
        }
      if (is_in (words[i], " in within inside under from relative with "))
        {
          for (; words[i] != NULL; i++)
            g_clear_pointer (&words[i], g_free);
          return;
        }
    }
}

static C3KeyKind
classify_key (GStrv words, guint n_words)
{
  const char *last = words[n_words - 1];
  const gboolean names_file = has_any (words, path_words) || has_any (words, file_words);
  /* One "ignore_file" is read, but "ignore_files" are left out. */
  if (has_any (words, " exclude excluded excludes ")
      || (has_any (words, " ignore skip ") && is_in (last, " files paths ")))
    return C3_KEY_PROSE;
  if (is_in (last, path_words))
    return n_words == 2 && is_in (words[0], inner_paths) && is_in (last, " path paths ") ? C3_KEY_OTHER
                                                                                         : C3_KEY_PATH;
  if (is_in (last, " glob mask ") || (names_file && is_in (last, " pattern ")))
    return C3_KEY_FILTER;
  if (is_in (last, " command cmd argv "))
    return C3_KEY_COMMAND;
  if (is_in (last, side_words) || (names_file && !is_in (last, trait_words)))
    return C3_KEY_PATH_OR_TEXT;
  if (is_in (last, " from to "))
    return C3_KEY_END;
  if (n_words == 1 && is_in (last, " uri url "))
    return C3_KEY_URI;
  return is_in (last, prose_words) ? C3_KEY_PROSE : C3_KEY_OTHER;
}

C3KeyMeaning
c3_key_read (const char *key)
{
  g_auto (GStrv) words = split_words (key);
  drop_preposition (words);
  const guint n_words = g_strv_length (words);
  if (n_words == 0)
    return (C3KeyMeaning){ C3_KEY_OTHER };
  return (C3KeyMeaning){
    .kind = classify_key (words, n_words),
    .is_content = is_in (words[n_words - 1], content_words),
    .is_output = has_any (words, output_words),
    .is_input = has_any (words, input_words),
    .is_destination = has_any (words, destination_words),
    .is_bystander = has_any (words, bystander_words) && !has_any (words, " file files filename relative "),
    .is_folder = n_words == 1 && is_in (words[0], " cwd workdir dir directory folder "),
  };
}

static gboolean
carries_content (JsonNode *arguments)
{
  g_autoptr (GList) keys = c3_json_keys (arguments);
  for (const GList *key = keys; key != NULL; key = key->next)
    {
      JsonNode *value = c3_json_member (arguments, key->data);
      if (c3_key_read (key->data).is_content && (c3_json_string (value) != NULL || c3_json_is_array (value)))
        return TRUE;
    }
  return FALSE;
}

static C3Action
find_action (GStrv words, JsonNode *arguments)
{
  for (C3Action action = C3_ACTION_DELETE; action > C3_ACTION_READ; action--)
    if (has_any (words, verbs[action]))
      return action;
  const gboolean looks_inside = has_any (words, inside_words);
  if (has_any (words, " search ")
      && (looks_inside || g_strcmp0 (c3_json_member_string (arguments, "searchType"), "content") == 0))
    return C3_ACTION_SEARCH;
  if (has_any (words, verbs[C3_ACTION_READ]))
    return C3_ACTION_READ;
  if (has_any (words, verbs[C3_ACTION_LIST]))
    return looks_inside ? C3_ACTION_READ : C3_ACTION_LIST;
  return !has_any (words, " get find search ") && carries_content (arguments) ? C3_ACTION_WRITE
                                                                              : C3_ACTION_UNKNOWN;
}

static gboolean
has_verb (const char *name)
{
  g_auto (GStrv) words = split_words (name);
  gboolean found = has_any (words, looking_verbs) || has_any (words, shell_verbs);
  for (gsize i = 0; i < G_N_ELEMENTS (verbs); i++)
    found |= has_any (words, verbs[i]);
  return found;
}

/* Takes @name as one more that the tool may have. */
static void
merge_name (C3ToolMeaning *self, const char *name, JsonNode *arguments)
{
  g_auto (GStrv) words = split_words (name);
  const C3Action action = find_action (words, arguments);
  self->action = MAX (self->action, action);
  self->runs_commands |= has_any (words, shell_verbs) && !has_any (words, other_languages);
  self->applies_patches |= has_any (words, " patch apply ");
  self->names_files |= has_any (words, file_words) || has_any (words, path_words);
  self->searches_project |= action == C3_ACTION_SEARCH && has_any (words, " files pattern ");
}

/* What is left of "stat_file" after its verb, and no tool's whole name. */
static gboolean
is_bare_noun (const char *name)
{
  g_auto (GStrv) words = split_words (name);
  return words[0] == NULL
         || (words[1] == NULL && (is_in (words[0], path_words) || is_in (words[0], file_words)));
}

static gboolean
has_usual_names (const C3Payload *payload, const char *name)
{
  return payload->client->mcp_separator == NULL || g_str_has_prefix (name, "mcp__");
}

gboolean
c3_tool_is_own_secrets (const C3Payload *payload)
{
  const C3Client *client = payload->client;
  g_autofree char *own = has_usual_names (payload, payload->tool)
                             ? g_strdup ("mcp__c3__secrets")
                             : g_strconcat (client->mcp_prefix != NULL ? client->mcp_prefix : "", "c3",
                                            client->mcp_separator, "secrets", NULL);
  return strcmp (payload->tool, own) == 0;
}

/* The separator may stand in the server's name and in the tool's, so each place where it does may be the one.
 */
C3ToolMeaning
c3_tool_name_read (const C3Payload *payload)
{
  const C3Client *client = payload->client;
  const char *name = payload->mcp_tool != NULL ? payload->mcp_tool : payload->tool;
  const gboolean is_usual = has_usual_names (payload, name);
  const char *prefix = is_usual ? "mcp__" : client->mcp_prefix != NULL ? client->mcp_prefix : "";
  const char *separator = is_usual ? "__" : client->mcp_separator;
  const char *first = payload->mcp_tool == NULL && g_str_has_prefix (name, prefix)
                          ? strstr (name + strlen (prefix), separator)
                          : NULL;

  /* A tool's name keeps to one style, so "get_file" is all of it in "auto-save-get_file". */
  const char *dash = *separator == '-' && first != NULL ? strrchr (name, '-') : NULL;
  if (dash != NULL && strchr (dash, '_') != NULL && has_verb (dash))
    first = dash;

  C3ToolMeaning meaning = { C3_ACTION_LIST };
  /* With no prefix to mark an MCP tool, "delete_config" may be one of the client's own. */
  if (first == NULL || (*prefix == '\0' && !has_verb (first)))
    merge_name (&meaning, name, payload->arguments);
  /* A shorter name has no more verbs, so it matters only where having none is stricter. */
  const gboolean has_content = c3_json_member (payload->arguments, "content") != NULL;
  for (const char *at = first; at != NULL; at = strstr (at + 1, separator))
    if (at == first || (!is_bare_noun (at) && (meaning.action == C3_ACTION_LIST || has_content)))
      merge_name (&meaning, at, payload->arguments);
  return meaning;
}
