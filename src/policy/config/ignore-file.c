#include "policy/config/ignore-file.h"

#include "base/error.h"
#include "base/fold.h"
#include "base/i18n.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/config/config.h"

#include <locale.h>
#include <string.h>
#include <sys/stat.h>

static char *
decode (const GString *text, GError **error)
{
  gsize length = text->len;
  const gboolean is_wide = c3_has_utf16_bom (text->str);
  g_autofree char *plain =
      is_wide ? g_convert (text->str, (gssize) length, "UTF-8", "UTF-16", NULL, &length, NULL)
              : g_strdup (text->str);
  if (plain != NULL && strlen (plain) == length)
    return g_steal_pointer (&plain);
  c3_fail (error, C3_ERROR_INVALID, _ ("the file is not text that c3 can read; save it as UTF-8"));
  return NULL;
}

static gboolean
add_line (C3IgnoreFile *self, const char *text, guint number, GError **error)
{
  if (strlen (text) > C3_GLOB_MAX_LENGTH / 4)
    return c3_fail (error, C3_ERROR_LIMIT, _ ("line %u is longer than the limit of 1 KiB"), number);
  if (self->lines->len >= C3_CONFIG_MAX_RULES)
    return c3_fail (error, C3_ERROR_LIMIT,
                    _ ("there are more than the limit of 20,000 rules; combine some with wildcards"));
  /* What Windows calls ANSI. As it stands, the line would match no name that is written in UTF-8. */
  g_autofree char *recoded =
      g_utf8_validate (text, -1, NULL) ? NULL : g_convert (text, -1, "UTF-8", "CP1252", NULL, NULL, NULL);
  const C3IgnoreRule pattern =
      c3_ignore_rule_parse (g_string_chunk_insert (self->texts, recoded != NULL ? recoded : text));
  g_autofree char *folded = c3_fold (pattern.glob);
  const C3IgnoreLine line = { number, g_string_chunk_insert (self->texts, text), pattern,
                              g_string_chunk_insert (self->texts, folded) };
  g_array_append_val (self->lines, line);
  return TRUE;
}

C3IgnoreFile *
c3_ignore_file_new (const GString *text, const char *folder, GError **error)
{
  g_autofree char *plain = decode (text, error);
  if (plain == NULL)
    return NULL;
  g_autoptr (C3IgnoreFile) self = g_new (C3IgnoreFile, 1);
  *self = (C3IgnoreFile){ g_array_new (FALSE, FALSE, sizeof (C3IgnoreLine)), g_string_chunk_new (C3_KIB),
                          g_strdup (folder) };
  char *rest = plain + c3_bom_length (plain);
  const char *line_end = strchr (rest, '\n') != NULL ? "\n" : "\r";
  for (guint number = 1; rest != NULL; number++)
    {
      char *line = strsep (&rest, line_end);
      if (g_str_has_suffix (line, "\r"))
        line[strlen (line) - 1] = '\0';
      if (line[0] != '#' && line[strspn (line, " ")] != '\0' && !add_line (self, line, number, error))
        return NULL;
    }
  return g_steal_pointer (&self);
}

void
c3_ignore_file_free (C3IgnoreFile *self)
{
  if (self == NULL)
    return;
  g_array_unref (self->lines);
  g_string_chunk_free (self->texts);
  g_free (self->folder);
  g_free (self);
}

gboolean
c3_ignore_file_is_named_so (const char *file)
{
  g_autofree char *lower = g_ascii_strdown (file, -1);
  return g_str_has_suffix (lower, "ignore") || g_str_has_suffix (lower, "exclude");
}

char *
c3_ignore_file_find_folder (const char *file, const char *project)
{
  g_autofree char *folder = g_path_get_dirname (file);
  if (project == NULL || strrchr (file, '/')[1] != '.' || g_str_has_suffix (folder, "/" C3_STATE_FOLDER))
    return g_strdup ("");
  const char *down = c3_path_below (project, folder);
  if (down != NULL)
    return g_strconcat (down, *down != '\0' ? "/" : "", NULL);
  GString *ups = g_string_new (NULL);
  for (const char *at = c3_path_below (folder, project); at != NULL; at = strchr (at + 1, '/'))
    g_string_append (ups, "../");
  return g_string_free (ups, FALSE);
}

/* A path, or one of its folders, as the lines see it. */
typedef struct
{
  const char *relative;
  const char *file; /* The absolute path, or NULL where it is known to be a folder. */
} Name;

/* @look is stat() or lstat(). */
static gboolean
fits_type (const C3IgnoreLine *line, Name name, int (*look) (const char *, struct stat *))
{
  struct stat info;
  return !line->pattern.only_folders || name.file == NULL
         || (look (name.file, &info) == 0 && S_ISDIR (info.st_mode));
}

static gboolean
ignores (const C3IgnoreLine *line, Name name)
{
  C3IgnoreRule folded = line->pattern;
  folded.glob = line->folded;
  g_autofree char *folded_name = c3_fold (name.relative);
  return (c3_ignore_rule_matches (&line->pattern, name.relative, TRUE, 0)
          || c3_ignore_rule_matches (&folded, folded_name, TRUE, 0))
         && fits_type (line, name, stat);
}

/* The number of the last line with "!" that matches, or 0. */
static guint
find_negation (const C3IgnoreFile *self, Name name, C3IgnoreQuery *query)
{
  if (query->negations == NULL)
    query->negations = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *key = g_strconcat (name.relative, name.file == NULL ? "/" : "", NULL);
  gpointer number = NULL;
  if (g_hash_table_lookup_extended (query->negations, key, NULL, &number))
    return GPOINTER_TO_UINT (number);
  for (guint i = self->lines->len; i-- > 0 && number == NULL;)
    {
      const C3IgnoreLine *line = &g_array_index (self->lines, C3IgnoreLine, i);
      if (line->pattern.is_negated && c3_ignore_rule_matches (&line->pattern, name.relative, TRUE, 0)
          && !c3_ignore_rule_is_void (&line->pattern) && fits_type (line, name, lstat))
        number = GUINT_TO_POINTER (line->number);
    }
  g_hash_table_insert (query->negations, g_steal_pointer (&key), number);
  return GPOINTER_TO_UINT (number);
}

gboolean
c3_ignore_file_denies (const C3IgnoreFile *self, const C3IgnoreLine *line, guint root_depth,
                       C3IgnoreQuery *query)
{
  const char *path = query->path;
  int depth = (int) root_depth;
  for (const char *at = self->folder; *at != '\0'; at = strchr (at, '/') + 1)
    depth += g_str_has_prefix (at, "../") ? -1 : 1;
  const char *start = path;
  for (; depth > 0 && start != NULL; depth--)
    start = strchr (start + 1, '/');

  /* fnmatch() follows the locale, which differs between a hook and a command. Git compares bytes. */
  locale_t bytes = newlocale (LC_ALL_MASK, "C", NULL);
  locale_t usual = uselocale (bytes);
  gboolean denies = FALSE;
  for (const char *end = start; end != NULL && *end != '\0' && !denies;)
    {
      end += 1 + strcspn (end + 1, "/");
      g_autofree char *relative = g_strndup (start + 1, end - start - 1);
      if (g_str_has_suffix (relative, ".git") && end[-5] == '/' && !c3_glob_names_git (line->pattern.glob))
        break;
      const Name name = { relative, *end == '\0' && !query->is_new_folder ? path : NULL };
      denies = ignores (line, name) && find_negation (self, name, query) < line->number;
    }
  uselocale (usual);
  freelocale (bytes);
  return denies;
}
