/* The commands of a sed script that name files, and the output of a plain substitution. */
#include "shell/programs/handlers.h"

#include "shell/eval/regex.h"

#include <string.h>

/* Returns what follows the next @delimiter that is not escaped. */
static const char *
skip_delimited (const char *at, char delimiter)
{
  while (*at != '\0' && *at != delimiter)
    at += at[0] == '\\' && at[1] != '\0' ? 2 : 1;
  return at + (*at != '\0');
}

static const char *
skip_address (const char *at)
{
  for (;;)
    {
      at += strspn (at, " \t\n;{}0123456789$,~+!IM");
      if (at[0] == '\\' && at[1] != '\0')
        at = skip_delimited (at + 2, at[1]);
      else if (at[0] == '/')
        at = skip_delimited (at + 1, '/');
      else
        return at;
    }
}

static const char *
script_of (const C3ProgramCall *call)
{
  return c3_fields_join (call->shell, c3_call_list (call, C3_ROLE_SCRIPT), "\n");
}

void
c3_follow_sed (C3ProgramCall *call)
{
  for (const char *at = script_of (call); *(at = skip_address (at)) != '\0';)
    {
      const char letter = *at++;
      if ((letter == 's' || letter == 'y') && *at != '\0')
        {
          at = skip_delimited (skip_delimited (at + 1, *at), *at);
          at += strspn (at, "gpiImMe0123456789");
        }
      else if (strchr ("aic#", letter) != NULL)
        at = skip_delimited (at, '\n');
      else if (strchr ("btT:", letter) != NULL)
        at += strcspn (at, ";\n");
      else if (strchr ("rRwWe", letter) != NULL)
        {
          at += strspn (at, " \t");
          const char *value = c3_arena_copy (call->shell->arena, at, strcspn (at, "\n"));
          at += strlen (value);
          if (letter == 'e')
            c3_call_run_script (call, value);
          else
            c3_place_touch (&call->place, value, g_ascii_tolower (letter) == 'r' ? C3_OP_READ : C3_OP_WRITE);
        }
    }
}

typedef struct
{
  const char *replacement;
  gboolean is_global;
} Substitution;

/* Returns whether to stop. */
static gboolean
substitute (const GMatchInfo *match, GString *out, gpointer data)
{
  const Substitution *self = data;
  g_autofree char *expanded = g_match_info_expand_references (match, self->replacement, NULL);
  g_string_append (out, expanded != NULL ? expanded : C3_UNKNOWN);
  return !self->is_global || out->len > C3_MAX_VALUE_LENGTH;
}

void
c3_print_sed (const C3ProgramCall *call, GString *out)
{
  const char *script = script_of (call);
  const gboolean substitutes = script[0] == 's' && script[1] != '\0' && !c3_call_has (call, "-n");
  const char *middle = substitutes ? skip_delimited (script + 2, script[1]) : "";
  const char *flags = substitutes && *middle != '\0' ? skip_delimited (middle, script[1]) : "?";
  const gboolean is_plain = *flags == '\0' || strcmp (flags, "g") == 0;
  g_autofree char *pattern = is_plain ? g_strndup (script + 2, middle - script - 3) : NULL;
  g_autofree char *replacement = is_plain ? g_strndup (middle, flags - middle - 1) : NULL;
  g_autoptr (GRegex) regex =
      is_plain && strchr (replacement, '&') == NULL && g_regex_check_replacement (replacement, NULL, NULL)
          ? c3_regex_new (pattern, !c3_call_has (call, "-E"), FALSE)
          : NULL;
  const C3Fields lines = regex != NULL
                             ? c3_fields_split (call->shell, c3_call_read_all (call, C3_ROLE_INPUT), "\n")
                             : c3_fields_single (call->shell, C3_UNKNOWN);
  for (guint i = 0; i < lines.n && c3_shell_step (call->shell) && c3_shell_has_room (call->shell, out); i++)
    {
      Substitution substitution = { replacement, *flags == 'g' };
      const char *old = lines.items[i].text;
      const gboolean is_quick =
          strlen (old) <= PATH_MAX && c3_regex_test (call->shell, regex, old) != C3_TRUTH_UNKNOWN;
      g_autofree char *line =
          is_quick ? g_regex_replace_eval (regex, old, -1, 0, 0, substitute, &substitution, NULL) : NULL;
      if (line == NULL && regex != NULL)
        c3_shell_give_up (
            call->shell,
            "sed edits a line that is longer than the limit of 4,096 bytes, or uses a slow pattern");
      c3_append_line (out, line != NULL ? line : C3_UNKNOWN);
    }
}
