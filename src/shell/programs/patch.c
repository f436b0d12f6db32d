#include "shell/programs/patch.h"

#include "base/json.h"

#include <stdlib.h>
#include <string.h>

static const char *
next_line (const char *line)
{
  const char *end = strchr (line, '\n');
  return end != NULL ? end + 1 : NULL;
}

static const char *
skip_space (const char *at)
{
  while (*at != '\n' && g_unichar_isspace (g_utf8_get_char_validated (at, -1)))
    at = g_utf8_next_char (at);
  return at;
}

gboolean
c3_patch_has_begin_line (const char *text)
{
  for (const char *line = text; line != NULL; line = next_line (line))
    if (g_str_has_prefix (skip_space (line), "*** Begin Patch"))
      return TRUE;
  return FALSE;
}

/* The trimmed rest of @line if it starts with @header, else NULL. */
static char *
read_header (const char *line, const char *header)
{
  if (strncmp (line, header, strlen (header)) != 0)
    return NULL;
  const char *start = skip_space (line + strlen (header));
  char *name = g_strndup (start, strcspn (start, "\n"));
  char *end = name;
  for (const char *at = name; *(at = skip_space (at)) != '\0'; at++)
    end = name + (at - name) + 1;
  *end = '\0';
  return name;
}

static void
touch_named (const C3ShellPlace *place, const char *name, C3Op op)
{
  if (c3_json_string_has_nul (name))
    c3_shell_record (place->shell, c3_decision_new_finding (C3_VERDICT_DENY, C3_CAUSE_INPUT,
                                                            "A file name in this patch holds a NUL."));
  else
    c3_place_touch (place, name, op);
}

void
c3_follow_agent_patch (const C3ShellPlace *place, const char *patch)
{
  g_autofree char *updated = NULL;
  c3_shell_rely_on (place->shell, patch);
  for (const char *line = patch; line != NULL && !place->shell->is_stopped; line = next_line (line))
    {
      const char *start = skip_space (line);
      if (*start != '*')
        continue;
      g_autofree char *added = read_header (start, "*** Add File:");
      g_autofree char *deleted = read_header (start, "*** Delete File:");
      g_autofree char *moved = read_header (start, "*** Move to:");
      char *changed = read_header (start, "*** Update File:");
      if (added != NULL)
        touch_named (place, added, C3_OP_WRITE);
      if (deleted != NULL)
        touch_named (place, deleted, C3_OP_DELETE);
      if (moved != NULL && updated != NULL)
        touch_named (place, updated, C3_OP_DELETE);
      if (moved != NULL)
        touch_named (place, moved, C3_OP_WRITE);
      if (changed != NULL)
        {
          touch_named (place, changed, C3_OP_WRITE);
          g_free (updated);
          updated = changed;
        }
    }
}

static void
touch_stripped (const C3ShellPlace *place, const char *field, int strip)
{
  g_autofree char *quoted = *field == '"' ? g_strndup (field + 1, strcspn (field + 1, "\"")) : NULL;
  g_autofree char *path = quoted != NULL ? g_strcompress (quoted) : g_strndup (field, strcspn (field, "\t"));
  const char *name = strip < 0 ? c3_last_name (path) : path;
  if (strcmp (path, "/dev/null") == 0)
    return;
  if (quoted != NULL && c3_is_known (quoted))
    c3_shell_note_text (place->shell, path);
  for (const char *slash; strip-- > 0 && (slash = strchr (name, '/')) != NULL;)
    name = slash + 1;
  c3_place_touch (place, name, C3_OP_WRITE);
  /* Without -p, GNU patch also tries the name as it stands. */
  if (name != path && c3_place_get_type (place, path) == C3_FILE_REGULAR)
    c3_place_touch (place, path, C3_OP_WRITE);
}

void
c3_follow_diff (const C3ShellPlace *place, const char *diff, int strip)
{
  static const char unstripped[][14] = { "rename from ", "rename to ", "copy to " };
  c3_shell_rely_on (place->shell, diff);
  for (const char *line = diff; line != NULL && !place->shell->is_stopped; line = next_line (line))
    {
      const char *next = next_line (line);
      /* A header comes in a pair, which tells it from a removed line that starts with two dashes. */
      const gboolean is_unified =
          next != NULL && strncmp (line, "--- ", 4) == 0 && strncmp (next, "+++ ", 4) == 0;
      const gboolean is_context =
          next != NULL && strncmp (line, "*** ", 4) == 0 && strncmp (next, "--- ", 4) == 0;
      for (int i = 0; i < 2 && (is_unified || is_context); i++)
        {
          g_autofree char *field = read_header ((i == 0 ? line : next) + 4, "");
          touch_stripped (place, field, strip);
        }

      g_autofree char *pair = read_header (line, "diff --git ");
      if (pair != NULL && strstr (pair, " b/") != NULL)
        touch_stripped (place, strstr (pair, " b/") + 1, 1);
      for (gsize i = 0; i < G_N_ELEMENTS (unstripped); i++)
        {
          g_autofree char *field = read_header (line, unstripped[i]);
          if (field != NULL)
            touch_stripped (place, field, 0);
        }
      /* GNU patch takes this name where the headers give none. */
      g_autofree char *indexed = read_header (line, "Index: ");
      if (indexed != NULL)
        touch_stripped (place, indexed, strip);
      g_autofree char *copied = read_header (line, "copy from ");
      if (copied != NULL)
        c3_place_touch (place, copied, C3_OP_READ);
    }
}
