#include "git/config.h"

#include "base/error.h"
#include "base/file.h"
#include "base/i18n.h"
#include "base/path.h"
#include "base/text.h"
#include "git/pattern.h"

#include <fnmatch.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#define MAX_INCLUDE_DEPTH 10 /* As in git. */
/* For all files together. Each file and each setting costs more than its bytes, which bounds their number. */
#define BUDGET (32 * C3_MIB)
#define FILE_COST (32 * C3_KIB)
#define SETTING_COST 64
#define BRANCH_PREFIX "ref: refs/heads/"

typedef struct
{
  const char *key;
  const char *value;
} Setting;

struct C3GitConfig
{
  GArray *settings;
  GStringChunk *texts;
};

typedef enum
{
  PASS_SETTINGS,
  PASS_URLS,  /* What "hasconfig" asks about. It counts as true meanwhile. */
  PASS_FILES, /* Every condition counts as true. */
} Pass;

typedef struct
{
  const C3GitSource *source;
  const C3GitFolders *folders;
  Pass pass;
  GPtrArray *paths; /* For PASS_FILES, as are @set and @fault. */
  C3GitFileSet set;
  C3GitFault *fault;
  C3GitConfig *config;
  C3GitConfig *urls; /* Read on first use. */
  gsize spent;
  gboolean has_gap;
} Loader;

/* A file that is being read, or with a NULL @path the environment. */
typedef struct
{
  Loader *loader;
  const char *path;
  guint depth;
  gboolean is_conditional;
} Origin;

static C3GitConfig *load (Loader *self);
static void read_file (const Origin *origin);

static C3GitConfig *
new_config (void)
{
  C3GitConfig *self = g_new (C3GitConfig, 1);
  *self = (C3GitConfig){ g_array_new (FALSE, FALSE, sizeof (Setting)), g_string_chunk_new (C3_KIB) };
  return self;
}

void
c3_git_config_free (C3GitConfig *self)
{
  if (self == NULL)
    return;
  g_array_unref (self->settings);
  g_string_chunk_free (self->texts);
  g_free (self);
}

static gboolean
store (const char *key, const char *value, gpointer data)
{
  C3GitConfig *self = data;
  const Setting setting = { g_string_chunk_insert (self->texts, key),
                            value != NULL ? g_string_chunk_insert (self->texts, value) : NULL };
  g_array_append_val (self->settings, setting);
  return TRUE;
}

gboolean
c3_git_config_foreach (const C3GitConfig *self, C3GitSettingFunc found, gpointer data)
{
  for (guint i = 0; self != NULL && i < self->settings->len; i++)
    {
      const Setting *setting = &g_array_index (self->settings, Setting, i);
      if (!found (setting->key, setting->value, data))
        return FALSE;
    }
  return self != NULL;
}

C3GitAnswer
c3_git_config_get (const C3GitConfig *self, const char *key, const char **value)
{
  if (self == NULL)
    return C3_GIT_UNKNOWN;
  for (guint i = self->settings->len; i-- > 0;)
    if (strcmp (g_array_index (self->settings, Setting, i).key, key) == 0)
      {
        *value = g_array_index (self->settings, Setting, i).value;
        return C3_GIT_YES;
      }
  return C3_GIT_NO;
}

static C3GitAnswer
parse_boolean (const char *value)
{
  static const char *const words[][2] = { { "false", "true" }, { "no", "yes" }, { "off", "on" } };
  if (value == NULL || *value == '\0')
    return value == NULL ? C3_GIT_YES : C3_GIT_NO;
  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    for (gsize truth = 0; truth < 2; truth++)
      if (g_ascii_strcasecmp (value, words[i][truth]) == 0)
        return truth ? C3_GIT_YES : C3_GIT_NO;

  char *end = NULL;
  const gint64 number = g_ascii_strtoll (value, &end, 0);
  if (end == value || (*end != '\0' && (strchr ("kKmMgG", *end) == NULL || end[1] != '\0')))
    return C3_GIT_UNKNOWN;
  return number != 0 ? C3_GIT_YES : C3_GIT_NO;
}

C3GitAnswer
c3_git_config_get_boolean (const C3GitConfig *self, const char *key)
{
  const char *value = NULL;
  const C3GitAnswer is_set = c3_git_config_get (self, key, &value);
  return is_set == C3_GIT_YES ? parse_boolean (value) : is_set;
}

char *
c3_git_expand_path (const C3GitSource *source, const char *folder, const char *value)
{
  /* Only git knows where it is installed. */
  if (value == NULL || g_str_has_prefix (value, "%(prefix)/"))
    return NULL;
  if (*value != '~')
    return folder != NULL || *value == '/' ? c3_path_join (folder, value) : NULL;

  g_autofree char *user = g_strndup (value + 1, strcspn (value + 1, "/"));
  char buffer[4 * C3_KIB];
  struct passwd storage;
  struct passwd *entry = NULL;
  if (*user != '\0')
    getpwnam_r (user, &storage, buffer, sizeof buffer, &entry);
  const char *home = *user == '\0' ? source->home : entry != NULL ? entry->pw_dir : NULL;
  return home != NULL ? g_strconcat (home, value + 1 + strlen (user), NULL) : NULL;
}

char *
c3_git_name_xdg_file (const C3GitSource *source, const char *name)
{
  const char *folder = c3_git_get_variable (source, "XDG_CONFIG_HOME");
  return g_strconcat (folder != NULL && *folder != '\0' ? folder : "~/.config", "/git/", name, NULL);
}

/* A pattern that ends in a slash takes all that is below. */
static gboolean
matches_tree (const char *start, const char *pattern, const char *text, int flags)
{
  g_autofree char *joined = g_strconcat (start, pattern, NULL);
  g_autofree char *whole = g_strconcat (joined, g_str_has_suffix (joined, "/") ? "**" : "", NULL);
  return text != NULL && c3_git_pattern_matches (whole, text, flags);
}

static C3GitAnswer
is_in_git_folder (const Origin *origin, const char *pattern, int flags)
{
  const Loader *self = origin->loader;
  g_autofree char *expanded = *pattern == '~' ? c3_git_expand_path (self->source, NULL, pattern) : NULL;
  g_autoptr (GString) start = g_string_new (*pattern != '/' && expanded == NULL ? "**/" : "");
  if (g_str_has_prefix (pattern, "./"))
    {
      g_autofree char *file = origin->path != NULL ? realpath (origin->path, NULL) : NULL;
      if (file == NULL)
        return C3_GIT_UNKNOWN;
      g_string_truncate (start, 0);
      for (const char *at = file, *end = strrchr (file, '/'); at < end; at++)
        g_string_append_c (g_string_append (start, strchr ("*?[\\", *at) != NULL ? "\\" : ""), *at);
      pattern++;
    }
  pattern = expanded != NULL ? expanded : pattern;
  g_autofree char *real = realpath (self->folders->own, NULL);
  return matches_tree (start->str, pattern, real, flags)
                 || matches_tree (start->str, pattern, self->folders->own, flags)
             ? C3_GIT_YES
             : C3_GIT_NO;
}

static C3GitAnswer
is_on_branch (const Origin *origin, const char *pattern, int flags)
{
  g_autofree char *path = c3_path_join (origin->loader->folders->own, "HEAD");
  g_autoptr (GString) head = NULL;
  const C3GitAnswer exists = c3_git_read (origin->loader->source, path, &head, NULL);
  if (exists != C3_GIT_YES)
    return exists;
  if (!g_str_has_prefix (g_strchomp (head->str), BRANCH_PREFIX))
    return g_str_has_prefix (head->str, "ref:") ? C3_GIT_UNKNOWN : C3_GIT_NO;
  /* With a reftable, the file holds only this placeholder. */
  const char *branch = head->str + strlen (BRANCH_PREFIX);
  if (strcmp (branch, ".invalid") == 0)
    return C3_GIT_UNKNOWN;
  return matches_tree ("", pattern, branch, flags) ? C3_GIT_YES : C3_GIT_NO;
}

/* Whether @key is @section, a subsection and @name. The dots are part of those two. */
static gboolean
has_subsection (const char *key, const char *section, const char *name)
{
  return strncmp (key, section, strlen (section)) == 0 && g_str_has_suffix (key + strlen (section), name);
}

static C3GitAnswer
has_remote_url (const Origin *origin, const char *pattern, int flags)
{
  Loader *self = origin->loader;
  if (self->pass == PASS_URLS)
    return C3_GIT_YES;
  if (self->urls == NULL && (self->urls = load (&(Loader){ self->source, self->folders, PASS_URLS })) == NULL)
    return C3_GIT_UNKNOWN;
  for (guint i = 0; i < self->urls->settings->len; i++)
    {
      const char *url = g_array_index (self->urls->settings, Setting, i).value;
      if (url == NULL || (self->spent += SETTING_COST + strlen (pattern) + strlen (url)) > BUDGET)
        return C3_GIT_UNKNOWN;
      if (c3_git_pattern_matches (pattern, url, flags))
        return C3_GIT_YES;
    }
  return C3_GIT_NO;
}

static C3GitAnswer
judge_condition (const Origin *origin, const char *key)
{
  static const struct
  {
    const char *prefix;
    C3GitAnswer (*judge) (const Origin *origin, const char *pattern, int flags);
    int flags;
    gboolean needs_repository;
  } kinds[] = {
    { "includeif.gitdir:", is_in_git_folder, 0, TRUE },
    { "includeif.gitdir/i:", is_in_git_folder, FNM_CASEFOLD, TRUE },
    { "includeif.onbranch:", is_on_branch, 0, TRUE },
    { "includeif.hasconfig:remote.*.url:", has_remote_url, 0, FALSE },
  };
  if (origin->loader->pass == PASS_FILES)
    return C3_GIT_YES;
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (g_str_has_prefix (key, kinds[i].prefix)
        && (origin->loader->folders != NULL || !kinds[i].needs_repository))
      {
        const char *start = key + strlen (kinds[i].prefix);
        g_autofree char *pattern = g_strndup (start, strlen (start) - strlen (".path"));
        origin->loader->spent += C3_KIB;
        return kinds[i].judge (origin, pattern, kinds[i].flags);
      }
  return C3_GIT_NO;
}

/* A gap ends the reading, except that a list of files is as long as it can be. */
static gboolean
goes_on (Loader *self)
{
  self->has_gap |= self->spent > BUDGET;
  return !self->has_gap || (self->pass == PASS_FILES && self->spent <= BUDGET);
}

static gboolean
take_setting (const char *key, const char *value, gpointer data)
{
  const Origin *origin = data;
  Loader *self = origin->loader;
  /* So the budget ends well before the parser's limit on keys, which would pass for a mistake. */
  self->spent += SETTING_COST + 4 * strlen (key);
  if (self->pass == PASS_SETTINGS || (self->pass == PASS_URLS && has_subsection (key, "remote.", ".url")))
    {
      /* Git refuses a URL that itself depends on a condition. */
      self->has_gap |= self->pass == PASS_URLS && origin->is_conditional;
      store (key, value, self->config);
    }

  const gboolean is_conditional = has_subsection (key, "includeif.", ".path");
  const C3GitAnswer includes = is_conditional                      ? judge_condition (origin, key)
                               : strcmp (key, "include.path") == 0 ? C3_GIT_YES
                                                                   : C3_GIT_NO;
  self->has_gap |= includes == C3_GIT_UNKNOWN;
  if (includes == C3_GIT_YES)
    {
      g_autofree char *folder = origin->path != NULL ? g_path_get_dirname (origin->path) : NULL;
      g_autofree char *path = c3_git_expand_path (self->source, folder, value);
      read_file (&(Origin){ self, path, origin->depth + 1, origin->is_conditional || is_conditional });
    }
  return goes_on (self);
}

static void
note_fault (const Origin *origin, const char *cause)
{
  Loader *self = origin->loader;
  self->has_gap = TRUE;
  if (self->fault != NULL && self->fault->path == NULL)
    *self->fault = (C3GitFault){ g_strdup (origin->path), cause };
}

static void
read_file (const Origin *origin)
{
  Loader *self = origin->loader;
  self->spent += FILE_COST;
  self->has_gap |= origin->path == NULL;
  if (self->spent > BUDGET)
    note_fault (origin, N_ ("it is too large"));
  if (origin->path == NULL || !goes_on (self) || c3_texts_contain (self->paths, origin->path))
    return;
  if (self->paths != NULL && (self->set == C3_GIT_ALL_FILES || origin->depth > 0))
    g_ptr_array_add (self->paths, g_strdup (origin->path));

  g_autoptr (GString) text = NULL;
  g_autoptr (GError) error = NULL;
  if (c3_git_read (self->source, origin->path, &text, &error) == C3_GIT_NO)
    return;
  self->spent += text != NULL ? text->len : 0;
  /* The parser refuses a NUL, but git reads on after one in a comment or a value. */
  for (gsize i = 0; self->pass == PASS_FILES && text != NULL && i < text->len; i++)
    if (text->str[i] == '\0')
      text->str[i] = '\n';
  if (text != NULL && origin->depth > MAX_INCLUDE_DEPTH)
    note_fault (origin, N_ ("the includes are nested too deeply"));
  else if (text == NULL && !g_error_matches (error, C3_ERROR, C3_ERROR_LIMIT))
    note_fault (origin, N_ ("it cannot be read"));
  else if (text != NULL && !c3_git_config_parse (text, take_setting, (gpointer) origin))
    self->has_gap = TRUE;
  if (text == NULL || self->spent > BUDGET)
    note_fault (origin, N_ ("it is too large"));
}

/* A variable may be empty, for no file. */
static void
read_scope (Loader *self, const char *folder, const char *name)
{
  g_autofree char *path = c3_git_expand_path (self->source, folder, name);
  if (*name != '\0')
    read_file (&(Origin){ self, path });
}

static void
take_variable (Loader *self, const char *typed, const char *value)
{
  const char *first_dot = typed != NULL ? strchr (typed, '.') : NULL;
  self->has_gap |= first_dot == NULL;
  if (first_dot == NULL || !goes_on (self))
    return;
  g_autofree char *key = g_ascii_strdown (typed, -1);
  memcpy (key + (first_dot - typed), first_dot, strrchr (typed, '.') - first_dot);
  take_setting (key, value, &(Origin){ self });
}

static void
read_environment (Loader *self)
{
  const char *count_text = c3_git_get_variable (self->source, "GIT_CONFIG_COUNT");
  guint64 count = 0;
  self->has_gap |= count_text != NULL && *count_text != '\0'
                   && !g_ascii_string_to_unsigned (count_text, 10, 0, G_MAXUINT16, &count, NULL);
  for (guint i = 0; i < count; i++)
    {
      g_autofree char *key_name = g_strdup_printf ("GIT_CONFIG_KEY_%u", i);
      g_autofree char *value_name = g_strdup_printf ("GIT_CONFIG_VALUE_%u", i);
      const char *value = c3_git_get_variable (self->source, value_name);
      take_variable (self, value != NULL ? c3_git_get_variable (self->source, key_name) : NULL, value);
    }
}

/* `git -c` hands its settings to the programs that it starts as 'KEY'='VALUE', or 'KEY'= for no value. */
static void
read_parameters (Loader *self)
{
  const char *parameters = c3_git_get_variable (self->source, "GIT_CONFIG_PARAMETERS");
  if (parameters == NULL || *parameters == '\0')
    return;
  g_autoptr (GString) text = g_string_append_c (g_string_new (parameters), ' ');
  const gboolean is_ambiguous = strstr (text->str, "\\''= ") != NULL;
  g_string_replace (text, "'= ", "' ", 0);
  g_auto (GStrv) words = NULL;
  self->has_gap |= is_ambiguous || !g_shell_parse_argv (text->str, NULL, &words, NULL);
  for (guint i = 0; words != NULL && words[i] != NULL; i++)
    {
      g_auto (GStrv) parts = g_strsplit (words[i], "=", 2);
      take_variable (self, parts[0], parts[0] != NULL ? parts[1] : NULL);
    }
}

static C3GitAnswer
has_worktree_config (const Loader *self)
{
  const char *key = "extensions.worktreeconfig";
  const char *value = NULL;
  if (self->pass == PASS_FILES)
    return C3_GIT_YES;
  /* It counts only in the repository's own file, and is rare enough to read that again. */
  if (self->pass == PASS_SETTINGS && c3_git_config_get (self->config, key, &value) == C3_GIT_NO)
    return C3_GIT_NO;
  g_autoptr (C3GitConfig) format = c3_git_config_load_file (self->source, self->folders->common, "config");
  const C3GitAnswer has_format = c3_git_config_get (format, "core.repositoryformatversion", &value);
  return has_format == C3_GIT_YES ? c3_git_config_get_boolean (format, key) : has_format;
}

static C3GitConfig *
load (Loader *self)
{
  if (self->folders != NULL && self->folders->common == NULL)
    return NULL;
  g_autoptr (C3GitConfig) config = self->config = new_config ();
  const char *no_system = c3_git_get_variable (self->source, "GIT_CONFIG_NOSYSTEM");
  const char *system = c3_git_get_variable (self->source, "GIT_CONFIG_SYSTEM");
  const char *global = c3_git_get_variable (self->source, "GIT_CONFIG_GLOBAL");
  g_autofree char *xdg = c3_git_name_xdg_file (self->source, "config");

  const C3GitAnswer skips_system = no_system != NULL ? parse_boolean (no_system) : C3_GIT_NO;
  if (skips_system == C3_GIT_NO)
    read_scope (self, NULL, system != NULL ? system : "/etc/gitconfig");
  read_scope (self, NULL, global != NULL ? "" : xdg);
  read_scope (self, NULL, global != NULL ? global : "~/.gitconfig");
  if (self->folders != NULL)
    read_scope (self, self->folders->common, "config");
  const C3GitAnswer has_worktree = self->folders != NULL ? has_worktree_config (self) : C3_GIT_NO;
  if (has_worktree == C3_GIT_YES)
    read_scope (self, self->folders->own, "config.worktree");
  read_environment (self);
  read_parameters (self);

  c3_git_config_free (self->urls);
  const gboolean is_known =
      !self->has_gap && skips_system != C3_GIT_UNKNOWN && has_worktree != C3_GIT_UNKNOWN;
  return is_known ? g_steal_pointer (&config) : NULL;
}

C3GitConfig *
c3_git_config_load (const C3GitSource *source, const C3GitFolders *folders)
{
  return load (&(Loader){ source, folders, PASS_SETTINGS });
}

gboolean
c3_git_config_list_files (const C3GitSource *source, const C3GitFolders *folders, C3GitFileSet set,
                          GPtrArray *paths, C3GitFault *fault)
{
  g_autoptr (GPtrArray) found = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (C3GitConfig) config = load (&(Loader){ source, folders, PASS_FILES, found, set, fault });
  g_ptr_array_extend_and_steal (paths, g_steal_pointer (&found));
  return config != NULL;
}

C3GitConfig *
c3_git_config_load_file (const C3GitSource *source, const char *folder, const char *name)
{
  g_autofree char *path = c3_git_expand_path (source, folder, name);
  g_autoptr (C3GitConfig) self = new_config ();
  g_autoptr (GString) text = NULL;
  const C3GitAnswer exists = path != NULL ? c3_git_read (source, path, &text, NULL) : C3_GIT_UNKNOWN;
  const gboolean is_known = exists == C3_GIT_NO || (text != NULL && c3_git_config_parse (text, store, self));
  return is_known ? g_steal_pointer (&self) : NULL;
}
