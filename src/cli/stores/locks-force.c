#include "base/clock.h"
#include "base/error.h"
#include "base/i18n.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "stores/leases/service.h"

/* The leases on the part's one target, below it, or on a folder above it. */
static GPtrArray *
find_leases (const C3LeasePart *part)
{
  const char *key = g_array_index (part->targets, C3LeaseTarget, 0).key;
  g_autoptr (GPtrArray) all = c3_lease_table_list (part->table, NULL);
  GPtrArray *found = g_ptr_array_new ();
  for (guint i = 0; i < all->len; i++)
    {
      const C3Lease *lease = all->pdata[i];
      if (c3_path_below (key, lease->key) != NULL || c3_path_below (lease->key, key) != NULL)
        g_ptr_array_add (found, all->pdata[i]);
    }
  return found;
}

static gboolean
confirm (const C3LeasePart *part, const char *typed, GError **error)
{
  g_autoptr (GPtrArray) leases = find_leases (part);
  if (leases->len == 0)
    return c3_fail (error, C3_ERROR_REFUSED,
                    _ ("Nobody holds a lease on %s. `c3 locks list` shows the leases."), typed);
  for (guint i = 0; i < leases->len; i++)
    {
      const C3Lease *lease = leases->pdata[i];
      g_autofree char *left = c3_duration_format (c3_lease_get_time_left (lease, &part->table->now) / 1000);
      c3_print_line (C3_STYLE_PLAIN, _ ("%s is held by %s (session %s), with %s left."), lease->path,
                     lease->agent, lease->session, left);
      if (lease->intent[0] != '\0')
        c3_print_line (C3_STYLE_PLAIN, _ ("  Intent: %s"), lease->intent);
    }
  c3_print_line (
      C3_STYLE_WARNING, "%s",
      _ ("The holder may be in the middle of a change. Its next write will be refused once, so that it "
         "reads the file again."));
  g_autofree char *shown = g_strstrip (c3_text_safe (typed));
  g_autofree char *prompt = g_strdup_printf (_ ("To force the release, type the path (%s):"), shown);
  return c3_cli_require_retype (prompt, (const char *const[]){ shown, NULL }, error);
}

static gboolean
record (C3Cli *cli, const C3Root *root, const C3Lease *lease, GError **error)
{
  g_autofree char *file = c3_path_join (root->path, lease->path);
  g_autofree char *detail =
      g_strdup_printf ("token %" G_GINT64_FORMAT " of %.200s", lease->token, lease->agent);
  const C3AuditRecord entry = {
    .event = c3_event_name (C3_EVENT_LEASE),
    .op = "force-release",
    .path = file,
    .project = root->path,
    .session = lease->session,
    .detail = detail,
  };
  return c3_gate_record (c3_cli_get_gate (cli), &entry, error);
}

/* The lock is not held while the person thinks, so the leases may have changed hands since @shown_fencing. */
static gboolean
force (C3Cli *cli, const C3LeasePart *part, gint64 shown_fencing, GError **error)
{
  g_autoptr (GPtrArray) leases = find_leases (part);
  for (guint i = 0; i < leases->len; i++)
    if (((const C3Lease *) leases->pdata[i])->token > shown_fencing)
      return c3_fail (error, C3_ERROR_REFUSED,
                      _ ("Someone has taken a new lease in the meantime. Nothing was changed."));
  for (guint i = 0; i < leases->len; i++)
    {
      if (!record (cli, part->root, leases->pdata[i], error))
        return FALSE;
      c3_lease_table_end (part->table, leases->pdata[i], C3_LEASE_FORCED);
    }
  return c3_lease_store_save (part->store, error);
}

static int
run (C3Cli *cli, GError **error)
{
  g_autoptr (GArray) batch = c3_lease_batch_new ();
  if (!c3_cli_parse (cli, NULL, 1, 1, error) || !c3_cli_require_person (cli, error)
      || !c3_locks_add_typed (c3_cli_get_policy (cli), cli->operands[0], batch, error))
    return c3_exit_for_error (*error);

  const C3LeasePart *part = &g_array_index (batch, C3LeasePart, 0);
  if (!c3_lease_batch_open (batch, C3_STORE_READ, error) || !confirm (part, cli->operands[0], error))
    return C3_EXIT_REFUSED;
  const gint64 shown_fencing = part->table->fencing;
  if (!c3_lease_batch_open (batch, C3_STORE_WRITE, error) || !force (cli, part, shown_fencing, error))
    return C3_EXIT_REFUSED;
  c3_print_line (C3_STYLE_GOOD, _ ("%s is free."), cli->operands[0]);
  return C3_EXIT_OK;
}

const C3Command c3_locks_force_release_command = {
  .name = "force-release",
  .summary = N_ ("End a lease that someone else holds; needs a terminal"),
  .operands = "PATH",
  .example = "c3 locks force-release src/auth.c",
  .run = run,
};
