#include "shell/shell.h"

#include "base/text.h"
#include "shell/eval/fresh.h"
#include "shell/programs/narrow.h"
#include "shell/programs/patch.h"

#include <string.h>

void
c3_judgement_free (C3Judgement *self)
{
  if (self == NULL)
    return;
  g_ptr_array_unref (self->decisions);
  g_free (self->suggestion);
  g_free (self);
}

static C3ShellPlace
begin (C3Shell *shell, C3Policy *policy, const char *cwd)
{
  c3_shell_init (shell, policy);
  c3_shell_note_text (shell, cwd != NULL ? cwd : "");
  const C3ShellPlace own = { shell, c3_view_get_cwd (shell->view)->absolute };
  g_autoptr (C3Names) names = cwd != NULL ? c3_place_resolve (&own, cwd) : NULL;
  return names != NULL ? c3_place_enter (&own, strstr (cwd, "..") != NULL ? names->real : names->absolute)
                       : own;
}

static gboolean
allows_all (const C3Shell *shell)
{
  for (guint i = 0; i < shell->decisions->len; i++)
    if (((const C3Decision *) shell->decisions->pdata[i])->verdict != C3_VERDICT_ALLOW)
      return FALSE;
  return TRUE;
}

static void
explain_guess (const C3Shell *shell, C3Decision *decision)
{
  const char *lacking = shell->guessed != NULL && decision->file != NULL
                            ? g_hash_table_lookup (shell->guessed, decision->file)
                            : NULL;
  if (lacking == NULL)
    return;
  g_autofree char *safe = c3_text_safe (lacking);
  g_autofree char *rest = decision->advice;
  decision->advice = g_strdup_printf ("c3 cannot tell whether the command skips that file, because it could "
                                      "not read %s as the command would find it.%s%s",
                                      safe, rest != NULL ? " " : "", rest != NULL ? rest : "");
}

/* Takes @suggestion, which may be NULL. */
static C3Judgement *
conclude (C3Shell *shell, const char *advice, char *suggestion)
{
  C3Judgement *judgement = g_new (C3Judgement, 1);
  *judgement = (C3Judgement){ g_steal_pointer (&shell->decisions), suggestion,
                              !shell->is_stopped && !shell->reads_indirectly };
  g_autofree char *safe = suggestion != NULL ? c3_text_safe (suggestion) : NULL;
  for (guint i = 0; i < judgement->decisions->len; i++)
    {
      C3Decision *decision = judgement->decisions->pdata[i];
      if (decision->verdict == C3_VERDICT_ALLOW)
        continue;
      if (safe != NULL)
        decision->advice = g_strconcat (advice, safe, NULL);
      explain_guess (shell, decision);
    }
  return judgement;
}

static void
follow_command (const C3ShellPlace *place, const char *session, const char *command)
{
  place->shell->session = session;
  if (strlen (command) > C3_COMMAND_MAX_LENGTH)
    c3_shell_exceed (place->shell, "is longer than the limit of 1 MiB");
  c3_shell_note_text (place->shell, command);
  c3_shell_begin_exemptions (place->shell);
  c3_run_script (&(C3ShellState){ *place }, &(C3Io){ 0 }, command);
  c3_shell_end_exemptions (place->shell);
}

static void
add_tool_globs (C3Filter *filter, const char *text, gboolean splits)
{
  C3Shell *shell = filter->place.shell;
  const C3Fields words = c3_fields_split (shell, text, splits ? " \t\n" : "");
  for (guint i = 0; i < words.n; i++)
    {
      const char *word = words.items[i].text;
      const C3Fields globs = c3_fields_split (shell, word, splits && strchr (word, '{') == NULL ? "," : "");
      for (guint j = 0; j < globs.n; j++)
        c3_filter_add (filter, C3_ROLE_GLOB, globs.items[j].text);
    }
}

/* A tool that takes one glob gets the exclusions as one "!{a,b}", which stands for each of them. */
static void
add_joined_exclusions (C3Filter *filter, const char *glob)
{
  C3Shell *shell = filter->place.shell;
  const char *inside = c3_arena_copy (shell->arena, glob + 2, strlen (glob) - 3);
  const C3Fields parts = c3_fields_split (shell, inside, ",");
  for (guint i = 0; i < parts.n; i++)
    {
      const char *part = parts.items[i].text;
      const gboolean is_name = g_str_has_prefix (part, "**/") && strchr (part + 3, '/') == NULL;
      c3_filter_add (filter, C3_ROLE_GLOB, c3_arena_concat (shell->arena, "!", part + (is_name ? 3 : 0), ""));
    }
}

static void
follow_search (const C3ShellPlace *place, const C3SearchCall *call, const char *glob)
{
  place->shell->spells_unknown = TRUE; /* Nothing in a tool's call is unknown. */
  C3Filter *filter =
      c3_filter_new_bare (place, C3_DIALECT_RIPGREP,
                          C3_FLAG_RECURSIVE | (call->skips_hidden ? C3_FLAG_SKIPS_HIDDEN : 0)
                              | (call->skips_ignored ? C3_FLAG_GIT_IGNORES | C3_FLAG_OWN_IGNORES : 0));
  if (glob != NULL && g_str_has_prefix (glob, "!{") && strchr (glob, '}') == glob + strlen (glob) - 1)
    add_joined_exclusions (filter, glob);
  else if (glob != NULL)
    add_tool_globs (filter, glob, call->splits_glob);
  if (call->type != NULL && *call->type != '\0')
    c3_filter_add (filter, C3_ROLE_TYPE, call->type);

  C3Fields tops = { 0 };
  for (const char *const *path = call->paths; path != NULL && *path != NULL; path++)
    c3_fields_add (place->shell, &tops, **path != '\0' ? *path : ".", NULL);
  c3_follow_search_of (filter, c3_fields_or (place->shell, tops, "."), NULL);
}

static gboolean
has_glob (const C3SearchCall *call)
{
  return call->glob != NULL && *call->glob != '\0';
}

static char *
join_globs (C3Shell *shell, const C3SearchCall *call, C3Fields globs)
{
  if (call->splits_glob)
    return g_strconcat (has_glob (call) ? call->glob : "", has_glob (call) ? " " : "",
                        c3_fields_join (shell, globs, " "), NULL);

  GString *joined = g_string_new ("!{");
  for (guint i = 0; i < globs.n; i++)
    g_string_append_printf (joined, "%s%s%s", strchr (globs.items[i].text, '/') != NULL ? "" : "**/",
                            globs.items[i].text + 1, i + 1 < globs.n ? "," : "}");
  return g_string_free (joined, FALSE);
}

/* The call's glob with the exclusions of the one amendment, or NULL if that has none. */
static char *
amend_glob (C3Shell *shell, const GPtrArray *amendments, const C3SearchCall *call)
{
  const C3Fields globs = ((const C3Amendment *) amendments->pdata[0])->globs;
  return globs.n > 0 ? join_globs (shell, call, globs) : NULL;
}

/* An amended form of @command that passes, or else of the glob of @call. NULL if there is none. */
static char *
suggest (C3Shell *shell, const char *cwd, const char *command, const C3SearchCall *call)
{
  g_autoptr (GPtrArray) narrowed = c3_narrow_amendments (shell);
  const GPtrArray *const choices[] = { narrowed, shell->amendments };
  for (gsize i = 0; i < G_N_ELEMENTS (choices); i++)
    {
      g_autofree char *amended =
          call != NULL ? amend_glob (shell, choices[i], call) : c3_amend_command (choices[i], command);
      if (amended == NULL)
        continue;
      g_auto (C3Shell) trial = { 0 };
      const C3ShellPlace again = begin (&trial, shell->policy, cwd);
      trial.walk_deadline = shell->walk_deadline;
      if (call != NULL)
        follow_search (&again, call, amended);
      else
        follow_command (&again, shell->session, amended);
      if (allows_all (&trial))
        return g_steal_pointer (&amended);
    }
  return NULL;
}

C3Judgement *
c3_judge_command (C3Policy *policy, const char *cwd, const char *session, const char *command)
{
  g_auto (C3Shell) shell = { 0 };
  const C3ShellPlace place = begin (&shell, policy, cwd);
  follow_command (&place, session, command);

  char *suggestion = shell.amendments != NULL ? suggest (&shell, cwd, command, NULL) : NULL;
  return conclude (&shell, "This form leaves the protected files out, and is allowed: ", suggestion);
}

C3Judgement *
c3_judge_search (C3Policy *policy, const char *cwd, const C3SearchCall *call)
{
  g_auto (C3Shell) shell = { 0 };
  const C3ShellPlace place = begin (&shell, policy, cwd);
  follow_search (&place, call, call->glob);

  const gboolean takes_glob = call->glob_key != NULL && (call->splits_glob || !has_glob (call));
  char *suggestion = shell.amendments != NULL && takes_glob ? suggest (&shell, cwd, NULL, call) : NULL;
  g_autofree char *advice = g_strdup_printf ("The same search is allowed with its '%s' argument set to: ",
                                             suggestion != NULL ? call->glob_key : "");
  return conclude (&shell, advice, suggestion);
}

gboolean
c3_is_agent_patch (const char *text)
{
  return c3_patch_has_begin_line (text);
}

C3Judgement *
c3_judge_patch (C3Policy *policy, const char *cwd, const char *patch)
{
  g_auto (C3Shell) shell = { 0 };
  const C3ShellPlace place = begin (&shell, policy, cwd);
  c3_shell_note_text (&shell, patch);
  c3_follow_agent_patch (&place, patch);
  return conclude (&shell, NULL, NULL);
}
