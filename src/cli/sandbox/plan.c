#include "base/i18n.h"
#include "base/json-writer.h"
#include "base/path.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/sandbox/options.h"
#include "sandbox/mount/mount.h"
#include "sandbox/plan/ports.h"

#include <stdio.h>
#include <string.h>

static const struct
{
  gsize offset;
  const char *key;
  const char *label;
  C3Style style;
} lists[] = {
  { offsetof (C3Plan, writable), "writable", N_ ("writable"), C3_STYLE_GOOD },
  { offsetof (C3Plan, shared), "shared", N_ ("writable"), C3_STYLE_GOOD },
  { offsetof (C3Plan, hidden), "hidden", N_ ("hidden"), C3_STYLE_BAD },
  { offsetof (C3Plan, read_only), "read_only", N_ ("read-only"), C3_STYLE_WARNING },
  { offsetof (C3Plan, opened), "opened", N_ ("readable"), C3_STYLE_GOOD },
  { offsetof (C3Plan, logins), "logins", N_ ("readable"), C3_STYLE_WARNING },
  { offsetof (C3Plan, shown), "shown", N_ ("readable"), C3_STYLE_GOOD },
  { offsetof (C3Plan, frozen), "frozen", N_ ("tracked"), C3_STYLE_WARNING },
  { offsetof (C3Plan, sockets), "sockets", N_ ("socket"), C3_STYLE_GOOD },
};

/* Never their values, which may be secrets. */
static GStrv
name_variables (const C3Plan *plan)
{
  GStrv names = g_new0 (char *, plan->environment->len + 1);
  for (guint i = 0; i < plan->environment->len; i++)
    names[i] = g_strndup (plan->environment->pdata[i], strcspn (plan->environment->pdata[i], "="));
  return names;
}

static void
add_places (GString *out, const char *key, const GArray *places)
{
  c3_json_begin_array (out, key);
  for (guint i = 0; i < places->len; i++)
    {
      const C3Place *place = C3_PLACE_AT (places, i);
      c3_json_begin_object (out, NULL);
      c3_json_add_string (out, "path", place->path);
      c3_json_add_string (out, "kind", c3_place_kind_name (place->kind));
      c3_json_add_string (out, "reason", place->reason);
      c3_json_end_object (out);
    }
  c3_json_end_array (out);
}

static void
add_gaps (GString *out, const char *key, const C3Plan *plan, C3GapKind kind)
{
  c3_json_begin_array (out, key);
  for (guint i = 0; i < plan->gaps->len; i++)
    if (g_array_index (plan->gaps, C3Gap, i).kind == kind)
      c3_json_add_string (out, NULL, g_array_index (plan->gaps, C3Gap, i).text);
  c3_json_end_array (out);
}

static void
add_bindings (GString *out, const C3Plan *plan)
{
  static const char *const origins[] = {
    [C3_BINDING_FLAG] = "flag", [C3_BINDING_LASTING] = "lasting", [C3_BINDING_FILE] = "file"
  };
  c3_json_begin_array (out, "bindings");
  for (guint i = 0; i < plan->bindings->len; i++)
    {
      const C3Binding *binding = C3_BINDING_AT (plan, i);
      c3_json_begin_object (out, NULL);
      c3_json_add_string (out, "key", binding->key);
      c3_json_add_string (out, "file", binding->file);
      c3_json_add_string (out, "host", binding->host);
      c3_json_add_boolean (out, "any_port", binding->takes_any_port);
      c3_json_add_string (out, "origin", origins[binding->origin]);
      c3_json_add_string (out, "reason", binding->reason);
      c3_json_end_object (out);
    }
  c3_json_end_array (out);
}

static void
add_kits (GString *out, const C3Plan *plan)
{
  c3_json_begin_array (out, "with");
  for (guint i = 0; i < plan->kits->len; i++)
    {
      const C3GrantedKit *granted = &g_array_index (plan->kits, C3GrantedKit, i);
      c3_json_begin_object (out, NULL);
      c3_json_add_string (out, "name", granted->kit->name);
      c3_json_add_string (out, "opens", granted->kit->about);
      c3_json_add_string (out, "risk", c3_risk_name (granted->kit->risk));
      c3_json_add_string (out, "warning", granted->kit->warning);
      c3_json_add_string (out, "reason", granted->reason);
      c3_json_end_object (out);
    }
  c3_json_end_array (out);
}

static void
add_image (GString *out, const C3Image *image)
{
  if (image == NULL)
    {
      c3_json_add_string (out, "image", NULL);
      return;
    }
  c3_json_begin_object (out, "image");
  c3_json_add_string (out, "layout", image->plan.layout);
  c3_json_add_string (out, "digest", image->plan.digest);
  c3_json_add_string (out, "index", image->plan.index);
  c3_json_add_boolean (out, "pinned", image->plan.is_pinned);
  c3_json_add_boolean (out, "cached", c3_image_is_cached (image));
  c3_json_end_object (out);
}

static void
print_json (const C3Plan *plan, const C3RunOptions *options)
{
  g_autoptr (GString) out = c3_json_output_new ();
  g_auto (GStrv) variables = name_variables (plan);
  c3_json_add_string (out, "backend", plan->backend->name);
  c3_json_add_strings (out, "passed_over", options->passed_over);
  c3_json_add_string (out, "enforcement", c3_enforcement_name (plan->enforcement));
  c3_json_add_integer (out, "landlock_abi", plan->landlock_abi);
  c3_json_add_string (out, "project", plan->project);
  c3_json_add_string (out, "client", plan->client != NULL ? plan->client->name : NULL);
  add_image (out, options->image);
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    add_places (out, lists[i].key, G_STRUCT_MEMBER (GArray *, plan, lists[i].offset));
  c3_json_add_boolean (out, "hide_home", plan->hides_home);
  c3_json_add_boolean (out, "mask", plan->masks);
  c3_json_add_string (out, "network", c3_network_name (plan->network));
  c3_json_add_strings (out, "hosts", plan->hosts);
  add_bindings (out, plan);
  add_kits (out, plan);
  c3_json_begin_array (out, "env");
  for (char **name = variables; *name != NULL; name++)
    c3_json_add_string (out, NULL, *name);
  c3_json_end_array (out);
  add_gaps (out, "unenforced", plan, C3_GAP_UNENFORCED);
  add_gaps (out, "gaps", plan, C3_GAP_KNOWN);
  c3_print_json (out);
}

static void
add_row (C3Table *table, C3Style style, const char *access, const char *what, const char *reason)
{
  c3_table_add (table, style, access);
  c3_table_add (table, C3_STYLE_PLAIN, what);
  c3_table_add (table, C3_STYLE_FAINT, reason);
}

static const char *
explain_host (const char *text)
{
  C3Host host;
  return c3_host_parse (text, &host) && c3_host_is_local_port (&host)
             ? _ ("a listed port of this machine, which plain TCP can reach too")
             : _ ("a listed host, reached through c3's proxy");
}

static void
print_table (const C3Plan *plan)
{
  g_autoptr (C3Table) table = c3_table_new (C3_HEADINGS (N_ ("ACCESS"), N_ ("TO"), N_ ("REASON")));
  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++)
    {
      const GArray *places = G_STRUCT_MEMBER (GArray *, plan, lists[i].offset);
      for (guint j = 0; j < places->len; j++)
        {
          const C3Place *place = C3_PLACE_AT (places, j);
          g_autofree char *name = c3_path_abbreviate (
              place->path, place->kind == C3_PLACE_PROJECT ? NULL : plan->cwd, plan->home);
          if (place->kind == C3_PLACE_MASKED)
            add_row (table, C3_STYLE_WARNING, _ ("masked"), name, place->reason);
          else if (places == plan->frozen && plan->backend == &c3_mount_backend)
            add_row (table, lists[i].style, _ ("no merge"), name, place->reason);
          else if (place->kind != C3_PLACE_DEVICE)
            add_row (table, lists[i].style, _ (lists[i].label), name, place->reason);
        }
    }
  add_row (table, C3_STYLE_GOOD, _ ("writable"), "/dev/{null,tty,pts,shm,...}",
           _ ("devices that programs expect"));
  if (plan->image != NULL)
    add_row (table, C3_STYLE_BAD, _ ("hidden"), _ ("all else on this machine"), "--image");
  else if (plan->hides_home)
    add_row (table, C3_STYLE_BAD, _ ("hidden"), _ ("all else in ~"), "--hide-home");
  add_row (table, C3_STYLE_WARNING, _ ("read-only"), plan->image != NULL ? _ ("the image") : _ ("all else"),
           _ ("outside the writable folders"));

  for (guint i = 0; i < plan->hosts->len; i++)
    add_row (table, C3_STYLE_GOOD, _ ("network"), plan->hosts->pdata[i],
             explain_host (plan->hosts->pdata[i]));
  if (plan->network == C3_NETWORK_OPEN)
    add_row (table, C3_STYLE_GOOD, _ ("network"), _ ("open"),
             _ ("neither --host nor --no-network was given"));
  else if (plan->hosts->len == 0)
    add_row (table, C3_STYLE_BAD, _ ("network"), _ ("none"),
             plan->network == C3_NETWORK_NONE ? "--no-network" : _ ("no host is listed"));
  for (guint i = 0; i < plan->bindings->len; i++)
    {
      const C3Binding *binding = C3_BINDING_AT (plan, i);
      g_autofree char *file = binding->file != NULL
                                  ? c3_path_abbreviate (binding->file, plan->cwd, plan->home)
                                  : g_strdup (_ ("the environment"));
      g_autofree char *reason =
          g_strdup_printf (_ ("receives %s from %s; %s"), binding->key, file, binding->reason);
      add_row (table, C3_STYLE_WARNING, _ ("secret"), binding->host, reason);
    }
  c3_table_print (table);
}

static void
print_image (const C3Image *image)
{
  c3_print_line (C3_STYLE_PLAIN, _ ("Image: %s, %s, %s."), image->plan.digest,
                 image->plan.is_pinned ? _ ("pinned") : _ ("not pinned"),
                 c3_image_is_cached (image) ? _ ("cached") : _ ("not yet unpacked"));
  if (image->plan.index != NULL)
    c3_print_line (C3_STYLE_PLAIN,
                   _ ("The digest of the image's index, which is the same on every platform, is %s."),
                   image->plan.index);
}

static void
print_text (const C3Plan *plan, const C3RunOptions *options)
{
  const GPtrArray *passed_over = options->passed_over;
  for (guint i = 0; i < passed_over->len; i++)
    c3_print_line (C3_STYLE_WARNING, "%s", (const char *) passed_over->pdata[i]);
  c3_print_line (C3_STYLE_HEADING, _ ("Back end: %s. Enforcement: %s. Landlock ABI: %d."),
                 plan->backend->name, c3_enforcement_name (plan->enforcement), plan->landlock_abi);
  if (options->image != NULL)
    print_image (options->image);
  putchar ('\n');
  print_table (plan);

  g_auto (GStrv) variables = name_variables (plan);
  g_autofree char *joined = g_strjoinv (" ", variables);
  putchar ('\n');
  c3_print_line (C3_STYLE_PLAIN, _ ("Variables: %s"), joined);
  for (guint i = 0; i < plan->kits->len; i++)
    {
      const C3GrantedKit *granted = &g_array_index (plan->kits, C3GrantedKit, i);
      const C3Kit *kit = granted->kit;
      c3_print_line (C3_STYLE_PLAIN, _ ("With %s (%s), the run has %s."), kit->name, granted->reason,
                     _ (kit->about));
      if (kit->warning != NULL)
        c3_print_line (kit->risk >= C3_RISK_SECRET ? C3_STYLE_BAD : C3_STYLE_WARNING, "  %s",
                       _ (kit->warning));
    }
  if (plan->bindings->len > 0)
    c3_print_line (C3_STYLE_WARNING, "%s",
                   _ ("The run sees only a stand-in for each secret, but an agent can still use the secret "
                      "in requests to its host. --no-secrets turns all bindings off."));
  if (plan->frozen->len > 0 && strcmp (plan->backend->name, "broker") == 0)
    c3_print_line (
        C3_STYLE_PLAIN, "%s",
        _ ("Git can update a protected file that is marked \"tracked\". It needs your approval for that, "
           "unless the commit was made or fetched outside a run."));
  else if (plan->frozen->len > 0 && plan->backend == &c3_mount_backend)
    c3_print_line (
        C3_STYLE_PLAIN, "%s",
        _ ("Git cannot update a protected file that is marked \"no merge\". If a merge or a checkout "
           "changes such a file, do it outside the run."));
  for (guint i = 0; i < plan->gaps->len; i++)
    {
      const C3Gap *gap = &g_array_index (plan->gaps, C3Gap, i);
      if (gap->kind == C3_GAP_UNENFORCED)
        c3_print_line (C3_STYLE_BAD, _ ("Not enforced, so the run needs --allow-unenforced: %s"), gap->text);
      else
        c3_print_line (C3_STYLE_WARNING, _ ("Gap: %s"), gap->text);
    }
}

static int
run (C3Cli *cli, GError **error)
{
  g_auto (C3RunOptions) options = { 0 };
  g_autoptr (C3Plan) plan =
      c3_run_options_parse (&options, cli, error) ? c3_run_options_plan (&options, cli, TRUE, error) : NULL;
  if (plan == NULL)
    return c3_exit_for_error (*error);

  /* A run would find this out as it starts. */
  g_autoptr (GError) failure = NULL;
  if (options.backend != NULL && plan->backend->is_own_trial && !plan->backend->trial (&failure))
    {
      plan->enforcement = C3_ENFORCEMENT_NONE;
      c3_plan_add_gap (plan, C3_GAP_KNOWN, _ ("The run would not start. %s"), failure->message);
    }
  (cli->json ? print_json : print_text) (plan, &options);
  return C3_EXIT_OK;
}

const C3Command c3_plan_command = {
  .name = "plan",
  .summary = N_ ("Show what `c3 run` would let a command write, read and reach"),
  .operands = "[-- COMMAND...]",
  .example = "c3 plan --no-network -- claude",
  .run = run,
  .reports = TRUE,
};
