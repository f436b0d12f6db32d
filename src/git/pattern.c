#include "git/pattern.h"

#include "base/path.h"

#include <fnmatch.h>
#include <string.h>

static const char *
next_component (const char *at)
{
  const char *slash = strchr (at, '/');
  return slash != NULL ? slash + 1 : NULL;
}

static gboolean
components_match (const char *pattern, const char *path, int flags)
{
  g_autofree char *one_pattern = g_strndup (pattern, strcspn (pattern, "/"));
  g_autofree char *one_name = g_strndup (path, strcspn (path, "/"));
  return fnmatch (one_pattern, one_name, flags) == 0;
}

static gboolean
is_globstar (const char *pattern)
{
  const gsize n_stars = strspn (pattern, "*");
  return n_stars >= 2 && (pattern[n_stars] == '/' || pattern[n_stars] == '\0');
}

gboolean
c3_git_pattern_matches (const char *pattern, const char *path, int flags)
{
  if (strstr (pattern, "**") == NULL)
    return fnmatch (pattern, path, flags | FNM_PATHNAME) == 0;

  /* Only the latest globstar is ever retried, which bounds the time. */
  const char *retry_pattern = NULL;
  const char *retry_path = NULL;
  while (path != NULL)
    if (pattern != NULL && is_globstar (pattern))
      {
        if ((retry_pattern = pattern = next_component (pattern)) == NULL)
          return TRUE;
        retry_path = path;
      }
    else if (pattern != NULL && components_match (pattern, path, flags))
      {
        pattern = next_component (pattern);
        path = next_component (path);
      }
    else if (retry_path != NULL)
      {
        pattern = retry_pattern;
        path = retry_path = next_component (retry_path);
      }
    else
      return FALSE;
  return pattern == NULL;
}

gboolean
c3_git_pattern_has_open_bracket (const char *glob)
{
  for (const char *at = glob; *at != '\0'; at += at[0] == '\\' && at[1] != '\0' ? 2 : 1)
    if (*at == '[')
      {
        at += 1 + (at[1] == '!' || at[1] == '^');
        if (*at == '\0' || (at = strchr (at + 1, ']')) == NULL)
          return TRUE;
      }
  return FALSE;
}

C3IgnoreRule
c3_ignore_rule_parse (char *line)
{
  C3IgnoreRule rule = { .is_negated = *line == '!' };
  line += rule.is_negated;
  /* Spaces at the end count only after a backslash. */
  char *end = line;
  for (char *at = line; *at != '\0'; at++)
    if (*at != ' ')
      end = (at += at[0] == '\\' && at[1] != '\0') + 1;
  rule.only_folders = end > line && end[-1] == '/';
  end[-rule.only_folders] = '\0';
  rule.is_anchored = strchr (line, '/') != NULL;
  rule.glob = line + (*line == '/');
  return rule;
}

gboolean
c3_ignore_rule_matches (const C3IgnoreRule *self, const char *relative, gboolean is_folder, int flags)
{
  if (self->only_folders && !is_folder)
    return FALSE;
  return c3_git_pattern_matches (self->glob, self->is_anchored ? relative : c3_last_name (relative), flags);
}
