/* One request as `requests watch` shows it. */
#include "cli/stores/requests-question.h"

#include "base/clock.h"
#include "base/i18n.h"
#include "cli/output.h"
#include "stores/approvals/watchers.h"

#include <stdio.h>
#include <string.h>

#define MAX_LINES 200

static void
print_preview (const char *preview)
{
  g_autofree char *start = g_strndup (preview, C3_MAX_PREVIEW);
  const gboolean is_command = *start == '$';
  g_auto (GStrv) lines = g_strsplit (g_strchomp (start), "\n", MAX_LINES + 1);
  for (guint i = 0; i < MAX_LINES && lines[i] != NULL; i++)
    {
      g_autoptr (GString) line = g_string_new (lines[i]);
      g_string_replace (line, "\t", "    ", 0);
      const C3Style style = is_command          ? C3_STYLE_PLAIN
                            : *line->str == '+' ? C3_STYLE_GOOD
                            : *line->str == '-' ? C3_STYLE_BAD
                                                : C3_STYLE_FAINT;
      c3_print_line (style, "  | %s", line->str);
    }
  if (strlen (preview) > C3_MAX_PREVIEW || g_strv_length (lines) > MAX_LINES)
    c3_print_line (C3_STYLE_WARNING, "%s",
                   _ ("The rest is too long to show. Read it in the agent's window."));
}

/* The agent's words come first, so that they cannot push c3's own off the screen. */
void
c3_print_question (const C3Request *request, const char *preview)
{
  g_autofree char *time = c3_time_format (request->changed_at);
  putchar ('\n');
  c3_print_line (C3_STYLE_HEADING, _ ("Request %s, %s"), request->id, time);
  if (preview != NULL && *preview != '\0')
    print_preview (preview);

  g_autofree char *asker =
      g_strjoin (" ", request->client != NULL ? request->client : "-", request->tool, NULL);
  c3_print_line (C3_STYLE_PLAIN, _ ("%s, working in %s, asks for:"), asker,
                 request->project != NULL ? request->project : "-");
  for (guint i = 0; i < request->questions->len; i++)
    {
      const C3Question *question = &g_array_index (request->questions, C3Question, i);
      g_autofree char *what = c3_question_describe (question);
      if (question->rule != NULL)
        c3_print_line (C3_STYLE_WARNING, _ ("  %s (rule %s)"), what, question->rule);
      else
        c3_print_line (C3_STYLE_WARNING, "  %s", what);
    }
}
