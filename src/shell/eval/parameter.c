/* The values of variables, and the operators of ${...}. */
#include "shell/eval/expand.h"

#include <stdlib.h>
#include <string.h>

/* Trying a pattern at each place takes quadratic time. */
#define MAX_EDITED_LENGTH 512

/* The agent's shell inherits much the same environment as c3. Only the names of files are taken from it, so
 * that no secret can end up in a message or the log. */
static const char *
inherited_value (const C3ShellState *state, const char *name)
{
  if (strcmp (name, "IFS") == 0)
    return " \t\n";
  if (strcmp (name, "PWD") == 0)
    return state->place.folder;
  if (c3_is_one_of (name, "EDITOR VISUAL"))
    return "vi";
  if (state->place.is_remote)
    return NULL;
  if (strcmp (name, "HOME") == 0)
    return c3_view_get_home (state->place.shell->view)->absolute;
  const char *value = g_getenv (name);
  return value != NULL && value[0] == '/' && g_file_test (value, G_FILE_TEST_EXISTS) ? value : NULL;
}

/* Returns FALSE if nothing is known of it. */
static gboolean
look_up (const C3ShellState *state, const char *name, C3Fields *values)
{
  C3Shell *shell = state->place.shell;
  const gboolean is_position = g_ascii_isdigit (*name) && strcmp (name, "0") != 0;
  const gboolean is_arguments = is_position || c3_is_one_of (name, "@ * #");
  const C3Binding *binding = c3_state_find (state, is_arguments ? C3_KEY_ARGUMENTS : name);
  if (binding == NULL)
    {
      const char *inherited = inherited_value (state, name);
      /* Wherever it is, it is a temporary folder. */
      const char *unknown = strcmp (name, "TMPDIR") == 0 ? "/tmp/" C3_UNKNOWN : C3_UNKNOWN;
      *values = c3_fields_single (shell, inherited != NULL ? inherited : unknown);
      return inherited != NULL;
    }

  *values = binding->values;
  if (is_position)
    {
      *values = c3_fields_from (*values, (guint) strtoul (name, NULL, 10) - 1);
      values->n = MIN (values->n, 1);
    }
  else if (*name == '#')
    *values = c3_fields_single (shell, c3_arena_take (shell->arena, g_strdup_printf ("%u", values->n)));
  return TRUE;
}

const char *
c3_variable_get (const C3ShellState *state, const char *name)
{
  C3Fields values = { 0 };
  look_up (state, name, &values);
  return c3_fields_first (values, "");
}

static gboolean
matches_range (const char *pattern, const char *start, gsize length)
{
  g_autofree char *text = g_strndup (start, length);
  return c3_pattern_matches (pattern, text, 0);
}

static char *
trim (const char *value, const char *sign, const char *pattern)
{
  const gsize length = strlen (value);
  for (gsize i = 0; i <= length; i++)
    {
      const gsize cut = sign[1] != '\0' ? length - i : i;
      if (matches_range (pattern, sign[0] == '#' ? value : value + length - cut, cut))
        return g_strndup (sign[0] == '#' ? value + cut : value, length - cut);
    }
  return g_strdup (value);
}

static char *
replace (C3Shell *shell, const char *value, char mode, const char *pattern, const char *replacement)
{
  GString *out = g_string_new (NULL);
  gboolean is_done = FALSE;
  for (const char *at = value; *at != '\0' && c3_shell_step (shell) && c3_shell_has_room (shell, out);)
    {
      gsize length = is_done ? 0 : strlen (at);
      while (length > 0 && !matches_range (pattern, at, length))
        length = mode == '%' ? 0 : length - 1;
      g_string_append_len (out, length > 0 ? replacement : at, length > 0 ? -1 : 1);
      is_done |= mode == '#' || (length > 0 && mode != '/');
      at += MAX (length, 1);
    }
  return g_string_free (out, FALSE);
}

/* Reads OFFSET[:LENGTH] for a sequence of @size. */
static gboolean
parse_slice (const char *text, gint64 size, gint64 *start, gint64 *length)
{
  char *end = NULL;
  const gint64 offset = g_ascii_strtoll (text, &end, 10);
  const gint64 count = *end == ':' ? g_ascii_strtoll (end + 1, &end, 10) : size;
  *start = offset < 0 ? MAX (size + offset, 0) : MIN (offset, size);
  *length = count < 0 ? MAX (size - *start + count, 0) : MIN (count, size - *start);
  return *end == '\0';
}

static char *
edit (C3Shell *shell, const char *value, const char *sign, const char *operand, const char *replacement)
{
  gint64 start = 0;
  gint64 length = 0;
  if (!c3_is_known (operand) && !shell->spells_unknown)
    return g_strdup (C3_UNKNOWN);
  if (strchr ("#%/", sign[0]) != NULL
      && (strlen (value) > MAX_EDITED_LENGTH || !c3_is_known (operand) || !c3_pattern_is_exact (operand)))
    return g_strdup (c3_shell_give_up (
        shell,
        "it edits a value that is longer than the limit of 512 bytes, or edits one with a complex pattern"));
  if (sign[0] == '#' || sign[0] == '%')
    return trim (value, sign, operand);
  if (sign[0] == '/')
    return replace (shell, value, sign[1], operand, replacement);
  if (sign[0] == ':' && (c3_is_known (value) || shell->spells_unknown)
      && parse_slice (operand, (gint64) strlen (value), &start, &length))
    return g_strndup (value + start, length);
  if (c3_is_one_of (sign, "^^ ,,"))
    return sign[0] == '^' ? g_ascii_strup (value, -1) : g_ascii_strdown (value, -1);
  if (c3_is_one_of (sign, "^ ,") && *value != '\0')
    return g_strdup_printf ("%c%s", sign[0] == '^' ? g_ascii_toupper (*value) : g_ascii_tolower (*value),
                            value + 1);
  return g_strdup (sign[0] == '@' && c3_is_known (value)
                       ? c3_shell_give_up (shell, "it transforms a value with ${NAME@...}")
                       : C3_UNKNOWN);
}

static C3Fields
edit_each (C3ShellState *state, const C3Io *io, const C3Parameter *parameter, const C3Expansion *whole)
{
  C3Shell *shell = state->place.shell;
  const char *operand = c3_expand_pattern (state, io, parameter->operand);
  const char *replacement =
      parameter->replacement != NULL ? c3_expand_text (state, io, parameter->replacement) : "";
  const C3Fields values = whole->values;
  if (whole->are_separate && parameter->sign[0] == ':')
    {
      /* The arguments count from 1. */
      const gint64 shift = *parameter->name == '@';
      gint64 start = 0;
      gint64 length = 0;
      if (!parse_slice (operand, values.n + shift, &start, &length))
        return values;
      C3Fields slice = c3_fields_from (values, (guint) MAX (start - shift, 0));
      slice.n = MIN (slice.n, (guint) length);
      return slice;
    }

  C3Fields edited = { 0 };
  for (guint i = 0; i < values.n && c3_shell_step (shell); i++)
    c3_fields_add (shell, &edited,
                   c3_arena_take (shell->arena,
                                  edit (shell, values.items[i].text, parameter->sign, operand, replacement)),
                   NULL);
  return edited;
}

/* An index that is no plain number may pick any element. */
static void
select_elements (C3Expansion *self, const char *name, const char *index)
{
  gint64 position = 0;
  if (index == NULL && c3_is_one_of (name, "@ *"))
    index = name;
  if (index != NULL && !g_ascii_string_to_signed (index, 10, G_MININT, G_MAXINT, &position, NULL))
    {
      self->are_separate = strcmp (index, "*") != 0;
      return;
    }
  self->values = c3_fields_from (self->values, (guint) (position < 0 ? self->values.n + position : position));
  self->values.n = MIN (self->values.n, 1);
}

C3Expansion
c3_expand_parameter (C3ShellState *state, const C3Io *io, const C3Parameter *parameter)
{
  C3Shell *shell = state->place.shell;
  const char *index = parameter->index != NULL ? c3_expand_text (state, io, parameter->index) : NULL;
  const gboolean is_indirect = parameter->prefix == '!' && index == NULL;
  const char *name = is_indirect ? c3_variable_get (state, parameter->name) : parameter->name;
  C3Expansion self = { 0 };
  const gboolean is_bound = look_up (state, name, &self.values);
  select_elements (&self, name, index);
  if (parameter->prefix != '\0' && !is_indirect)
    return (C3Expansion){ c3_fields_single (shell, C3_UNKNOWN) };

  /* Where nothing is known of a variable, its default is the one value that can be judged. */
  const gboolean has_colon = parameter->sign[0] == ':';
  const gboolean is_set = is_bound && self.values.n > 0 && (!has_colon || *self.values.items[0].text != '\0');
  switch (parameter->sign[has_colon])
    {
    case '=':
      if (!is_set)
        {
          c3_state_set (state, name, c3_expand_text (state, io, parameter->operand));
          look_up (state, name, &self.values);
        }
      return self;
    case '-':
      if (is_set && !c3_is_known (self.values.items[0].text))
        c3_expand_text (state, io, parameter->operand);
      return is_set ? self : (C3Expansion){ .stand_in = parameter->operand };
    case '+':
      return (C3Expansion){ .stand_in = is_set || !is_bound ? parameter->operand : NULL };
    case '?':
      c3_expand_text (state, io, parameter->operand);
      return self;
    default:
      if (parameter->operand != NULL)
        self.values = edit_each (state, io, parameter, &self);
      return self;
    }
}
