/* "extends": the files from which a config takes more rules. */
#include "policy/config/config-private.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/path.h"
#include "base/text.h"

#include <stdlib.h>
#include <sys/stat.h>

#define MAX_FILES 64

static void
clear_entry (C3Extends *self)
{
  g_free (self->path);
}

gboolean
c3_config_read_extends (const C3ConfigReader *reader)
{
  C3JsonPath where = C3_JSON_PATH ("access", "extends");
  JsonNode *list = c3_json_doc_get (reader->doc, where);
  if (list == NULL)
    return TRUE;
  if (c3_json_length (list) > MAX_FILES)
    return c3_config_fail (reader, where, _ ("a config may extend at most 64 files"));

  GArray *entries = reader->config->extends = g_array_new (FALSE, FALSE, sizeof (C3Extends));
  g_array_set_clear_func (entries, (GDestroyNotify) clear_entry);
  gboolean valid = c3_json_is_array (list);
  for (guint i = 0; valid && i < c3_json_length (list); i++)
    {
      const char *path = c3_json_string (c3_json_element (list, i));
      g_autofree char *index = g_strdup_printf ("%u", i);
      const C3Extends entry = {
        g_strdup (path), c3_json_doc_get_line (reader->doc, C3_JSON_PATH ("access", "extends", index))
      };
      g_array_append_val (entries, entry);
      valid = path != NULL && *path != '\0' && !c3_json_string_has_nul (path);
    }
  return valid
         || c3_config_fail (reader, where,
                            _ ("\"extends\" must be a list of files, such as [\"../team.json\"]"));
}

static gboolean
is_json (const char *file, const GString *text)
{
  g_autofree char *lower = g_ascii_strdown (file, -1);
  const char *start = text->str + strspn (text->str, C3_BOM " \t\r\n");
  return g_str_has_suffix (lower, ".json") || g_str_has_suffix (lower, ".jsonc")
         || (!c3_ignore_file_is_named_so (file) && *start == '{'
             && strchr ("\"}", start[1 + strspn (start + 1, " \t\r\n")]) != NULL);
}

static gboolean
read_json (C3Config *self, const GString *text, GError **error)
{
  g_autoptr (C3JsonDoc) doc = c3_json_doc_new (text->str, text->len, C3_JSON_STRICT, error);
  if (doc == NULL)
    {
      g_prefix_error (error, "%s, ", self->file);
      return FALSE;
    }
  self->has_access_section = c3_json_doc_get (doc, C3_JSON_PATH ("access")) != NULL;
  return c3_config_read (&(C3ConfigReader){ self, doc, error });
}

/* The glob finds all that the line may match, and the line has the last word. */
static gboolean
add_line (C3Config *self, const C3IgnoreLine *line, GError **error)
{
  if (line->pattern.is_negated || c3_ignore_rule_is_void (&line->pattern))
    return TRUE;
  const char *folder = self->ignore_file->folder;
  g_autofree char *wide = c3_ignore_rule_translate (&line->pattern, folder, C3_TRANSLATION_WIDE, NULL);
  C3Rule *rule = c3_config_add_rule (self, C3_KIND_DENY, wide, error);
  if (rule == NULL)
    return FALSE;
  g_free (rule->own_text);
  rule->text = rule->own_text = c3_ignore_rule_translate (&line->pattern, folder, C3_TRANSLATION_CLOSE, NULL);
  rule->line = line;
  return TRUE;
}

static gboolean
read_ignore_file (C3Config *self, const GString *text, GError **error)
{
  g_autofree char *folder = c3_ignore_file_find_folder (self->file, self->owner->project);
  gboolean valid = (self->ignore_file = c3_ignore_file_new (text, folder, error)) != NULL;
  for (guint i = 0; valid && i < self->ignore_file->lines->len; i++)
    valid = add_line (self, &g_array_index (self->ignore_file->lines, C3IgnoreLine, i), error);
  if (!valid)
    g_prefix_error (error, "%s: ", self->file);
  return valid;
}

void
c3_config_guard_name (C3Config *self, const char *name)
{
  /* From the root, so that it holds in each worktree, and a clone may check the file out. */
  const char *relative = self->owner->project != NULL ? c3_path_below (self->owner->project, name) : NULL;
  g_autofree char *text = relative != NULL ? g_strconcat ("./", relative, NULL) : g_strdup (name);
  for (guint i = self->rules->len; i-- > 0 && g_array_index (self->rules, C3Rule, i).guards_source;)
    if (strcmp (g_array_index (self->rules, C3Rule, i).text, text) == 0)
      return;
  C3Rule rule = c3_rule_make (C3_KIND_READ_ONLY, self->scope, text, c3_glob_new_literal (text));
  rule.guards_source = TRUE;
  g_array_append_val (self->rules, rule);
}

typedef struct
{
  C3Config *owner;
  const char *home;
  gsize room; /* What the files may still take, in bytes. */
} Loader;

static void
identify (C3Config *config)
{
  struct stat info;
  if (stat (config->file, &info) != 0)
    return;
  config->device = info.st_dev;
  config->inode = info.st_ino;
}

static gboolean
closes_cycle (const C3Config *config)
{
  for (const C3Config *outer = config->extended_by; outer != NULL; outer = outer->extended_by)
    if (outer->device == config->device && outer->inode == config->inode)
      return TRUE;
  return FALSE;
}

static gboolean
is_loaded (const Loader *self, const char *file)
{
  for (guint i = 0; i < self->owner->extended->len; i++)
    if (strcmp (((const C3Config *) self->owner->extended->pdata[i])->file, file) == 0)
      return TRUE;
  return FALSE;
}

static GString *
fetch (Loader *self, const C3Config *config, GError **error)
{
  const char *file = config->file;
  if (closes_cycle (config))
    c3_fail (error, C3_ERROR_INVALID, _ ("extending %s makes a cycle; remove the entry"), file);
  else if (self->owner->extended->len > MAX_FILES)
    c3_fail (error, C3_ERROR_LIMIT, _ ("a config may extend at most 64 files"));
  if (*error != NULL)
    return NULL;

  g_autoptr (GError) cause = NULL;
  g_autoptr (GString) text = c3_file_read (file, C3_CONFIG_MAX_SIZE, &cause);
  if (g_error_matches (cause, C3_ERROR, C3_ERROR_NOT_FOUND))
    c3_fail (
        error, C3_ERROR_INVALID,
        _ ("the config extends %s, which does not exist; a relative path starts in the config's own folder"),
        file);
  else if (text == NULL)
    g_propagate_error (error, g_steal_pointer (&cause));
  else if (text->len > self->room)
    c3_fail (error, C3_ERROR_LIMIT, _ ("with %s, the extended files add up to more than the limit of 4 MiB"),
             file);
  else
    self->room -= text->len;
  return *error == NULL ? g_steal_pointer (&text) : NULL;
}

static gboolean
check_totals (const C3Config *owner, GError **error)
{
  gsize n_rules = 0;
  gsize size = 0;
  for (guint i = 0; i < owner->extended->len; i++)
    {
      n_rules += ((const C3Config *) owner->extended->pdata[i])->rules->len;
      size += ((const C3Config *) owner->extended->pdata[i])->globs_size;
    }
  return (n_rules <= C3_CONFIG_MAX_RULES + MAX_FILES && size <= C3_CONFIG_MAX_GLOBS_SIZE)
         || c3_fail (error, C3_ERROR_LIMIT,
                     _ ("%s: the files that this config extends exceed the limit of 20,000 rules, or of 32 "
                        "MiB once their braces are expanded"),
                     owner->file);
}

static gboolean follow (Loader *self, const C3Config *config, const char *folder);

/* Returns FALSE past a limit, where going on could take long. */
static gboolean
load (Loader *self, const C3Config *outer, const C3Extends *entry, const char *file)
{
  C3Config *config = c3_config_new (file, self->owner->scope);
  config->owner = self->owner;
  config->extended_by = outer;
  config->entry = g_strdup (entry->path);
  identify (config);
  if (!closes_cycle (config) && is_loaded (self, file))
    {
      c3_config_free (config);
      return TRUE;
    }
  g_ptr_array_add (self->owner->extended, config);

  g_autoptr (GError) error = NULL;
  g_autoptr (GString) text = fetch (self, config, &error);
  config->was_read = text != NULL;
  if (text == NULL)
    g_prefix_error (&error, _ ("%s, line %u: "), outer->file, entry->line);
  if (text == NULL || !(is_json (file, text) ? read_json : read_ignore_file) (config, text, &error)
      || !check_totals (self->owner, &error))
    {
      c3_config_reject (config, error);
      return !g_error_matches (error, C3_ERROR, C3_ERROR_LIMIT);
    }
  c3_config_guard_name (config, file);
  if (config->extends == NULL)
    return TRUE;
  g_autofree char *folder = g_path_get_dirname (file);
  g_autofree char *real = realpath (folder, NULL);
  return follow (self, config, real != NULL ? real : folder);
}

static gboolean
follow (Loader *self, const C3Config *config, const char *folder)
{
  for (guint i = 0; i < config->extends->len; i++)
    {
      const C3Extends *entry = &g_array_index (config->extends, C3Extends, i);
      g_autofree char *file = g_str_has_prefix (entry->path, "~/")
                                  ? c3_path_normalize (self->home, entry->path + 2)
                                  : c3_path_normalize (folder, entry->path);
      if (!load (self, config, entry, file))
        return FALSE;
    }
  return TRUE;
}

void
c3_config_load_extended (C3Config *self, const char *home)
{
  if (self->extends == NULL)
    return;
  /* A project that is reached through a link must find the same files. Its .c3/ may be a link itself. */
  g_autofree char *folder = g_path_get_dirname (self->file);
  g_autofree char *parent = g_path_get_dirname (folder);
  g_autofree char *name = g_path_get_basename (folder);
  g_autofree char *real = realpath (parent, NULL);
  g_autofree char *start = c3_path_join (real != NULL ? real : parent, name);
  self->project = self->scope == C3_SCOPE_PROJECT ? g_path_get_dirname (start) : NULL;
  self->extended = g_ptr_array_new_with_free_func ((GDestroyNotify) c3_config_free);
  identify (self);
  follow (&(Loader){ self, home, C3_CONFIG_MAX_SIZE }, self, start);
}

void
c3_config_list_extended (const C3Config *self, gboolean skips_corrupt, GPtrArray *configs)
{
  for (guint i = 0; self->extended != NULL && i < self->extended->len; i++)
    if (!skips_corrupt || ((const C3Config *) self->extended->pdata[i])->problem == NULL)
      g_ptr_array_add (configs, self->extended->pdata[i]);
}
