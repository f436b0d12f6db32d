#include "fuzz/targets.h"

#include "base/json-doc.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "base/toml-doc.h"
#include "clients/hook/call.h"
#include "fuzz/exchange.h"
#include "gate/supervisor.h"
#include "gate/wire.h"
#include "git/config.h"
#include "git/index.h"
#include "git/keys.h"
#include "sandbox/proxy/program/request.h"
#include "secrets/document.h"
#include "secrets/dotenv-edit.h"
#include "stores/leases/table.h"

#define SHORTEST_INDEX_ENTRY 63

static C3Policy *
open_policy (const char *home)
{
  g_autofree char *project = c3_path_join (home, "app");
  return c3_policy_new (&(C3PolicyOptions){ project, home });
}

/* A refusal always has a reason, which is one tagged line of safe text. Returns whether all was understood.
 */
static gboolean
check_decisions (const C3Policy *policy, const GPtrArray *decisions)
{
  gboolean is_understood = TRUE;
  for (guint i = 0; i < decisions->len; i++)
    {
      const C3Decision *decision = decisions->pdata[i];
      g_autofree char *reason = c3_policy_word (policy, decision);
      is_understood &= decision->cause == C3_CAUSE_NONE || decision->cause == C3_CAUSE_RULE;
      g_assert_true (decision->verdict == C3_VERDICT_ALLOW
                     || (g_str_has_prefix (reason, "[c3-") && g_utf8_validate (reason, -1, NULL)
                         && strpbrk (reason, "\033\n") == NULL));
    }
  return is_understood;
}

/* A glob, a newline and a path. */
static int
fuzz_glob (const char *text, size_t length G_GNUC_UNUSED, const char *home G_GNUC_UNUSED)
{
  g_auto (GStrv) parts = g_strsplit (text, "\n", 2);
  if (g_strv_length (parts) < 2)
    return FALSE;
  g_autofree char *path = c3_path_normalize ("/app", parts[1]);
  g_autoptr (C3Key) key = c3_key_new (path);
  g_autoptr (C3Key) root_key = c3_key_new ("/app");
  const C3Base root = { 1, c3_key_shared_depth (root_key, key) };
  const C3Anchors anchors = { &root, 1, &root, 1, &root };
  g_autoptr (C3Glob) literal = c3_glob_new_literal (path);
  g_assert_cmpint (c3_glob_match (literal, key, &anchors, 0), ==, c3_key_get_depth (key));

  g_autoptr (C3Glob) glob = c3_glob_new (parts[0], NULL);
  if (glob == NULL)
    return FALSE;
  c3_glob_leads_through (glob, key, &anchors);
  const int depth = c3_glob_match (glob, key, &anchors, 0);
  c3_key_descend (key, c3_key_get_depth (key), "below");
  g_assert_true (depth < 0 || c3_glob_match (glob, key, &anchors, 0) >= 0);
  return TRUE;
}

/* Reals are only told from other types: json-glib wraps an integer that does not fit, where c3 makes one. */
static gboolean
is_same_tree (JsonNode *ours, JsonNode *theirs)
{
  if (theirs == NULL || JSON_NODE_TYPE (ours) != JSON_NODE_TYPE (theirs))
    return FALSE;
  if (json_node_get_value_type (ours) == G_TYPE_DOUBLE)
    return c3_json_string (theirs) == NULL && !c3_json_is_boolean (theirs);
  if (JSON_NODE_HOLDS_VALUE (ours))
    return json_node_equal (ours, theirs);

  g_autoptr (GList) keys =
      c3_json_is_object (ours) ? json_object_get_members (json_node_get_object (ours)) : NULL;
  gboolean is_same = c3_json_is_object (ours)
                         ? g_list_length (keys) == json_object_get_size (json_node_get_object (theirs))
                         : c3_json_length (ours) == c3_json_length (theirs);
  for (const GList *key = keys; is_same && key != NULL; key = key->next)
    is_same = is_same_tree (c3_json_member (ours, key->data), c3_json_member (theirs, key->data));
  for (guint i = 0; is_same && i < c3_json_length (ours); i++)
    is_same = is_same_tree (c3_json_element (ours, i), c3_json_element (theirs, i));
  return is_same;
}

/* What passes the check must read as json-glib reads it, and any text must be writable. */
static int
fuzz_json (const char *text, size_t length, const char *home G_GNUC_UNUSED)
{
  g_autofree char *quoted = c3_json_quote (text);
  g_autoptr (GString) written = g_string_new (quoted);
  g_assert_true (c3_json_scan (written, C3_JSON_STRICT, NULL));

  const C3JsonSyntax syntax = length % 2 == 0 ? C3_JSON_STRICT : C3_JSON_WITH_COMMENTS;
  g_autoptr (GString) scanned = g_string_new_len (text, (gssize) length);
  if (!c3_json_scan (scanned, syntax, NULL))
    return FALSE;
  g_autoptr (GString) copy = g_string_new_len (text, (gssize) length);
  g_autoptr (JsonNode) ours = c3_json_parse (copy, syntax, NULL);
  g_autoptr (JsonNode) theirs = json_from_string (scanned->str, NULL);
  g_assert_true (is_same_tree (ours, theirs));
  return TRUE;
}

/* Finds a place in @node by @choice, and returns what holds it. */
static JsonNode *
choose_place (JsonNode *node, guint choice, GStrvBuilder *path, char **last_step)
{
  JsonNode *parent = NULL;
  for (; parent == NULL || choice % 4 != 0; choice /= 7)
    {
      g_autoptr (GList) keys =
          c3_json_is_object (node) ? json_object_get_members (json_node_get_object (node)) : NULL;
      const guint count = keys != NULL ? g_list_length (keys) : c3_json_length (node);
      if (count == 0)
        break;
      parent = node;
      g_free (*last_step);
      *last_step = keys != NULL ? g_strdup (g_list_nth_data (keys, choice % count))
                                : g_strdup_printf ("%u", choice % count);
      node = keys != NULL ? c3_json_member (node, *last_step) : c3_json_element (node, choice % count);
      g_strv_builder_add (path, *last_step);
    }
  return parent;
}

/* Splicing the text must do what the same edits do to json-glib's tree: add to a place, then remove it. */
static int
fuzz_settings (const char *text, size_t length, const char *home G_GNUC_UNUSED)
{
  static const char addition[] = "{\"a\":[1,\"],\",{}]}";
  g_autoptr (C3JsonDoc) doc = c3_json_doc_new (text, length, C3_JSON_WITH_COMMENTS, NULL);
  if (doc == NULL)
    return FALSE;
  g_autoptr (C3JsonDoc) model = c3_json_doc_new (text, length, C3_JSON_WITH_COMMENTS, NULL);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_autofree char *step = NULL;
  JsonNode *parent = choose_place (c3_json_doc_get_root (model), g_str_hash (text), builder, &step);
  g_strv_builder_add (builder, "added");
  g_auto (GStrv) inside = g_strv_builder_end (builder);
  g_auto (GStrv) steps = g_strdupv (inside);
  g_clear_pointer (&steps[g_strv_length (steps) - 1], g_free);
  C3JsonPath place = (C3JsonPath) steps;

  JsonNode *node = c3_json_doc_get (model, place);
  if (c3_json_is_array (node))
    {
      json_array_add_element (json_node_get_array (node), json_from_string (addition, NULL));
      g_assert_true (c3_json_doc_append (doc, place, addition, NULL));
    }
  else if (c3_json_is_object (node))
    {
      json_object_set_member (json_node_get_object (node), "added", json_from_string (addition, NULL));
      g_assert_true (c3_json_doc_set (doc, (C3JsonPath) inside, addition, NULL));
    }
  g_assert_true (json_node_equal (c3_json_doc_get_root (doc), c3_json_doc_get_root (model)));
  if (parent == NULL)
    return TRUE;

  if (c3_json_is_array (parent))
    json_array_remove_element (json_node_get_array (parent), (guint) g_ascii_strtoull (step, NULL, 10));
  else
    json_object_remove_member (json_node_get_object (parent), step);
  g_assert_true (c3_json_doc_remove (doc, place, NULL));
  g_assert_true (json_node_equal (c3_json_doc_get_root (doc), c3_json_doc_get_root (model)));

  g_autoptr (C3JsonDoc) untouched = c3_json_doc_new (text, length, C3_JSON_WITH_COMMENTS, NULL);
  g_assert_true (c3_json_doc_remove (untouched, place, NULL) && c3_json_doc_prune (untouched, place, NULL));
  return TRUE;
}

static void
assert_toml_holds (const C3Toml *edited, C3TomlPath path, const char *expected)
{
  const char *text = c3_toml_get_text (edited);
  g_autoptr (C3Toml) saved = c3_toml_new (text, strlen (text), NULL);
  g_assert_nonnull (saved);
  g_autofree char *value = c3_toml_get (saved, path);
  g_assert_cmpstr (value, ==, expected);
}

/* Each edit leaves TOML that says what was set, and that keeps the value of a bystander. */
static int
fuzz_toml (const char *text, size_t length, const char *home G_GNUC_UNUSED)
{
  g_autoptr (C3Toml) toml = c3_toml_new (text, length, NULL);
  if (toml == NULL)
    return FALSE;
  C3TomlPath table = C3_TOML_PATH ("a", "b/c");
  C3TomlPath moved = C3_TOML_PATH ("a", "d");
  C3TomlPath bystander = C3_TOML_PATH ("x", "y");
  g_autofree char *kept = c3_toml_get (toml, bystander);
  if (c3_toml_set (toml, table, "k", "\"v\"", "note", NULL))
    assert_toml_holds (toml, C3_TOML_PATH ("a", "b/c", "k"), "\"v\"");
  c3_toml_remove_key (toml, C3_TOML_PATH ("a", "b/c", "e"));
  assert_toml_holds (toml, bystander, kept);
  c3_toml_rename_table (toml, table, moved);
  assert_toml_holds (toml, bystander, kept);
  c3_toml_remove_table (toml, moved);
  assert_toml_holds (toml, bystander, kept);
  return TRUE;
}

/* The same bytes as a global config, a project's, and an agent.lock. None may open a secret. */
static int
fuzz_config (const char *text, size_t length, const char *home)
{
  static const char *const files[] = { C3_CONFIG_FILE, ("app/" C3_CONFIG_FILE), ("app/" C3_AGENT_LOCK) };
  gboolean is_sound = FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    {
      g_autofree char *file = c3_path_join (home, files[i]);
      g_assert_true (
          g_file_set_contents_full (file, text, (gssize) length, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
      g_autoptr (C3Policy) policy = open_policy (home);
      g_autoptr (C3Decision) decision = c3_policy_check (policy, "src/.env", C3_OP_WRITE);
      g_autofree char *reason = c3_policy_word (policy, decision);
      g_assert_cmpint (decision->verdict, ==, C3_VERDICT_DENY);
      g_assert_true (g_utf8_validate (reason, -1, NULL) && strpbrk (reason, "\033\n") == NULL);
      is_sound |= decision->cause != C3_CAUSE_CONFIG;
      unlink (file);
    }
  return is_sound;
}

/* A digit that picks the client, then its payload. */
static int
fuzz_payload (const char *text, size_t length, const char *home)
{
  g_autoptr (GString) json = g_string_new_len (text + (length > 0), (gssize) (length - (length > 0)));
  g_autoptr (JsonNode) root = c3_json_parse (json, C3_JSON_STRICT, NULL);
  C3Payload payload = { .client = &c3_clients[(guchar) (text[0] - '0') % C3_N_CLIENTS] };
  if (root == NULL || !c3_payload_read (&payload, payload.client, root, NULL)
      || payload.event != C3_HOOK_TOOL_CALL)
    return FALSE;
  g_autoptr (C3Policy) policy = open_policy (home);
  g_autoptr (GPtrArray) decisions = g_ptr_array_new_with_free_func ((GDestroyNotify) c3_decision_free);
  g_autoptr (GError) error = NULL;
  const C3ToolCall call = { policy, &payload, c3_client_find_tool (payload.client, payload.tool), decisions };
  return c3_tool_call_judge (&call, &error) && check_decisions (policy, decisions);
}

static int
fuzz_patch (const char *text, size_t length G_GNUC_UNUSED, const char *home)
{
  g_autoptr (C3Policy) policy = open_policy (home);
  g_autoptr (C3Judgement) judgement = c3_judge_patch (policy, NULL, text);
  g_autofree char *command = g_strconcat ("patch -p1 <<'END OF DIFF'\n", text, "\nEND OF DIFF\n", NULL);
  g_autoptr (C3Judgement) as_diff = c3_judge_command (policy, NULL, NULL, command);
  check_decisions (policy, as_diff->decisions);
  return check_decisions (policy, judgement->decisions) && c3_is_agent_patch (text);
}

static int
fuzz_shell (const char *text, size_t length G_GNUC_UNUSED, const char *home)
{
  g_autoptr (C3Policy) policy = open_policy (home);
  g_autoptr (C3Judgement) judgement = c3_judge_command (policy, NULL, "session", text);
  return check_decisions (policy, judgement->decisions);
}

static void
check_tracked (const C3TrackedFile *file, gpointer count)
{
  g_assert_cmpuint (strlen (file->name), <=, PATH_MAX);
  ++*(guint *) count;
}

#define INDEX_HASH "SSSSSSSSSSSSSSSSSSSS"
#define SHARED_INDEX "sharedindex.5353535353535353535353535353535353535353"
#define INDEX_FIELDS "0000000000000000000000000000000000000000" INDEX_HASH

/* A seed cannot hold a NUL, so in a text without one a tilde stands for it. */
static char *
write_index (const char *home, const char *name, const char *text, size_t length)
{
  g_autoptr (GString) bytes = g_string_new_len ("DIRC\0\0\0\0\0\0\0\0", 12);
  bytes->str[7] = (char) (text[0] - '0');
  bytes->str[11] = (char) (text[1] - '0');
  g_string_append_len (bytes, text + 2, (gssize) length - 2);
  if (strlen (text) == length)
    g_strdelimit (bytes->str + 12, "~", '\0');
  g_string_append (bytes, INDEX_HASH);
  char *file = c3_path_join (home, name);
  g_assert_true (
      g_file_set_contents_full (file, bytes->str, (gssize) bytes->len, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  return file;
}

static void
check_findable (const C3TrackedFile *file, gpointer index)
{
  C3TrackedFile found;
  g_assert_cmpint (c3_git_index_find (index, file->name, &found), !=, C3_GIT_NO);
}

/* A digit for the version of git's index and one for the number of entries, then those and the extensions. */
static int
fuzz_index (const char *text, size_t length, const char *home)
{
  static const char shared[] = "22" INDEX_FIELDS "~\001a~" INDEX_FIELDS "~\001c~";
  if (length < 2)
    return FALSE;
  g_autofree char *file = write_index (home, "index", text, length);
  g_autofree char *shared_file = write_index (home, SHARED_INDEX, shared, strlen (shared));

  g_autoptr (C3GitIndex) index =
      c3_git_index_load (&(C3GitSource){ 0 }, &(C3GitFolders){ (char *) home, NULL });
  guint count = 0;
  c3_git_index_list (index, check_tracked, &count);
  c3_git_index_list (index, check_findable, index);
  unlink (file);
  unlink (shared_file);
  /* The file is mapped, so the sanitizer would not see entries read past its end. */
  const gboolean may_be_split = memmem (text, length, "link", 4) != NULL;
  g_assert_cmpuint ((gsize) count * SHORTEST_INDEX_ENTRY, <=, length + (may_be_split ? strlen (shared) : 0));
  return count > 0;
}

static void
append_quoted (GString *out, const char *text, gsize length)
{
  g_string_append_c (out, '"');
  for (gsize i = 0; i < length; i++)
    if (text[i] == '\n')
      g_string_append (out, "\\n");
    else
      g_string_append_c (g_string_append (out, text[i] == '"' || text[i] == '\\' ? "\\" : ""), text[i]);
  g_string_append_c (out, '"');
}

/* Spells the whole key as a subsection, which can hold any. */
static gboolean
write_setting (const char *key, const char *value, gpointer out)
{
  append_quoted (g_string_append (out, "[s "), key, strlen (key));
  g_string_append (out, value != NULL ? "]k=" : "]k");
  if (value != NULL)
    append_quoted (out, value, strlen (value));
  g_string_append_c (out, '\n');
  return TRUE;
}

static gboolean
rewrite_setting (const char *key, const char *value, gpointer out)
{
  g_autofree char *inner = g_strndup (key + strlen ("s."), strlen (key) - strlen ("s..k"));
  return write_setting (inner, value, out);
}

/* Whatever an include names, it holds the text itself, so that no real file is opened. */
static C3GitAnswer
locate_text (const char *path G_GNUC_UNUSED, C3GitFile *file, gpointer text)
{
  file->text = text;
  return C3_GIT_YES;
}

/* What was read must read the same when it is written out, and includes must come to an end. */
static int
fuzz_git_config (const char *text, size_t length, const char *home)
{
  const C3GitSource source = { home, locate_text, (gpointer) text };
  const C3GitFolders folders = { (char *) home, (char *) home };
  g_autoptr (C3GitConfig) config = c3_git_config_load (&source, &folders);
  c3_git_config_get_boolean (config, "core.ignorecase");
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_free);
  c3_git_config_list_files (&source, &folders, C3_GIT_ALL_FILES, files, NULL);
  for (guint i = 0; i < files->len; i++)
    g_assert_true (g_path_is_absolute (files->pdata[i]));

  g_autoptr (GString) original = g_string_new_len (text, (gssize) length);
  g_autoptr (GString) written = g_string_new (NULL);
  g_autoptr (GString) rewritten = g_string_new (NULL);
  const gboolean is_sound = c3_git_config_parse (original, write_setting, written);
  g_assert_cmpint (c3_git_config_runs_same_code (original, original, FALSE), ==, is_sound);
  g_assert_true (!is_sound || c3_git_config_parse (written, rewrite_setting, rewritten));
  g_assert_true (!is_sound || g_string_equal (written, rewritten));
  return is_sound;
}

static int
fuzz_leases (const char *text, size_t length, const char *home G_GNUC_UNUSED)
{
  const C3Moment now = { .wall = 1767225600000, .uptime = 1000 };
  g_autoptr (C3LeaseTable) table =
      c3_lease_table_parse (g_string_new_len (text, (gssize) length), &now, NULL);
  if (table == NULL)
    return FALSE;
  c3_lease_table_tidy (table);
  g_autoptr (C3LeaseTable) saved = c3_lease_table_parse (c3_lease_table_format (table), &now, NULL);
  g_assert_nonnull (saved);
  return TRUE;
}

static void
ignore_refusal (const C3Decision *decision G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED)
{
}

/* A digit for the kind, then the body: as bytes, or in GVariant's text form, which mutates into more that is
 * well-formed. */
static int
fuzz_supervisor (const char *text, size_t length, const char *home)
{
  static const char *const types[C3_N_WIRE_KINDS + 1] = {
    [C3_WIRE_PASS] = (C3_WIRE_PASS_TYPE),
    [C3_WIRE_ATTEST] = "(yayay)",
    [C3_WIRE_LOCKS] = "(ayay)",
    [C3_WIRE_WAIT] = (C3_WIRE_WAIT_TYPE),
  };
  c3_supervisor_measure ((const guint8 *) text, length);
  if (length == 0)
    return FALSE;
  const C3WireKind kind = (guchar) (text[0] - '0') % (C3_N_WIRE_KINDS + 1);
  g_autoptr (GVariant) parsed =
      g_utf8_validate_len (text, length, NULL) && types[kind] != NULL
          ? g_variant_parse (G_VARIANT_TYPE (types[kind]), text + 1, NULL, NULL, NULL)
          : NULL;
  g_autoptr (GBytes) request = c3_wire_pack (
      kind,
      parsed != NULL ? parsed : g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, text + 1, length - 1, 1));

  g_autofree char *project = c3_path_join (home, "app");
  const C3Supervisor supervisor = { &(C3Caller){ .cwd = project, .session = "run" }, project,
                                    ignore_refusal };
  g_autoptr (GBytes) reply =
      c3_supervisor_answer (&supervisor, g_bytes_get_data (request, NULL), g_bytes_get_size (request));
  const C3WireHeader *header = g_bytes_get_data (reply, NULL);
  g_assert_cmpuint (sizeof *header + header->size, ==, g_bytes_get_size (reply));
  return header->kind != C3_WIRE_FAILURE;
}

/* What is sent on must be one head, or a client could slip in a second request. */
static int
fuzz_proxy (const char *text, size_t length, const char *home G_GNUC_UNUSED)
{
  const gssize size = length > 0 ? c3_proxy_measure ((const guint8 *) text, length) : 0;
  g_auto (C3ProxyRequest) request = { 0 };
  if (size <= 0 || !c3_proxy_request_parse (text, size, &request))
    return FALSE;
  const GString *head = request.forwarded;
  g_assert_true (head == NULL || strstr (head->str, "\r\n\r\n") == head->str + head->len - 4);
  return TRUE;
}

/* A character from "0" on that picks the format, then the file. Its copy reads as the same keys, with the
 * values that were said to show. */
static int
fuzz_document (const char *text, size_t length, const char *home G_GNUC_UNUSED)
{
  static const char *const files[] = { "/.env",   "/.envrc",           "/a.ini",           "/.my.cnf",
                                       "/.npmrc", "/a.json",           "/a.yml",           "/a.toml",
                                       "/.netrc", "/.git-credentials", "/.m2/settings.xml" };
  const char *file = files[(guchar) (text[0] - '0') % G_N_ELEMENTS (files)];
  const C3MaskKind format = c3_mask_guess_format (file, C3_MASK_DOTENV);
  g_autoptr (GString) bytes = g_string_new_len (text + (length > 0), (gssize) (length - (length > 0)));
  g_autoptr (C3Document) document = c3_document_parse (bytes, format, file, NULL, NULL);
  if (document == NULL)
    return FALSE;
  g_autoptr (C3Document) again = c3_document_parse (document->copy, format, file, NULL, NULL);
  g_assert_true (again != NULL && again->left_out->len == 0 && again->fields->len == document->fields->len);
  for (guint i = 0; i < again->fields->len; i++)
    {
      const C3Field *first = &g_array_index (document->fields, C3Field, i);
      const C3Field *second = &g_array_index (again->fields, C3Field, i);
      g_assert_cmpstr (second->key, ==, first->key);
      g_assert_true (strstr (first->shown, C3_STAND_IN_MARK) == NULL
                     || strstr (second->shown, C3_STAND_IN_MARK) != NULL);
    }
  if (format == C3_MASK_DOTENV)
    c3_dotenv_set (bytes, "A", "it's", NULL);
  return TRUE;
}

const C3FuzzTarget c3_fuzz_targets[] = {
  { "glob", fuzz_glob },         { "json", fuzz_json },
  { "config", fuzz_config },     { "payload", fuzz_payload },
  { "patch", fuzz_patch },       { "shell", fuzz_shell },
  { "leases", fuzz_leases },     { "supervisor", fuzz_supervisor },
  { "proxy", fuzz_proxy },       { "exchange", c3_fuzz_exchange },
  { "settings", fuzz_settings }, { "toml", fuzz_toml },
  { "index", fuzz_index },       { "gitconfig", fuzz_git_config },
  { "document", fuzz_document }, { NULL },
};

char *
c3_fuzz_read_seed (const char *line)
{
  return g_strcompress (line);
}

void
c3_fuzz_make_warnings_fatal (void)
{
  g_log_set_always_fatal (G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
}
