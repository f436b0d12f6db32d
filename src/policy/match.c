/* Which rules match one name. Links, switches and the choice between rules are decide.c's. */
#include "policy/policy-private.h"

#include "base/path.h"

#include <string.h>

typedef struct
{
  C3Policy *policy;
  const C3Subject *subject;
  /* Worked out when the first rule gets past its sketch, which for most names is never. */
  gboolean is_located;
  C3Base homes[2];
  guint carried_from;  /* The depth of a nested repository that takes this file with it, or 0. */
  guint exempt_from;   /* That of the exemptions' ceiling. */
  C3IgnoreQuery query; /* For the ignore file whose turn it is. */
} Matcher;

C3Base
c3_base_of (const C3Key *folder, const C3Key *path)
{
  return (C3Base){ c3_key_get_depth (folder), c3_key_shared_depth (folder, path) };
}

static gboolean
is_working_root (const C3Policy *policy, const C3Root *root)
{
  return g_ptr_array_find (policy->working_roots, root, NULL);
}

static void
locate (Matcher *self)
{
  C3Policy *policy = self->policy;
  const C3Subject *subject = self->subject;
  g_array_set_size (policy->bases, policy->path_roots->len);
  for (guint i = 0; i < policy->path_roots->len; i++)
    g_array_index (policy->bases, C3Base, i) =
        c3_base_of (((const C3Root *) policy->path_roots->pdata[i])->key, subject->key);
  for (gsize i = 0; i < G_N_ELEMENTS (self->homes); i++)
    self->homes[i] = c3_base_of (policy->homes[i], subject->key);

  for (const C3Root *root = subject->root; subject->deleting != NULL && root != NULL; root = root->parent)
    if (root->has_git && c3_path_below (subject->deleting, root->path) != NULL
        && !is_working_root (policy, root))
      self->carried_from = c3_key_get_depth (root->key);
  if (policy->exemptions.ceiling != NULL && subject->op != C3_OP_READ)
    self->exempt_from = policy->exemptions.ceiling (subject->path, policy->exemptions.data);
  self->is_located = TRUE;
}

static gboolean
component_is (const C3Key *key, guint index, const char *name)
{
  gsize length = 0;
  const char *component = c3_key_get_component (key, index, &length);
  return length == strlen (name) && memcmp (component, name, length) == 0;
}

/* Whether the first @depth components lead through a root's installed packages. A project that the agent
 * works in counts as a project, wherever it lies. */
static gboolean
is_in_packages (const Matcher *self, guint depth)
{
  const C3Policy *policy = self->policy;
  guint outermost_root = G_MAXUINT;
  guint innermost_working = 0;
  for (guint i = 0; i < policy->bases->len; i++)
    {
      const C3Base base = g_array_index (policy->bases, C3Base, i);
      if (base.shared < base.depth)
        continue;
      outermost_root = MIN (outermost_root, base.depth);
      if (i < policy->working_roots->len)
        innermost_working = MAX (innermost_working, base.depth);
    }
  for (guint i = MAX (outermost_root, innermost_working); i < depth; i++)
    if (component_is (self->subject->key, i, "node_modules")
        || component_is (self->subject->key, i, "site-packages"))
      return TRUE;
  return FALSE;
}

static gboolean
folder_holds (const char *path, guint depth, const char *name)
{
  const char *end = path;
  for (guint i = 0; i < depth; i++)
    end += 1 + strcspn (end + 1, "/");
  g_autofree char *marker = g_strdup_printf ("%.*s/%s", (int) (end - path), path, name);
  return g_file_test (marker, G_FILE_TEST_IS_REGULAR);
}

static gboolean
spares_name (const C3Rule *rule, const C3Key *key, guint depth)
{
  for (guint i = 0; rule->except != NULL && i < rule->except->len; i++)
    if (c3_glob_matches_component (c3_rule_get_exception (rule, i), key, depth - 1))
      return TRUE;
  return FALSE;
}

static gboolean
is_spared (const C3Rule *rule, const C3Subject *subject, guint depth)
{
  const char *marker = rule->builtin->spares_folder_with;
  for (const char *const *name = rule->builtin->spares_inside; name != NULL && *name != NULL; name++)
    if (depth < c3_key_get_depth (subject->key) && component_is (subject->key, depth, *name))
      return TRUE;
  return spares_name (rule, subject->key, depth)
         || (marker != NULL && folder_holds (subject->path, depth, marker));
}

/* A spared name opens only itself: a template does not open a secret folder around it, or a secret in it. */
static gboolean
builtin_matches (const Matcher *self, const C3Rule *rule, const C3Anchors *anchors)
{
  for (int depth = 0;
       (depth = c3_glob_match (c3_rule_get_glob (rule), self->subject->key, anchors, depth + 1)) > 0;)
    if (!is_spared (rule, self->subject, depth))
      return !is_in_packages (self, depth);
  return FALSE;
}

static gboolean
leads_through_link (const Matcher *self, const C3Rule *rule, const C3Anchors *anchors)
{
  /* With a link on the way to an extended file gone, other rules could take its place. */
  const C3Subject *subject = self->subject;
  return (subject->is_new_link || (rule->guards_source && subject->op == C3_OP_DELETE))
         && c3_glob_leads_through (c3_rule_get_glob (rule), subject->key, anchors)
         && (subject->is_new_link || g_file_test (subject->path, G_FILE_TEST_IS_SYMLINK));
}

static guint
ceiling_for (const Matcher *self, const C3Rule *rule)
{
  if (rule->scope == C3_SCOPE_ABSOLUTE)
    return 0;
  const guint carried = rule->kind != C3_KIND_DENY ? self->carried_from : 0;
  const gboolean is_for_git = rule->builtin != NULL && strcmp (rule->text, C3_GIT_BUILTIN) == 0;
  const guint exempt = is_for_git ? 0 : self->exempt_from;
  return carried == 0 || exempt == 0 ? MAX (carried, exempt) : MIN (carried, exempt);
}

/* As with git's core.excludesFile, a line of the other scopes holds in each project, and nowhere else. */
static gboolean
line_matches (Matcher *self, const C3Config *config, const C3Rule *rule, const C3Anchors *anchors)
{
  for (guint i = 0; i < anchors->n_roots; i++)
    {
      const C3Anchors own = {
        .roots = anchors->roots + i, .n_roots = 1, .floor = anchors->roots + i, .ceiling = anchors->ceiling
      };
      if ((c3_glob_match (rule->glob, self->subject->key, &own, 0) >= 0
           && c3_ignore_file_denies (config->ignore_file, rule->line, own.roots->depth, &self->query))
          || leads_through_link (self, rule, &own))
        return TRUE;
    }
  return FALSE;
}

/* @root_index is the place in path_roots of the project that the rule belongs to, or -1. */
static gboolean
rule_matches (Matcher *self, const C3Config *config, const C3Rule *rule, int root_index)
{
  if (!self->is_located)
    locate (self);
  const GArray *bases = self->policy->bases;
  C3Anchors anchors = { &g_array_index (bases, C3Base, 0), bases->len, self->homes,
                        G_N_ELEMENTS (self->homes) };
  if (root_index >= 0)
    {
      anchors.floor = anchors.roots += root_index;
      anchors.n_roots = 1;
    }
  anchors.ceiling = ceiling_for (self, rule);

  if (rule->line != NULL)
    return line_matches (self, config, rule, &anchors);
  if (rule->builtin != NULL)
    return builtin_matches (self, rule, &anchors)
           || (leads_through_link (self, rule, &anchors)
               && !is_in_packages (self, c3_key_get_depth (self->subject->key)));
  if (c3_glob_match (c3_rule_get_glob (rule), self->subject->key, &anchors, 0) < 0
      && !leads_through_link (self, rule, &anchors))
    return FALSE;
  anchors.ceiling = 0;
  for (guint i = 0; rule->except != NULL && i < rule->except->len; i++)
    if (c3_glob_match (c3_rule_get_exception (rule, i), self->subject->key, &anchors, 0) >= 0)
      return FALSE;
  return TRUE;
}

static gboolean
is_waived (const Matcher *self, const C3Rule *rule)
{
  const C3Exemptions *exemptions = &self->policy->exemptions;
  return exemptions->waives != NULL && rule->scope != C3_SCOPE_ABSOLUTE
         && exemptions->waives (rule, self->subject->path, self->subject->op, exemptions->data);
}

/* Any name may come to lie behind a new link, so no sketch rules out a glob that may lead through it. */
static gboolean
may_lead_through (const C3Subject *subject, const C3Key *key, const C3Config *config)
{
  if (!subject->is_new_link || config->file != NULL || c3_key_get_depth (key) == 0)
    return subject->is_new_link;
  gsize length = 0;
  const char *name = c3_key_get_component (key, c3_key_get_depth (key) - 1, &length);
  g_autofree char *needle = g_strdup_printf ("/%.*s/", (int) length, name);
  return strstr (c3_builtin_folder_names, needle) != NULL;
}

/* Rules out nearly every rule before its glob is looked at. */
typedef struct
{
  C3Sketch sketch;
  C3Kind weakest; /* Of the kinds that stand against the op. */
  gboolean is_new_link;
  gboolean deletes;
} Sieve;

static Sieve
make_sieve (const C3Subject *subject, const C3Key *key, const C3Config *config)
{
  Sieve sieve = { *c3_key_get_sketch (key), subject->op == C3_OP_READ ? C3_KIND_DENY : C3_KIND_CONFIRM,
                  subject->is_new_link, subject->op == C3_OP_DELETE };
  if (may_lead_through (subject, key, config))
    memset (&sieve.sketch, 0xff, sizeof sieve.sketch);
  return sieve;
}

/* It does not check that the path starts with home, which would cost more than it saves. */
static gboolean
may_be_dotfile (const C3Policy *policy, const C3Key *key)
{
  gsize length = 0;
  for (gsize i = 0; i < G_N_ELEMENTS (policy->homes); i++)
    {
      const guint depth = c3_key_get_depth (policy->homes[i]);
      if (c3_key_get_depth (key) > depth && *c3_key_get_component (key, depth, &length) == '.')
        return TRUE;
    }
  return FALSE;
}

/* The folders above c3's own programs are not among the builtins' folder names. */
static inline gboolean
may_match (const C3Rule *rule, const Sieve *sieve)
{
  return rule->kind <= sieve->weakest
         && (c3_sketch_covers (&sieve->sketch, &rule->sketch)
             || (sieve->is_new_link && rule->own_text != NULL) || (sieve->deletes && rule->guards_source));
}

static gboolean
match_config (Matcher *self, const C3Config *config, int root_index, C3MatchFunc found, gpointer data)
{
  const C3Exemptions *exemptions = &self->policy->exemptions;
  if (config->problem != NULL)
    return (root_index >= 0 && exemptions->excuses != NULL
            && exemptions->excuses ((config->owner != NULL ? config->owner : config)->file, exemptions->data))
           || found (config, NULL, data);

  guint n_rules = config->rules->len;
  if (n_rules == 0)
    return TRUE;
  if (config->n_dotfile_rules > 0 && !may_be_dotfile (self->policy, self->subject->key))
    n_rules -= config->n_dotfile_rules;
  const Sieve sieve = make_sieve (self->subject, self->subject->key, config);
  gboolean goes_on = TRUE;
  for (guint i = 0; i < n_rules && goes_on; i++)
    {
      const C3Rule *rule = &g_array_index (config->rules, C3Rule, i);
      if (may_match (rule, &sieve) && rule_matches (self, config, rule, root_index)
          && !is_waived (self, rule))
        goes_on = found (config, rule, data);
    }
  g_clear_pointer (&self->query.negations, g_hash_table_unref);
  return goes_on;
}

/* @key is the subject's name in the default place. A glob that matches wholly inside that place has matched
 * the real name already. */
static gboolean
matches_moved (const Matcher *self, const C3Rule *rule, const C3Move *move, const C3Key *key)
{
  const guint origin_depth =
      c3_key_get_depth (key) - (c3_key_get_depth (self->subject->key) - c3_key_get_depth (move->key));
  const C3Base home = c3_base_of (self->policy->homes[0], key);
  const C3Anchors anchors = { .homes = &home, .n_homes = 1, .floor = &home, .ceiling = origin_depth };
  const C3Glob *glob = c3_rule_get_glob (rule);
  if (move->is_shared && c3_glob_match (glob, key, &anchors, 0) <= (int) origin_depth)
    return FALSE;
  for (int depth = 0; (depth = c3_glob_match (glob, key, &anchors, depth + 1)) > 0;)
    if (!spares_name (rule, key, depth))
      return TRUE;
  return self->subject->is_new_link && c3_glob_leads_through (glob, key, &anchors);
}

static gboolean
match_move (const Matcher *self, const C3Move *move, C3MatchFunc found, gpointer data)
{
  const C3Subject *subject = self->subject;
  if (!c3_sketch_covers (c3_key_get_sketch (subject->key), c3_key_get_sketch (move->key))
      || c3_key_shared_depth (move->key, subject->key) < c3_key_get_depth (move->key))
    return TRUE;
  const C3Config *config = self->policy->builtins;
  g_autofree char *path = c3_move_undo (move, subject->path);
  g_autoptr (C3Key) key = c3_key_new (path);
  const Sieve sieve = make_sieve (subject, key, config);
  for (guint i = 0; i < config->rules->len; i++)
    {
      const C3Rule *rule = &g_array_index (config->rules, C3Rule, i);
      if (may_match (rule, &sieve) && matches_moved (self, rule, move, key) && !is_waived (self, rule)
          && !found (config, rule, data))
        return FALSE;
    }
  return TRUE;
}

gboolean
c3_policy_match (C3Policy *self, const C3Subject *subject, C3MatchFunc found, gpointer data)
{
  Matcher matcher = { .policy = self,
                      .subject = subject,
                      .query = { subject->path, subject->is_new_folder } };
  c3_policy_gather_roots (self, subject->root);

  for (guint i = 0; i < self->everywhere->len; i++)
    if (!match_config (&matcher, self->everywhere->pdata[i], -1, found, data))
      return FALSE;
  for (guint i = 0; i < self->moves->len; i++)
    if (!match_move (&matcher, &g_array_index (self->moves, C3Move, i), found, data))
      return FALSE;
  for (guint i = 0; i < self->path_roots->len; i++)
    {
      const C3Root *root = self->path_roots->pdata[i];
      for (guint j = 0; j < root->configs->len; j++)
        if (!match_config (&matcher, root->configs->pdata[j], (int) i, found, data))
          return FALSE;
    }
  return TRUE;
}

static gboolean
stop_at_first (const C3Config *config G_GNUC_UNUSED, const C3Rule *rule G_GNUC_UNUSED,
               gpointer data G_GNUC_UNUSED)
{
  return FALSE;
}

gboolean
c3_policy_matches_any (C3Policy *self, const C3Subject *subject)
{
  return !c3_policy_match (self, subject, stop_at_first, NULL);
}

C3Subject
c3_policy_subject (C3Policy *self, const char *path, C3Op op)
{
  c3_key_set (self->key, path);
  return (C3Subject){ path, self->key, c3_roots_find_above (self->roots, path), op, NULL };
}
