/* From a list of patterns, some of them negated, to rules with exceptions. */
#include "cli/access/import.h"

#include "base/i18n.h"
#include "base/path.h"
#include "base/text.h"
#include "git/generated.h"

#include <fnmatch.h>
#include <string.h>

#define WILDCARDS "*?[\\"

typedef enum
{
  EFFECT_NONE,
  EFFECT_LEFT, /* It narrows a pattern that is left to a builtin. */
  EFFECT_EXCEPTION,
  EFFECT_OTHER, /* No `except` does the same. */
} Effect;

static gboolean
is_wild (const char *name)
{
  return strpbrk (name, WILDCARDS) != NULL;
}

static gboolean
may_overlap (const char *a, const char *b)
{
  if (!is_wild (a) || !is_wild (b))
    return fnmatch (a, b, FNM_CASEFOLD) == 0 || fnmatch (b, a, FNM_CASEFOLD) == 0;
  if (g_ascii_strncasecmp (a, b, MIN (strcspn (a, WILDCARDS), strcspn (b, WILDCARDS))) != 0)
    return FALSE;
  for (const char *x = a + strlen (a) - 1, *y = b + strlen (b) - 1;
       x >= a && y >= b && strchr ("*?]", *x) == NULL && strchr ("*?]", *y) == NULL; x--, y--)
    if (g_ascii_tolower (*x) != g_ascii_tolower (*y))
      return FALSE;
  return TRUE;
}

/* Whether no one path matches both. */
static gboolean
are_apart (const C3IgnoreRule *a, const C3IgnoreRule *b)
{
  if (!may_overlap (c3_last_name (a->glob), c3_last_name (b->glob)))
    return TRUE;
  g_auto (GStrv) x = g_strsplit (a->glob, "/", -1);
  g_auto (GStrv) y = g_strsplit (b->glob, "/", -1);
  for (guint i = 0; a->is_anchored && b->is_anchored && (x[i] != NULL || y[i] != NULL); i++)
    if (x[i] == NULL || y[i] == NULL || !may_overlap (x[i], y[i]))
      return TRUE;
    else if (strstr (x[i], "**") != NULL || strstr (y[i], "**") != NULL)
      break;
  return FALSE;
}

static C3IgnoreRule
simplify (C3IgnoreRule pattern)
{
  if (g_str_has_prefix (pattern.glob, "**/") && strchr (pattern.glob + 3, '/') == NULL)
    return (C3IgnoreRule){ pattern.glob + 3, pattern.is_negated, FALSE, pattern.only_folders };
  return pattern;
}

/* Such as "README.md" or "*.txt", which is taken to name no folder. */
static gboolean
names_file (const C3IgnoreRule *pattern)
{
  const char *name = c3_last_name (pattern->glob);
  const char *dot = strrchr (name, '.');
  return !pattern->only_folders && dot != NULL && dot > name && !is_wild (dot);
}

/* In git a negation takes back only what matched that very file or folder, where `except` opens all below it.
 * The two agree for a pattern of one depth, and for an ending such as "*.pem", which names no folders. */
static Effect
find_effect (const C3ClientRule *rule, const C3ClientRule *negation, char **except)
{
  C3IgnoreRule wide = simplify (rule->pattern);
  C3IgnoreRule narrow = simplify (negation->pattern);
  /* Two stars at the end close the folders below too, so only a file right inside can be taken back. */
  g_autofree char *shallow = g_strndup (wide.glob, strlen (wide.glob) - 1);
  if (g_str_has_suffix (wide.glob, "/**") && !wide.only_folders && names_file (&narrow))
    wide.glob = shallow;
  if (rule->is_final || rule->kind != negation->kind || are_apart (&wide, &narrow))
    return EFFECT_NONE;

  const char *name = c3_last_name (narrow.glob);
  const gboolean has_one_depth = wide.is_anchored && strstr (wide.glob, "**") == NULL;
  const gboolean is_ending = g_str_has_prefix (wide.glob, "*.") && !wide.is_anchored
                             && !is_wild (wide.glob + 1) && !wide.only_folders && !narrow.only_folders
                             && fnmatch (wide.glob, name, 0) == 0;
  if (strstr (narrow.glob, "**") != NULL || (narrow.only_folders && is_wild (name))
      || !(has_one_depth || is_ending))
    return EFFECT_OTHER;

  g_autofree char *beside =
      g_strdup_printf ("%.*s%s", (int) (c3_last_name (wide.glob) - wide.glob), wide.glob, name);
  if (has_one_depth && !narrow.is_anchored)
    narrow = (C3IgnoreRule){ beside, .is_anchored = TRUE };
  gboolean is_exact = TRUE;
  *except = c3_ignore_rule_translate (&narrow, negation->folder, C3_TRANSLATION_CLOSE, &is_exact);
  return is_exact ? EFFECT_EXCEPTION : EFFECT_OTHER;
}

static char *
translate (const C3ClientRule *self, gboolean *is_exact)
{
  /* A glob cannot ask for a folder, but for what it holds. */
  C3IgnoreRule pattern = self->pattern;
  g_autoptr (GString) text = g_string_new (pattern.glob);
  /* Two stars at a glob's end also match the name before them, which must not be a file's. */
  if (strcmp (c3_last_name (text->str), "**") == 0
      && (pattern.only_folders || g_str_has_suffix (text->str, "*/**")))
    g_string_truncate (text, text->len - 1);
  if (pattern.only_folders)
    g_string_append (g_string_prepend (text, pattern.is_anchored ? "" : "**/"), "/*");
  pattern = (C3IgnoreRule){ text->str, .is_anchored = pattern.is_anchored || pattern.only_folders };
  char *glob = c3_ignore_rule_translate (&pattern, self->folder, C3_TRANSLATION_CLOSE, is_exact);
  return self->is_in_home ? memmove (glob, glob + 2, strlen (glob + 2) + 1) : glob;
}

/* Whether a builtin covers each file of that name, and gives it a masked copy. */
static gboolean
is_left_to_builtin (const C3Import *self, const C3IgnoreRule *pattern)
{
  C3Policy *policy = c3_cli_get_policy (self->cli);
  const char *name = c3_last_name (pattern->glob);
  g_autofree char *start = g_strndup (name, strcspn (name, WILDCARDS));
  if (*start != '.' || pattern->only_folders)
    return FALSE;
  g_autofree char *path = c3_path_join (c3_policy_get_project (policy)->path, start);
  g_autoptr (C3Decision) decision = c3_policy_check (policy, path, C3_OP_READ);
  const C3Builtin *builtin = decision->verdict == C3_VERDICT_DENY ? decision->match.builtin : NULL;
  return builtin != NULL && builtin->format == C3_MASK_DOTENV && g_str_has_prefix (builtin->glob, "**/")
         && g_str_has_suffix (builtin->glob, "*");
}

static gboolean
names_build_folder (const C3ClientRule *self)
{
  const char *glob = self->pattern.glob + (g_str_has_prefix (self->pattern.glob, "**/") ? 3 : 0);
  g_autofree char *name = g_strndup (glob, strcspn (glob, "/"));
  const char *rest = glob + strlen (name);
  return self->kind == C3_KIND_DENY && rest[strspn (rest, "/*")] == '\0'
         && (strcmp (name, ".git") == 0 || c3_is_one_of (name, c3_list_generated_folders)
             || c3_is_one_of (name, c3_list_output_folders));
}

gboolean
c3_import_is_in_the_way (const C3Import *self, const C3ClientRule *rule)
{
  return !rule->pattern.is_negated
         && (names_build_folder (rule) || is_left_to_builtin (self, &rule->pattern));
}

gboolean
c3_import_can_express (const C3Import *self, const GArray *patterns, guint index, gboolean is_rough)
{
  const C3ClientRule *all = &g_array_index (patterns, C3ClientRule, 0);
  const C3ClientRule *rule = &all[index];
  gboolean is_exact = TRUE;
  g_free (translate (rule, &is_exact));
  for (guint i = index + 1; i < patterns->len && !rule->pattern.is_negated; i++)
    {
      g_autofree char *except = NULL;
      const C3IgnoreRule *later = &all[i].pattern;
      if (later->is_negated && !(is_rough && names_file (later) && !is_wild (c3_last_name (later->glob))))
        is_exact &= find_effect (rule, &all[i], &except) != EFFECT_OTHER;
    }
  return is_exact || rule->pattern.is_negated || is_left_to_builtin (self, &rule->pattern)
         || (self->spares_builds && names_build_folder (rule));
}

static const char *
explain (Effect effect)
{
  return effect == EFFECT_LEFT   ? _ ("a builtin already protects such files, and gives them masked copies")
         : effect == EFFECT_NONE ? _ ("the negation reopens nothing that an imported rule has closed")
                                 : _ ("no \"except\" has exactly the same effect, so some files that the "
                                      "negation names stay closed");
}

/* A glob that starts with a slash also starts at the project, where a client's absolute path does not. */
static void
keep_out_of_project (const C3Import *self, const char *glob, GPtrArray *exceptions)
{
  g_autofree char *top = g_strndup (glob, 1 + strcspn (glob + 1, "/"));
  if (!is_wild (top) && top[1] != '.'
      && c3_path_below (top, c3_policy_get_project (c3_cli_get_policy (self->cli))->path) == NULL)
    g_ptr_array_add (exceptions, g_strconcat (".", top, NULL));
}

/* Notes in @effects the greatest that each later negation has had. */
static void
add_pattern (C3Import *self, const char *file, const GArray *patterns, guint index, Effect *effects)
{
  const C3ClientRule *rule = &g_array_index (patterns, C3ClientRule, index);
  gboolean is_exact = TRUE;
  g_autofree char *glob = translate (rule, &is_exact);
  const gboolean is_left = is_left_to_builtin (self, &rule->pattern);
  const char *objection = is_left ? explain (EFFECT_LEFT)
                          : self->spares_builds && names_build_folder (rule)
                              ? _ ("builds need these folders inside `c3 run`")
                          : !is_exact ? _ ("c3's globs support neither this character class nor backslashes")
                                      : NULL;
  g_autoptr (GPtrArray) exceptions = g_ptr_array_new_with_free_func (g_free);
  for (guint i = index + 1; i < patterns->len && (objection == NULL || is_left); i++)
    {
      const C3ClientRule *later = &g_array_index (patterns, C3ClientRule, i);
      g_autofree char *except = NULL;
      const Effect effect = later->pattern.is_negated ? find_effect (rule, later, &except) : EFFECT_NONE;
      if (effect == EFFECT_EXCEPTION)
        g_ptr_array_add (exceptions, g_steal_pointer (&except));
      effects[i] = MAX (effects[i], is_left ? MIN (effect, EFFECT_LEFT) : effect);
    }
  if (objection != NULL)
    {
      c3_import_leave (self, file, rule->line, rule->written, objection);
      return;
    }

  if (names_build_folder (rule))
    {
      g_autofree char *word = c3_text_shell_word (glob);
      g_ptr_array_add (
          self->warnings,
          g_strdup_printf (_ ("With '%s' denied, builds and tests may fail inside `c3 run`. To take "
                              "the rule back, run `c3 access remove %s --kind deny`."),
                           glob, word));
    }
  if (*glob == '/')
    keep_out_of_project (self, glob, exceptions);
  c3_import_add_rule (self, rule->kind, glob, g_steal_pointer (&exceptions));
}

void
c3_import_add_patterns (C3Import *self, const char *file, const GArray *patterns)
{
  g_autofree Effect *effects = g_new0 (Effect, patterns->len);
  for (guint i = 0; i < patterns->len; i++)
    {
      const C3ClientRule *entry = &g_array_index (patterns, C3ClientRule, i);
      if (!entry->pattern.is_negated)
        add_pattern (self, file, patterns, i, effects);
      else if (effects[i] != EFFECT_EXCEPTION)
        c3_import_leave (self, file, entry->line, entry->written, explain (effects[i]));
    }
}
