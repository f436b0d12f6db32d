/* The output of programs that print or reshape text, which later commands may take for names or code. */
#include "shell/programs/handlers.h"

#include <stdlib.h>
#include <string.h>

void
c3_append_line (GString *out, const char *line)
{
  g_string_append_c (g_string_append (out, line), '\n');
}

void
c3_append_lines (GString *out, C3Fields lines)
{
  for (guint i = 0; i < lines.n; i++)
    c3_append_line (out, lines.items[i].text);
}

void
c3_append_name (C3Shell *shell, GString *out, const char *name)
{
  c3_append_line (out, name);
  if (strchr (name, '\n') != NULL)
    c3_append_line (out, c3_shell_give_up (shell, "a name in a list holds a line break"));
}

void
c3_append_names (C3Shell *shell, GString *out, C3Fields names)
{
  for (guint i = 0; i < names.n; i++)
    c3_append_name (shell, out, names.items[i].text);
}

void
c3_print_nothing (const C3ProgramCall *call G_GNUC_UNUSED, GString *out G_GNUC_UNUSED)
{
}

static void
append_unescaped (C3Shell *shell, GString *out, const char *text)
{
  while (*text != '\0')
    if (*text == '\\')
      text = c3_shell_append_escape (shell, out, text + 1);
    else
      g_string_append_c (out, *text++);
}

void
c3_print_echo (const C3ProgramCall *call, GString *out)
{
  gboolean ends_line = TRUE;
  gboolean has_escapes = FALSE;
  guint first = 1;
  for (const char *word; first < call->argv.n && (word = call->argv.items[first].text)[0] == '-'
                         && word[1] != '\0' && word[1 + strspn (word + 1, "neE")] == '\0';
       first++)
    {
      ends_line &= strchr (word, 'n') == NULL;
      has_escapes |= strchr (word, 'e') != NULL;
    }
  const char *text = c3_fields_join (call->shell, c3_fields_from (call->argv, first), " ");
  if (has_escapes)
    append_unescaped (call->shell, out, text);
  else
    g_string_append (out, text);
  g_string_append (out, ends_line ? "\n" : "");
}

/* Returns how many of @values it used. */
static guint
format_once (C3Shell *shell, GString *out, const char *format, C3Fields values)
{
  guint n_used = 0;
  for (const char *at = format; *at != '\0';)
    if (*at == '\\')
      at = c3_shell_append_escape (shell, out, at + 1);
    else if (*at != '%' || at[1] == '%')
      {
        g_string_append_c (out, *at);
        at += *at == '%' ? 2 : 1;
      }
    else
      {
        at += 1 + strspn (at + 1, "-+ #0123456789.");
        const char *value = n_used < values.n ? values.items[n_used++].text : "";
        if (*at == 'b')
          append_unescaped (shell, out, value);
        else
          g_string_append (out, value);
        at += *at != '\0';
      }
  return n_used;
}

static void
format (const C3ProgramCall *call, GString *out)
{
  const C3Fields operands = c3_call_list_operands (call);
  C3Fields values = c3_fields_from (operands, 1);
  for (guint n_used = 1; operands.n > 0 && n_used > 0 && c3_shell_has_room (call->shell, out);)
    {
      n_used = format_once (call->shell, out, operands.items[0].text, values);
      values = c3_fields_from (values, n_used);
      n_used = MIN (n_used, values.n);
    }
}

void
c3_print_printf (const C3ProgramCall *call, GString *out)
{
  if (!c3_call_has (call, "-v"))
    format (call, out);
}

void
c3_follow_printf (C3ProgramCall *call)
{
  if (!c3_call_has (call, "-v"))
    return;
  GString *value = g_string_new (NULL);
  format (call, value);
  c3_state_set (call->states->items, c3_call_get (call, "-v"),
                c3_arena_take (call->shell->arena, g_string_free (value, FALSE)));
}

void
c3_print_input (const C3ProgramCall *call, GString *out)
{
  g_string_append (out, c3_call_read_all (call, C3_ROLE_INPUT));
}

void
c3_follow_tee (C3ProgramCall *call)
{
  C3_EACH_ARGUMENT (argument, call)
    if (argument->role == C3_ROLE_PATH)
      c3_stream_add_stream (c3_place_write (&call->place, argument->value, c3_call_has (call, "-a")),
                            call->io.input);
}

static C3Fields
read_lines (const C3ProgramCall *call)
{
  return c3_fields_split (call->shell, c3_call_read_all (call, C3_ROLE_INPUT), "\n");
}

/* The order of a listing is not known, so from a pipe any line may be among the first. */
void
c3_print_head (const C3ProgramCall *call, GString *out)
{
  C3Fields lines = read_lines (call);
  const char *count = c3_call_get (call, "-n");
  if (count == NULL && call->argv.n > 1 && call->argv.items[1].text[0] == '-')
    count = call->argv.items[1].text + 1;
  if (count != NULL && g_ascii_isdigit (*count) && c3_call_list (call, C3_ROLE_INPUT).n == 1)
    {
      const guint n = (guint) MIN (strtoul (count, NULL, 10), lines.n);
      lines = c3_fields_from (lines, *call->program->name == 't' ? lines.n - n : 0);
      lines.n = n;
    }
  c3_append_lines (out, lines);
}

void
c3_print_rev (const C3ProgramCall *call, GString *out)
{
  const C3Fields lines = read_lines (call);
  for (guint i = 0; i < lines.n; i++)
    {
      g_autofree char *line = g_strreverse (g_strdup (lines.items[i].text));
      c3_append_line (out, line);
    }
}

void
c3_print_base64 (const C3ProgramCall *call, GString *out)
{
  const char *text = c3_call_has (call, "-d") ? c3_call_read_all (call, C3_ROLE_INPUT) : C3_UNKNOWN;
  gsize length = 0;
  g_autofree char *bytes = c3_is_known (text) ? (char *) g_base64_decode (text, &length) : NULL;
  const gsize start = out->len;
  for (gsize i = 0; i < length; i++)
    g_string_append_c (out, bytes[i] != '\0' ? bytes[i] : '\n');
  c3_shell_note_text (call->shell, out->str + start);
  g_string_append (out, bytes != NULL ? "" : C3_UNKNOWN "\n");
}

void
c3_print_tr (const C3ProgramCall *call, GString *out)
{
  const C3Fields sets = c3_call_list_operands (call);
  g_autoptr (GString) from = g_string_new (NULL);
  g_autoptr (GString) to = g_string_new (NULL);
  for (guint i = 0; i < MIN (sets.n, 2); i++)
    append_unescaped (call->shell, i == 0 ? from : to, sets.items[i].text);
  const gboolean has_range = from->len > 1 && strpbrk (from->str, "-[") != NULL;
  if (has_range || c3_call_has (call, "-c") || (to->len == 0 && !c3_call_has (call, "-d")))
    {
      g_string_append (out, C3_UNKNOWN "\n");
      return;
    }
  for (const char *at = c3_stream_peek (call->io.input); *at != '\0'; at++)
    {
      const char *found = strchr (from->str, *at);
      if (found == NULL)
        g_string_append_c (out, *at);
      else if (to->len > 0)
        g_string_append_c (out, to->str[MIN ((gsize) (found - from->str), to->len - 1)]);
    }
}

void
c3_print_cut (const C3ProgramCall *call, GString *out)
{
  const gboolean by_letter = c3_call_has (call, "-c");
  const char *list = c3_call_get (call, by_letter ? "-c" : "-f");
  const char *delimiter = c3_call_get_or (call, "-d", "\t");
  char *end = NULL;
  const guint64 wanted = list != NULL ? g_ascii_strtoull (list, &end, 10) : 0;
  if (wanted == 0 || ((*end != '\0' || by_letter) && strcmp (end, "-") != 0))
    {
      g_string_append (out, C3_UNKNOWN "\n");
      return;
    }
  const C3Fields lines = read_lines (call);
  for (guint i = 0; i < lines.n; i++)
    {
      const char *at = lines.items[i].text;
      at += by_letter ? strnlen (at, wanted - 1) : 0;
      for (guint64 field = 1; !by_letter && field < wanted && strpbrk (at, delimiter) != NULL; field++)
        at = strpbrk (at, delimiter) + 1;
      g_string_append_c (g_string_append_len (out, at, (gssize) strcspn (at, *end == '-' ? "" : delimiter)),
                         '\n');
    }
}

/* Only the program {print $N} is worked out. */
void
c3_print_awk (const C3ProgramCall *call, GString *out)
{
  const C3Fields words = c3_fields_split (
      call->shell, c3_fields_join (call->shell, c3_call_list (call, C3_ROLE_SCRIPT), ""), " {};");
  const char *column = words.n == 2 && strcmp (words.items[0].text, "print") == 0 ? words.items[1].text : "";
  const gboolean is_last = strcmp (column, "$NF") == 0;
  guint64 wanted = 0;
  if (!is_last
      && (*column != '$' || !g_ascii_string_to_unsigned (column + 1, 10, 0, G_MAXUINT, &wanted, NULL)))
    {
      g_string_append (out, C3_UNKNOWN "\n");
      return;
    }
  const char *separators = !is_last && wanted == 0 ? "" : c3_call_get_or (call, "-F", " \t");
  const C3Fields lines = read_lines (call);
  for (guint i = 0; i < lines.n; i++)
    {
      C3Fields columns = c3_fields_split (call->shell, lines.items[i].text, separators);
      columns = c3_fields_from (columns, is_last ? columns.n - 1 : (guint) MAX (wanted, 1) - 1);
      c3_append_line (out, c3_fields_first (columns, C3_UNKNOWN));
    }
}

void
c3_print_operands (const C3ProgramCall *call, GString *out)
{
  c3_append_lines (out, c3_call_list_operands (call));
}

/* wc -c only asks for the size. */
void
c3_follow_wc (C3ProgramCall *call)
{
  const gboolean reads = !c3_call_has (call, "-c") || c3_call_has (call, "-l");
  C3_EACH_ARGUMENT (argument, call)
    if (argument->role == C3_ROLE_PATH && reads && strcmp (argument->value, "-") != 0)
      c3_place_touch (&call->place, argument->value, C3_OP_READ);
}
