#include "cli/setup/init-secrets.h"

#include "base/text.h"

#include <string.h>

#define WALK_BUDGET_US ((gint64) 10 * G_USEC_PER_SEC)
#define PLAIN_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-"

/* A name is matched with each. One with braces is too wordy to offer, so the name itself is. */
static const char *const secret_globs[] = {
  "*.pem",
  "*.key",
  "*.{p12,pfx,p8,ppk}",
  "*.{jks,keystore}",
  "*.kdbx",
  "id_{rsa,dsa,ecdsa,ed25519}",
  "*.env",
  ".dev.vars",
  "*.tfvars",
  "*.tfstate{,.backup}",
  "{,.}secret{,s}{,.*}.{json,yaml,yml,toml,ini,txt,properties}",
  "{,.}credentials{,.json,.yaml,.yml,.toml,.ini,.txt,.csv}",
  "*{service-account,service_account,serviceaccount,client_secret,adminsdk}*.json",
  "{kubeconfig,*.kubeconfig}",
  ".npmrc",
  ".pypirc",
  ".netrc",
  ".pgpass",
  ".htpasswd",
  ".git-credentials",
  ".vault-token",
  "wp-config.php",
};
/* At the root, its files are all taken for secrets. Further down, it is as likely to hold code. */
#define SECRET_FOLDER "secrets"
#define TEMPLATE_GLOB "*{example,sample,template}*"
static const char *const skipped_folders[] = { ".git", "node_modules", "site-packages", NULL };

typedef struct
{
  C3Policy *policy;
  GPtrArray *globs; /* C3Glob, for each of secret_globs. */
  C3Glob *template;
  C3Key *key;
  GTree *groups;
} Search;

static gboolean
matches (const Search *search, const C3Glob *glob)
{
  return c3_glob_matches_component (glob, search->key, 0);
}

/* The rule to offer for a file, or NULL. A name that holds a glob's own characters gets the wordy one. */
static const char *
find_rule (const Search *search, const C3Entry *entry)
{
  if (g_str_has_prefix (entry->relative, SECRET_FOLDER "/"))
    return strcmp (entry->name, ".gitkeep") != 0 ? SECRET_FOLDER "/**" : NULL;
  const gboolean is_plain =
      entry->name[strspn (entry->name, PLAIN_CHARACTERS)] == '\0' && entry->name[0] != '-';
  for (guint i = 0; i < search->globs->len; i++)
    if (matches (search, search->globs->pdata[i]))
      return is_plain && strchr (secret_globs[i], '{') != NULL ? entry->name : secret_globs[i];
  return NULL;
}

static C3WalkStep
visit (const C3Entry *entry, gpointer data)
{
  const Search *search = data;
  if (entry->type == C3_FILE_FOLDER)
    return g_strv_contains (skipped_folders, entry->name) ? C3_WALK_PRUNE : C3_WALK_CONTINUE;

  c3_key_descend (search->key, 0, entry->name);
  const char *rule = find_rule (search, entry);
  if (rule == NULL || matches (search, search->template))
    return C3_WALK_CONTINUE;
  g_autoptr (C3Decision) decision = c3_policy_check (search->policy, entry->path, C3_OP_READ);
  if (!c3_decision_is_open (decision))
    return C3_WALK_CONTINUE;

  if (g_tree_lookup (search->groups, rule) == NULL)
    g_tree_insert (search->groups, g_strdup (rule), g_ptr_array_new_with_free_func (g_free));
  g_ptr_array_add (g_tree_lookup (search->groups, rule), g_strdup (entry->relative));
  return C3_WALK_CONTINUE;
}

static int
compare_rules (gconstpointer a, gconstpointer b, gpointer data G_GNUC_UNUSED)
{
  return strcmp (a, b);
}

GTree *
c3_find_open_secrets (C3Policy *policy, GError **error)
{
  g_autoptr (GPtrArray) globs = g_ptr_array_new_with_free_func ((GDestroyNotify) c3_glob_free);
  for (gsize i = 0; i < G_N_ELEMENTS (secret_globs); i++)
    g_ptr_array_add (globs, c3_glob_new (secret_globs[i], NULL));
  g_autoptr (C3Glob) template = c3_glob_new (TEMPLATE_GLOB, NULL);
  g_autoptr (C3Key) key = c3_key_new ("/");
  GTree *groups = g_tree_new_full (compare_rules, NULL, g_free, (GDestroyNotify) g_ptr_array_unref);

  Search search = { policy, globs, template, key, groups };
  const C3Walk walk = { visit, .data = &search, .deadline = g_get_monotonic_time () + WALK_BUDGET_US };
  c3_walk (&walk, c3_policy_get_project (policy)->path, error);
  for (GTreeNode *node = g_tree_node_first (groups); node != NULL; node = g_tree_node_next (node))
    c3_texts_sort (g_tree_node_value (node));
  return groups;
}
