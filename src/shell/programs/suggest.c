/* From deny rules to the globs that keep a search away from them, and from those to a command. */
#include "shell/programs/search.h"

#include "base/path.h"
#include "base/text.h"
#include "policy/glob/braces.h"

#include <fnmatch.h>
#include <string.h>

#define MAX_EXCLUSIONS 64

typedef struct
{
  C3Shell *shell;
  const char *top;
  GArray *exclusions;
  guint n_spellings; /* Made so far for stars inside names. */
  gboolean is_hopeless;
} Collector;

static void
add_exclusion (Collector *self, const C3Rule *rule, const char *glob, gboolean names_folder)
{
  g_autofree char *shortest = g_strdup (glob);
  for (char *slash; (slash = strrchr (shortest, '/')) != NULL && slash[1 + strspn (slash + 1, "*")] == '\0';)
    {
      *slash = '\0';
      names_folder = TRUE;
    }
  self->is_hopeless |= shortest[strspn (shortest, "*")] == '\0' || self->exclusions->len >= MAX_EXCLUSIONS;
  /* A builtin's plain name is that of a file. */
  const gboolean may_be_folder =
      rule->scope > C3_SCOPE_BUILTIN || strchr (c3_last_name (shortest), '*') != NULL;
  const C3Exclusion exclusion = { c3_arena_dup (self->shell->arena, shortest), !names_folder,
                                  names_folder || may_be_folder };
  g_array_append_val (self->exclusions, exclusion);
}

/* Drops the components of @glob that lead from @anchor to the top. */
static void
add_anchored (Collector *self, const C3Rule *rule, const char *anchor, const char *glob)
{
  const char *way = c3_path_below (anchor, self->top);
  const char *anchor_below = c3_path_below (self->top, anchor);
  if (way == NULL)
    {
      if (anchor_below != NULL)
        add_exclusion (self, rule, glob, FALSE);
      return;
    }

  const C3Fields names = c3_fields_split (self->shell, way, "/");
  for (guint i = 0; i < names.n && !g_str_has_prefix (glob, "**"); i++)
    {
      const gsize length = strcspn (glob, "/");
      g_autofree char *component = g_strndup (glob, length);
      if (length > 0 && fnmatch (component, names.items[i].text, FNM_CASEFOLD) != 0)
        return;
      glob += length + (glob[length] == '/');
    }
  add_exclusion (self, rule, g_str_has_prefix (glob, "**/") ? glob + 3 : glob, FALSE);
}

static void
add_rooted (Collector *self, const C3Rule *rule, const C3Root *root, const char *glob)
{
  const char *rest = glob;
  while (g_str_has_prefix (rest, "../"))
    rest += strlen ("../");
  g_autofree char *climb = g_strndup (glob, rest - glob);
  g_autofree char *anchor = g_canonicalize_filename (climb, root->path);
  add_anchored (self, rule, anchor, rest);
}

static void
add_glob (Collector *self, const C3Source *source, const C3Rule *rule, const char *glob)
{
  const gboolean floats = g_str_has_prefix (glob, "**/");
  if (glob[0] == '~' && glob[1] == '/')
    add_anchored (self, rule, c3_view_get_home (self->shell->view)->real, glob + 2);
  else if (floats || strchr (glob, '/') == NULL)
    add_exclusion (self, rule, glob + (floats ? 3 : 0), FALSE);
  else
    {
      const char *relative = glob + (glob[0] == '/' ? 1 : g_str_has_prefix (glob, "./") ? 2 : 0);
      if (glob[0] == '/')
        add_anchored (self, rule, "/", relative);
      if (source->root != NULL)
        {
          add_rooted (self, rule, source->root, relative);
          return;
        }
      /* It holds at each root: those below the top, and those above it. */
      add_exclusion (self, rule, relative, FALSE);
      for (const C3Root *root = c3_policy_find_root (self->shell->policy, self->top); root != NULL;
           root = root->parent)
        add_rooted (self, rule, root, relative);
    }
}

/* To a search tool, two stars cross folders only as a whole component. So where they stand inside a name of
 * @rest, the glob is spelt twice: ending in the same name, and in one further down. */
static void
add_spellings (Collector *self, const C3Source *source, const C3Rule *rule, const char *done,
               const char *rest)
{
  const char *stars = strstr (rest, "**");
  if (stars == NULL)
    {
      g_autofree char *glob = g_strconcat (done, rest, NULL);
      add_glob (self, source, rule, glob);
      return;
    }

  g_autofree char *before = g_strdup_printf ("%s%.*s", done, (int) (stars - rest), rest);
  const gboolean takes_slash = stars[2] == '/';
  const gboolean starts_name = before[0] == '\0' || g_str_has_suffix (before, "/");
  const char *const *spellings = stars[2] == '\0' ? (const char *const[]){ starts_name ? "**" : "*", NULL }
                                 : !takes_slash   ? (const char *const[]){ "*", "*/**/*", NULL }
                                 : starts_name    ? (const char *const[]){ "**/", NULL }
                                                  : (const char *const[]){ "", "*/**/", NULL };
  self->is_hopeless |= spellings[1] != NULL && ++self->n_spellings > MAX_EXCLUSIONS;
  for (; *spellings != NULL && !self->is_hopeless; spellings++)
    {
      g_autofree char *longer = g_strconcat (before, *spellings, NULL);
      add_spellings (self, source, rule, longer, stars + 2 + takes_slash);
    }
}

static void
add_alternative (Collector *self, const C3Source *source, const C3Rule *rule, char *glob)
{
  g_strdelimit (g_strstrip (glob), "\\", '/');
  if (g_str_has_suffix (glob, "/"))
    glob[strlen (glob) - 1] = '\0';
  if (strchr (glob, '/') != NULL)
    add_spellings (self, source, rule, "", glob);
  else
    add_glob (self, source, rule, glob);
}

GArray *
c3_list_exclusions (C3Shell *shell, const char *top, const char *folder)
{
  g_autoptr (GArray) exclusions = g_array_new (FALSE, FALSE, sizeof (C3Exclusion));
  Collector self = { shell, top, exclusions };
  g_autoptr (GArray) sources = c3_policy_list_sources (shell->policy, folder);
  for (guint i = 0; i < sources->len; i++)
    {
      const C3Source *source = &g_array_index (sources, C3Source, i);
      for (guint j = 0; j < source->config->rules->len && !self.is_hopeless; j++)
        {
          const C3Rule *rule = &g_array_index (source->config->rules, C3Rule, j);
          g_autoptr (GPtrArray) globs =
              rule->kind == C3_KIND_DENY ? c3_braces_expand (rule->text, NULL) : NULL;
          for (guint k = 0; globs != NULL && k < globs->len; k++)
            add_alternative (&self, source, rule, globs->pdata[k]);
        }
    }
  return self.is_hopeless ? NULL : g_steal_pointer (&exclusions);
}

const char *
c3_spell_as_glob (C3Shell *shell, const char *path)
{
  const gboolean is_text = g_utf8_validate (path, -1, NULL);
  GString *glob = g_string_new (NULL);
  for (const char *at = path; *at != '\0'; at = is_text ? g_utf8_next_char (at) : at + 1)
    if (g_ascii_isalnum (*at) || strchr ("./_-+@#", *at) != NULL)
      g_string_append_c (glob, *at);
    else if ((guchar) *at < 0x80)
      g_string_append_c (glob, '?');
    else if (is_text && g_unichar_isalnum (g_utf8_get_char (at)))
      g_string_append_unichar (glob, g_utf8_get_char (at));
    else if (!g_str_has_suffix (glob->str, "*"))
      g_string_append_c (glob, '*');
  return c3_arena_take (shell->arena, g_string_free (glob, FALSE));
}

/* Inside a script that is itself quoted, a backslash is the one kind of quoting that works in any. */
static void
append_options (GString *out, const char *option, C3Fields globs, gboolean is_nested)
{
  for (guint i = 0; i < globs.n; i++)
    {
      g_autofree char *quoted = c3_text_shell_word (globs.items[i].text);
      g_string_append (g_string_append_c (out, ' '), option);
      for (const char *at = globs.items[i].text; is_nested && *at != '\0'; at++)
        g_string_append_c (strchr ("*?[]!(),# ", *at) != NULL ? g_string_append_c (out, '\\') : out, *at);
      g_string_append (out, is_nested ? "" : quoted);
    }
}

typedef struct
{
  gsize offset;
  const C3Amendment *amendment;
} Insertion;

static int
compare_insertions (gconstpointer a, gconstpointer b)
{
  return (int) ((const Insertion *) a)->offset - (int) ((const Insertion *) b)->offset;
}

char *
c3_amend_command (const GPtrArray *amendments, const char *command)
{
  g_autoptr (GArray) insertions = g_array_new (FALSE, FALSE, sizeof (Insertion));
  for (guint i = 0; i < amendments->len; i++)
    {
      const C3Amendment *amendment = amendments->pdata[i];
      const char *source = amendment->after != NULL ? strstr (command, amendment->after->source) : NULL;
      if (source == NULL)
        return NULL;
      const Insertion insertion = { source - command + amendment->after->end, amendment };
      g_array_append_val (insertions, insertion);
    }
  g_array_sort (insertions, compare_insertions);

  GString *out = g_string_new (NULL);
  gsize copied = 0;
  for (guint i = 0; i < insertions->len; i++)
    {
      const Insertion *insertion = &g_array_index (insertions, Insertion, i);
      const C3Amendment *amendment = insertion->amendment;
      const gboolean is_nested = amendment->after->source != command;
      g_string_append_len (out, command + copied, (gssize) (insertion->offset - copied));
      copied = insertion->offset;
      const gboolean is_find = amendment->dialect == C3_DIALECT_NAMES;
      append_options (out,
                      is_find                                    ? "-not -name "
                      : amendment->dialect == C3_DIALECT_GREP    ? "--exclude="
                      : amendment->dialect == C3_DIALECT_RIPGREP ? "-g "
                      : amendment->dialect == C3_DIALECT_GIT     ? ""
                                                                 : "--ignore ",
                      amendment->globs, is_nested);
      append_options (out, is_find ? "-not -path " : "--exclude-dir=", amendment->folder_globs, is_nested);
    }
  return g_string_free (g_string_append (out, command + copied), FALSE);
}
