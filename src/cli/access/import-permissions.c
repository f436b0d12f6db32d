/* The "permissions.deny" list of Claude Code's settings. */
#include "cli/access/import.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/access/import-lists.h"

#include <string.h>

#define MAX_ENTRIES 1000

typedef struct
{
  const char *working; /* The folder of "./x" and of a bare pattern, as a C3ImportPattern has it. */
  const char *source;  /* That of "/x". */
  GStringChunk *texts;
} Settings;

static gboolean
find_kind (const char *tool, C3Kind *kind)
{
  *kind = c3_is_one_of (tool, c3_list_reading_tools) ? C3_KIND_DENY : C3_KIND_READ_ONLY;
  return *kind == C3_KIND_DENY || c3_is_one_of (tool, c3_list_writing_tools);
}

static void
read_path (const Settings *self, const char *path, C3ImportPattern *entry)
{
  const gboolean is_negated = *path == '!';
  path += is_negated;
  const struct
  {
    const char *prefix;
    const char *folder;
    gboolean is_final;
  } anchors[] = {
    { "//", "/", TRUE },     { "~/", "~/", TRUE },  { "/", self->source, TRUE },
    { "./", self->working }, { "", self->working },
  };
  gsize i = 0;
  while (!g_str_has_prefix (path, anchors[i].prefix))
    i++;
  path += strlen (anchors[i].prefix);
  g_autoptr (GString) folder = g_string_new (anchors[i].folder);
  for (; g_str_has_prefix (path, "../"); path += 3)
    g_string_append (folder, "../");

  const gboolean is_bare = *anchors[i].prefix == '\0' && folder->len == strlen (self->working);
  /* In a deny list, a single folder such as "secrets" matches at any depth, also with two stars below it. */
  const gboolean floats = is_bare && strcmp (path + strcspn (path, "/"), "/**") == 0 && *path != '*';
  g_autofree char *line = g_strconcat (is_negated ? "!" : "",
                                       floats    ? "**/"
                                       : is_bare ? ""
                                                 : "/",
                                       path, NULL);
  entry->pattern = c3_ignore_rule_parse (g_string_chunk_insert (self->texts, line));
  entry->folder = g_string_chunk_insert (self->texts, folder->str);
  entry->is_final = anchors[i].is_final || strcmp (folder->str, self->working) != 0;
}

/* Returns why it cannot be carried over, or NULL. */
static const char *
read_entry (const Settings *self, C3ImportPattern *entry)
{
  g_autofree char *tool = g_strstrip (g_strdup (entry->written));
  char *path = strchr (tool, '(');
  const gboolean is_closed = g_str_has_suffix (tool, ")");
  if (path != NULL)
    {
      tool[strlen (tool) - 1] = '\0';
      *path++ = '\0';
    }
  if (!find_kind (tool, &entry->kind))
    return _ ("it is not about reading or changing files");
  if (path != NULL && (!is_closed || c3_json_string_has_nul (path)))
    return _ ("it is malformed, so it matches nothing");
  if (path == NULL || path[strspn (path, "*")] == '\0')
    return _ ("it closes a whole tool, and names no file");
  if (g_str_has_suffix (path, ":*"))
    return _ ("\":*\" is for commands; in a path, write \"*\"");

  read_path (self, path, entry);
  if (entry->pattern.is_negated && entry->is_final)
    return _ ("a negation works only with a relative path");
  const char *doubt =
      c3_ignore_line_find_doubt (&(C3IgnoreLine){ .written = path, .pattern = entry->pattern });
  return strchr (path, '#') == NULL || c3_ignore_rule_is_void (&entry->pattern) ? doubt : NULL;
}

gboolean
c3_import_read_permissions (C3Import *self, const char *file, GError **error)
{
  g_autoptr (C3JsonDoc) doc = c3_json_doc_load (file, C3_CONFIG_MAX_SIZE, C3_JSON_WITH_COMMENTS, error);
  if (doc == NULL)
    return FALSE;
  JsonNode *list = c3_json_doc_get (doc, C3_JSON_PATH ("permissions", "deny"));
  if (list != NULL && (!c3_json_is_array (list) || c3_json_length (list) > MAX_ENTRIES))
    return c3_fail (error, C3_ERROR_INVALID,
                    _ ("%s: \"permissions.deny\" must be a list of at most 1,000 rules"), file);

  /* A project's settings speak of the folder that holds .claude/, and any other of their own folder. */
  const char *home = c3_view_get_home (c3_policy_get_view (c3_cli_get_policy (self->cli)))->real;
  const char *project = c3_policy_get_project (c3_cli_get_policy (self->cli))->path;
  g_autofree char *folder = g_path_get_dirname (file);
  g_autofree char *parent = g_path_get_dirname (folder);
  const gboolean is_projects =
      c3_is_one_of (strrchr (folder, '/') + 1, c3_list_permission_folders) && strcmp (parent, home) != 0;
  g_autofree char *working = c3_ignore_file_find_folder (folder, is_projects ? project : NULL);
  g_autofree char *own = c3_path_abbreviate (folder, project, home);
  g_autofree char *source = is_projects ? g_strdup (working) : g_strconcat (own, "/", NULL);
  g_autoptr (GStringChunk) texts = g_string_chunk_new (C3_KIB);
  const Settings settings = { working, source, texts };

  g_autoptr (GArray) patterns = g_array_new (FALSE, FALSE, sizeof (C3ImportPattern));
  for (guint i = 0; i < c3_json_length (list); i++)
    {
      g_autofree char *index = g_strdup_printf ("%u", i);
      C3ImportPattern entry = { c3_json_doc_get_line (doc, C3_JSON_PATH ("permissions", "deny", index)),
                                c3_json_string (c3_json_element (list, i)) };
      const char *reason = entry.written != NULL ? read_entry (&settings, &entry)
                                                 : _ ("the entry is not text in double quotes");
      if (reason != NULL)
        c3_import_leave (self, file, entry.line, entry.written, reason);
      else
        g_array_append_val (patterns, entry);
    }
  c3_import_add_patterns (self, file, patterns);
  return TRUE;
}
