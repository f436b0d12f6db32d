/* Which credentials lie in home, and whether the builtins cover them. No file is opened. */
#include "base/i18n.h"
#include "base/path.h"
#include "cli/setup/doctor.h"
#include "policy/scan.h"

#define SCAN_BUDGET_US ((gint64) 10 * G_USEC_PER_SEC)

typedef struct
{
  const C3Builtin *group; /* NULL for tier 0. */
  char *name;
  gboolean is_covered;
} Credential;

typedef struct
{
  C3Policy *policy; /* With the switches in force. */
  GArray *credentials;
} Search;

static void
clear_credential (Credential *self)
{
  g_free (self->name);
}

static int
compare_credentials (gconstpointer a, gconstpointer b)
{
  return g_strcmp0 (((const Credential *) a)->name, ((const Credential *) b)->name);
}

static gboolean
is_not_for_home (const C3Rule *rule, const char *name G_GNUC_UNUSED, C3Op op G_GNUC_UNUSED,
                 gpointer data G_GNUC_UNUSED)
{
  return rule->builtin == NULL || rule->text[0] != '~';
}

static C3WalkStep
take_found (const C3Found *found, gpointer data)
{
  const Search *self = data;
  if (found->decision->cause != C3_CAUSE_RULE || found->names->type == C3_FILE_MISSING)
    return C3_WALK_PRUNE;
  const C3Builtin *builtin = found->decision->match.builtin;
  const char *home = c3_view_get_home (c3_policy_get_view (self->policy))->real;
  g_autoptr (C3Decision) decision = c3_policy_check (self->policy, found->names->absolute, C3_OP_READ);
  const char *in_home = c3_path_below (home, found->names->absolute);
  Credential credential = { builtin != NULL ? builtin->group : NULL,
                            in_home != NULL ? g_strconcat ("~/", in_home, NULL)
                                            : g_strdup (found->names->absolute),
                            decision->verdict == C3_VERDICT_DENY };
  g_array_append_val (self->credentials, credential);
  return C3_WALK_PRUNE;
}

/* Returns NULL when there are none. */
static char *
join_names (const GArray *credentials, const C3Builtin *group, gboolean are_covered)
{
  g_autoptr (GString) names = g_string_new (NULL);
  for (guint i = 0; i < credentials->len; i++)
    {
      const Credential *credential = &g_array_index (credentials, Credential, i);
      /* The scan may reach a folder in two ways. */
      const gboolean is_repeated = i > 0 && compare_credentials (credential - 1, credential) == 0;
      if (credential->group == group && credential->is_covered == are_covered && !is_repeated)
        g_string_append (g_string_append (names, names->len > 0 ? ", " : ""), credential->name);
    }
  return names->len > 0 ? g_strdup (names->str) : NULL;
}

static void
report_group (C3Doctor *self, const GArray *credentials, const C3Builtin *group)
{
  const char *subject = group != NULL ? group->glob : "tier 0";
  g_autofree char *covered = join_names (credentials, group, TRUE);
  g_autofree char *open = join_names (credentials, group, FALSE);
  g_autofree char *fix =
      g_strdup_printf (_ ("`c3 access builtin list %s` shows which rules are switched off."), subject);
  if (covered != NULL)
    c3_doctor_report (self, C3_HEALTH_OK, subject, NULL, _ ("Found and covered: %s"), covered);
  if (open != NULL)
    c3_doctor_report (self, C3_HEALTH_WARN, subject, fix, _ ("Found, but the rule is switched off: %s"),
                      open);
}

void
c3_doctor_check_credentials (C3Doctor *self, C3Cli *cli)
{
  g_autoptr (GArray) credentials = g_array_new (FALSE, FALSE, sizeof (Credential));
  g_array_set_clear_func (credentials, (GDestroyNotify) clear_credential);
  Search search = { c3_cli_get_policy (cli), credentials };
  if (c3_policy_find_corrupt (search.policy) != NULL)
    return;

  /* Without the keyring every builtin is on, so this one also finds the files that a switch has opened. */
  g_autoptr (C3Policy) strict = c3_policy_new (&(C3PolicyOptions){ .cwd = cli->path });
  c3_policy_set_exemptions (strict, &(C3Exemptions){ is_not_for_home });
  const C3Scan scan = { C3_OP_READ, take_found, NULL, &search, g_get_monotonic_time () + SCAN_BUDGET_US };
  g_autoptr (GError) error = NULL;
  if (!c3_policy_scan_named_places (strict, &scan, &error))
    c3_doctor_report (self, C3_HEALTH_WARN, NULL, NULL, _ ("The search was cut short: %s."), error->message);
  else if (credentials->len == 0)
    c3_doctor_report (self, C3_HEALTH_OK, NULL, NULL, "%s",
                      _ ("None of the usual credential files is in your home folder."));

  g_array_sort (credentials, compare_credentials);
  report_group (self, credentials, NULL);
  for (const C3Builtin *group = c3_builtin_groups; group->glob != NULL; group++)
    report_group (self, credentials, group);
}
