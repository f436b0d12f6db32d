#include "shell/programs/search.h"

#include "base/path.h"

#include <string.h>

/* Each round of the walk finds one more file that the rules' own globs do not name, such as a hard link. */
#define MAX_ROUNDS 16

typedef struct
{
  C3Filter *filter;
  C3Filter *amended; /* With the exclusions so far. */
  const C3Word *after;
} Search;

C3Amendment *
c3_ensure_amendment (C3Shell *shell, const C3Word *after, C3Dialect dialect)
{
  if (shell->amendments == NULL)
    shell->amendments = g_ptr_array_new ();
  for (guint i = 0; i < shell->amendments->len; i++)
    if (((C3Amendment *) shell->amendments->pdata[i])->after == after)
      return shell->amendments->pdata[i];
  C3Amendment *amendment = C3_ARENA_NEW (shell->arena, C3Amendment);
  *amendment = (C3Amendment){ after, dialect };
  g_ptr_array_add (shell->amendments, amendment);
  return amendment;
}

/* Returns whether the filter lacked it. */
static gboolean
require_pattern (Search *self, C3Role role, const char *text, gboolean adds)
{
  C3Shell *shell = self->filter->place.shell;
  if (c3_filter_has (self->amended != NULL ? self->amended : self->filter, role, text))
    return FALSE;
  if (!adds)
    return TRUE;

  if (self->amended == NULL)
    {
      self->amended = memcpy (C3_ARENA_NEW (shell->arena, C3Filter), self->filter, sizeof (C3Filter));
      self->amended->patterns =
          c3_arena_own (shell->arena, g_array_copy (self->filter->patterns), (GDestroyNotify) g_array_unref);
    }
  c3_filter_add (self->amended, role, text);
  C3Amendment *amendment = c3_ensure_amendment (shell, self->after, self->filter->dialect);
  C3Fields *globs = role == C3_ROLE_EXCLUDE_FOLDER ? &amendment->folder_globs : &amendment->globs;
  for (guint i = 0; i < globs->n; i++)
    if (strcmp (globs->items[i].text, text) == 0)
      return TRUE;
  c3_fields_add (shell, globs, text, NULL);
  return TRUE;
}

/* Spells the exclusion as the tool takes it. */
static gboolean
require (Search *self, const C3Exclusion *exclusion, gboolean adds)
{
  C3Arena *arena = self->filter->place.shell->arena;
  const char *glob = exclusion->glob;
  const char *name = c3_last_name (glob);
  gboolean lacks = FALSE;
  switch (self->filter->dialect)
    {
    case C3_DIALECT_RIPGREP:
      return require_pattern (self, C3_ROLE_GLOB,
                              c3_arena_concat (arena, name == glob ? "!" : "!**/", glob, ""), adds);
    case C3_DIALECT_GIT:
      if (exclusion->files)
        lacks |= require_pattern (self, C3_ROLE_GLOB, c3_arena_concat (arena, ":(exclude,glob)**/", glob, ""),
                                  adds);
      if (exclusion->folders)
        lacks |= require_pattern (self, C3_ROLE_GLOB,
                                  c3_arena_concat (arena, ":(exclude,glob)**/", glob, "/**"), adds);
      return lacks;
    case C3_DIALECT_GREP:
      if (exclusion->files)
        lacks |= require_pattern (self, C3_ROLE_EXCLUDE, name, adds);
      if (exclusion->folders)
        lacks |= require_pattern (self, C3_ROLE_EXCLUDE_FOLDER, name, adds);
      return lacks;
    default:
      return require_pattern (self, C3_ROLE_EXCLUDE, name, adds);
    }
}

static gboolean
require_all (Search *self, const GArray *exclusions, gboolean adds)
{
  gboolean lacks = FALSE;
  for (guint i = 0; exclusions != NULL && i < exclusions->len; i++)
    lacks |= require (self, &g_array_index (exclusions, C3Exclusion, i), adds);
  return lacks;
}

static gboolean
exclude_name (Search *self, const char *name, gboolean is_folder)
{
  const char *glob = c3_spell_as_glob (self->filter->place.shell, name);
  return require (self, &(C3Exclusion){ glob, !is_folder, is_folder }, TRUE);
}

static C3Decision *
decide (C3Filter *filter, const char *top, const C3Names *names)
{
  const C3TreeOptions options = c3_filter_begin (filter, top);
  return c3_place_decide_tree (&filter->place, names, C3_OP_READ, &options);
}

static gboolean
is_refused_by_rule (const C3Decision *decision)
{
  return decision->verdict == C3_VERDICT_DENY && decision->cause == C3_CAUSE_RULE;
}

static void
exclude_what_remains (Search *self, const char *top, const C3Names *names)
{
  gboolean has_grown = TRUE;
  for (guint round = 0; round < MAX_ROUNDS && has_grown; round++)
    {
      C3Filter *filter = self->amended != NULL ? self->amended : self->filter;
      g_autoptr (C3Decision) decision = decide (filter, top, names);
      if (!is_refused_by_rule (decision))
        return;
      g_autofree char *folder = g_path_get_dirname (decision->file);
      g_autoptr (GArray) nested = c3_list_exclusions (filter->place.shell, names->real, folder);
      has_grown = require_all (self, nested, TRUE) || exclude_name (self, filter->latest->str, FALSE);
    }
}

/* Whether a file that a rule protects may lie below @top under a name that the rule's glob does not fit. */
static gboolean
may_rename (const C3Filter *filter, const C3Names *top)
{
  const char *way = *top->typed == '/' ? c3_path_below (top->absolute, filter->place.folder) : NULL;
  return (filter->flags & C3_FLAG_FOLLOWS_LINKS) != 0
         || (filter->dialect == C3_DIALECT_RIPGREP && way != NULL && *way != '\0');
}

static void
search_folder (Search *self, const char *top, const C3Names *names, gboolean is_one_of_many)
{
  const C3ShellPlace *place = &self->filter->place;
  C3Policy *policy = place->shell->policy;
  g_autoptr (GArray) exclusions = c3_list_exclusions (place->shell, names->real, names->real);
  self->amended = NULL;
  if (exclusions != NULL && !may_rename (self->filter, names) && !require_all (self, exclusions, FALSE))
    {
      c3_place_record (place, c3_policy_decide_alone (policy, names, C3_OP_READ));
      return;
    }

  C3Decision *decision = decide (self->filter, top, names);
  g_autoptr (C3Decision) own =
      is_refused_by_rule (decision) ? c3_policy_decide_alone (policy, names, C3_OP_READ) : NULL;
  if (own != NULL && is_refused_by_rule (own))
    {
      if (is_one_of_many)
        exclude_name (self, c3_last_name (names->absolute), TRUE);
    }
  else if (own != NULL || decision->cause == C3_CAUSE_UNKNOWN)
    {
      require_all (self, exclusions, TRUE);
      if (own != NULL)
        exclude_what_remains (self, top, names);
    }
  c3_place_record (place, decision);
}

void
c3_search (C3Filter *filter, C3Fields tops, const C3Word *after)
{
  C3Shell *shell = filter->place.shell;
  Search self = { filter, NULL, after };
  /* An option of grep can leave out one operand of several. */
  const gboolean may_exclude_operand = filter->dialect == C3_DIALECT_GREP && tops.n > 1;
  for (guint i = 0; i < tops.n && c3_shell_step (shell); i++)
    {
      const char *top = tops.items[i].text;
      g_autoptr (C3Names) names = strcmp (top, "-") != 0 ? c3_place_resolve (&filter->place, top) : NULL;
      const gboolean is_folder = names != NULL && names->type == C3_FILE_FOLDER;
      if (names == NULL || c3_filter_skips_operand (filter, top, is_folder))
        continue;

      const guint n_refusals = shell->n_refusals;
      if (!is_folder && names->type != C3_FILE_MISSING)
        c3_place_touch_names (&filter->place, names, C3_OP_READ);
      else if (!is_folder)
        c3_place_touch (&filter->place, top, C3_OP_READ);
      else if ((filter->flags & C3_FLAG_RECURSIVE) != 0)
        search_folder (&self, top, names, may_exclude_operand);
      if (!is_folder && shell->n_refusals > n_refusals && may_exclude_operand)
        exclude_name (&self, c3_last_name (top), FALSE);
    }
}
