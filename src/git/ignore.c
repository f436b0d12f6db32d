#include "git/ignore.h"

#include "base/path.h"
#include "base/text.h"
#include "git/config.h"
#include "git/pattern.h"

#include <fnmatch.h>
#include <string.h>

/* The rules of one file. */
typedef struct Sheet
{
  const struct Sheet *next; /* Outranked by this one. */
  gsize folder_length;
  GString *text; /* NULL if it is unknown. */
  GArray *rules; /* C3IgnoreRule */
} Sheet;

/* What is in force in one folder. A tool's own files outrank git's. */
typedef struct
{
  const Sheet *own;
  const Sheet *git;
  gboolean in_repository;
  C3GitAnswer folds_case;
} Level;

struct C3Ignores
{
  C3GitSource source;
  C3IgnoreOptions options;
  GHashTable *levels;
  GPtrArray *sheets;
};

static void
free_sheet (Sheet *self)
{
  if (self->text != NULL)
    g_string_free (self->text, TRUE);
  g_array_unref (self->rules);
  g_free (self);
}

C3Ignores *
c3_ignores_new (const C3GitSource *source, const C3IgnoreOptions *options)
{
  C3Ignores *self = g_new (C3Ignores, 1);
  *self = (C3Ignores){ *source, *options, g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
                       g_ptr_array_new_with_free_func ((GDestroyNotify) free_sheet) };
  self->options.top = g_strdup (options->top);
  return self;
}

void
c3_ignores_free (C3Ignores *self)
{
  if (self == NULL)
    return;
  g_hash_table_unref (self->levels);
  g_ptr_array_unref (self->sheets);
  g_free ((char *) self->options.top);
  g_free (self);
}

static void
parse_rules (const C3Ignores *self, Sheet *sheet)
{
  char *line = sheet->text->str;
  const char *limit = line + sheet->text->len;
  line += c3_bom_length (line);
  for (char *end; line < limit; line = end + 1)
    {
      end = memchr (line, '\n', limit - line);
      end = end != NULL ? end : (char *) limit;
      end[end > line && end[-1] == '\r' ? -1 : 0] = '\0';
      /* The other tools drop a tab at the end too. */
      if (self->options.reader != C3_IGNORE_AS_GIT && !g_str_has_suffix (line, "\\ "))
        g_strchomp (line);
      if (*line == '#' || *line == '\0' || c3_git_pattern_has_open_bracket (line))
        continue;
      const C3IgnoreRule rule = c3_ignore_rule_parse (line);
      g_array_append_val (sheet->rules, rule);
    }
}

/* A NULL @path is unknown. */
static void
add_sheet (C3Ignores *self, const Sheet **stack, const char *folder, const char *path, gboolean follows_link)
{
  g_auto (C3GitFile) file = { .is_for_rules = TRUE };
  const C3GitAnswer exists = path != NULL ? c3_git_locate (&self->source, path, &file) : C3_GIT_UNKNOWN;
  if (exists == C3_GIT_NO || (file.is_link && !follows_link))
    return;
  Sheet *sheet = g_new (Sheet, 1);
  *sheet = (Sheet){ *stack, folder[1] != '\0' ? strlen (folder) : 0,
                    exists == C3_GIT_YES ? c3_git_file_read (&file, NULL) : NULL,
                    g_array_new (FALSE, FALSE, sizeof (C3IgnoreRule)) };
  if (sheet->text != NULL)
    parse_rules (self, sheet);
  g_ptr_array_add (self->sheets, sheet);
  *stack = sheet;
}

static gboolean
skip_to_excludes_file (const char *key, const char *value, gpointer found)
{
  if (!g_str_has_suffix (key, ".excludesfile") || value == NULL || *value == '\0'
      || strchr (value, ' ') != NULL)
    return TRUE;
  *(char **) found = g_strdup (value);
  return FALSE;
}

/* ripgrep takes the first line of that name, and follows no include. */
static C3GitAnswer
find_ripgreps_excludes_file (const C3GitSource *source, char **value)
{
  g_autofree char *xdg = c3_git_name_xdg_file (source, "config");
  const char *const names[] = { "~/.gitconfig", xdg };
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autoptr (C3GitConfig) config = c3_git_config_load_file (source, NULL, names[i]);
      if (!c3_git_config_foreach (config, skip_to_excludes_file, value))
        return *value != NULL ? C3_GIT_YES : C3_GIT_UNKNOWN;
    }
  return C3_GIT_NO;
}

static void
enter_repository (C3Ignores *self, Level *level, const char *folder)
{
  const C3IgnoreReader reader = self->options.reader;
  g_auto (C3GitFolders) folders = c3_git_find_folders (&self->source, folder, NULL);
  g_autoptr (C3GitConfig) config =
      reader != C3_IGNORE_AS_RIPGREP ? c3_git_config_load (&self->source, &folders) : NULL;
  *level = (Level){ level->own, NULL, TRUE,
                    reader == C3_IGNORE_AS_GIT ? c3_git_config_get_boolean (config, "core.ignorecase")
                                               : C3_GIT_NO };

  const char *value = NULL;
  g_autofree char *owned = NULL;
  const C3GitAnswer is_set = reader == C3_IGNORE_AS_RIPGREP
                                 ? find_ripgreps_excludes_file (&self->source, &owned)
                                 : c3_git_config_get (config, "core.excludesfile", &value);
  if (is_set == C3_GIT_NO)
    owned = c3_git_name_xdg_file (&self->source, "ignore");
  /* An empty value gives the folder itself, which holds no rules. */
  g_autofree char *global = c3_git_expand_path (&self->source, folder, owned != NULL ? owned : value);
  g_autofree char *local = c3_git_expand_path (&self->source, folders.common, "info/exclude");
  add_sheet (self, &level->git, folder, global, TRUE);
  add_sheet (self, &level->git, folder, local, TRUE);
}

static gboolean
may_hold (const C3Ignores *self, const char *folder, const C3Listing *listing, const char *name)
{
  if (listing != NULL && self->source.made == NULL)
    return c3_listing_find (listing, name) != NULL;
  g_autofree char *path = c3_path_join (folder, name);
  return (listing != NULL ? c3_listing_find (listing, name) != NULL : g_file_test (path, G_FILE_TEST_EXISTS))
         || (self->source.made != NULL && g_hash_table_contains (self->source.made, path));
}

static void
add_sheet_of_folder (C3Ignores *self, const Sheet **stack, const char *folder, const C3Listing *listing,
                     const char *name)
{
  if (!may_hold (self, folder, listing, name))
    return;
  g_autofree char *path = c3_path_join (folder, name);
  add_sheet (self, stack, folder, path, self->options.reader != C3_IGNORE_AS_GIT);
}

static const Level *
find_level (C3Ignores *self, const char *folder, const C3Listing *listing)
{
  const C3IgnoreOptions *options = &self->options;
  Level *level = g_hash_table_lookup (self->levels, folder);
  if (level != NULL)
    return level;

  const gboolean is_top = g_strcmp0 (folder, options->top) == 0;
  g_autofree char *parent = g_path_get_dirname (folder);
  level = g_new (Level, 1);
  *level =
      folder[1] != '\0' && !is_top ? *find_level (self, parent, NULL) : (Level){ .folds_case = C3_GIT_NO };
  g_hash_table_insert (self->levels, g_strdup (folder), level);

  if (options->reader != C3_IGNORE_AS_NOBODY && (is_top || may_hold (self, folder, listing, ".git")))
    enter_repository (self, level, folder);
  if (level->in_repository)
    add_sheet_of_folder (self, &level->git, folder, listing, ".gitignore");
  for (guint i = options->own_files != NULL ? g_strv_length ((char **) options->own_files) : 0; i-- > 0;)
    add_sheet_of_folder (self, &level->own, folder, listing, options->own_files[i]);
  return level;
}

static C3IgnoreMatch
match_sheets (const C3Ignores *self, const Sheet *sheet, const char *path, gboolean is_folder, int flags)
{
  for (; sheet != NULL && sheet->text != NULL; sheet = sheet->next)
    for (guint i = sheet->rules->len; i-- > 0;)
      {
        const C3IgnoreRule *rule = &g_array_index (sheet->rules, C3IgnoreRule, i);
        if (!c3_ignore_rule_matches (rule, path + sheet->folder_length + 1, is_folder, flags))
          continue;
        if (rule->is_negated && self->options.confines_negations)
          break;
        return rule->is_negated ? C3_IGNORE_INCLUDED : C3_IGNORE_EXCLUDED;
      }
  return sheet != NULL ? C3_IGNORE_UNKNOWN : C3_IGNORE_UNMATCHED;
}

C3IgnoreMatch
c3_ignores_match (C3Ignores *self, const char *path, gboolean is_folder, const C3Listing *siblings)
{
  g_autofree char *folder = g_path_get_dirname (path);
  const Level *level = find_level (self, folder, siblings);
  C3IgnoreMatch match = match_sheets (self, level->own, path, is_folder, 0);
  if (match != C3_IGNORE_UNMATCHED)
    return match;
  match =
      match_sheets (self, level->git, path, is_folder, level->folds_case == C3_GIT_YES ? FNM_CASEFOLD : 0);
  const gboolean is_certain = level->folds_case != C3_GIT_UNKNOWN
                              || match == match_sheets (self, level->git, path, is_folder, FNM_CASEFOLD);
  return is_certain ? match : C3_IGNORE_UNKNOWN;
}

/* Nothing in an ignored folder can be taken back in. */
C3GitAnswer
c3_ignores_cover (C3Ignores *self, const C3Entry *entry)
{
  C3GitAnswer answer = C3_GIT_NO;
  g_autofree char *path = g_strdup (entry->path);
  for (char *at = path + (entry->relative - entry->path);; *at++ = '/')
    {
      if ((at = strchr (at, '/')) != NULL)
        *at = '\0';
      const C3IgnoreMatch match = c3_ignores_match (self, path, at != NULL || entry->type == C3_FILE_FOLDER,
                                                    at != NULL ? NULL : entry->siblings);
      answer = match == C3_IGNORE_EXCLUDED  ? C3_GIT_YES
               : match == C3_IGNORE_UNKNOWN ? C3_GIT_UNKNOWN
                                            : answer;
      if (at == NULL || answer == C3_GIT_YES)
        return answer;
    }
}
