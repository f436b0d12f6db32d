#include "clients/hook/instructions.h"

#include "base/file.h"
#include "clients/hook/mentions.h"

#include <string.h>

/* Claude Code and Gemini CLI follow imports that deep. */
#define MAX_IMPORT_DEPTH 5
#define MAX_IMPORTED_SIZE C3_MIB

/* The files that clients load from each folder. */
static const char *const instruction_names[] = {
  "CLAUDE.md",
  "CLAUDE.local.md",
  "GEMINI.md",
  "QWEN.md",
  "QWEN.local.md",
  "AGENTS.md",
  "AGENTS.override.md",
  ".claude/CLAUDE.md",
  ".gemini/GEMINI.md",
  ".qwen/QWEN.md",
  ".github/copilot-instructions.md",
};

/* In lower case. */
static const char *const skill_patterns[] = {
  "*/skill.md", "*/.claude/commands/*.md", "*/.qwen/commands/*.md", "*opencode/command*/*.md", NULL,
};
static const char *const rule_patterns[] = {
  "*/.claude/*.md",         "*/.gemini/*.md",
  "*/.qwen/*.md",           "*/.copilot/*.md",
  "*/.opencode/*.md",       "*/.cursor/rules/*",
  "*.instructions.md",      "*/.github/agents/*.md",
  "*/.github/prompts/*.md", NULL,
};

static const char *const prose_patterns[] = { "*.md", "*.mdx", "*.markdown", "*.txt", "*.rst", NULL };

C3Decision *
c3_mention_judge (C3Policy *policy, const C3Names *names)
{
  if (names->problem != NULL || names->type == C3_FILE_MISSING || names->type == C3_FILE_FOLDER)
    return NULL;
  g_autoptr (C3Decision) decision = c3_policy_decide_alone (policy, names, C3_OP_READ);
  return decision->verdict != C3_VERDICT_ALLOW ? g_steal_pointer (&decision) : NULL;
}

typedef struct
{
  C3Policy *policy;
  GHashTable *depths;  /* Of each file that is loaded, by its resolved path. */
  C3Decision *refusal; /* The strictest. */
} Imports;

static void
clear_imports (Imports *self)
{
  g_hash_table_unref (self->depths);
  c3_decision_free (self->refusal);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Imports, clear_imports)

static void
follow (Imports *self, const char *folder, const char *mention, guint depth)
{
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (self->policy), folder, mention);
  const guint earlier = GPOINTER_TO_UINT (g_hash_table_lookup (self->depths, names->real));
  if (earlier != 0 && earlier <= depth)
    return;
  g_hash_table_insert (self->depths, g_strdup (names->real), GUINT_TO_POINTER (depth));
  C3Decision *refusal = c3_mention_judge (self->policy, names);
  if (refusal != NULL)
    c3_decision_keep_stricter (&self->refusal, refusal);
  g_autoptr (GString) text = refusal == NULL && depth <= MAX_IMPORT_DEPTH && names->type == C3_FILE_REGULAR
                                 ? c3_file_read (names->real, MAX_IMPORTED_SIZE, NULL)
                                 : NULL;
  g_autoptr (GHashTable) mentions = c3_mentions_list (text != NULL ? text->str : "");
  g_autofree char *own_folder = g_path_get_dirname (names->absolute);
  GHashTableIter iter;
  g_hash_table_iter_init (&iter, mentions);
  for (gpointer next; g_hash_table_iter_next (&iter, &next, NULL);)
    follow (self, own_folder, next, depth + 1);
}

C3Decision *
c3_import_judge (C3Policy *policy, const char *folder, const char *mention)
{
  g_auto (Imports) imports = { policy, g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) };
  follow (&imports, folder, mention, 1);
  return g_steal_pointer (&imports.refusal);
}

static gboolean
matches_any (const char *const *patterns, const char *file)
{
  g_autofree char *lower = g_ascii_strdown (file, -1);
  for (; *patterns != NULL; patterns++)
    if (g_pattern_match_simple (*patterns, lower))
      return TRUE;
  return FALSE;
}

gboolean
c3_is_skill_file (const char *file)
{
  return matches_any (skill_patterns, file);
}

gboolean
c3_may_be_instruction_file (const char *file)
{
  return matches_any (prose_patterns, file) || matches_any (rule_patterns, file);
}

gboolean
c3_is_instruction_file (C3Policy *policy, GHashTable *loaded, const char *file)
{
  if (c3_is_skill_file (file) || matches_any (rule_patterns, file))
    return TRUE;
  g_auto (Imports) imports = { policy, g_hash_table_ref (loaded) };
  g_autofree char *folder = g_strdup (file);
  for (char *slash; (slash = strrchr (folder, '/')) != NULL;)
    {
      *slash = '\0';
      const gboolean is_new = g_hash_table_add (loaded, g_strconcat (folder, "/.", NULL));
      for (gsize i = 0; i < G_N_ELEMENTS (instruction_names); i++)
        {
          g_autofree char *path = g_strconcat (folder, "/", instruction_names[i], NULL);
          if (g_ascii_strcasecmp (path, file) == 0)
            return TRUE;
          if (is_new)
            follow (&imports, "/", path, 1);
        }
    }
  return g_hash_table_contains (loaded, file);
}
