/* Myers's "An O(ND) Difference Algorithm", in its plain form. */
#include "base/diff.h"

#include <string.h>

#define MAX_EDITS 1000
#define CONTEXT 3

/* Each keeps its newline. */
static GPtrArray *
split_lines (const char *text)
{
  GPtrArray *lines = g_ptr_array_new_with_free_func (g_free);
  for (gsize length = 0; *text != '\0'; text += length)
    {
      length = strcspn (text, "\n");
      length += text[length] == '\n';
      g_ptr_array_add (lines, g_strndup (text, length));
    }
  return lines;
}

/* How many old lines the best path of @edits has passed, where it has passed @diagonal more old than new
 * ones. */
static int *
furthest (int *table, int edits, int diagonal)
{
  return &table[edits * (edits + 1) / 2 + (diagonal + edits) / 2];
}

static gboolean
ends_by_adding (int *table, int edits, int diagonal)
{
  return diagonal == -edits
         || (diagonal != edits
             && *furthest (table, edits - 1, diagonal - 1) < *furthest (table, edits - 1, diagonal + 1));
}

/* Fills @table, and returns the number of edits, or -1 if there are too many. */
static int
search (const GPtrArray *old, const GPtrArray *new, int *table)
{
  for (int edits = 0; edits <= MAX_EDITS; edits++)
    for (int diagonal = -edits; diagonal <= edits; diagonal += 2)
      {
        int at = edits == 0                                ? 0
                 : ends_by_adding (table, edits, diagonal) ? *furthest (table, edits - 1, diagonal + 1)
                                                           : *furthest (table, edits - 1, diagonal - 1) + 1;
        while (at < (int) old->len
               && at - diagonal < (int) new->len &&strcmp (old->pdata[at], new->pdata[at - diagonal]) == 0)
          at++;
        *furthest (table, edits, diagonal) = at;
        if (at == (int) old->len && at - diagonal == (int) new->len)
          return edits;
      }
  return -1;
}

static void
repeat (GString *marks, char mark, int count)
{
  for (int i = 0; i < count; i++)
    g_string_append_c (marks, mark);
}

/* A space, a minus or a plus for each line. They are found from the last to the first. */
static char *
mark_lines (const GPtrArray *old, const GPtrArray *new)
{
  g_autofree int *table = g_new (int, (MAX_EDITS + 1) * (MAX_EDITS + 2) / 2);
  GString *marks = g_string_new (NULL);
  int edits = search (old, new, table);
  int at = edits >= 0 ? (int) old->len : 0;
  if (edits < 0)
    {
      repeat (marks, '+', (int) new->len);
      repeat (marks, '-', (int) old->len);
    }
  for (int diagonal = (int) old->len - (int) new->len; edits > 0; edits--)
    {
      const gboolean adds = ends_by_adding (table, edits, diagonal);
      diagonal += adds ? 1 : -1;
      const int earlier = *furthest (table, edits - 1, diagonal);
      repeat (marks, ' ', at - earlier - !adds);
      g_string_append_c (marks, adds ? '+' : '-');
      at = earlier;
    }
  repeat (marks, ' ', at);
  return g_strreverse (g_string_free (marks, FALSE));
}

/* Of the hunk that starts at @marks. Changes whose contexts would touch share one. */
static gsize
measure_hunk (const char *marks)
{
  for (gsize length = 0;;)
    {
      const gsize gap = strspn (marks + length, " ");
      if (marks[length + gap] == '\0' || gap > (gsize) 2 * CONTEXT)
        return length + MIN (gap, CONTEXT);
      length += gap + strspn (marks + length + gap, "+-");
    }
}

char *
c3_diff (const char *before, const char *after)
{
  g_autoptr (GPtrArray) old = split_lines (before);
  g_autoptr (GPtrArray) new = split_lines (after);
  g_autofree char *marks = mark_lines (old, new);
  GString *out = g_string_new (NULL);
  guint old_at = 0;
  guint new_at = 0;
  for (const char *mark = marks; mark[strspn (mark, " ")] != '\0';)
    {
      const guint skipped = MAX ((guint) strspn (mark, " "), CONTEXT) - CONTEXT;
      const guint old_start = old_at += skipped;
      const guint new_start = new_at += skipped;
      mark += skipped;
      g_autoptr (GString) hunk = g_string_new (NULL);
      for (const char *end = mark + measure_hunk (mark); mark < end; mark++)
        {
          const char *line = *mark == '+' ? new->pdata[new_at] : old->pdata[old_at];
          g_string_append (g_string_append_c (hunk, *mark), line);
          if (!g_str_has_suffix (line, "\n"))
            g_string_append (hunk, "\n\\ No newline at end of file\n");
          old_at += *mark != '+';
          new_at += *mark != '-';
        }
      g_string_append_printf (out, "@@ -%u,%u +%u,%u @@\n%s", old_start + (old_at > old_start),
                              old_at - old_start, new_start + (new_at > new_start), new_at - new_start,
                              hunk->str);
    }
  return g_string_free (out, FALSE);
}
