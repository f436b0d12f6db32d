#include "shell/programs/filter.h"

#include "base/path.h"
#include "policy/glob/braces.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static void
free_string (gpointer string)
{
  g_string_free (string, TRUE);
}

C3Filter *
c3_filter_new_bare (const C3ShellPlace *place, C3Dialect dialect, guint32 flags)
{
  C3Arena *arena = place->shell->arena;
  C3Filter *self = C3_ARENA_NEW (arena, C3Filter);
  *self = (C3Filter){ *place, dialect, flags, G_MAXUINT, .prefix = "" };
  self->patterns = c3_arena_new_array (arena, sizeof (C3Pattern));
  self->latest = c3_arena_own (arena, g_string_new (NULL), free_string);
  return self;
}

C3Filter *
c3_filter_new (const C3ProgramCall *call)
{
  C3Filter *self = c3_filter_new_bare (&call->place, call->program->dialect, call->flags);
  self->git = call->git;
  C3_EACH_ARGUMENT (argument, call)
    c3_filter_add (self, argument->role, argument->value);
  return self;
}

static void
add_alternatives (C3Filter *self, C3Pattern pattern, const char *glob)
{
  C3Shell *shell = self->place.shell;
  g_autoptr (GPtrArray) globs = c3_braces_expand (glob, NULL);
  /* Braces that cannot be spelled out may take any file, and are not relied on to leave one out. */
  if (globs == NULL && pattern.includes)
    glob = "*";
  for (guint i = 0; i < (globs != NULL ? globs->len : 1); i++)
    {
      pattern.rule =
          c3_ignore_rule_parse (c3_arena_dup (shell->arena, globs != NULL ? globs->pdata[i] : glob));
      g_array_append_val (self->patterns, pattern);
    }
}

/* A type that the table lacks may be any file that is not hidden. */
static void
add_type (C3Filter *self, C3Pattern pattern)
{
  g_autofree char *name = g_strconcat ("(type)/", pattern.text, NULL);
  const C3Program *type = c3_program_find (name);
  pattern.includes = pattern.role == C3_ROLE_TYPE;
  for (guint i = 0; type != NULL && i < type->n_options; i++)
    add_alternatives (self, pattern, c3_options[type->first_option + i].name);
  if (type == NULL && pattern.includes)
    add_alternatives (self, pattern, "[!.]*");
}

static void
add_pathspec (C3Filter *self, C3Pattern pattern)
{
  const char *text = pattern.text;
  const gsize length = *text != ':' ? 0 : text[1] == '(' ? strcspn (text, ")") : 1 + strspn (text + 1, "/!^");
  g_autofree char *magic = g_strndup (text, length);
  text += length + (text[length] == ')' || (length > 0 && text[length] == ':'));
  pattern.includes = strpbrk (magic, "!^") == NULL && strstr (magic, "exclude") == NULL;
  pattern.flags = (strstr (magic, "glob") != NULL ? FNM_PATHNAME : 0)
                  | (strstr (magic, "icase") != NULL ? FNM_CASEFOLD : 0);

  const gboolean is_from_top = strchr (magic, '/') != NULL || strstr (magic, "top") != NULL;
  g_autofree char *base = c3_path_normalize (self->place.folder, is_from_top ? "" : self->prefix);
  g_autofree char *absolute = c3_path_normalize (base, text);
  const char *relative = c3_path_below (self->place.folder, absolute);
  pattern.rule.glob = c3_arena_dup (self->place.shell->arena, relative != NULL ? relative : absolute);
  g_array_append_val (self->patterns, pattern);
}

/* ag -u and -a set --ignore aside together with the ignore files. */
static gboolean
heeds_no_pattern (const C3Filter *self)
{
  return self->dialect == C3_DIALECT_AG && (self->flags & C3_FLAG_OWN_IGNORES) == 0;
}

void
c3_filter_add (C3Filter *self, C3Role role, const char *text)
{
  C3Shell *shell = self->place.shell;
  C3Pattern pattern = {
    role, text, { text }, role == C3_ROLE_INCLUDE, role == C3_ROLE_IGLOB ? FNM_CASEFOLD : 0
  };
  if (role == C3_ROLE_DEPTH && g_ascii_isdigit (*text))
    self->max_depth = (guint) MIN (strtoul (text, NULL, 10), G_MAXUINT);
  else if (role == C3_ROLE_EXCLUDE_FROM)
    {
      const C3Fields lines =
          c3_fields_split (shell, c3_stream_peek (c3_place_open (&self->place, text)), "\r\n");
      for (guint i = 0; i < lines.n; i++)
        c3_filter_add (self, C3_ROLE_EXCLUDE, lines.items[i].text);
    }
  else if (role == C3_ROLE_TYPE || role == C3_ROLE_TYPE_NOT)
    add_type (self, pattern);
  else if (role < C3_ROLE_INCLUDE || role > C3_ROLE_IGLOB || heeds_no_pattern (self))
    return;
  else if (self->dialect == C3_DIALECT_GIT)
    add_pathspec (self, pattern);
  else if (self->dialect == C3_DIALECT_RIPGREP)
    {
      pattern.includes = role >= C3_ROLE_GLOB && *text != '!';
      add_alternatives (self, pattern, text + (*text == '!'));
    }
  else if (self->dialect == C3_DIALECT_TAR && text[strspn (text, "r")] == '!') /* 7z's -xr!GLOB */
    c3_filter_add (self, role, strchr (text, '!') + 1);
  else
    {
      /* rsync's --filter */
      const gboolean is_rule = role == C3_ROLE_GLOB && text[0] != '\0' && text[1] == ' ';
      pattern.includes |= is_rule && *text == '+';
      if (role == C3_ROLE_GLOB && g_str_has_suffix (text, "- .gitignore") && !is_rule)
        self->flags |= C3_FLAG_OWN_IGNORES;
      if (self->dialect == C3_DIALECT_RSYNC || role == C3_ROLE_EXCLUDE_FOLDER
          || self->dialect == C3_DIALECT_AG)
        pattern.rule = c3_ignore_rule_parse (c3_arena_dup (shell->arena, is_rule ? text + 2 : text));
      g_array_append_val (self->patterns, pattern);
    }
}

gboolean
c3_filter_has (const C3Filter *self, C3Role role, const char *text)
{
  for (guint i = self->patterns->len; i-- > 0;)
    {
      const C3Pattern *pattern = &g_array_index (self->patterns, C3Pattern, i);
      if (pattern->role == role && strcmp (pattern->text, text) == 0)
        return TRUE;
      if (pattern->includes && pattern->role != C3_ROLE_TYPE && self->dialect != C3_DIALECT_GIT)
        return FALSE;
    }
  return FALSE;
}

static gboolean
matches_any_tail (const char *glob, const char *path, int flags)
{
  for (const char *tail = path; tail != NULL; tail = strchr (tail, '/'))
    {
      tail += *tail == '/' && (tail > path || *glob != '/');
      if ((flags & FNM_PATHNAME) != 0 ? c3_git_pattern_matches (glob, tail, 0)
                                      : fnmatch (glob, tail, flags) == 0)
        return TRUE;
      tail += *tail == '/';
    }
  return FALSE;
}

/* A folder matches an inclusion if a file in it may. */
static gboolean
matches_pathspec (const C3Pattern *pattern, const char *path, gboolean is_folder)
{
  const char *glob = pattern->rule.glob;
  const gsize literal = strcspn (glob, "*?[");
  if (*glob == '\0' || c3_path_below (glob, path) != NULL)
    return TRUE;
  if (is_folder)
    return pattern->includes
           && (c3_path_below (path, glob) != NULL || (pattern->flags & FNM_CASEFOLD) != 0
               || (glob[literal] != '\0' && strncmp (glob, path, literal) == 0));
  return (pattern->flags & FNM_PATHNAME) != 0 ? c3_git_pattern_matches (glob, path, pattern->flags)
                                              : fnmatch (glob, path, pattern->flags) == 0;
}

static gboolean
matches_rsync (const C3Pattern *pattern, const char *path, gboolean is_folder)
{
  const C3IgnoreRule *rule = &pattern->rule;
  const gboolean is_from_top =
      strstr (pattern->text, rule->glob) > pattern->text && strstr (pattern->text, rule->glob)[-1] == '/';
  g_autofree char *glob = g_strdup (rule->glob);
  const gboolean with_contents = g_str_has_suffix (glob, "/***");
  if (with_contents)
    glob[strlen (glob) - 4] = '\0';
  if (rule->only_folders && !is_folder)
    return FALSE;
  if (with_contents || is_from_top)
    return is_from_top ? c3_git_pattern_matches (glob, path, with_contents ? FNM_LEADING_DIR : 0)
                       : matches_any_tail (glob, path, FNM_LEADING_DIR);
  return matches_any_tail (glob, path, FNM_PATHNAME);
}

static const char *
skip_dot_slash (const char *path)
{
  while (path[0] == '.' && path[1] == '/')
    path += 1 + strspn (path + 1, "/");
  return path;
}

static gboolean
applies (const C3Filter *self, const C3Pattern *pattern, gboolean is_folder)
{
  if (self->dialect == C3_DIALECT_GREP)
    return is_folder == (pattern->role == C3_ROLE_EXCLUDE_FOLDER);
  if (pattern->role == C3_ROLE_EXCLUDE_FOLDER)
    return is_folder;
  return !is_folder || (self->dialect != C3_DIALECT_ZIP && pattern->role < C3_ROLE_TYPE);
}

static gboolean
matches (const C3Filter *self, const C3Pattern *pattern, const char *path, gboolean is_folder)
{
  switch (self->dialect)
    {
    case C3_DIALECT_GIT:
      return matches_pathspec (pattern, path, is_folder);
    case C3_DIALECT_RIPGREP:
    case C3_DIALECT_AG:
      return c3_ignore_rule_matches (&pattern->rule, skip_dot_slash (path), is_folder, pattern->flags);
    case C3_DIALECT_TAR:
      return matches_any_tail (pattern->rule.glob, path, FNM_LEADING_DIR);
    case C3_DIALECT_ZIP:
      return fnmatch (skip_dot_slash (pattern->rule.glob), skip_dot_slash (path), 0) == 0;
    case C3_DIALECT_RSYNC:
      return matches_rsync (pattern, path, is_folder);
    default:
      return fnmatch (pattern->rule.glob, c3_last_name (path), 0) == 0;
    }
}

/* Whether the patterns, or else the types, take @path. Unknown where they say nothing. */
static C3Truth
judge_patterns (const C3Filter *self, const char *path, gboolean is_folder, gboolean by_type)
{
  const gboolean last_wins = self->dialect == C3_DIALECT_GREP || self->dialect == C3_DIALECT_RIPGREP;
  C3Truth taken = C3_TRUTH_UNKNOWN;
  gboolean wants_match = FALSE;
  gboolean is_first = TRUE;
  for (guint i = 0; i < self->patterns->len; i++)
    {
      const C3Pattern *pattern = &g_array_index (self->patterns, C3Pattern, i);
      if ((pattern->role >= C3_ROLE_TYPE) != by_type || !applies (self, pattern, is_folder))
        continue;
      wants_match |= pattern->includes && (is_first || self->dialect != C3_DIALECT_GREP);
      is_first = FALSE;
      if (!matches (self, pattern, path, is_folder))
        continue;
      taken = c3_truth (pattern->includes);
      if (self->dialect == C3_DIALECT_RSYNC || (!last_wins && !pattern->includes))
        return taken;
    }
  const gboolean is_open =
      self->dialect == C3_DIALECT_RSYNC || (is_folder && self->dialect != C3_DIALECT_GIT);
  return taken == C3_TRUTH_UNKNOWN && wants_match && !is_open ? C3_TRUTH_FALSE : taken;
}

gboolean
c3_filter_takes_path (const C3Filter *self, const char *path, gboolean is_folder)
{
  return judge_patterns (self, path, is_folder, FALSE) != C3_TRUTH_FALSE;
}

gboolean
c3_filter_skips_operand (const C3Filter *self, const char *path, gboolean is_folder)
{
  return self->dialect == C3_DIALECT_GREP && !c3_is_one_of (path, ". ./")
         && !c3_filter_takes_path (self, path, is_folder);
}

static C3Ignores *
new_ignores (C3Filter *self, const C3Entry *entry)
{
  static const char *const ripgrep_files[] = { ".rgignore", ".ignore", NULL };
  static const char *const ag_files[] = { ".ignore", NULL };
  static const char *const other_files[] = { ".gitignore", NULL };
  g_autofree char *top = g_strndup (entry->path, MAX (entry->relative - entry->path - 1, 1));
  C3IgnoreOptions options = { C3_IGNORE_AS_GIT, other_files, top };
  if (self->dialect == C3_DIALECT_RIPGREP)
    options = (C3IgnoreOptions){ C3_IGNORE_AS_RIPGREP, ripgrep_files };
  else if (self->dialect == C3_DIALECT_AG)
    options = (C3IgnoreOptions){ C3_IGNORE_AS_AG, ag_files, top, .confines_negations = TRUE };
  if ((self->flags & C3_FLAG_GIT_IGNORES) == 0)
    options.reader = C3_IGNORE_AS_NOBODY;
  if ((self->flags & C3_FLAG_OWN_IGNORES) == 0)
    options.own_files = NULL;
  if (self->git == NULL)
    self->git = c3_git_setup_new (self->place.shell);
  return c3_git_setup_new_ignores (self->git, &options);
}

/* Whether the ignore files take @entry. Rules that cannot be read may, even if it is hidden. */
static C3Truth
judge_ignores (C3Filter *self, const C3Entry *entry)
{
  if ((self->flags & (C3_FLAG_GIT_IGNORES | C3_FLAG_OWN_IGNORES)) == 0)
    return C3_TRUTH_UNKNOWN;
  if (self->ignores == NULL)
    self->ignores = new_ignores (self, entry);
  const C3IgnoreMatch match =
      c3_ignores_match (self->ignores, entry->path, entry->type == C3_FILE_FOLDER, entry->siblings);
  if (match == C3_IGNORE_UNKNOWN)
    c3_git_setup_note_guess (self->git, entry->path, NULL);
  return match == C3_IGNORE_UNMATCHED ? C3_TRUTH_UNKNOWN : c3_truth (match != C3_IGNORE_EXCLUDED);
}

const char *
c3_filter_shorten (const C3Filter *self, const char *path)
{
  if (self->dialect != C3_DIALECT_RIPGREP || !g_str_has_prefix (path, self->place.folder))
    return path;
  path += strlen (self->place.folder);
  return path + (*path == '/');
}

/* The order is ripgrep's: a glob decides at once, and a type or a "!" rule brings in a hidden file. */
static gboolean
takes_entry (C3Filter *self, const C3Entry *entry)
{
  const gboolean is_folder = entry->type == C3_FILE_FOLDER;
  g_autofree char *spelled = self->patterns->len > 0 && *self->top != '\0' && self->dialect != C3_DIALECT_GIT
                                 ? c3_path_join (self->top, entry->relative)
                                 : NULL;
  const char *path = spelled != NULL ? c3_filter_shorten (self, spelled) : entry->relative;
  const C3Truth by_pattern = *path != '\0' ? judge_patterns (self, path, is_folder, FALSE) : C3_TRUTH_UNKNOWN;
  if (by_pattern == C3_TRUTH_FALSE || entry->depth > self->max_depth)
    return FALSE;
  if (self->admits != NULL)
    return self->admits (entry, self->data);
  if (by_pattern == C3_TRUTH_TRUE)
    return TRUE;

  const C3Truth by_ignore = judge_ignores (self, entry);
  const C3Truth by_type = judge_patterns (self, path, is_folder, TRUE);
  if (by_ignore == C3_TRUTH_FALSE || by_type == C3_TRUTH_FALSE)
    return FALSE;
  return entry->name[0] != '.' || (self->flags & C3_FLAG_SKIPS_HIDDEN) == 0
         || (self->dialect == C3_DIALECT_RIPGREP && c3_truth_or (by_ignore, by_type) == C3_TRUTH_TRUE);
}

static gboolean
selects (const C3Entry *entry, gpointer data)
{
  C3Filter *self = data;
  if (!takes_entry (self, entry))
    return FALSE;
  g_string_assign (self->latest, entry->name);
  return TRUE;
}

C3TreeOptions
c3_filter_begin (C3Filter *self, const char *top)
{
  self->top = top;
  self->ignores = self->dialect == C3_DIALECT_RIPGREP ? self->ignores : NULL;
  return (C3TreeOptions){ selects, self, (self->flags & C3_FLAG_FOLLOWS_LINKS) != 0 };
}

typedef struct
{
  C3Filter *filter;
  const char *top;
  gboolean with_folders;
  C3Fields paths;
} Lister;

static C3WalkStep
list_entry (const C3Entry *entry, gpointer data)
{
  Lister *self = data;
  const C3ShellPlace *place = &self->filter->place;
  if (!takes_entry (self->filter, entry))
    return C3_WALK_PRUNE;
  if (entry->type == C3_FILE_REGULAR || self->with_folders
      || (entry->type == C3_FILE_LINK && self->filter->dialect == C3_DIALECT_GIT))
    c3_fields_add (place->shell, &self->paths, c3_place_join (place, self->top, entry->relative), NULL);
  return C3_WALK_CONTINUE;
}

C3Fields
c3_filter_list (C3Filter *self, const char *top, gboolean with_folders)
{
  Lister lister = { self, top, with_folders };
  const C3Walk walk = { .visit = list_entry,
                        .data = &lister,
                        .follow_links = c3_filter_begin (self, top).follow_links };
  g_autoptr (C3Names) names = c3_place_resolve (&self->place, *top != '\0' ? top : ".");
  if (names == NULL || names->type != C3_FILE_FOLDER || !c3_place_walk (&self->place, names->real, walk))
    return c3_fields_single (self->place.shell, C3_UNKNOWN);
  return lister.paths;
}
