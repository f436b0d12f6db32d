#include "shell/eval/expand.h"

#include "shell/eval/fresh.h"
#include "shell/eval/readers.h"
#include "shell/eval/run.h"

#include <fnmatch.h>
#include <string.h>

#define PATTERN_CHARACTERS "\\*?[]()|"

typedef struct
{
  C3ShellState *state;
  const C3Io *io;
  const C3Word *origin;
  C3Fields *out;    /* NULL: all goes into one value. */
  GString *pattern; /* The field so far, with what was quoted escaped. */
  gboolean has_field;
  guint n_joined; /* The pairwise picks since the last blank. */
} Expander;

static void add_word (Expander *self, const C3Word *word, gboolean is_stand_in);

static void
append (Expander *self, const char *text, gsize length, gboolean is_quoted)
{
  if (!c3_shell_has_room (self->state->place.shell, self->pattern))
    return;
  for (const char *at = text; at < text + length; at++)
    {
      if (*at == '\\' || (is_quoted && !g_ascii_isalnum (*at) && strchr (PATTERN_CHARACTERS, *at) != NULL))
        g_string_append_c (self->pattern, '\\');
      g_string_append_c (self->pattern, *at);
    }
  self->has_field |= is_quoted || length > 0;
  if (self->n_joined > 0 && memchr (text, ' ', length) != NULL)
    self->n_joined = 0;
}

/* c3 knows what the command has put into a fresh folder, even if not the folder's name. */
static gboolean
can_expand (const C3ShellPlace *place, const char *pattern)
{
  return c3_is_known (pattern) || c3_place_is_real (place, pattern)
         || (c3_is_known (c3_last_name (pattern)) && !place->shell->has_run_tool
             && (c3_place_get_marks (place, pattern) & C3_MARK_FRESH) != 0);
}

static void
end_field (Expander *self)
{
  C3Shell *shell = self->state->place.shell;
  const char *pattern = self->pattern->str;
  C3Fields matches = { 0 };
  if (c3_pattern_has_wildcard (pattern) && can_expand (&self->state->place, pattern))
    matches =
        c3_expand_wildcards (&self->state->place, pattern,
                             (c3_state_has_option (self->state, "dotglob") ? 0 : FNM_PERIOD)
                                 | (c3_state_has_option (self->state, "nocaseglob") ? FNM_CASEFOLD : 0));
  for (guint i = 0; i < matches.n; i++)
    c3_fields_add (shell, self->out, matches.items[i].text, self->origin);
  if (self->has_field && matches.n == 0)
    c3_fields_add (shell, self->out, c3_pattern_unescape (shell, pattern), self->origin);
  g_string_truncate (self->pattern, 0);
  self->has_field = FALSE;
  self->n_joined = 0;
}

static void
add_value (Expander *self, const char *value, gboolean is_quoted)
{
  const char *separators = is_quoted || self->out == NULL ? "" : c3_variable_get (self->state, "IFS");
  while (!self->state->place.shell->is_stopped)
    {
      const gsize length = strcspn (value, separators);
      append (self, value, length, is_quoted);
      if (value[length] == '\0')
        break;
      end_field (self);
      value += length + 1;
    }
}

static void
add_parameter (Expander *self, const C3Part *part)
{
  const C3Expansion expansion = c3_expand_parameter (self->state, self->io, part->parameter);
  self->has_field |= part->is_quoted && !expansion.are_separate;
  if (expansion.stand_in != NULL)
    add_word (self, expansion.stand_in, TRUE);
  for (guint i = 0; i < expansion.values.n; i++)
    {
      if (i > 0 && self->out != NULL && (expansion.are_separate || !part->is_quoted))
        end_field (self);
      else if (i > 0)
        append (self, " ", 1, TRUE);
      add_value (self, expansion.values.items[i].text, part->is_quoted);
    }
}

static C3Stream *
capture (const Expander *self, const C3Node *body)
{
  C3Stream *output = c3_stream_new (self->state->place.shell);
  c3_run_subshell (self->state, &(C3Io){ self->io->input, output }, body);
  return output;
}

static void
add_substitution (Expander *self, const C3Part *part)
{
  C3Shell *shell = self->state->place.shell;
  const guint first = shell->decisions->len;
  g_autofree char *text = g_strdup (c3_stream_peek (capture (self, part->body)));
  /* What a command takes into its words, it wants to use rather than to see. */
  c3_shell_prefer (shell, first, C3_ALTERNATIVE_RUN);
  for (gsize length = strlen (text); length > 0 && text[length - 1] == '\n';)
    text[--length] = '\0';
  add_value (self, text, part->is_quoted);
}

/* Returns what follows the tilde prefix, or all of @text if it has none that is known. */
static const char *
add_tilde (Expander *self, const char *text, gboolean is_last_part)
{
  const gsize length = strcspn (text, "/");
  if (text[0] != '~' || (text[length] == '\0' && !is_last_part))
    return text;

  g_autofree char *user = g_strndup (text + 1, length - 1);
  const char *own_home = c3_view_get_home (self->state->place.shell->view)->absolute;
  const char *folder = *user == '\0'                                 ? c3_variable_get (self->state, "HOME")
                       : strcmp (user, "+") == 0                     ? c3_variable_get (self->state, "PWD")
                       : strcmp (user, "-") == 0                     ? c3_variable_get (self->state, "OLDPWD")
                       : strcmp (user, c3_last_name (own_home)) == 0 ? own_home
                                                                     : C3_UNKNOWN;
  add_value (self, folder, TRUE);
  return text + length;
}

static void
add_part (Expander *self, const C3Word *word, const C3Part *part, gboolean is_stand_in)
{
  switch (part->kind)
    {
    case C3_PART_TEXT:
      {
        const gboolean may_be_home = part == word->parts && !part->is_quoted;
        const char *text = may_be_home ? add_tilde (self, part->text, part->next == NULL) : part->text;
        if (is_stand_in)
          add_value (self, text, part->is_quoted);
        else
          append (self, text, strlen (text), part->is_quoted);
        break;
      }
    case C3_PART_PARAMETER:
      add_parameter (self, part);
      break;
    case C3_PART_COMMAND:
      add_substitution (self, part);
      break;
    case C3_PART_PROCESS:
      add_value (self,
                 c3_place_name_stream (&self->state->place, part->is_written ? c3_add_reader (
                                                                self->state, self->io->output, part->body)
                                                                             : capture (self, part->body)),
                 TRUE);
      break;
    case C3_PART_ARITHMETIC:
    case C3_PART_ARRAY:
      for (const C3Word *inner = part->words; inner != NULL; inner = inner->next)
        c3_expand_text (self->state, self->io, inner);
      add_value (self, C3_UNKNOWN, TRUE);
      break;
    }
}

static void
add_word (Expander *self, const C3Word *word, gboolean is_stand_in)
{
  C3Shell *shell = self->state->place.shell;
  for (const C3Part *part = word->parts; part != NULL && !shell->is_stopped; part = part->next)
    {
      const guint n_picks = shell->n_pairwise_picks;
      add_part (self, word, part, is_stand_in);
      self->n_joined += shell->n_pairwise_picks - n_picks;
      if (self->n_joined > 2)
        append (self,
                c3_shell_give_up (shell, "a word can be put together in more ways than the limit of 256"), 1,
                TRUE);
    }
}

/* Most words are their own value. */
static gboolean
is_literal (const C3Word *word)
{
  const C3Part *part = word->parts;
  if (part == NULL || part->next != NULL || part->kind != C3_PART_TEXT)
    return FALSE;
  return part->is_quoted || strpbrk (part->text, "~{*?[(") == NULL;
}

void
c3_expand_fields (C3ShellState *state, const C3Io *io, const C3Word *word, C3Fields *out)
{
  C3Shell *shell = state->place.shell;
  if (is_literal (word))
    {
      c3_fields_add (shell, out, word->parts->text, word);
      return;
    }

  g_autoptr (GString) pattern = g_string_new (NULL);
  Expander self = { state, io, word, out, pattern };
  const C3Word *alternatives = c3_expand_braces (shell, word);
  for (const C3Word *each = alternatives != NULL ? alternatives : word; each != NULL && c3_shell_step (shell);
       each = alternatives != NULL ? each->next : NULL)
    {
      add_word (&self, each, FALSE);
      end_field (&self);
    }
}

const char *
c3_expand_pattern (C3ShellState *state, const C3Io *io, const C3Word *word)
{
  Expander self = { state, io, word, NULL, g_string_new (NULL) };
  add_word (&self, word, FALSE);
  return c3_arena_take (state->place.shell->arena, g_string_free (self.pattern, FALSE));
}

const char *
c3_expand_text (C3ShellState *state, const C3Io *io, const C3Word *word)
{
  return is_literal (word) ? word->parts->text
                           : c3_pattern_unescape (state->place.shell, c3_expand_pattern (state, io, word));
}

/* Finds the "=" that ends NAME or [INDEX]. The index is not kept: an element is simply one more value. */
static C3Word
split_value (C3Shell *shell, const C3Word *word, gboolean *appends)
{
  for (const C3Part *part = word->parts; part != NULL; part = part->next)
    {
      const char *equals = part->kind == C3_PART_TEXT && !part->is_quoted ? strchr (part->text, '=') : NULL;
      if (equals == NULL)
        continue;
      *appends = equals > part->text && equals[-1] == '+';
      C3Part *rest = C3_ARENA_NEW (shell->arena, C3Part);
      *rest = *part;
      rest->text = equals + 1;
      return (C3Word){ .parts = equals[1] != '\0' ? rest : part->next };
    }
  return (C3Word){ .parts = word->parts };
}

static void
expand_array (C3ShellState *state, const C3Io *io, const C3Word *words, C3Fields *out)
{
  for (const C3Word *word = words; word != NULL; word = word->next)
    {
      gboolean appends = FALSE;
      const C3Part *first = word->parts;
      const gboolean has_key = first != NULL && first->kind == C3_PART_TEXT && first->text[0] == '[';
      const C3Word value = has_key ? split_value (state->place.shell, word, &appends) : *word;
      const guint n_before = out->n;
      c3_expand_fields (state, io, &value, out);
      for (guint i = n_before; i < out->n; i++)
        out->items[i].origin = NULL;
    }
}

static gboolean
mentions (const C3Word *word, const char *name)
{
  for (const C3Part *part = word->parts; part != NULL; part = part->next)
    if (part->kind == C3_PART_PARAMETER
            ? strcmp (part->parameter->name, name) == 0
            : part->kind == C3_PART_ARRAY && part->words != NULL && mentions (part->words, name))
      return TRUE;
  return FALSE;
}

const char *
c3_expand_assignment (C3ShellState *state, const C3Io *io, const C3Word *word)
{
  C3Shell *shell = state->place.shell;
  const char *text = word->parts->text;
  const char *name = c3_arena_copy (shell->arena, text, c3_name_length (text));
  const gboolean is_element = text[strlen (name)] == '[';
  gboolean appends = FALSE;
  const C3Word value = split_value (shell, word, &appends);
  const gboolean is_array = value.parts != NULL && value.parts->kind == C3_PART_ARRAY;
  if (!is_array && !is_element)
    {
      const char *tail = c3_expand_text (state, io, &value);
      c3_state_set (state, name,
                    appends ? c3_arena_concat (shell->arena, c3_variable_get (state, name), tail, "") : tail);
      if ((appends || mentions (&value, name)) && strpbrk (tail, " \t\n") != NULL)
        c3_state_mark_list (state, name);
      return name;
    }

  C3Fields values = { 0 };
  const C3Binding *old = appends || is_element ? c3_state_find (state, name) : NULL;
  if (old != NULL)
    c3_fields_add_all (shell, &values, old->values);
  if (is_array)
    expand_array (state, io, value.parts->words, &values);
  else
    c3_fields_add (shell, &values, c3_expand_text (state, io, &value), NULL);
  c3_state_set_all (state, name, values);
  if (is_array && (appends || mentions (&value, name)))
    c3_state_mark_list (state, name);
  return name;
}
