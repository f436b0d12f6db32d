#include "clients/setup/permissions.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/json-doc.h"
#include "base/path.h"
#include "base/text.h"
#include "clients/setup/import-lists.h"
#include "policy/config/config.h"

#include <string.h>

#define MAX_ENTRIES 1000

typedef struct
{
  const char *working; /* The folder of "./x" and of a bare pattern, as a C3ClientRule has it. */
  const char *source;  /* That of "/x". */
  gboolean is_source_in_home;
  GStringChunk *texts;
} Settings;

static gboolean
find_kind (const char *tool, C3Kind *kind)
{
  *kind = c3_is_one_of (tool, c3_list_reading_tools) ? C3_KIND_DENY : C3_KIND_READ_ONLY;
  return *kind == C3_KIND_DENY || c3_is_one_of (tool, c3_list_writing_tools);
}

static void
read_path (const Settings *self, const char *path, C3ClientRule *entry)
{
  const gboolean is_negated = *path == '!';
  path += is_negated;
  const struct
  {
    const char *prefix;
    const char *folder;
    gboolean is_final;
    gboolean is_in_home;
  } anchors[] = {
    { "//", "/", TRUE },     { "~/", "~/", TRUE, TRUE }, { "/", self->source, TRUE, self->is_source_in_home },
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
  g_autoptr (GString) line = g_string_new (path);
  /* What is no pattern guards the path as it is spelt. */
  if (c3_git_pattern_has_open_bracket (path))
    g_string_replace (line, "[", "\\[", 0);
  g_string_prepend (line, floats ? "**/" : is_bare ? "" : "/");
  entry->pattern = c3_ignore_rule_parse (
      g_string_chunk_insert (self->texts, g_string_prepend (line, is_negated ? "!" : "")->str));
  entry->is_in_home = anchors[i].is_in_home;
  entry->folder = g_string_chunk_insert (self->texts, folder->str);
  entry->is_final = anchors[i].is_final || strcmp (folder->str, self->working) != 0;
}

/* Returns why it cannot be carried over, or NULL. */
static const char *
read_entry (const Settings *self, C3ClientRule *entry)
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
    return _ ("c3 imports only rules for reading or changing files");
  if (path != NULL && (!is_closed || c3_json_string_has_nul (path)))
    return _ ("the pattern is malformed, so it matches nothing");
  if (path == NULL || path[strspn (path, "*")] == '\0')
    return _ ("the rule denies a whole tool, and names no file");
  if (g_str_has_suffix (path, ":*"))
    return _ ("\":*\" is for commands; in a path, write \"*\"");

  read_path (self, path, entry);
  if (entry->pattern.is_negated && entry->is_final)
    return _ ("a negation works only with a relative path");
  /* Unlike git, it closes the folder itself, so that nothing in it can be reopened. */
  entry->is_final |= g_str_has_suffix (path, "/**");
  const char *doubt =
      c3_ignore_line_find_doubt (&(C3IgnoreLine){ .written = path, .pattern = entry->pattern });
  return strchr (path, '#') == NULL || c3_ignore_rule_is_void (&entry->pattern) ? doubt : NULL;
}

static gboolean
read_list (const Settings *self, const C3JsonDoc *doc, const char *key, GArray *rules, GError **error)
{
  JsonNode *section = c3_json_doc_get (doc, C3_JSON_PATH ("permissions"));
  JsonNode *list = c3_json_member (section, key);
  if ((section != NULL && !c3_json_is_object (section))
      || (list != NULL && (!c3_json_is_array (list) || c3_json_length (list) > MAX_ENTRIES)))
    return c3_fail (error, C3_ERROR_INVALID, _ ("\"permissions.%s\" must be a list of at most 1,000 rules"),
                    key);

  for (guint i = 0; i < c3_json_length (list); i++)
    {
      g_autofree char *index = g_strdup_printf ("%u", i);
      const char *text = c3_json_string (c3_json_element (list, i));
      C3ClientRule entry = { c3_json_doc_get_line (doc, C3_JSON_PATH ("permissions", key, index)),
                             text != NULL ? g_string_chunk_insert (self->texts, text) : NULL };
      entry.objection =
          text != NULL ? read_entry (self, &entry) : _ ("the entry is not text in double quotes");
      if (strcmp (key, "deny") == 0)
        g_array_append_val (rules, entry);
      else if (entry.objection == NULL)
        {
          entry.objection =
              _ ("the rule only asks for approval; add a `confirm` rule to make c3 ask before a change");
          g_array_append_val (rules, entry);
        }
    }
  return TRUE;
}

gboolean
c3_permissions_are_in (const char *file)
{
  return c3_is_one_of (c3_last_name (file), c3_list_permission_files);
}

GArray *
c3_permissions_read (const char *file, const char *project, const char *home, GStringChunk *texts,
                     GError **error)
{
  /* A project's settings speak of the folder that holds .claude/, and any other of their own folder. */
  g_autofree char *folder = g_path_get_dirname (file);
  g_autofree char *parent = g_path_get_dirname (folder);
  const gboolean is_projects =
      c3_is_one_of (c3_last_name (folder), c3_list_permission_folders) && strcmp (parent, home) != 0;
  g_autofree char *working = c3_ignore_file_find_folder (folder, is_projects ? project : NULL);
  g_autofree char *own = c3_path_abbreviate (folder, project, home);
  g_autofree char *source = is_projects ? g_strdup (working) : g_strconcat (own, "/", NULL);
  const Settings settings = { working, source, *source == '~' && c3_path_below (project, folder) == NULL,
                              texts };

  g_autoptr (GString) text = c3_file_read (file, C3_CONFIG_MAX_SIZE, error);
  if (text == NULL)
    return NULL;
  g_autoptr (GArray) rules = g_array_new (FALSE, FALSE, sizeof (C3ClientRule));
  if (strspn (text->str, " \t\r\n") == text->len)
    return g_steal_pointer (&rules);
  g_autoptr (C3JsonDoc) doc = c3_json_doc_new (text->str, text->len, C3_JSON_WITH_COMMENTS, error);
  if (doc != NULL && read_list (&settings, doc, "deny", rules, error)
      && read_list (&settings, doc, "ask", rules, error))
    return g_steal_pointer (&rules);
  g_prefix_error (error, "%s: ", file);
  return NULL;
}
