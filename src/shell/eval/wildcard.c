/* Patterns as the shell and its tools read them: unlike a rule's glob, they heed case and leading dots. */
#include "shell/eval/expand.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define MAX_EXTENDED_GROUPS 2

static gboolean
opens_group (const char *at)
{
  return at[0] != '\0' && at[1] == '(' && strchr ("?*+@!", at[0]) != NULL;
}

/* Returns the first group, or NULL. Some groups can take fnmatch() exponential time. */
static const char *
find_groups (const char *pattern, gboolean *are_slow)
{
  guint n_groups = 0;
  const char *first = NULL;
  *are_slow = FALSE;
  for (const char *at = pattern; *at != '\0'; at += at[0] == '\\' && at[1] != '\0' ? 2 : 1)
    if (opens_group (at))
      {
        first = n_groups++ == 0 ? at : first;
        *are_slow |= *at == '*' || *at == '+' || n_groups > MAX_EXTENDED_GROUPS;
      }
  return first;
}

gboolean
c3_pattern_is_exact (const char *pattern)
{
  gboolean are_slow = FALSE;
  find_groups (pattern, &are_slow);
  return !are_slow;
}

gboolean
c3_pattern_matches (const char *pattern, const char *text, int flags)
{
  gboolean are_slow = FALSE;
  const char *first = find_groups (pattern, &are_slow);
  if (!are_slow)
    return fnmatch (pattern, text, flags | (first != NULL ? FNM_EXTMATCH : 0)) == 0;

  /* A star stands for the groups. It must take a leading dot if they may spell one. */
  const char *close = strrchr (first, ')');
  g_autofree char *wider =
      g_strdup_printf ("%.*s*%s", (int) (first - pattern), pattern, close != NULL ? close + 1 : "");
  const gboolean may_be_hidden = strstr (first, "(.") != NULL || strstr (first, "|.") != NULL
                                 || (strstr (first, ").") != NULL && *first != '+');
  return fnmatch (wider, text, may_be_hidden ? flags & ~FNM_PERIOD : flags) == 0;
}

gboolean
c3_pattern_has_wildcard (const char *pattern)
{
  gboolean has_bracket = FALSE;
  for (const char *at = pattern; *at != '\0'; at += at[0] == '\\' && at[1] != '\0' ? 2 : 1)
    {
      if (*at == '*' || *at == '?' || (*at == ']' && has_bracket) || opens_group (at))
        return TRUE;
      has_bracket |= *at == '[';
    }
  return FALSE;
}

const char *
c3_pattern_unescape (C3Shell *shell, const char *pattern)
{
  char *text = c3_arena_alloc (shell->arena, strlen (pattern) + 1);
  for (char *end = text; *pattern != '\0'; *end++ = *pattern++)
    pattern += pattern[0] == '\\' && pattern[1] != '\0';
  return text;
}

typedef struct
{
  const C3ShellPlace *place;
  int flags;
  const char *folder;
  gboolean is_last; /* Files count too. */
  C3Fields found;
} Matches;

static void
add_match (Matches *self, const char *name)
{
  c3_fields_add (self->place->shell, &self->found, c3_place_join (self->place, self->folder, name), NULL);
}

static C3WalkStep
add_descendant (const C3Entry *entry, gpointer data)
{
  Matches *self = data;
  if (entry->name[0] == '.' && (self->flags & FNM_PERIOD) != 0)
    return C3_WALK_PRUNE;
  if (self->is_last || entry->type == C3_FILE_FOLDER)
    add_match (self, entry->relative);
  return C3_WALK_CONTINUE;
}

static void
match_component (Matches *self, const char *component, gboolean must_exist)
{
  const C3ShellPlace *place = self->place;
  const char *listed = *self->folder != '\0' ? self->folder : ".";
  if (strcmp (component, "**") == 0)
    {
      /* As in zsh and with bash's globstar. It covers what a single star would give. */
      g_autoptr (C3Names) top = c3_place_resolve (place, listed);
      if (!self->is_last)
        add_match (self, "");
      if (top != NULL && top->type == C3_FILE_FOLDER)
        c3_place_walk (place, top->real, (C3Walk){ .visit = add_descendant, .data = self });
    }
  else if (c3_pattern_has_wildcard (component))
    {
      const C3Fields names = c3_place_list (place, listed);
      for (guint i = 0; i < names.n; i++)
        if (c3_pattern_matches (component, names.items[i].text, self->flags))
          add_match (self, names.items[i].text);
    }
  else
    {
      const char *name = c3_pattern_unescape (place->shell, component);
      if (!must_exist
          || c3_place_get_type (place, c3_place_join (place, self->folder, name)) != C3_FILE_MISSING)
        add_match (self, name);
    }
}

C3Fields
c3_expand_wildcards (const C3ShellPlace *place, const char *pattern, int flags)
{
  C3Shell *shell = place->shell;
  if (strlen (pattern) > C3_PATH_MAX_LENGTH)
    return c3_fields_single (shell,
                             c3_shell_give_up (shell, "a pattern is longer than the limit of 4,095 bytes"));

  const C3Fields components = c3_fields_split (shell, pattern, "/");
  C3Fields paths = c3_fields_single (shell, *pattern == '/' ? "/" : "");
  for (guint i = 0; i < components.n; i++)
    {
      Matches matches = { place, flags, .is_last = i + 1 == components.n };
      for (guint j = 0; j < paths.n && c3_shell_step (shell); j++)
        {
          matches.folder = paths.items[j].text;
          match_component (&matches, components.items[i].text, matches.is_last);
        }
      paths = matches.found;
    }

  if (g_str_has_suffix (pattern, "/"))
    {
      C3Fields folders = { 0 };
      for (guint i = 0; i < paths.n && c3_shell_step (shell); i++)
        if (c3_place_get_type (place, paths.items[i].text) == C3_FILE_FOLDER)
          c3_fields_add (shell, &folders, c3_arena_concat (shell->arena, paths.items[i].text, "/", ""), NULL);
      paths = folders;
    }
  c3_fields_sort (paths);
  return paths;
}
