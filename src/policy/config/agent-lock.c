/* Ralon's agent.lock: YAML whose "protect" list holds read-only globs, anchored at the root. */
#include "policy/config/config-private.h"

#include "base/error.h"
#include "base/i18n.h"

#include <yaml.h>

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (yaml_parser_t, yaml_parser_delete)

typedef struct
{
  C3Config *config;
  yaml_parser_t *parser;
  yaml_event_t event;
  GError **error;
} Reader;

static gboolean
fail_at (const Reader *self, yaml_mark_t mark, const char *problem)
{
  return c3_fail (self->error, C3_ERROR_INVALID, _ ("%s, line %u: %s"), self->config->file,
                  (guint) mark.line + 1, problem);
}

static gboolean
fail (const Reader *self, const char *problem)
{
  return fail_at (self, self->event.start_mark, problem);
}

static gboolean
next (Reader *self)
{
  yaml_event_delete (&self->event);
  if (yaml_parser_parse (self->parser, &self->event))
    return TRUE;
  g_autofree char *problem = g_strdup_printf (
      _ ("not valid YAML (%s); put a glob that starts with * in quotes, and indent with spaces"),
      self->parser->problem != NULL ? self->parser->problem : "?");
  return fail_at (self, self->parser->problem_mark, problem);
}

static const char *
scalar (const Reader *self)
{
  const gboolean is_scalar = self->event.type == YAML_SCALAR_EVENT;
  const char *text = is_scalar ? (const char *) self->event.data.scalar.value : NULL;
  return text != NULL && strlen (text) == self->event.data.scalar.length ? text : NULL;
}

static gboolean
skip_value (Reader *self)
{
  for (int depth = 0;;)
    {
      const yaml_event_type_t type = self->event.type;
      depth += (type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT)
               - (type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT);
      if (depth == 0)
        return TRUE;
      if (depth > C3_JSON_MAX_DEPTH)
        return fail (self, _ ("nested deeper than the limit of 128 levels"));
      if (!next (self))
        return FALSE;
    }
}

static gboolean
add_protected (C3Config *config, const char *text, GError **error)
{
  /* Compiled as written first, so that a blank or a "!" is not hidden behind the anchor. */
  g_autoptr (C3Glob) as_written = c3_config_compile (config, text, error);
  if (as_written == NULL)
    return FALSE;
  g_autofree char *glob = g_strstrip (g_strdup (text));
  const gboolean is_anchored = g_str_has_prefix (glob, "./") || g_str_has_prefix (glob, "~/");
  g_autofree char *anchored = g_strconcat (is_anchored ? "" : "./", glob + strspn (glob, "/"), NULL);
  return c3_config_add_rule (config, C3_KIND_READ_ONLY, anchored, error) != NULL;
}

static gboolean
read_list (Reader *self)
{
  if (g_strcmp0 (scalar (self), "") == 0)
    return TRUE;
  if (self->event.type != YAML_SEQUENCE_START_EVENT)
    return fail (self, _ ("\"protect\" must be a list, one \"- glob\" a line"));

  while (next (self))
    {
      g_autoptr (GError) cause = NULL;
      if (self->event.type == YAML_SEQUENCE_END_EVENT)
        return TRUE;
      if (scalar (self) == NULL)
        return fail (self, _ ("each entry of \"protect\" must be one glob; put it in quotes"));
      if (!add_protected (self->config, scalar (self), &cause))
        return fail (self, cause->message);
    }
  return FALSE;
}

static gboolean
read_document (Reader *self)
{
  const yaml_mark_t start = self->event.start_mark;
  gboolean has_list = FALSE;
  for (;;)
    {
      if (!next (self))
        return FALSE;
      if (self->event.type == YAML_MAPPING_END_EVENT)
        break;
      const gboolean is_list = g_strcmp0 (scalar (self), "protect") == 0;
      has_list |= is_list;
      if (!skip_value (self) || !next (self) || !(is_list ? read_list (self) : skip_value (self)))
        return FALSE;
    }
  return has_list || fail_at (self, start, _ ("there is no \"protect:\" list; add one, or remove the file"));
}

static gboolean
read_stream (Reader *self)
{
  while (next (self))
    {
      const yaml_event_type_t type = self->event.type;
      if (type == YAML_STREAM_END_EVENT)
        return TRUE;
      if (type == YAML_MAPPING_START_EVENT && !read_document (self))
        return FALSE;
      if (type == YAML_SEQUENCE_START_EVENT
          || (type == YAML_SCALAR_EVENT && self->event.data.scalar.length > 0))
        return fail (self, _ ("there is no \"protect:\" list; add one, or remove the file"));
    }
  return FALSE;
}

static gboolean
read_file (C3Config *config, GError **error)
{
  g_autoptr (GString) text = c3_file_read (config->file, C3_CONFIG_MAX_SIZE, error);
  if (text == NULL)
    return FALSE;

  g_auto (yaml_parser_t) parser = { 0 };
  if (!yaml_parser_initialize (&parser))
    return c3_fail_errno (error, _ ("Cannot read %s"), config->file);
  yaml_parser_set_input_string (&parser, (const guchar *) text->str, text->len);
  Reader self = { .config = config, .parser = &parser, .error = error };
  const gboolean valid = add_protected (config, C3_AGENT_LOCK, error) && read_stream (&self);
  yaml_event_delete (&self.event);
  return valid;
}

C3Config *
c3_config_load_agent_lock (const char *file)
{
  C3Config *config = c3_config_new (file, C3_SCOPE_PROJECT);
  g_autoptr (GError) error = NULL;
  if (!read_file (config, &error))
    c3_config_reject (config, error);
  return config;
}
