#include "policy/refusal.h"

#include "base/json-writer.h"
#include "base/path.h"
#include "base/text.h"
#include "git/names.h"
#include "policy/template.h"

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
append_path (GString *out, const C3View *view, const char *before, const char *path)
{
  g_autofree char *spelling = c3_view_abbreviate (view, path);
  g_string_append (g_string_append (out, before), spelling);
}

char *
c3_refusal_spell_alternative (const C3Decision *decision, const char *cwd)
{
  static const char *const commands[][2] = {
    [C3_ALTERNATIVE_SHOW] = { "c3 secrets show ", "" },
    [C3_ALTERNATIVE_LIST] = { "c3 secrets list ", "" },
    [C3_ALTERNATIVE_RUN] = { "c3 secrets run --file ", " -- COMMAND" },
    [C3_ALTERNATIVE_SET] = { "c3 secrets set KEY=VALUE --file ", "" },
  };
  if (decision->alternative == C3_ALTERNATIVE_NONE)
    return NULL;
  const char *relative = c3_path_below (cwd, decision->match.subject);
  g_autofree char *word =
      c3_text_shell_word (relative != NULL && *relative != '-' ? relative : decision->match.subject);
  /* With an escape in it, the name would be another file's. A backtick would end the quotation. */
  g_autofree char *safe = c3_text_safe (word);
  return strcmp (safe, word) == 0 && strchr (word, '`') == NULL ? g_strconcat (
             commands[decision->alternative][0], word, commands[decision->alternative][1], NULL)
                                                                : NULL;
}

static char *
word_alternative (const C3Decision *decision, const char *cwd)
{
  static const char *const results[] = {
    [C3_ALTERNATIVE_SHOW] = "prints its masked copy",
    [C3_ALTERNATIVE_LIST] = "lists its keys, and says which are set",
    [C3_ALTERNATIVE_RUN] = ("gives COMMAND the values as variables, and redacts what it prints. "
                            "COMMAND must not read the file itself"),
    [C3_ALTERNATIVE_SET] = "adds or changes one key, once the user approves",
  };
  g_autofree char *command = c3_refusal_spell_alternative (decision, cwd);
  return command != NULL
             ? g_strdup_printf ("You may use `%s`, which %s.", command, results[decision->alternative])
             : NULL;
}

static void
append_way_forward (GString *out, const C3Decision *decision, const C3View *view)
{
  const C3Match *match = &decision->match;
  g_autofree char *template =
      match->within == NULL && match->builtin != NULL ? c3_template_find (match->name) : NULL;
  g_autofree char *alternative = word_alternative (decision, c3_view_get_cwd (view)->absolute);
  if (alternative != NULL)
    g_string_append (g_string_append_c (out, ' '), alternative);
  if (match->within != NULL)
    g_string_append (out, " Name only the other files, or leave the protected file out.");
  else if (template != NULL)
    {
      append_path (out, view, " The template ", template);
      g_string_append (out, " is not protected: use it, and ask the user to fill in real values.");
    }
  else if (alternative == NULL)
    g_string_append (out, decision->kind == C3_KIND_DENY
                              ? " Go on without the file, or ask the user for what you need."
                              : " You can read the file, and tell the user which change you want.");

  if (match->attestation != C3_ATTESTATION_VALID)
    g_string_append_printf (out, " The config lists this builtin as off, but it stays on. %s",
                            c3_attestation_explain (match->attestation));
  /* A refused tree has a better way forward, and a suggestion may follow. */
  else if (match->within == NULL && decision->remedy.kind == C3_REMEDY_DISABLE_BUILTIN
           && match->builtin != NULL && !match->builtin->configures_agent)
    {
      g_autofree char *glob = c3_text_shell_word (decision->rule);
      g_autofree char *path =
          c3_text_shell_word (decision->remedy.argument != NULL ? decision->remedy.argument : match->name);
      g_string_append_printf (
          out, " Only the user can lift this rule for the file: c3 access builtin disable %s --only %s", glob,
          path);
    }
}

static char *
word_rule (const C3Decision *decision, const C3View *view)
{
  const C3Match *match = &decision->match;
  static const char *const states[] = { "protected", "read-only", "guarded" };
  const gboolean asks = decision->kind == C3_KIND_CONFIRM;

  g_autoptr (GString) out = g_string_new (asks ? "The user must approve before you " : "You may not ");
  g_string_append (out, c3_op_name (decision->op));
  g_autofree char *name = c3_view_abbreviate (view, match->within != NULL ? match->within : match->subject);
  /* A lone dot would read as punctuation. */
  g_string_append_printf (out, " %s", strcmp (name, ".") == 0 ? "the whole working directory" : name);
  if (match->within != NULL)
    append_path (out, view, ": it holds ", match->subject);
  if (strcmp (match->name, match->subject) != 0 && c3_git_name_parse (match->name).part == C3_GIT_CONFIG
      && !g_str_has_suffix (match->subject, "/config"))
    append_path (out, view, match->within != NULL ? ", a part of " : ": git reads it as a part of ",
                 match->name);
  else if (strcmp (match->name, match->subject) != 0)
    append_path (out, view, match->within != NULL ? ", another name for " : ": it is another name for ",
                 match->name);
  const gboolean is_direct = match->within == NULL && strcmp (match->name, match->subject) == 0;
  g_string_append_printf (out, "%s is %s by the %s rule '%s'", is_direct ? ": it" : ", which",
                          states[decision->kind], c3_scope_name (decision->scope), decision->rule);
  if (match->guards_source)
    append_path (out, view, ", because c3 takes rules from it for ", match->extended_by);
  else if (match->extended_by != NULL)
    append_path (out, view, " in ", match->file);
  if (match->line != 0)
    g_string_append_printf (out, ", line %u", match->line);

  g_string_append (out, ". Do not work around this with another tool, path or command.");
  if (!asks)
    append_way_forward (out, decision, view);
  return c3_refusal_tag (decision->kind, out->str);
}

static char *
word_host (const C3Decision *decision)
{
  g_autofree char *host = c3_text_shell_word (decision->remedy.argument);
  g_autofree char *text = g_strdup_printf ("This sandbox may not reach %s. Do not work around this. The user "
                                           "can allow it with `c3 run --host %s`.",
                                           decision->endpoint, host);
  return c3_refusal_tag (C3_KIND_DENY, text);
}

/* What the model should do next. */
static char *
word_approval (const C3Approval *approval)
{
  switch (approval->state)
    {
    case C3_APPROVAL_PENDING:
      return g_strdup_printf (
          "This is request %s. Ask the user to run `c3 requests approve %s` in a terminal of their own, then "
          "repeat exactly the same call. You may not approve it yourself.",
          approval->request, approval->request);
    case C3_APPROVAL_DENIED:
      return g_strdup_printf ("The user has denied this (request %s). Go on without it.", approval->request);
    case C3_APPROVAL_UNFILED:
      return g_strdup_printf ("c3 could not file a request for approval. Show the user: %s",
                              approval->failure);
    default:
      return g_strdup (
          "c3 cannot ask the user for approval from here, so ask the user to do this step for you.");
    }
}

char *
c3_refusal_word (const C3Decision *decision, const C3View *view)
{
  if (decision->verdict == C3_VERDICT_ALLOW)
    return NULL;
  g_autofree char *start =
      decision->finding != NULL                                       ? g_strdup (decision->finding)
      : decision->rule != NULL && decision->cause != C3_CAUSE_SANDBOX ? word_rule (decision, view)
      : decision->cause == C3_CAUSE_NETWORK
          ? word_host (decision)
          : c3_refusal_tag (C3_KIND_DENY, "That is outside this sandbox. Do not work around this.");
  GString *out = g_string_new (start);
  if (decision->advice != NULL)
    g_string_append (g_string_append_c (out, ' '), decision->advice);
  g_autofree char *next_step =
      decision->cause == C3_CAUSE_APPROVAL ? word_approval (&decision->approval) : NULL;
  if (next_step != NULL)
    c3_text_append_safe (g_string_append_c (out, ' '), next_step);
  return g_string_free (out, FALSE);
}

void
c3_decision_add_to_json (const C3Decision *decision, const C3View *view, GString *out)
{
  g_autofree char *reason = c3_refusal_word (decision, view);
  c3_json_add_string (out, "verdict", c3_verdict_name (decision->verdict));
  c3_json_add_string (out, "op", c3_decision_get_action (decision));
  c3_json_add_string (out, "path", decision->path);
  c3_json_add_string (out, "rule", decision->rule);
  c3_json_add_string (out, "scope", c3_decision_get_scope (decision));
  c3_json_add_string (out, "reason", reason);
  if (decision->rule != NULL && decision->match.extended_by != NULL)
    c3_json_add_string (out, "from", decision->match.file);
  if (decision->effect == C3_EFFECT_MASK)
    c3_json_add_boolean (out, "masked", TRUE);
}
