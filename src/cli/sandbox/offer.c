#include "cli/sandbox/offer.h"

#include "base/expand.h"
#include "base/i18n.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/output.h"
#include "cli/sandbox/report.h"
#include "policy/config/edit.h"
#include "policy/config/grant.h"
#include "policy/config/host.h"
#include "sandbox/plan/narrowest.h"

#include <stdlib.h>
#include <string.h>

/* A person must be able to read them all before one yes. */
#define MAX_OFFERED 10

typedef struct
{
  C3Grant grant;
  const char *text;
  const char *warning; /* Translated, or NULL. */
  gboolean is_grave;   /* It hands out a secret or may be a way out, so it must be retyped. */
} Offer;

static const char *const flags[C3_N_GRANTS] = {
  [C3_GRANT_WRITABLE] = "--write",
  [C3_GRANT_SOCKETS] = "--socket",
  [C3_GRANT_HOSTS] = "--host",
  [C3_GRANT_WITH] = "--with",
};

static gboolean
overlaps_any (const C3Plan *plan, const char *const *places, const char *path)
{
  for (; *places != NULL; places++)
    {
      g_autofree char *found = c3_path_expand_real (*places, plan->home);
      if (found != NULL && found[0] == '/'
          && (c3_path_below (found, path) != NULL || c3_path_below (path, found) != NULL))
        return TRUE;
    }
  return FALSE;
}

/* Whether programs outside a run may well run or obey what is written there. */
static gboolean
may_hold_code (const C3Plan *plan, const char *path)
{
  static const char *const system[] = { "/etc", "/usr", "/opt", "/boot", "/dev", "/run", "/var/spool", NULL };
  static const char *const data[] = { "$XDG_CACHE_HOME|~/.cache", "$XDG_STATE_HOME|~/.local/state", NULL };
  const char *in_home = c3_path_below (plan->home, path);
  g_auto (GStrv) programs = g_strsplit (g_getenv ("PATH") != NULL ? g_getenv ("PATH") : "", ":", -1);
  return (in_home != NULL ? in_home[0] == '.' && !overlaps_any (plan, data, path)
                          : overlaps_any (plan, system, path))
         || c3_path_below (path, plan->project) != NULL || c3_plan_is_client_code (plan, path)
         || overlaps_any (plan, (const char *const *) programs, path)
         || overlaps_any (plan, c3_base_profile.readable, path);
}

/* Its text is NULL where the config has no entry that would help. */
static Offer
make_offer (const C3Plan *plan, const C3Decision *decision)
{
  const C3Kit *kit = c3_remedy_find_kit (plan, decision);
  const char *text = decision->remedy.argument;
  C3Host host;
  if (kit != NULL)
    return (Offer){ C3_GRANT_WITH, !c3_plan_has_kit (plan, kit) ? kit->name : NULL,
                    kit->warning != NULL ? _ (kit->warning) : NULL, kit->risk >= C3_RISK_BINDING };
  if (decision->remedy.kind == C3_REMEDY_GRANT_SOCKET)
    return (Offer){
      C3_GRANT_SOCKETS, text,
      _ ("The server behind a socket is outside the sandbox, and may do things there that a run asks for."),
      TRUE
    };
  if (decision->remedy.kind == C3_REMEDY_GRANT_HOST && c3_host_parse (text, &host))
    return (Offer){
      C3_GRANT_HOSTS, text,
      c3_host_is_loopback (&host) ? _ (
          "A server on this machine is outside the sandbox, and may do things there that a run asks for.")
                                  : NULL,
      c3_host_is_loopback (&host)
    };
  if (decision->remedy.kind != C3_REMEDY_GRANT_WRITE || decision->rule != NULL)
    return (Offer){ 0 };
  /* The one holds the files of many tools, and the other will soon be gone. */
  g_autofree char *random_folder = c3_plan_find_random_folder (plan, text);
  if (c3_plan_is_shared_folder (plan, text) || random_folder != NULL)
    return (Offer){ 0 };
  const gboolean is_grave = may_hold_code (plan, text);
  return (Offer){ C3_GRANT_WRITABLE, text,
                  is_grave ? _ ("A run could leave code or settings there that other programs run later.")
                           : NULL,
                  is_grave };
}

static GArray *
list_offers (const C3Plan *plan, const GPtrArray *refusals)
{
  GArray *offers = g_array_new (FALSE, FALSE, sizeof (Offer));
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  for (guint i = 0; i < refusals->len && offers->len < MAX_OFFERED; i++)
    {
      const C3Refusal *refusal = refusals->pdata[i];
      if (refusal->asker != C3_ASKER_PROGRAM || c3_refusal_is_housekeeping (plan, refusal))
        continue;
      const Offer offer = make_offer (plan, refusal->decision);
      if (offer.text != NULL && g_utf8_validate (offer.text, -1, NULL)
          && g_hash_table_add (seen, (char *) offer.text))
        g_array_append_val (offers, offer);
    }
  return offers;
}

static char *
spell (const Offer *offer)
{
  g_autofree char *word = c3_text_shell_word (offer->text);
  return g_strconcat (flags[offer->grant], " ", word, NULL);
}

static gboolean
is_retyped (const Offer *offer, const C3Foreground *foreground)
{
  g_autofree char *flag = spell (offer);
  g_autofree char *question =
      g_strdup_printf (_ ("To save this grant, retype %s, or press Enter to skip it:"), flag);
  g_autofree char *typed = c3_foreground_ask (foreground, question);
  return g_strcmp0 (typed, flag) == 0;
}

typedef struct
{
  const char *project;
  const Offer *offer;
} Saving;

static gboolean
append (C3JsonDoc *doc, gpointer data, GError **error)
{
  const Saving *saving = data;
  C3JsonPath where =
      C3_JSON_PATH ("sandbox", "projects", saving->project, c3_grant_name (saving->offer->grant));
  JsonNode *list = c3_json_doc_get (doc, where);
  for (guint i = 0; i < c3_json_length (list); i++)
    if (g_strcmp0 (c3_json_string (c3_json_element (list, i)), saving->offer->text) == 0)
      return TRUE;
  g_autofree char *quoted = c3_json_quote (saving->offer->text);
  return c3_json_doc_append (doc, where, quoted, error);
}

/* Logged first: a grant that cannot be logged is not saved. */
static void
save (C3Cli *cli, const C3Plan *plan, const Offer *offer)
{
  const char *file = c3_policy_get_global (c3_cli_get_policy (cli))->file;
  g_autofree char *flag = spell (offer);
  g_autofree char *name = c3_path_abbreviate (file, NULL, plan->home);
  C3AuditRecord record = { .event = c3_event_name (C3_EVENT_POLICY),
                           .op = "grant",
                           .path = file,
                           .scope = c3_scope_name (C3_SCOPE_GLOBAL),
                           .project = plan->project,
                           .detail = flag };
  g_autoptr (GError) error = NULL;
  if (c3_gate_record (c3_cli_get_gate (cli), &record, &error)
      && c3_config_edit (file, C3_SCOPE_GLOBAL, append, &(Saving){ plan->project, offer }, NULL, &error))
    {
      c3_print_problem (_ ("Saved %s. To remove the grant, delete its entry under \"projects\" in %s."), flag,
                        name);
      return;
    }
  record.op = "grant failed";
  c3_gate_record (c3_cli_get_gate (cli), &record, NULL);
  c3_print_problem (_ ("%s was not saved. %s"), flag, error->message);
}

void
c3_offer_grants (C3Cli *cli, const C3Plan *plan, const C3Run *run, const C3Foreground *foreground)
{
  if (!c3_foreground_has_person (foreground) || !g_utf8_validate (plan->project, -1, NULL))
    return;
  g_autoptr (GArray) offers = list_offers (plan, c3_refusals_list (c3_run_get_refusals (run)));
  if (offers->len == 0)
    return;

  g_autofree char *project = c3_path_abbreviate (plan->project, NULL, plan->home);
  c3_print_problem (_ ("Later runs in %s can have these grants without a flag:"), project);
  for (guint i = 0; i < offers->len; i++)
    {
      const Offer *offer = &g_array_index (offers, Offer, i);
      g_autofree char *flag = spell (offer);
      c3_print_problem ("  %s", flag);
      if (offer->warning != NULL)
        c3_print_problem ("      %s", offer->warning);
    }
  g_autofree char *answer = c3_foreground_ask (foreground, _ ("Save them for this project? [y/N]"));
  if (answer == NULL || strlen (answer) > strlen ("yes") || rpmatch (answer) != 1)
    return;
  for (guint i = 0; i < offers->len; i++)
    {
      const Offer *offer = &g_array_index (offers, Offer, i);
      if (!offer->is_grave || is_retyped (offer, foreground))
        save (cli, plan, offer);
    }
}
