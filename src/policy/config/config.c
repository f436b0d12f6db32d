#include "policy/config/config-private.h"

#include "base/error.h"
#include "base/i18n.h"
#include "policy/config/binding.h"

#include <errno.h>
#include <sys/stat.h>

static void
clear_switch (C3Switch *self)
{
  g_free (self->name);
  g_free (self->only);
}

C3Config *
c3_config_new (const char *file, C3Scope scope)
{
  C3Config *self = g_new0 (C3Config, 1);
  self->file = g_strdup (file);
  self->scope = scope;
  self->exists = TRUE;
  self->rules = g_array_new (FALSE, FALSE, sizeof (C3Rule));
  g_array_set_clear_func (self->rules, (GDestroyNotify) c3_rule_clear);
  self->switches = g_array_new (FALSE, FALSE, sizeof (C3Switch));
  g_array_set_clear_func (self->switches, (GDestroyNotify) clear_switch);
  self->bindings = g_array_new (FALSE, FALSE, sizeof (C3BindingEntry));
  g_array_set_clear_func (self->bindings, (GDestroyNotify) c3_binding_entry_clear);
  return self;
}

static void
clear_lists (C3Config *self)
{
  g_clear_pointer (&self->project_grants, g_array_unref);
  g_clear_pointer (&self->extends, g_array_unref);
  g_clear_pointer (&self->ignore_file, c3_ignore_file_free);
  for (C3Grant grant = 0; grant < C3_N_GRANTS; grant++)
    g_clear_pointer (&self->grants[grant], g_strfreev);
  for (C3Label label = 0; label < C3_N_LABELS; label++)
    g_clear_pointer (&self->labels[label], g_ptr_array_unref);
}

void
c3_config_free (C3Config *self)
{
  if (self == NULL)
    return;
  g_array_unref (self->rules);
  g_array_unref (self->switches);
  g_array_unref (self->bindings);
  clear_lists (self);
  g_clear_pointer (&self->extended, g_ptr_array_unref);
  g_free (self->project);
  g_free (self->entry);
  g_free (self->real_file);
  g_free (self->file);
  g_free (self->problem);
  g_free (self);
}

void
c3_config_reject (C3Config *self, const GError *error)
{
  self->exists = !g_error_matches (error, C3_ERROR, C3_ERROR_NOT_FOUND);
  g_free (self->problem);
  self->problem = self->exists ? g_strdup (error->message) : NULL;
  g_array_set_size (self->rules, 0);
  g_array_set_size (self->switches, 0);
  g_array_set_size (self->bindings, 0);
  clear_lists (self);
  memset (self->settings, 0, sizeof self->settings);
}

C3Glob *
c3_config_compile (C3Config *self, C3GlobMaker make, const char *text, GError **error)
{
  g_autoptr (C3Glob) glob = NULL;
  if (c3_json_string_has_nul (text))
    c3_fail (error, C3_ERROR_INVALID,
             _ ("it holds a NUL byte, which no file name can hold; remove that byte"));
  else
    glob = make (text, error);
  if (glob == NULL)
    {
      g_autofree char *start = g_utf8_make_valid (text, (gssize) strnlen (text, 80));
      g_prefix_error (error, _ ("bad glob \"%s\": "), start);
      return NULL;
    }

  self->globs_size += c3_glob_get_size (glob);
  if (self->globs_size <= C3_CONFIG_MAX_GLOBS_SIZE)
    return g_steal_pointer (&glob);
  c3_fail (error, C3_ERROR_LIMIT,
           _ ("the globs' braces expand past the limit of 32 MiB; use wildcards instead"));
  return NULL;
}

C3Rule *
c3_config_add_rule (C3Config *self, C3Kind kind, const char *text, GError **error)
{
  if (self->rules->len >= C3_CONFIG_MAX_RULES)
    {
      c3_fail (error, C3_ERROR_LIMIT,
               _ ("there are more than the limit of 20,000 rules; combine some with wildcards"));
      return NULL;
    }
  C3Glob *glob = c3_config_compile (self, c3_glob_new, text, error);
  if (glob == NULL)
    return NULL;
  const C3Rule rule = c3_rule_make (kind, self->scope, text, glob);
  g_array_append_val (self->rules, rule);
  return &g_array_index (self->rules, C3Rule, self->rules->len - 1);
}

C3Config *
c3_config_load (const char *file, C3Scope scope)
{
  C3Config *self = c3_config_new (file, scope);
  /* Most are absent, and wording that error would cost more than looking. */
  struct stat info;
  if (lstat (file, &info) != 0 && errno == ENOENT)
    {
      self->exists = FALSE;
      return self;
    }
  g_autoptr (GError) error = NULL;
  g_autoptr (C3JsonDoc) doc = c3_json_doc_load (file, C3_CONFIG_MAX_SIZE, C3_JSON_STRICT, &error);
  if (doc == NULL || !c3_config_read (&(C3ConfigReader){ self, doc, &error }))
    c3_config_reject (self, error);
  return self;
}

static void
add_builtin (C3Config *self, const C3Builtin *builtin, C3Scope scope)
{
  C3Rule rule = { builtin->sketch,
                  builtin->kind,
                  scope,
                  builtin->glob,
                  .mask.kind = builtin->format,
                  .builtin = scope == C3_SCOPE_BUILTIN ? builtin : NULL };
  for (const char *const *spare = builtin->spares; spare != NULL && *spare != NULL; spare++)
    c3_rule_add_exception (&rule, *spare, NULL);
  g_array_append_val (self->rules, rule);
}

static guint
add_tier1 (C3Config *self, gboolean wants_dotfiles)
{
  const guint before = self->rules->len;
  for (const C3Builtin *builtin = c3_tier1_builtins; builtin->glob != NULL; builtin++)
    if (builtin->is_dotfile == wants_dotfiles)
      add_builtin (self, builtin, C3_SCOPE_BUILTIN);
  return self->rules->len - before;
}

C3Config *
c3_config_new_builtins (const char *const *programs)
{
  C3Config *self = c3_config_new (NULL, C3_SCOPE_BUILTIN);
  for (const C3Builtin *builtin = c3_tier0_builtins; builtin->glob != NULL; builtin++)
    add_builtin (self, builtin, C3_SCOPE_ABSOLUTE);
  for (; programs != NULL && *programs != NULL; programs++)
    {
      const C3Rule rule =
          c3_rule_make (C3_KIND_READ_ONLY, C3_SCOPE_ABSOLUTE, *programs, c3_glob_new_literal (*programs));
      g_array_append_val (self->rules, rule);
    }
  add_tier1 (self, FALSE);
  self->n_dotfile_rules = add_tier1 (self, TRUE);
  return self;
}
