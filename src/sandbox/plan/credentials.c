/* The credential files that name their own hosts, and so bind themselves. What is wrong with one is a gap,
 * and stops no run. */
#include "sandbox/plan/plan-private.h"

#include "base/i18n.h"
#include "base/path.h"
#include "policy/glob/braces.h"
#include "sandbox/plan/copies.h"
#include "secrets/secret.h"

#include <string.h>

static gboolean
is_bound (const C3Plan *plan, const C3Binding *wanted)
{
  for (guint i = 0; i < plan->bindings->len; i++)
    if (g_strcmp0 (C3_BINDING_AT (plan, i)->file, wanted->file) == 0
        && g_str_equal (C3_BINDING_AT (plan, i)->key, wanted->key))
      return TRUE;
  return FALSE;
}

void
c3_npm_settings_clear (C3NpmSettings *self)
{
  g_free (self->file);
  g_free (self->cafile);
  *self = (C3NpmSettings){ 0 };
}

static void
note_npm_settings (C3NpmSettings *npm, const char *file, const GArray *keys)
{
  npm->file = g_strdup (file);
  for (guint i = 0; i < keys->len; i++)
    {
      const C3KeyNote *note = &g_array_index (keys, C3KeyNote, i);
      if (note->state != C3_KEY_SETTING)
        continue;
      if (g_str_has_prefix (note->key, "cafile="))
        npm->cafile = g_strdup (note->key + strlen ("cafile="));
      else
        {
          npm->has_route = TRUE;
          npm->has_proxy_login = strstr (note->key, C3_STAND_IN_MARK) != NULL;
        }
    }
}

static void
bind_keys (C3Plan *plan, const C3Decision *decision, C3Binder binder, const GArray *keys)
{
  g_autoptr (GPtrArray) hostless = g_ptr_array_new ();
  g_autoptr (GPtrArray) cleartext = g_ptr_array_new ();
  for (guint i = 0; i < keys->len; i++)
    {
      const C3KeyNote *key = &g_array_index (keys, C3KeyNote, i);
      const C3Binding binding = { key->host, decision->file, decision->mask.kind, key->key,
                                  _ ("the file names this host"), C3_BINDING_FILE,
                                  key->state == C3_KEY_BOUND_ANY_PORT,
                                  /* Cargo's hosts are not in this file. */
                                  binder != C3_BINDER_CARGO ? binder : C3_BINDER_NONE };
      const gboolean has_host = key->state == C3_KEY_BOUND || key->state == C3_KEY_BOUND_ANY_PORT;
      if (!has_host && key->state != C3_KEY_SETTING && !is_bound (plan, &binding))
        g_ptr_array_add (key->state == C3_KEY_CLEARTEXT ? cleartext : hostless, key->key);
      else if (has_host && c3_plan_reaches_host (plan, &binding))
        c3_plan_add_binding (plan, &binding);
    }

  g_autofree char *name = c3_path_abbreviate (decision->file, plan->cwd, plan->home);
  g_autofree char *without_host = c3_plan_name_some (plan, hostless);
  g_autofree char *without_tls = c3_plan_name_some (plan, cleartext);
  if (hostless->len > 0)
    c3_plan_add_gap (plan, C3_GAP_KNOWN,
                     _ ("%s names no HTTPS host for %s, so c3 puts that secret into no request. Use `c3 "
                        "secrets bind` to name a host."),
                     name, without_host);
  if (cleartext->len > 0)
    c3_plan_add_gap (plan, C3_GAP_KNOWN,
                     _ ("%s has %s for a plain HTTP address, and c3 puts secrets only into HTTPS requests. "
                        "Use HTTPS, or --allow-read."),
                     name, without_tls);
}

static void
bind_file (const C3Planner *self, const char *path, const C3Builtin *builtin, gboolean is_in_use,
           GHashTable *seen)
{
  C3Plan *plan = self->plan;
  g_autoptr (C3Names) names = c3_view_resolve (c3_policy_get_view (self->policy), "/", path);
  if (names->problem != NULL || names->type != C3_FILE_REGULAR
      || !g_hash_table_add (seen, g_strdup (names->real)))
    return;
  g_autoptr (C3Decision) decision = c3_policy_decide_alone (self->policy, names, C3_OP_READ);
  if (decision->effect != C3_EFFECT_MASK || decision->mask.kind != builtin->format
      || c3_places_find (plan->opened, names->real) != NULL || !c3_plan_reaches (plan, names->real))
    return;

  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) keys = c3_copy_list_keys (plan, names->real, builtin->format, builtin->binds, &error);
  /* Its proxy and its roots decide who gets the tokens of other files too. */
  if (keys != NULL && builtin->binds == C3_BINDER_NPM && is_in_use && !c3_plan_may_replace (plan, path))
    note_npm_settings (&plan->npm, names->real, keys);
  if (keys != NULL)
    bind_keys (plan, decision, builtin->binds, keys);
  else
    c3_plan_add_gap (plan, C3_GAP_KNOWN,
                     _ ("A credential file stays unreadable, and none of its secrets is bound to a host: %s"),
                     error->message);
}

void
c3_plan_bind_credentials (const C3Planner *self)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (const C3Builtin *builtin = c3_tier1_builtins; builtin->glob != NULL; builtin++)
    {
      g_autoptr (GPtrArray) spellings =
          c3_plan_binds_builtin (self->plan, builtin) ? c3_braces_expand (builtin->glob, NULL) : NULL;
      for (guint i = 0; spellings != NULL && i < spellings->len; i++)
        {
          g_autoptr (GPtrArray) paths = c3_policy_list_places (self->policy, spellings->pdata[i]);
          for (guint j = 0; j < paths->len; j++)
            bind_file (self, paths->pdata[j], builtin, j == 0, seen);
        }
    }
}
