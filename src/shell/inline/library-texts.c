/* What the languages do with texts, and their tests of them. */
#include "shell/inline/library.h"

#include "shell/eval/regex.h"

#include <fnmatch.h>

static void
append (GString *out, const char *text)
{
  if (out->len <= C3_MAX_BUILT_LENGTH)
    g_string_append_len (out, text, (gssize) strnlen (text, C3_MAX_BUILT_LENGTH + 1));
}

/* Takes @text. */
static C3Value *
finish (const C3Invocation *self, GString *text)
{
  C3Shell *shell = self->machine->shell;
  if (text->len > C3_MAX_BUILT_LENGTH)
    g_string_assign (text, c3_shell_give_up (shell, C3_LIMIT_OF_TEXTS));
  C3Value *value = new_text (self->machine, c3_arena_take (shell->arena, g_string_free (text, FALSE)));
  value->is_listed = c3_code_builds_listed (self, value->text);
  return value;
}

static C3Value *
answer (const C3Invocation *self, C3Truth truth)
{
  return truth != C3_TRUTH_UNKNOWN ? c3_value_new_truth (self->machine->shell, truth) : NULL;
}

static gboolean
is_short_text (const C3Value *value)
{
  return value->kind == C3_VALUE_TEXT && strnlen (value->text, C3_MAX_BUILT_LENGTH) < C3_MAX_BUILT_LENGTH
         && c3_is_known (value->text);
}

C3Value *
c3_code_add (const C3Invocation *self)
{
  C3Machine *machine = self->machine;
  if (argument (self, 0)->is_path && speaks (machine, C3_RUBY) && *self->name == '+')
    return c3_code_invoke ((C3Invocation){ machine, NULL, "/", FALSE, self->arguments });
  if (*self->name != '.'
      && (argument (self, 0)->kind == C3_VALUE_LIST || argument (self, 1)->kind == C3_VALUE_LIST))
    {
      C3Value *list = new_list (machine, NULL, NULL);
      for (guint i = 0; i < self->arguments->n; i++)
        c3_value_extend (machine->shell, list, argument (self, i));
      return list;
    }
  if (argument (self, 0)->kind != C3_VALUE_TEXT && argument (self, 1)->kind != C3_VALUE_TEXT)
    return NULL;
  GString *text = g_string_new (NULL);
  for (guint i = 0; i < self->arguments->n; i++)
    append (text, c3_value_text (argument (self, i)));
  return finish (self, text);
}

static C3Truth
compare (char kind, const C3Value *subject, const C3Value *part)
{
  if (kind == '=')
    return c3_value_equals (subject, part);
  if (!is_short_text (subject) || !is_short_text (part))
    return C3_TRUTH_UNKNOWN;
  return c3_truth (kind == '^' ? g_str_has_prefix (subject->text, part->text)
                               : g_str_has_suffix (subject->text, part->text));
}

static C3Truth
compare_any (char kind, const C3Value *subject, const C3Value *parts)
{
  C3Truth any = C3_TRUTH_FALSE;
  for (guint i = 0; i < parts->n && any != C3_TRUTH_TRUE; i++)
    any = c3_truth_or (any, compare (kind, subject, parts->items[i]));
  return any == C3_TRUTH_TRUE && parts->is_vague ? C3_TRUTH_UNKNOWN : any;
}

/* The start or the end may be one of several. */
C3Value *
c3_code_compare (const C3Invocation *self)
{
  const C3Value *part = argument (self, 1);
  if (*self->detail == '=')
    return answer (self, c3_value_equals (argument (self, 0), part));
  return answer (self, compare_any (*self->detail, argument (self, 0),
                                    part->kind == C3_VALUE_LIST
                                        ? part
                                        : c3_value_new_tail (self->machine->shell, self->arguments)));
}

C3Value *
c3_code_order (const C3Invocation *self)
{
  gint64 sides[2] = { 0 };
  for (guint i = 0; i < 2; i++)
    if (argument (self, i)->kind != C3_VALUE_NUMBER
        || !g_ascii_string_to_signed (argument (self, i)->text, 10, G_MININT64, G_MAXINT64, &sides[i], NULL))
      return NULL;
  return answer (self, c3_truth (sides[0] == sides[1] ? self->name[1] == '='
                                                      : (sides[0] < sides[1]) == (*self->name == '<')));
}

C3Value *
c3_code_negate (const C3Invocation *self)
{
  C3Value *value = argument (self, 0);
  return value->kind == C3_VALUE_LIST ? self->machine->unknown
                                      : answer (self, c3_truth_not (c3_code_test (self->machine, value)));
}

C3Value *
c3_code_has (const C3Invocation *self)
{
  const C3Value *whole = argument (self, 0);
  const C3Value *part = argument (self, 1);
  if (is_short_text (whole) && is_short_text (part))
    return answer (self, c3_truth (strstr (whole->text, part->text) != NULL));
  const gboolean has_items = whole->kind == C3_VALUE_LIST || whole->kind == C3_VALUE_TABLE;
  return has_items && c3_shell_step (self->machine->shell) ? answer (self, compare_any ('=', part, whole))
                                                           : NULL;
}

C3Value *
c3_code_match (const C3Invocation *self)
{
  const gboolean is_glob = *self->detail == 'g';
  const gboolean pattern_leads = argument (self, 0)->kind == C3_VALUE_REGEX
                                 || g_strcmp0 (self->owner, "re") == 0
                                 || (!self->is_method && is_glob && speaks (self->machine, C3_RUBY | C3_PHP));
  const C3Value *pattern = argument (self, !pattern_leads);
  const C3Value *subject = argument (self, pattern_leads);
  if (!is_short_text (subject) || (pattern->kind != C3_VALUE_REGEX && !is_short_text (pattern))
      || self->arguments->n > 2 || self->keywords != NULL || !c3_shell_step (self->machine->shell))
    return NULL;
  if (is_glob)
    return answer (self, c3_truth (fnmatch (pattern->text,
                                            self->is_method && strchr (pattern->text, '/') == NULL
                                                ? c3_last_name (subject->text)
                                                : subject->text,
                                            0)
                                   == 0));

  const gboolean is_anchored = speaks (self->machine, C3_PYTHON) && strstr (self->name, "match") != NULL;
  g_autofree char *whole =
      g_strconcat (is_anchored ? "^(?:" : "(?:", pattern->text, *self->name == 'f' ? ")$" : ")", NULL);
  g_autoptr (GRegex) regex = c3_regex_new_perl (whole, 0);
  const C3Truth matches = c3_regex_test (self->machine->shell, regex, subject->text);
  if (regex != NULL && matches == C3_TRUTH_UNKNOWN)
    c3_shell_give_up (self->machine->shell, "a regular expression takes more steps than the limit of 5,000");
  return answer (self, matches);
}

/* "%s" and "{}", "{0}" and "{name}". Widths are not followed. */
C3Value *
c3_code_format (const C3Invocation *self)
{
  if (!is_short_text (argument (self, 0)))
    return NULL;
  const char mark = strcmp (self->name, "format") == 0 ? '{' : '%';
  const C3Value *values = mark == '%' && argument (self, 1)->kind == C3_VALUE_LIST
                              ? argument (self, 1)
                              : c3_value_new_tail (self->machine->shell, self->arguments);
  GString *text = g_string_new (NULL);
  guint next = 0;
  for (const char *at = argument (self, 0)->text; *at != '\0'; at += *at != '\0')
    {
      if (*at != mark || at[1] == mark)
        {
          at += *at == mark;
          g_string_append_c (text, *at);
          continue;
        }
      g_autofree char *name = g_strndup (at + 1, mark == '{' ? strcspn (at + 1, ":!}") : 0);
      const guint64 index = g_ascii_isdigit (*name) ? g_ascii_strtoull (name, NULL, 10) : next++;
      const C3Value *value = c3_name_length (name) > 0 ? c3_code_option (self, name)
                             : index < values->n       ? values->items[index]
                                                       : NULL;
      append (text, value != NULL ? c3_value_text (value) : C3_UNKNOWN);
      at += mark == '{' ? strcspn (at, "}") : 1 + strspn (at + 1, "-0123456789.");
    }
  return finish (self, text);
}

/* "/".join(LIST), LIST.join("/") and Perl's join("/", ITEMS). */
C3Value *
c3_code_join (const C3Invocation *self)
{
  const gboolean list_leads = argument (self, 0)->kind == C3_VALUE_LIST;
  const C3Value *list = speaks (self->machine, C3_PERL)
                            ? c3_value_new_tail (self->machine->shell, self->arguments)
                            : argument (self, !list_leads);
  if (list->kind != C3_VALUE_LIST)
    return NULL;
  GString *text = g_string_new (NULL);
  for (guint i = 0; i < list->n && text->len <= C3_MAX_BUILT_LENGTH; i++)
    {
      append (text, i > 0 ? c3_value_text (argument (self, list_leads)) : "");
      append (text, c3_value_text (list->items[i]));
    }
  return finish (self, text);
}

C3Value *
c3_code_split (const C3Invocation *self)
{
  C3Machine *machine = self->machine;
  const C3Value *whole = argument (self, 0);
  const C3Value *separator = argument (self, 1);
  const gboolean by_words = self->arguments->n == 1;
  const char *blanks = strstr (self->name, "lines") != NULL ? "\n" : " \t\n";
  if (whole->kind != C3_VALUE_TEXT || whole->limit != NULL
      || (!by_words && (!is_short_text (separator) || *separator->text == '\0' || self->arguments->n > 2)))
    return NULL;
  g_auto (GStrv) parts = by_words ? g_strsplit_set (whole->text, blanks, 2 * C3_MAX_ITEMS)
                                  : g_strsplit (whole->text, separator->text, 2 * C3_MAX_ITEMS);
  C3Value *list = new_list (machine, NULL, NULL);
  machine->is_cut_short |= g_strv_length (parts) == 2 * C3_MAX_ITEMS;
  for (char **part = parts; *part != NULL && c3_shell_step (machine->shell); part++)
    if (!by_words || **part != '\0')
      c3_value_append (
          machine->shell, list,
          c3_value_new_like (machine->shell, whole, c3_arena_dup (machine->shell->arena, *part)));
  return list;
}

/* FALSE if it is not known. */
static gboolean
read_bound (const C3Invocation *self, guint index, gint64 size, gint64 *bound)
{
  if (index >= self->arguments->n)
    return TRUE;
  if (!g_ascii_string_to_signed (c3_value_text (argument (self, index)), 10, G_MININT, G_MAXINT, bound, NULL))
    return FALSE;
  *bound = CLAMP (*bound < 0 ? *bound + size : *bound, 0, size);
  return TRUE;
}

C3Value *
c3_code_slice (const C3Invocation *self)
{
  C3Shell *shell = self->machine->shell;
  C3Value *whole = argument (self, 0);
  const gboolean is_text = is_short_text (whole);
  const gint64 size = is_text ? (gint64) strlen (whole->text) : whole->n;
  gint64 start = 0;
  gint64 end = size;
  const gboolean is_known = read_bound (self, 1, size, &start) && read_bound (self, 2, size, &end);
  if (is_text && is_known)
    return c3_value_new_like (shell, whole,
                              c3_arena_copy (shell->arena, whole->text + start, MAX (end - start, 0)));
  if (whole->kind != C3_VALUE_LIST || !is_known || whole->is_vague)
    return whole->kind == C3_VALUE_LIST ? whole : NULL;
  C3Value *part = new_list (self->machine, NULL, NULL);
  while (start < end)
    c3_value_append (shell, part, whole->items[start++]);
  return part;
}

C3Value *
c3_code_replace (const C3Invocation *self)
{
  const C3Value *old = argument (self, 1);
  const gboolean removes = g_str_has_prefix (self->name, "remove");
  const char *replacement = removes ? "" : c3_value_text (argument (self, 2));
  if (!is_short_text (argument (self, 0)) || !is_short_text (old) || *old->text == '\0')
    return NULL;
  GString *text = g_string_new (NULL);
  for (const char *at = argument (self, 0)->text; *at != '\0';)
    {
      const gboolean is_there = g_str_has_prefix (at, old->text);
      append (text, is_there ? replacement : (const char[]){ *at, '\0' });
      at += is_there ? strlen (old->text) : 1;
    }
  return finish (self, text);
}

C3Value *
c3_code_convert (const C3Invocation *self)
{
  const C3Value *value = argument (self, 0);
  if (*self->detail == 's' && value->kind == C3_VALUE_TEXT && strchr (value->text, '\n') != NULL)
    return c3_value_new_like (self->machine->shell, value,
                              g_strstrip (c3_arena_dup (self->machine->shell->arena, value->text)));
  if (value->kind != C3_VALUE_TEXT
      || (*self->detail != 't' && (self->arguments->n > 1 || !is_short_text (value))))
    return NULL;
  GString *text = g_string_new (NULL);
  append (text, value->text);
  if (*self->detail == 's')
    g_string_truncate (text, strlen (g_strstrip (text->str)));
  C3Value *result = finish (self, *self->detail == 'l' ? g_string_ascii_down (text) : text);
  result->kind = *self->detail == 'r' ? C3_VALUE_REGEX : C3_VALUE_TEXT;
  return result;
}

C3Value *
c3_code_make_character (const C3Invocation *self)
{
  GString *text = g_string_new (NULL);
  for (guint i = 0; i < self->arguments->n; i++)
    {
      const guint64 code = g_ascii_strtoull (c3_value_text (argument (self, i)), NULL, 0);
      self->machine->shell->spells_unknown |= code == (guchar) *C3_UNKNOWN;
      g_string_append_c (text, code > 0 && code < 128 ? (char) code : *C3_UNKNOWN);
    }
  return finish (self, text);
}

C3Value *
c3_code_decode (const C3Invocation *self)
{
  if (!is_short_text (argument (self, 0))
      || (*self->name == 'f' && strcmp (c3_value_text (argument (self, 1)), "base64") != 0))
    return NULL;
  gsize length = 0;
  g_autofree char *bytes = (char *) g_base64_decode (argument (self, 0)->text, &length);
  GString *text = g_string_new_len (bytes, (gssize) length);
  c3_shell_note_text (self->machine->shell, text->str);
  return finish (self, text);
}

/* Where nothing is known of a variable, its default is the one value that can be judged. */
C3Value *
c3_code_get_variable (const C3Invocation *self)
{
  const char *value =
      c3_variable_get (self->machine->call->states->items, c3_value_text (argument (self, 0)));
  return c3_is_known (value)
             ? new_text (self->machine, value)
             : c3_value_new_choice (self->machine->shell, self->machine->unknown, argument (self, 1));
}
