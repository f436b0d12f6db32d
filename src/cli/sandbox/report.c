#include "cli/sandbox/report.h"

#include "base/i18n.h"
#include "base/path.h"
#include "cli/output.h"
#include "policy/refusal.h"
#include "sandbox/plan/explanation.h"
#include "sandbox/plan/remedy.h"

#include <string.h>

#define MAX_SHOWN_REFUSALS 20
#define MAX_SHOWN_RULES 8

static char *
describe_network (const C3Plan *plan)
{
  if (plan->network == C3_NETWORK_OPEN)
    return g_strdup (_ ("the network is open"));
  if (plan->hosts->len == 0)
    return g_strdup (_ ("no network"));
  g_autofree char *hosts = c3_plan_name_some (plan, plan->hosts);
  return g_strdup_printf (_ ("the network is limited to %s"), hosts);
}

static char *
describe_writable (const C3Plan *plan)
{
  g_autoptr (GString) text = g_string_new (NULL);
  for (guint i = 0; i < plan->writable->len; i++)
    {
      const C3Place *place = C3_PLACE_AT (plan->writable, i);
      g_autofree char *name = c3_path_abbreviate (place->path, NULL, plan->home);
      if (place->kind == C3_PLACE_PROJECT || place->kind == C3_PLACE_GRANT)
        g_string_append_printf (text, "%s, ", name);
    }
  return g_strconcat (text->str,
                      plan->image != NULL
                          ? (plan->client != NULL ? _ ("the client's data and login, and TMPDIR") : "TMPDIR")
                      : plan->client != NULL ? _ ("the client's data and login, TMPDIR and caches")
                                             : _ ("TMPDIR and caches"),
                      NULL);
}

/* A credential file goes by its name, as its keys say little. */
static void
list_bindings (const C3Plan *plan)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GHashTable) ties = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *last = NULL;
  for (guint i = 0; i < plan->bindings->len; i++)
    {
      const C3Binding *binding = C3_BINDING_AT (plan, i);
      g_autofree char *what = binding->origin == C3_BINDING_FILE
                                  ? c3_path_abbreviate (binding->file, plan->cwd, plan->home)
                                  : g_strdup (binding->key);
      char *tie = g_strdup_printf (_ ("%s at %s"), what, binding->host);
      if (!g_hash_table_add (ties, tie))
        continue;
      const gboolean goes_on = g_strcmp0 (what, last) == 0;
      g_string_append (text, goes_on ? ", " : last != NULL ? "; " : "");
      g_string_append (text, goes_on ? binding->host : tie);
      g_free (last);
      last = g_steal_pointer (&what);
    }
  c3_print_problem (_ ("An agent can use these secrets at these hosts, though it sees only stand-ins: %s."),
                    text->str);
}

/* Even a quiet run says when it is less than was asked for. */
void
c3_report_start (const C3Plan *plan, const C3RunOptions *options)
{
  g_autofree char *writable = describe_writable (plan);
  g_autofree char *network = describe_network (plan);
  if (!options->quiet && plan->enforcement != C3_ENFORCEMENT_NONE)
    c3_print_problem (_ ("%s back end, %s enforcement. Writable: %s; %s. `c3 plan` shows the details."),
                      plan->backend->name, c3_enforcement_name (plan->enforcement), writable, network);
  if (!options->quiet && plan->image != NULL)
    c3_print_problem (
        _ ("The image is %s. Whatever the run writes elsewhere in ~ or /tmp is discarded when the run ends."),
        plan->image->digest);
  else if (!options->quiet && plan->hides_home && plan->enforcement != C3_ENFORCEMENT_NONE)
    c3_print_problem (
        "%s",
        _ ("Your home folder is hidden, except for the writable places, toolchains and git's settings."));
  for (guint i = 0; !options->quiet && i < plan->kits->len; i++)
    {
      const C3Kit *kit = g_array_index (plan->kits, C3GrantedKit, i).kit;
      if (kit->warning != NULL)
        c3_print_problem ("--with %s: %s", kit->name, _ (kit->warning));
    }
  if (!options->quiet && plan->bindings->len > 0)
    list_bindings (plan);
  for (guint i = 0; i < plan->gaps->len; i++)
    {
      const C3Gap *gap = &g_array_index (plan->gaps, C3Gap, i);
      if (gap->kind == C3_GAP_UNENFORCED)
        c3_print_problem (_ ("not enforced: %s"), gap->text);
      else if (!options->quiet || plan->enforcement == C3_ENFORCEMENT_NONE)
        c3_print_problem (_ ("gap: %s"), gap->text);
    }
}

gboolean
c3_refusal_is_housekeeping (const C3Plan *plan, const C3Refusal *refusal)
{
  return refusal->asker == C3_ASKER_PROGRAM && c3_plan_is_housekeeping (plan, refusal->decision);
}

/* A name that a program has made up tells a person nothing, and there may be many. */
static char *
name_resource (const C3Plan *plan, const C3Decision *decision)
{
  const char *resource = c3_decision_get_resource (decision);
  if (decision->cause != C3_CAUSE_SANDBOX || decision->file == NULL || decision->op != C3_OP_CREATE
      || !c3_name_is_random (resource))
    return c3_path_abbreviate (resource, plan->cwd, plan->home);
  g_autofree char *folder = g_path_get_dirname (resource);
  g_autofree char *name = c3_path_abbreviate (folder, plan->cwd, plan->home);
  return g_strdup_printf (_ ("a new name in %s"), name);
}

static char *
describe_access (const C3Decision *decision, const char *name)
{
  return g_strdup_printf (decision->endpoint != NULL     ? _ ("refused to connect to %s")
                          : decision->op == C3_OP_READ   ? _ ("refused to read %s")
                          : decision->op == C3_OP_WRITE  ? _ ("refused to write %s")
                          : decision->op == C3_OP_CREATE ? _ ("refused to create %s")
                                                         : _ ("refused to delete %s"),
                          name);
}

static char *
describe_refusal (const C3Plan *plan, const C3Refusal *refusal)
{
  const C3Decision *decision = refusal->decision;
  g_autofree char *unsaved = plan->client != NULL && c3_decision_changes_file (decision)
                                 ? c3_plan_find_among (plan, decision, plan->client->unsaved)
                                 : NULL;
  g_autofree char *name =
      unsaved != NULL ? c3_path_abbreviate (unsaved, plan->cwd, plan->home) : name_resource (plan, decision);
  if (unsaved != NULL)
    return g_strdup_printf (_ ("refused to write %s, which sets what the client may run; log in, trust the "
                               "project and add MCP servers outside a run"),
                            name);
  g_autofree char *remedy = refusal->asker == C3_ASKER_HOOK ? c3_remedy_word_for_hook (decision, plan)
                                                            : c3_remedy_word_for_program (decision, plan);
  if (decision->effect == C3_EFFECT_MASKED)
    return g_strdup_printf (
        _ ("gave stand-ins for the secrets of %s; to let a tool log in with the real secrets: %s"), name,
        remedy);
  if (decision->mask_failure != NULL)
    return g_strdup_printf (_ ("refused to read %s, which has no masked copy: %s"), name,
                            decision->mask_failure);
  g_autofree char *refused = describe_access (decision, name);
  g_autofree char *line = remedy != NULL ? g_strdup_printf (_ ("%s; to allow it: %s"), refused, remedy)
                                         : g_strdup_printf (_ ("%s; no flag allows it"), refused);
  /* A hook has told the agent already. */
  g_autofree char *command =
      refusal->asker == C3_ASKER_PROGRAM ? c3_refusal_spell_alternative (decision, plan->cwd) : NULL;
  return command != NULL ? g_strdup_printf (_ ("%s; an agent can use `%s`"), line, command)
                         : g_steal_pointer (&line);
}

/* ssh tries the file of each key, even if the agent has that key. */
static gboolean
is_try_of_key (const C3Plan *plan, const C3Refusal *refusal)
{
  const C3Kit *kit = refusal->asker == C3_ASKER_PROGRAM ? c3_remedy_find_kit (plan, refusal->decision) : NULL;
  return kit != NULL && kit->programs[0] != NULL && c3_plan_has_kit (plan, kit)
         && refusal->decision->file != NULL;
}

static void
list_refusals (const C3Plan *plan, const C3Run *run)
{
  const C3Refusals *refusals = c3_run_get_refusals (run);
  const GPtrArray *list = c3_refusals_list (refusals);
  g_autoptr (GHashTable) lines = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  guint64 n_more = c3_refusals_count_unlisted (refusals);
  for (guint i = 0; i < list->len; i++)
    {
      if (c3_refusal_is_housekeeping (plan, list->pdata[i])
          || (c3_run_has_succeeded (run) && is_try_of_key (plan, list->pdata[i])))
        continue;
      char *line = describe_refusal (plan, list->pdata[i]);
      if (!g_hash_table_add (lines, line))
        continue;
      if (g_hash_table_size (lines) <= MAX_SHOWN_REFUSALS)
        c3_print_problem ("%s", line);
      else
        n_more++;
    }
  if (n_more > 0)
    c3_print_problem (_ ("refused %lu more accesses; see `c3 audit --verdict deny`"), (unsigned long) n_more);
}

/* One line for each rule, so that many files of one kind hide no other. */
static void
list_written (const C3Plan *plan, const GArray *notices)
{
  g_autoptr (GHashTable) files =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_ptr_array_unref);
  for (guint i = 0; i < notices->len; i++)
    {
      const C3Notice *notice = &g_array_index (notices, C3Notice, i);
      char *rule = notice->rule != NULL ? notice->rule : (char *) "";
      if (notice->kind > C3_NOTICE_MORE_WRITTEN)
        continue;
      if (!g_hash_table_contains (files, rule))
        g_hash_table_insert (files, rule, g_ptr_array_new ());
      g_ptr_array_add (g_hash_table_lookup (files, rule), notice->path);
    }
  g_autoptr (GList) rules = g_list_sort (g_hash_table_get_keys (files), (GCompareFunc) strcmp);
  guint n_shown = 0;
  const GList *rule = rules;
  for (; rule != NULL && n_shown++ < MAX_SHOWN_RULES; rule = rule->next)
    {
      g_autofree char *names = c3_plan_name_some (plan, g_hash_table_lookup (files, rule->data));
      if (*(const char *) rule->data != '\0')
        c3_print_problem (_ ("these files were written in a new clone, and are protected from now on: %s"),
                          names);
      else
        c3_print_problem (_ ("more protected files than c3 can list were written in %s"), names);
    }
  if (rule != NULL)
    c3_print_problem ("%s", _ ("more protected files were written in a new clone; see `c3 audit`"));
}

static gboolean
is_checkout (const C3Notice *notice)
{
  return notice->kind == C3_NOTICE_CHECKED_OUT || notice->kind == C3_NOTICE_CHECKOUT_DELETED;
}

static void
list_checked_out (const C3Plan *plan, const GArray *notices)
{
  guint n_files = 0;
  for (guint i = 0; i < notices->len; i++)
    {
      const C3Notice *notice = &g_array_index (notices, C3Notice, i);
      if (!is_checkout (notice) || ++n_files > MAX_SHOWN_REFUSALS)
        continue;
      g_autofree char *name = c3_path_abbreviate (notice->path, plan->cwd, plan->home);
      c3_print_problem (notice->kind == C3_NOTICE_CHECKED_OUT
                            ? _ ("git has checked out the protected file %s")
                            : _ ("git has deleted the protected file %s"),
                        name);
    }
  if (n_files > MAX_SHOWN_REFUSALS)
    c3_print_problem ("%s", _ ("git has changed more protected files; see `c3 audit`"));
}

/* Even a quiet run says this, as c3 has changed the repository, or the person has to. */
static void
list_set_aside (const C3Plan *plan, const GArray *notices)
{
  for (guint i = 0; i < notices->len; i++)
    {
      const C3Notice *notice = &g_array_index (notices, C3Notice, i);
      g_autofree char *name = c3_path_abbreviate (notice->path, plan->cwd, plan->home);
      if (notice->kind == C3_NOTICE_SET_ASIDE)
        c3_print_problem (
            _ ("%s changed during the run and could make git run code, so c3 has added .refused to its name"),
            name);
      else if (notice->holds_rules)
        c3_print_problem (_ ("git has changed the rules in %s. This run kept the old rules, but the next run "
                             "will use the new ones."),
                          name);
      else if (notice->kind == C3_NOTICE_PUT_BACK)
        c3_print_problem (_ ("the link %s to git's files was removed during the run, so c3 has put it back"),
                          name);
      else if (notice->kind == C3_NOTICE_CLIENT_SET_ASIDE)
        c3_print_problem (_ ("%s appeared during the run and is not one of the client's data files, so c3 "
                             "has added .refused to its name"),
                          name);
      else if (notice->kind == C3_NOTICE_CLIENT_LEFT)
        c3_print_problem (_ ("%s appeared during the run, and c3 could not add .refused to its name. Check "
                             "it before you start the client."),
                          name);
      else if (notice->kind == C3_NOTICE_COPY_STORED)
        c3_print_problem (
            _ ("git has stored the masked copy of %s. Back the real file up now: checking out a "
               "commit or a stash that holds the copy would overwrite it."),
            name);
      else if (notice->kind == C3_NOTICE_LEFT)
        c3_print_problem (_ ("%s may make git run code, and c3 could not add .refused to its name. Check it "
                             "before you use git."),
                          name);
    }
}

void
c3_report_end (const C3Plan *plan, const C3Run *run, const C3RunOptions *options)
{
  if (!options->quiet)
    {
      list_refusals (plan, run);
      list_written (plan, c3_run_get_notices (run));
      list_checked_out (plan, c3_run_get_notices (run));
    }
  list_set_aside (plan, c3_run_get_notices (run));
  if (c3_run_has_lost_proxy (run))
    c3_print_problem (
        "%s", _ ("c3-proxy stopped before the run did, and no host could be reached through it after that."));
}
