#include "shell/eval/fresh.h"

#include "shell/eval/scratch.h"

#include <string.h>

/* Beside C3Marks: the command has written this very file. */
#define OWN_FILE (1U << 8)

static guint
get_own_marks (const C3Shell *self, const char *path)
{
  return self->marks != NULL ? GPOINTER_TO_UINT (g_hash_table_lookup (self->marks, path)) : 0;
}

static void
add_marks (C3Shell *self, const char *path, guint marks)
{
  if (self->marks == NULL)
    self->marks = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_hash_table_insert (self->marks, g_strdup (path), GUINT_TO_POINTER (get_own_marks (self, path) | marks));
}

C3Marks
c3_shell_get_marks (const C3Shell *self, const char *path)
{
  if (self->marks == NULL)
    return 0;
  guint marks = 0;
  g_autofree char *folder = g_strdup (path);
  for (; *folder == '/'; *strrchr (folder, '/') = '\0')
    marks |= get_own_marks (self, folder);
  return marks & ~OWN_FILE;
}

C3Marks
c3_place_get_marks (const C3ShellPlace *self, const char *path)
{
  g_autoptr (C3Names) names = self->shell->marks != NULL ? c3_place_resolve (self, path) : NULL;
  return names != NULL ? c3_shell_get_marks (self->shell, names->real) : 0;
}

void
c3_place_mark (const C3ShellPlace *self, const char *path, C3Marks marks)
{
  C3Shell *shell = self->shell;
  if ((c3_place_get_marks (self, path) & C3_MARK_FRESH) == 0)
    return;
  g_autoptr (C3Names) names = c3_place_resolve (self, path);
  add_marks (shell, names->real, marks);
  /* What was allowed there may not be any longer. */
  g_clear_pointer (&shell->judged, g_hash_table_unref);
}

void
c3_shell_note_own_file (C3Shell *self, const char *path)
{
  if ((c3_shell_get_marks (self, path) & C3_MARK_FRESH) != 0)
    add_marks (self, path, OWN_FILE);
}

void
c3_shell_claim (C3Shell *self, const char *path)
{
  /* A name that starts unknown may be that of an old folder. A .git would hold for its neighbours too. */
  const char *name = c3_last_name (path);
  if (*name == *C3_UNKNOWN || g_ascii_strcasecmp (name, ".git") == 0
      || (c3_shell_get_marks (self, path) & C3_MARK_FRESH) != 0 || !c3_shell_is_scratch (self, path))
    return;
  /* A new folder inside a protected one is protected too. */
  g_autofree char *folder = g_path_get_dirname (path);
  g_autoptr (C3Names) neighbour = c3_view_resolve (self->view, folder, C3_UNKNOWN);
  g_autoptr (C3Decision) decision = c3_policy_decide_alone (self->policy, neighbour, C3_OP_CREATE);
  if (decision->verdict == C3_VERDICT_ALLOW)
    add_marks (self, path, C3_MARK_FRESH);
}

static gboolean
waives (const C3Rule *rule, const char *name, C3Op op, gpointer data)
{
  const C3Shell *self = data;
  /* An agent that starts in the folder would obey its settings. */
  if (rule->builtin == NULL || rule->builtin->configures_agent || !g_str_has_prefix (rule->text, "**/"))
    return FALSE;
  if (op == C3_OP_DELETE && strcmp (rule->text, C3_GIT_BUILTIN) == 0 && g_str_has_suffix (name, ".lock"))
    return TRUE;

  const C3Marks marks = c3_shell_get_marks (self, name);
  if ((marks & C3_MARK_FRESH) == 0)
    return FALSE;
  if (rule->kind != C3_KIND_DENY)
    return (marks & C3_MARK_BORROWED) == 0;
  /* A move counts as a delete, and would give a secret an open name. */
  const gboolean may_show = op == C3_OP_READ || (op == C3_OP_DELETE && !self->is_destroying);
  return !may_show || ((marks & C3_MARK_FILLED) == 0 && (get_own_marks (self, name) & OWN_FILE) != 0);
}

void
c3_shell_begin_exemptions (C3Shell *self)
{
  c3_policy_set_exemptions (self->policy, &(C3Exemptions){ .waives = waives, .data = self });
}

void
c3_shell_end_exemptions (C3Shell *self)
{
  c3_policy_set_exemptions (self->policy, NULL);
}
