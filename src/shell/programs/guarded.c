/* What only a person may run. */
#include "base/identity.h"
#include "policy/config/kit.h"
#include "shell/programs/handlers.h"

#include <string.h>

G_GNUC_PRINTF (2, 3) static void refuse (const C3ProgramCall *self, const char *format, ...)
{
  va_list args;
  va_start (args, format);
  g_autofree char *text = g_strdup_vprintf (format, args);
  va_end (args);
  c3_shell_record (self->shell, c3_decision_new_finding (
                                    C3_VERDICT_DENY, C3_CAUSE_RESERVED,
                                    "%s Do not work around this with another tool, path or command.", text));
}

static char *
spell_program (const C3ProgramCall *call)
{
  return g_strdelimit (g_strdup (call->program->name), "/", ' ');
}

void
c3_follow_person (C3ProgramCall *call)
{
  g_autofree char *name = spell_program (call);
  refuse (call, "Only a person may run '%s'. If it is needed, ask the user to run it in their own terminal.",
          name);
}

void
c3_follow_hook_install (C3ProgramCall *call)
{
  if (c3_call_has (call, "--program"))
    refuse (call, "Only a person may point the hooks at another program. Leave out --program.");
}

void
c3_follow_init (C3ProgramCall *call)
{
  if (c3_call_has (call, "-y"))
    refuse (call, "Only a person may give 'c3 init' the flag --yes, which changes a setting for all of their "
                  "projects. Leave it out, and add the rules with `c3 access import` or `c3 access add`.");
}

void
c3_call_enter_path (C3ProgramCall *call)
{
  if (c3_call_has (call, "--path"))
    call->place = c3_place_enter (&call->place, c3_call_get (call, "--path"));
}

/* c3 itself refuses a name that is no kit's. */
static gboolean
may_hand_out_secret (const char *kit_name)
{
  const C3Kit *kit = c3_kit_find (kit_name, NULL);
  return kit != NULL ? kit->risk >= C3_RISK_BINDING : !c3_is_known (kit_name);
}

void
c3_follow_sandbox (C3ProgramCall *call)
{
  g_autofree char *name = spell_program (call);
  if (c3_call_has (call, "--secret"))
    refuse (call,
            "Only a person may give '%s' the flag --secret, which hands out a secret. Ask the user to run "
            "it, or use `c3 secrets run -- COMMAND`.",
            name);
  C3_EACH_ARGUMENT (argument, call)
    if (g_strcmp0 (argument->option, "--with") == 0 && argument->value != NULL
        && may_hand_out_secret (argument->value))
      refuse (
          call,
          "Only a person may give '%s' the flag --with %s, which hands out a secret. Ask the user to run it.",
          name, c3_is_known (argument->value) ? argument->value : "and a name that c3 cannot tell");
  if (c3_call_has (call, "--errand"))
    refuse (call, "The flags --errand and --inside of '%s' are for c3's own use.", name);
  c3_call_enter_path (call);
}

void
c3_follow_keyring (C3ProgramCall *call)
{
  g_autofree char *name = spell_program (call);
  refuse (call,
          "You may not use the keyring, as '%s' would here: it holds the user's passwords and c3's "
          "attestations. Ask the user for what you need.",
          name);
}

void
c3_follow_gh_status (C3ProgramCall *call)
{
  if (c3_call_has (call, "-t"))
    c3_follow_keyring (call);
}

void
c3_follow_bus (C3ProgramCall *call)
{
  static const char *const services[] = { "org.freedesktop.secret", "org.gnome.keyring", "org.kde.kwallet",
                                          "org.kde.ksecretd", "org.keepassxc" };
  for (guint i = 1; i < call->argv.n; i++)
    {
      g_autofree char *word = g_strdelimit (g_ascii_strdown (call->argv.items[i].text, -1), "/", '.');
      for (gsize j = 0; j < G_N_ELEMENTS (services); j++)
        if (strstr (word, services[j]) != NULL)
          {
            c3_follow_keyring (call);
            return;
          }
    }
}

static gboolean
is_another_session (const C3ProgramCall *call, const char *session)
{
  return session != NULL && c3_is_known (session) && strcmp (session, call->shell->session) != 0;
}

/* The holder is named by --session, or by a client's variable that the command sets. */
void
c3_follow_locks (C3ProgramCall *call)
{
  if (call->shell->session == NULL || *call->shell->session == '\0')
    return;
  gboolean names_another = FALSE;
  C3_EACH_ARGUMENT (argument, call)
    names_another |=
        g_strcmp0 (argument->option, "--session") == 0 && is_another_session (call, argument->value);
  for (const C3ClientMarks *client = c3_client_marks; client->name != NULL; client++)
    if (client->session_variable != NULL)
      names_another |=
          is_another_session (call, c3_state_get (call->states->items, client->session_variable));
  if (names_another)
    refuse (call, "You may not act on leases in another holder's name. Leave out --session to act on your "
                  "own leases, and wait for the other holder's lease to end or ask the user.");
}
