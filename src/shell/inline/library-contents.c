/* A loop that edits a tree mostly writes only the files in which it finds something. So that it is not
 * refused for a read-only file that it would leave alone, the text of such a file is searched too. */
#include "shell/inline/library.h"

#include "shell/eval/regex.h"

#define MAX_SEARCHED_SIZE C3_MIB

C3Value *
c3_code_new_contents (const C3Machine *self, const C3Value *path)
{
  return path->is_listed && c3_value_is_known_text (path) ? c3_value_new (
             self->shell, C3_VALUE_UNKNOWN, c3_place_enter (&self->call->place, path->text).folder)
                                                          : self->unknown;
}

static gboolean
is_contents (const C3Value *value)
{
  return value->kind == C3_VALUE_UNKNOWN && value->text != NULL;
}

static GString *
read_if_read_only (const C3Machine *self, const char *path)
{
  g_autoptr (C3Names) names = c3_place_resolve (&self->call->place, path);
  g_autoptr (C3Decision) decision =
      names != NULL ? c3_policy_decide_alone (self->shell->policy, names, C3_OP_WRITE) : NULL;
  return decision != NULL && decision->verdict != C3_VERDICT_ALLOW
             ? c3_shell_read_file (self->shell, names->absolute, MAX_SEARCHED_SIZE)
             : NULL;
}

/* A regular expression is given every flag that could make it match. */
static gboolean
lacks (const C3Invocation *self, const C3Value *contents, const C3Value *pattern, gboolean is_regex)
{
  if ((pattern->kind != C3_VALUE_REGEX && pattern->kind != C3_VALUE_TEXT) || !c3_is_known (pattern->text))
    return FALSE;
  g_autoptr (GString) text = read_if_read_only (self->machine, contents->text);
  if (text == NULL || strcspn (text->str, "\r") < text->len)
    return FALSE;
  if (!is_regex && pattern->kind == C3_VALUE_TEXT)
    return strstr (text->str, pattern->text) == NULL;
  g_autoptr (GRegex) regex =
      c3_regex_new_perl (pattern->text, G_REGEX_MULTILINE | G_REGEX_DOTALL | G_REGEX_CASELESS);
  return c3_regex_test (self->machine->shell, regex, text->str) == C3_TRUTH_FALSE;
}

C3Value *
c3_code_use_contents (const C3Invocation *self)
{
  C3Shell *shell = self->machine->shell;
  /* The text leads, or else the pattern does, as in re.sub(PATTERN, NEW, TEXT) and REGEX.test(TEXT). */
  const gboolean leads = is_contents (argument (self, 0));
  C3Value *contents = argument (self, leads ? 0 : self->arguments->n - 1);
  const C3Value *other = argument (self, leads);
  if (!is_contents (contents)
      || (!leads && other->kind != C3_VALUE_REGEX && g_strcmp0 (self->owner, "re") != 0))
    return NULL;
  if (c3_is_one_of (self->name, "read decode toString"))
    return contents;
  if (strcmp (self->name, "==") == 0)
    return other == contents ? c3_value_new_truth (shell, C3_TRUTH_TRUE) : NULL;
  const gboolean replaces = c3_is_one_of (self->name, "replace replaceAll sub subn gsub");
  if ((!replaces && !c3_is_one_of (self->name, "(has) includes include? search test match? =~"))
      || !lacks (self, contents, other, !leads))
    return NULL;
  C3Value *none = c3_value_new_truth (shell, C3_TRUTH_FALSE);
  return strcmp (self->name, "subn") == 0 ? new_list (self->machine, contents, none)
         : replaces                       ? contents
                                          : none;
}
