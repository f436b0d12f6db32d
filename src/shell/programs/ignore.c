#include "shell/programs/ignore.h"

#include "base/path.h"
#include "shell/eval/expand.h"

#include <string.h>

#define MAX_IGNORE_FILE_SIZE (4 * C3_MIB)

C3IgnoreRule
c3_ignore_rule_parse (C3Shell *shell, const char *line)
{
  C3IgnoreRule rule = { .is_negated = *line == '!' };
  line += rule.is_negated;
  gsize length = strlen (line);
  while (length > 0 && g_ascii_isspace (line[length - 1]) && (length == 1 || line[length - 2] != '\\'))
    length--;
  rule.only_folders = length > 0 && line[length - 1] == '/';
  const char *glob = c3_arena_copy (shell->arena, line, length - rule.only_folders);
  rule.is_anchored = strchr (glob, '/') != NULL;
  rule.glob = glob + (*glob == '/');
  return rule;
}

gboolean
c3_ignore_rule_matches (const C3IgnoreRule *self, const char *relative, gboolean is_folder, int flags)
{
  return (is_folder || !self->only_folders)
         && c3_pattern_matches_path (self->glob, self->is_anchored ? relative : c3_last_name (relative),
                                     flags);
}

/* The rules of one file. */
typedef struct Sheet
{
  const struct Sheet *next; /* Outranked by this one. */
  gsize folder_length;
  C3IgnoreRule *rules;
  guint n_rules;
} Sheet;

/* What is in force in one folder. A tool's own files outrank git's. */
typedef struct
{
  const Sheet *own;
  const Sheet *git;
  gboolean in_repository;
} Level;

struct C3Ignores
{
  C3Shell *shell;
  gboolean uses_git;
  C3Fields own_files;
  GHashTable *levels;
  const char *top;
  gboolean confines_negations;
};

C3Ignores *
c3_ignores_new (C3Shell *shell, gboolean uses_git, const char *own_files, const char *top)
{
  C3Ignores *self = C3_ARENA_NEW (shell->arena, C3Ignores);
  *self = (C3Ignores){ shell, uses_git, c3_fields_split (shell, own_files, " "),
                       c3_arena_own (shell->arena, g_hash_table_new (g_str_hash, g_str_equal),
                                     (GDestroyNotify) g_hash_table_unref),
                       top };
  return self;
}

void
c3_ignores_confine_negations (C3Ignores *self)
{
  self->confines_negations = TRUE;
}

/* As the command has left it so far. */
static C3Fields
read_lines (C3Shell *shell, const char *folder, const char *name)
{
  g_autofree char *path = c3_path_join (folder, name);
  C3Stream *written = c3_place_find_written (&(C3ShellPlace){ shell, "/" }, path);
  g_autoptr (GString) stored =
      written == NULL ? c3_shell_read_file (shell, path, MAX_IGNORE_FILE_SIZE) : NULL;
  const char *text = written != NULL ? c3_stream_peek (written) : stored != NULL ? stored->str : "";
  return c3_fields_split (shell, text + (g_str_has_prefix (text, "\xef\xbb\xbf") ? 3 : 0), "\r\n");
}

static const Sheet *
add_sheet (C3Shell *shell, const Sheet *below, const char *folder, C3Fields lines)
{
  if (lines.n == 0)
    return below;
  Sheet *sheet = C3_ARENA_NEW (shell->arena, Sheet);
  *sheet = (Sheet){ below, folder[1] != '\0' ? strlen (folder) : 0,
                    c3_arena_alloc (shell->arena, lines.n * sizeof (C3IgnoreRule)) };
  for (guint i = 0; i < lines.n; i++)
    if (lines.items[i].text[0] != '#')
      sheet->rules[sheet->n_rules++] = c3_ignore_rule_parse (shell, lines.items[i].text);
  return sheet;
}

static char *
follow_pointer (C3Shell *shell, const char *folder, const char *name)
{
  char *target = c3_shell_may_open (shell, folder, name) ? c3_git_read_pointer (folder, name, NULL) : NULL;
  return target != NULL ? c3_arena_take (shell->arena, target) : NULL;
}

C3GitFolders
c3_shell_find_git (C3Shell *shell, const char *top)
{
  char *own = follow_pointer (shell, top, ".git");
  own = own != NULL ? own : c3_arena_take (shell->arena, c3_path_join (top, ".git"));
  char *common = follow_pointer (shell, own, "commondir");
  return (C3GitFolders){ own, common != NULL ? common : own };
}

static C3Fields
read_global_excludes (C3Shell *shell)
{
  const char *home = c3_view_get_home (shell->view)->real;
  const C3Fields config = read_lines (shell, home, ".gitconfig");
  for (guint i = 0; i < config.n; i++)
    {
      const C3Fields words = c3_fields_split (shell, config.items[i].text, " \t=\"");
      if (words.n == 2 && g_ascii_strcasecmp (words.items[0].text, "excludesfile") == 0)
        return read_lines (shell, home, words.items[1].text + (words.items[1].text[0] == '~' ? 2 : 0));
    }
  return read_lines (shell, home, ".config/git/ignore");
}

static gboolean
may_hold (const C3Ignores *self, const char *folder, const C3Listing *listing, const char *name)
{
  if (listing != NULL && self->shell->made == NULL)
    return c3_listing_find (listing, name) != NULL;
  g_autofree char *path = c3_path_join (folder, name);
  return (listing != NULL ? c3_listing_find (listing, name) != NULL : g_file_test (path, G_FILE_TEST_EXISTS))
         || (self->shell->made != NULL && g_hash_table_contains (self->shell->made, path));
}

static const Level *
find_level (C3Ignores *self, const char *folder, const C3Listing *listing)
{
  C3Shell *shell = self->shell;
  Level *level = g_hash_table_lookup (self->levels, folder);
  if (level != NULL)
    return level;

  level = C3_ARENA_NEW (shell->arena, Level);
  g_autofree char *parent = g_path_get_dirname (folder);
  if (folder[1] != '\0' && g_strcmp0 (folder, self->top) != 0)
    *level = *find_level (self, parent, NULL);
  g_hash_table_insert (self->levels, c3_arena_dup (shell->arena, folder), level);

  if (self->uses_git && (g_strcmp0 (folder, self->top) == 0 || may_hold (self, folder, listing, ".git")))
    {
      level->in_repository = TRUE;
      level->git = add_sheet (shell, add_sheet (shell, NULL, folder, read_global_excludes (shell)), folder,
                              read_lines (shell, c3_shell_find_git (shell, folder).common, "info/exclude"));
    }
  if (level->in_repository && may_hold (self, folder, listing, ".gitignore"))
    level->git = add_sheet (shell, level->git, folder, read_lines (shell, folder, ".gitignore"));
  for (guint i = self->own_files.n; i-- > 0;)
    if (may_hold (self, folder, listing, self->own_files.items[i].text))
      level->own =
          add_sheet (shell, level->own, folder, read_lines (shell, folder, self->own_files.items[i].text));
  return level;
}

static C3Truth
judge_sheets (const C3Ignores *self, const Sheet *sheet, const char *path, gboolean is_folder)
{
  for (; sheet != NULL; sheet = sheet->next)
    for (guint i = sheet->n_rules; i-- > 0;)
      if (c3_ignore_rule_matches (&sheet->rules[i], path + sheet->folder_length + 1, is_folder, 0))
        {
          if (sheet->rules[i].is_negated && self->confines_negations)
            break;
          return c3_truth (!sheet->rules[i].is_negated);
        }
  return C3_TRUTH_UNKNOWN;
}

C3Truth
c3_ignores_judge (C3Ignores *self, const char *path, gboolean is_folder, const C3Listing *siblings)
{
  g_autofree char *folder = g_path_get_dirname (path);
  const Level *level = find_level (self, folder, siblings);
  const C3Truth own = judge_sheets (self, level->own, path, is_folder);
  return own != C3_TRUTH_UNKNOWN ? own : judge_sheets (self, level->git, path, is_folder);
}
