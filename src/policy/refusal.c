#include "policy/refusal.h"

#include "base/path.h"
#include "base/text.h"

#include <string.h>

char *
c3_refusal_tag (C3Kind kind, const char *text)
{
  static const char *const tags[] = { "[c3-access:denied] ", "[c3-access:read_only] ",
                                      "[c3-access:confirm] " };
  GString *out = g_string_new (tags[kind]);
  c3_text_append_safe (out, text);
  return g_string_free (out, FALSE);
}

static void
append_path (GString *out, const C3RefusalFacts *facts, const char *before, const char *path)
{
  g_autofree char *spelling = c3_view_abbreviate (facts->view, path);
  g_string_append (g_string_append (out, before), spelling);
}

/* The open template of a file, among the names that the builtin spares. */
static char *
find_template (const C3RefusalFacts *facts)
{
  static const char *const endings[] = { ".example", ".sample", ".template", ".dist" };
  g_autofree char *name = g_path_get_basename (facts->matched);
  if (facts->rule->builtin == NULL || g_ascii_strncasecmp (name, ".env", 4) != 0)
    return NULL;

  g_autofree char *folder = g_path_get_dirname (facts->matched);
  const char *const stems[] = { name, ".env" };
  for (gsize i = 0; i < G_N_ELEMENTS (stems); i++)
    for (gsize j = 0; j < G_N_ELEMENTS (endings); j++)
      {
        g_autofree char *template = g_strconcat (folder, "/", stems[i], endings[j], NULL);
        if (g_file_test (template, G_FILE_TEST_IS_REGULAR) && !g_file_test (template, G_FILE_TEST_IS_SYMLINK))
          return g_steal_pointer (&template);
      }
  return NULL;
}

static void
append_way_forward (GString *out, const C3Decision *decision, const C3RefusalFacts *facts)
{
  g_autofree char *template = facts->within == NULL ? find_template (facts) : NULL;
  if (facts->within != NULL)
    g_string_append (out, " Name only the other files, or leave this one out.");
  else if (template != NULL)
    {
      append_path (out, facts, " The template ", template);
      g_string_append (out, " is open: use it, and ask the user to fill in real values.");
    }
  else if (decision->kind == C3_KIND_DENY)
    g_string_append (out, " Go on without it, or ask the user for what you need.");
  else
    g_string_append (out, " You can read it, and tell the user the change that you want.");

  if (facts->attestation != C3_ATTESTATION_VALID)
    g_string_append_printf (out, " The config lists this builtin as off, but it stays on. %s",
                            c3_attestation_explain (facts->attestation));
  /* A refused tree has a better way forward, and a suggestion may follow. */
  else if (facts->within == NULL && facts->rule->builtin != NULL && !facts->pinned
           && !facts->rule->builtin->configures_agent)
    {
      g_autofree char *glob = c3_text_shell_word (facts->rule->text);
      g_autofree char *path = c3_text_shell_word (facts->matched);
      g_string_append_printf (out, " Only the user can open it: c3 access builtin disable %s --only %s", glob,
                              path);
    }
}

char *
c3_refusal_for_rule (const C3Decision *decision, const C3RefusalFacts *facts)
{
  static const char *const states[] = { "protected", "read-only", "guarded" };
  const gboolean asks = decision->verdict == C3_VERDICT_ASK;

  g_autoptr (GString) out = g_string_new (asks ? "The user must approve before you " : "You may not ");
  g_string_append (out, c3_op_name (decision->op));
  append_path (out, facts, " ", facts->within != NULL ? facts->within : facts->subject);
  if (facts->within != NULL)
    append_path (out, facts, ": it holds ", facts->subject);
  if (strcmp (facts->matched, facts->subject) != 0)
    append_path (out, facts, facts->within != NULL ? ", another name for " : ": it is another name for ",
                 facts->matched);
  const gboolean is_direct = facts->within == NULL && strcmp (facts->matched, facts->subject) == 0;
  g_string_append_printf (out, "%s is %s by the %s rule '%s'.", is_direct ? ": it" : ", which",
                          states[decision->kind], c3_scope_name (decision->scope), decision->rule);

  g_string_append (out, " Do not work around this with another tool, path or command.");
  if (!asks)
    append_way_forward (out, decision, facts);
  return c3_refusal_tag (decision->kind, out->str);
}
