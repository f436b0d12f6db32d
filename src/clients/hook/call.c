/* The tools that are in a client's table. */
#include "clients/hook/call.h"

#include "base/error.h"
#include "base/path.h"

#include <string.h>

/* One list for all clients, as Copilot and Cursor send their own keys under Claude's tool names. */
static const char *const file_keys[] = {
  "file_path", "path", "filePath", "notebook_path", "absolute_path", "target_file", "target_notebook", NULL,
};
static const char *const folder_keys[] = {
  "dir_path", "directory", "workdir", "working_directory", "cwd", NULL,
};
/* NULL: the arguments are the patch itself. */
static const char *const patch_keys[] = { "command", "patchText", "patch", "input", NULL };
static const char *const search_keys[] = { "path", "paths", "dir_path", "file_path", NULL };
static const char *const old_text_keys[] = { "old_string", "old_str", "oldString", NULL };
static const char *const new_text_keys[] = { "content", "file_text", "new_string",
                                             "new_str", "newString", NULL };
static const char *const replace_all_keys[] = { "replace_all", "replaceAll", "allow_multiple", NULL };

/* Adds the text under each of @keys, or each text of a list there. */
static gboolean
collect (JsonNode *arguments, const char *const *keys, GPtrArray *texts, GError **error)
{
  for (; *keys != NULL; keys++)
    {
      JsonNode *value = c3_json_member (arguments, *keys);
      const gboolean is_list = c3_json_is_array (value);
      for (guint i = 0; i < (is_list ? c3_json_length (value) : 1); i++)
        {
          const char *text = NULL;
          if (!c3_payload_get_text (is_list ? c3_json_element (value, i) : value, *keys, &text, error))
            return FALSE;
          if (text != NULL && *text != '\0')
            g_ptr_array_add (texts, (gpointer) text);
        }
    }
  return TRUE;
}

static gboolean
fail_missing (const C3ToolCall *self, const char *what, GError **error)
{
  return c3_fail (error, C3_ERROR_INVALID, "the %s call names no %s", self->payload->tool, what);
}

/* Takes @judgement. */
static void
add_judgement (const C3ToolCall *self, C3Judgement *judgement)
{
  g_autoptr (C3Judgement) owned = judgement;
  g_ptr_array_extend_and_steal (self->decisions, g_ptr_array_ref (owned->decisions));
}

gboolean
c3_tool_call_judge_command (const C3ToolCall *self, JsonNode *arguments, const char *command, GError **error)
{
  g_autoptr (GPtrArray) given = g_ptr_array_new ();
  if (!collect (arguments, folder_keys, given, error))
    return FALSE;
  g_autoptr (GPtrArray) folders = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < given->len; i++)
    if (!c3_tool_call_find_folders (self, given->pdata[i], folders))
      g_ptr_array_add (folders, g_strdup (given->pdata[i]));
  if (folders->len == 0)
    g_ptr_array_add (folders, g_strdup (self->base));
  for (guint i = 0; i < folders->len; i++)
    add_judgement (self, c3_judge_command (self->policy, folders->pdata[i], self->payload->session, command));
  return TRUE;
}

static gboolean
judge_shell (const C3ToolCall *self, GError **error)
{
  JsonNode *arguments = self->payload->arguments;
  const char *command = NULL;
  if (!c3_payload_get_text (c3_json_member (arguments, "command"), "command", &command, error))
    return FALSE;
  if (command != NULL)
    return c3_tool_call_judge_command (self, arguments, command, error);
  return (self->tool->instead != NULL && c3_json_member (arguments, self->tool->instead) != NULL)
         || fail_missing (self, "command", error);
}

static gboolean
has_reserved_byte_in_name (const char *patch)
{
  for (const char *at = patch; (at = strstr (at, "*** ")) != NULL;)
    for (; *at != '\0' && *at != '\n'; at++)
      if (*at == C3_RESERVED_BYTE)
        return TRUE;
  return FALSE;
}

void
c3_tool_call_judge_patch (const C3ToolCall *self, const char *patch)
{
  if (has_reserved_byte_in_name (patch))
    g_ptr_array_add (self->decisions,
                     c3_decision_new_finding (C3_VERDICT_DENY, C3_CAUSE_INPUT,
                                              "A file name in this patch holds a control character."));
  else
    add_judgement (self, c3_judge_patch (self->policy, self->base, patch));
}

/* A NUL may be in the lines that a patch adds, so the patch's own parser looks for one in the names. */
static gboolean
judge_patch (const C3ToolCall *self, GError **error)
{
  JsonNode *arguments = self->payload->arguments;
  gboolean has_patch = FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (patch_keys); i++)
    {
      const char *patch =
          c3_json_string (patch_keys[i] != NULL ? c3_json_member (arguments, patch_keys[i]) : arguments);
      if (patch != NULL)
        c3_tool_call_judge_patch (self, patch);
      has_patch |= patch != NULL;
    }
  return has_patch || fail_missing (self, "patch", error);
}

static gboolean
judge_files (const C3ToolCall *self, C3Op op, GError **error)
{
  /* Copilot sends a patch as Claude's Edit. */
  const char *text = c3_json_string (self->payload->arguments);
  if (op == C3_OP_WRITE && text != NULL && c3_is_agent_patch (text))
    return judge_patch (self, error);

  g_autoptr (GPtrArray) paths = g_ptr_array_new ();
  if (!collect (self->payload->arguments, file_keys, paths, error))
    return FALSE;
  for (guint i = 0; i < paths->len; i++)
    c3_tool_call_judge_path (self, paths->pdata[i], op);
  return paths->len > 0 || fail_missing (self, "file", error);
}

/* Not beside a question, as a client that asks then runs the call as it was. */
static gboolean
narrow (const C3ToolCall *self, const C3SearchCall *search, const char *glob)
{
  const C3Decision *strictest = c3_decisions_find_strictest (self->decisions);
  if (glob == NULL || self->narrowed == NULL || self->tool->kind != C3_TOOL_SEARCH
      || (strictest != NULL && strictest->verdict != C3_VERDICT_ALLOW))
    return FALSE;
  g_autoptr (JsonObject) arguments = json_object_new ();
  JsonObjectIter members;
  json_object_iter_init_ordered (&members, json_node_get_object (self->payload->arguments));
  const char *key = NULL;
  for (JsonNode *member; json_object_iter_next_ordered (&members, &key, &member);)
    json_object_set_member (arguments, key, json_node_ref (member));
  json_object_set_string_member (arguments, search->glob_key, glob);
  g_autoptr (JsonNode) node = json_node_init_object (json_node_alloc (), arguments);
  *self->narrowed = c3_payload_format (node, NULL, NULL);
  return TRUE;
}

/* Only folders go to the search, which would read "-" or a device as a shell does. */
void
c3_tool_call_judge_search (const C3ToolCall *self, const GPtrArray *paths, C3SearchCall search)
{
  g_autoptr (GPtrArray) folders = g_ptr_array_new_with_free_func (g_free);
  for (guint i = 0; i < paths->len; i++)
    {
      c3_tool_call_judge_path (self, paths->pdata[i], C3_OP_READ);
      c3_tool_call_find_folders (self, paths->pdata[i], folders);
    }
  if (paths->len > 0 && folders->len == 0)
    return;
  g_ptr_array_add (folders, NULL);
  search.paths = (const char *const *) folders->pdata;
  g_autoptr (C3Judgement) judgement = c3_judge_search (self->policy, NULL, &search);
  if (!narrow (self, &search, judgement->suggestion))
    add_judgement (self, g_steal_pointer (&judgement));
}

static gboolean
has_ripgrep (const C3ToolCall *self)
{
  const char *const *folder = self->payload->client->ripgrep_folders;
  if (folder == NULL)
    return TRUE;
  g_autofree char *program = g_find_program_in_path ("rg");
  g_autoptr (C3Names) names =
      program != NULL ? c3_view_resolve (c3_policy_get_view (self->policy), NULL, program) : NULL;
  for (; names != NULL && *folder != NULL; folder++)
    if (c3_path_below (*folder, names->real) != NULL)
      return TRUE;
  return FALSE;
}

static gboolean
judge_search (const C3ToolCall *self, GError **error)
{
  JsonNode *arguments = self->payload->arguments;
  C3SearchCall search = self->payload->client->search;
  g_autoptr (GPtrArray) given = g_ptr_array_new ();
  if (!c3_json_is_object (arguments))
    return fail_missing (self, "pattern", error);
  if (!collect (arguments, search_keys, given, error)
      || !c3_payload_get_text (c3_json_member (arguments, search.glob_key), search.glob_key, &search.glob,
                               error)
      || !c3_payload_get_text (c3_json_member (arguments, "type"), "type", &search.type, error))
    return FALSE;

  if (!has_ripgrep (self))
    search.glob_key = NULL;
  search.skips_ignored &= !c3_json_boolean (c3_json_member (arguments, "no_ignore"), FALSE);
  c3_tool_call_judge_search (self, given, search);
  return TRUE;
}

gboolean
c3_tool_call_judge (const C3ToolCall *self, GError **error)
{
  switch (self->tool->kind)
    {
    case C3_TOOL_INERT:
    case C3_TOOL_AGENT:
      return TRUE;
    case C3_TOOL_READ:
      return judge_files (self, C3_OP_READ, error);
    case C3_TOOL_WRITE:
      return judge_files (self, C3_OP_WRITE, error);
    case C3_TOOL_DELETE:
      return judge_files (self, C3_OP_DELETE, error);
    case C3_TOOL_SHELL:
      return judge_shell (self, error);
    case C3_TOOL_PATCH:
      return judge_patch (self, error);
    case C3_TOOL_SEARCH:
      return judge_search (self, error);
    case C3_TOOL_OTHER:
      break;
    }
  return c3_tool_call_judge_other (self, error);
}

static JsonNode *
find_first (JsonNode *arguments, const char *const *keys)
{
  JsonNode *found = NULL;
  for (; found == NULL && *keys != NULL; keys++)
    found = c3_json_member (arguments, *keys);
  return found;
}

C3CallText
c3_tool_call_get_text (const C3ToolCall *self)
{
  JsonNode *arguments = self->payload->arguments;
  if (c3_json_string (arguments) != NULL)
    return (C3CallText){ .patch = c3_json_string (arguments) };
  if (self->tool->kind == C3_TOOL_PATCH)
    return (C3CallText){ .patch = c3_json_string (find_first (arguments, patch_keys)) };
  if (self->tool->kind == C3_TOOL_SHELL)
    return (C3CallText){ .command = c3_json_member_string (arguments, "command") };
  const C3CallText edit = {
    .new_text = c3_json_string (find_first (arguments, new_text_keys)),
    .old_text = c3_json_string (find_first (arguments, old_text_keys)),
    .replaces_all = c3_json_boolean (find_first (arguments, replace_all_keys), FALSE),
  };
  return edit.new_text != NULL ? edit
                               : (C3CallText){ .command = c3_json_member_string (arguments, "command") };
}
