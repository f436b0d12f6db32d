/* {a,b} and {1..9}. A word is spelled as text in which each part that braces cannot see into is a numbered
 * mark; the alternatives of that text are then turned back into words. */
#include "shell/eval/expand.h"

#include "policy/glob/braces.h"

#include <stdlib.h>
#include <string.h>

#define MARK "\x02"
#define MAX_RANGE 100000
#define MAX_SPELLED_RANGE 4096

typedef struct
{
  C3Shell *shell;
  GPtrArray *marked; /* const C3Part */
  C3Word *first;
  C3Word **tail;
  guint n_words;
  guint n_long_ranges; /* With one of these, the word may have as many alternatives as a range. */
} Braces;

static void
exceed (C3Shell *shell)
{
  c3_shell_exceed (shell, "has more brace alternatives than the limit of 1,024");
}

static void
add_word (Braces *self, const char *text)
{
  C3Arena *arena = self->shell->arena;
  if (++self->n_words > (self->n_long_ranges > 0 ? MAX_RANGE : C3_GLOB_MAX_ALTERNATIVES))
    exceed (self->shell);
  C3Word *word = *self->tail = C3_ARENA_NEW (arena, C3Word);
  self->tail = &word->next;
  for (C3Part **tail = &word->parts; *text != '\0'; tail = &(*tail)->next)
    {
      *tail = C3_ARENA_NEW (arena, C3Part);
      const gsize length = strcspn (text, MARK);
      char *end = NULL;
      if (length > 0)
        (*tail)->text = c3_arena_copy (arena, text, length);
      else
        **tail = *(const C3Part *) self->marked->pdata[strtoul (text + 1, &end, 10)];
      (*tail)->next = NULL;
      text = length > 0 ? text + length : end + 1;
    }
}

static gboolean
parse_bound (const char *text, gboolean is_letter, gint64 *value)
{
  *value = (guchar) text[0];
  return is_letter ? g_ascii_isalpha (text[0]) && text[1] == '\0'
                   : g_ascii_string_to_signed (text, 10, G_MININT64 / 4, G_MAXINT64 / 4, value, NULL);
}

static void
add_range (C3Shell *shell, const char *inside, GPtrArray *choices)
{
  g_auto (GStrv) ends = g_strsplit (inside, "..", 3);
  const gboolean is_letter = g_ascii_isalpha (*inside);
  gint64 from = 0;
  gint64 to = 0;
  gint64 stride = 1;
  if (g_strv_length (ends) < 2 || !parse_bound (ends[0], is_letter, &from)
      || !parse_bound (ends[1], is_letter, &to)
      || (ends[2] != NULL && !parse_bound (ends[2], FALSE, &stride)))
    return;

  stride = MAX (ABS (stride), 1) * (to < from ? -1 : 1);
  const gint64 count = (to - from) / stride + 1;
  /* A long range is a counter, and its ends and one unknown number stand for it. */
  const gboolean is_counter = count > (shell->n_loops > 0 ? C3_GLOB_MAX_ALTERNATIVES : MAX_SPELLED_RANGE);
  if (count > MAX_RANGE)
    c3_shell_exceed (shell, "has a range in braces longer than the limit of 100,000");
  const int width = ends[0][0] == '0' && ends[0][1] != '\0' ? (int) strlen (ends[0]) : 0;
  for (gint64 i = 0; i < count; i += is_counter ? count - 1 : 1)
    g_ptr_array_add (choices, is_letter ? g_strdup_printf ("%c", (char) (from + i * stride))
                                        : g_strdup_printf ("%0*" G_GINT64_FORMAT, width, from + i * stride));
  if (is_counter)
    g_ptr_array_add (choices,
                     g_strdup (c3_shell_give_up (
                         shell, "a range in braces is past the limit of 4,096, or 1,024 in a loop")));
}

/* Fills @choices for the braces at @open, and returns their end. With no choices, they are plain text. */
static const char *
read_choices (C3Shell *shell, const char *open, GPtrArray *choices)
{
  const char *start = open + 1;
  const char *at = start;
  for (guint n_open = 0; *at != '\0' && (*at != '}' || n_open > 0); at++)
    {
      n_open += *at == '{' ? 1 : *at == '}' ? -1 : 0;
      if (n_open > C3_MAX_NESTING)
        {
          c3_shell_exceed_nesting (shell);
          return at;
        }
      if (*at == ',' && n_open == 0)
        {
          g_ptr_array_add (choices, g_strndup (start, at - start));
          start = at + 1;
        }
    }

  g_autofree char *last = g_strndup (start, at - start);
  if (*at == '\0')
    g_ptr_array_set_size (choices, 0);
  else if (choices->len > 0)
    g_ptr_array_add (choices, g_steal_pointer (&last));
  else
    add_range (shell, last, choices);
  return at;
}

static void
expand (Braces *self, const char *text, gsize from, guint depth)
{
  if (depth > C3_MAX_NESTING)
    exceed (self->shell);
  for (const char *open = text + from; c3_shell_step (self->shell); open++)
    {
      if ((open = strchr (open, '{')) == NULL)
        {
          add_word (self, text);
          return;
        }
      g_autoptr (GPtrArray) choices = g_ptr_array_new_with_free_func (g_free);
      const char *close = read_choices (self->shell, open, choices);
      self->n_long_ranges +=
          choices->len > C3_GLOB_MAX_ALTERNATIVES && memchr (open, ',', close - open) == NULL;
      for (guint i = 0; i < choices->len && !self->shell->is_stopped; i++)
        {
          g_autofree char *chosen =
              g_strdup_printf ("%.*s%s%s", (int) (open - text), text, (char *) choices->pdata[i], close + 1);
          expand (self, chosen, open - text, depth + 1);
        }
      if (choices->len > 0)
        return;
    }
}

static gboolean
is_open_text (const C3Part *part)
{
  return part->kind == C3_PART_TEXT && !part->is_quoted;
}

static void
add_marked (GString *text, GPtrArray *marked, const C3Part *part)
{
  g_string_append_printf (text, MARK "%u" MARK, marked->len);
  g_ptr_array_add (marked, (gpointer) part);
}

const C3Word *
c3_expand_braces (C3Shell *shell, const C3Word *word)
{
  const C3Part *part = word->parts;
  while (part != NULL && !(is_open_text (part) && strchr (part->text, '{') != NULL))
    part = part->next;
  if (part == NULL)
    return NULL;

  g_autoptr (GPtrArray) marked = g_ptr_array_new ();
  g_autoptr (GString) text = g_string_new (NULL);
  for (part = word->parts; part != NULL; part = part->next)
    {
      static const C3Part real_mark = { .kind = C3_PART_TEXT, .text = MARK };
      if (!is_open_text (part))
        add_marked (text, marked, part);
      for (const char *at = is_open_text (part) ? part->text : ""; *at != '\0'; at++)
        if (*at == *MARK)
          add_marked (text, marked, &real_mark);
        else
          g_string_append_c (text, *at);
    }
  Braces self = { shell, marked };
  self.tail = &self.first;
  expand (&self, text->str, 0, 0);
  return self.first;
}
