/* Ralon's agent.lock: YAML whose "protect" list holds read-only globs, anchored at the root.
 * Other tools give the same name to their PID files and locks, and those count as absent. */
#include "policy/config/config-private.h"

#include "base/error.h"
#include "base/i18n.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <yaml.h>

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (yaml_parser_t, yaml_parser_delete)

typedef struct
{
  C3Config *config;
  yaml_parser_t *parser;
  yaml_event_t event;
  GError **error;
  gboolean is_ralons; /* What has been parsed so far shows it. */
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
        return fail (self, _ ("the values are nested deeper than the limit of 128 levels"));
      if (!next (self))
        return FALSE;
    }
}

static gboolean
add_protected (C3Config *config, const char *text, GError **error)
{
  /* Compiled as written first, so that a blank or a "!" is not hidden behind the anchor. */
  g_autoptr (C3Glob) as_written = c3_config_compile (config, c3_glob_new, text, error);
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
    return fail (self, _ ("\"protect\" must be a list, with one \"- glob\" on each line"));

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
  gboolean has_version = FALSE;
  gboolean has_other = FALSE;
  const gboolean is_block = self->event.data.mapping_start.style == YAML_BLOCK_MAPPING_STYLE;
  for (;;)
    {
      if (!next (self))
        return FALSE;
      if (self->event.type == YAML_MAPPING_END_EVENT)
        break;
      const gboolean is_list = g_strcmp0 (scalar (self), "protect") == 0;
      const gboolean is_version = g_strcmp0 (scalar (self), "version") == 0;
      has_list |= is_list;
      has_other |= !is_version;
      self->is_ralons |= is_list;
      if (!skip_value (self) || !next (self))
        return FALSE;
      has_version |= is_version && g_strcmp0 (scalar (self), "1") == 0;
      if (!(is_list ? read_list (self) : skip_value (self)))
        return FALSE;
    }
  const gboolean is_valid = has_list || (is_block && has_version && !has_other);
  self->is_ralons |= is_valid;
  return is_valid || fail_at (self, start, _ ("there is no \"protect:\" list; add one, or remove the file"));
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

#define BOM "(?:\\xef\\xbb\\xbf)?"
#define LINE_END "[ \\t]*+(?:#.*)?\\r?$"
#define NO_CONTENT "(?:\\s++|#.*+|---)*+"
#define VERSION_LINE "^" BOM "version: *+[0-9]" LINE_END
#define GLOB_LINE "[ \\t]*+- ++[^:\\n#]++" LINE_END

/* For a text that does not parse as Ralon's. A slip in such a file must not switch its rules off. */
static gboolean
resembles_ralons (const GString *text)
{
  /* Each row holds what must all be found. */
  static const char *const signs[][2] = {
    { "^" BOM "[\"']?protect[\"']? *+:" },
    { "[\\s{,][\"']?protect[\"']? *+: *+\\[" },
    /* The key misspelt, indented or without its colon, where a list would follow. */
    { "^" BOM "[ \\t]*+p[rotec]{5,7}[sd]? *+(?:[:=] *+(?:\\[.*)?)?" LINE_END },
    { VERSION_LINE, "^" GLOB_LINE },
    { "\\A" BOM NO_CONTENT "version: *+[0-9]" NO_CONTENT "\\z" },
    { "\\A" BOM NO_CONTENT GLOB_LINE },
  };
  for (gsize i = 0; i < G_N_ELEMENTS (signs); i++)
    {
      gboolean is_found = TRUE;
      for (gsize j = 0; is_found && j < G_N_ELEMENTS (signs[i]) && signs[i][j] != NULL; j++)
        {
          g_autoptr (GRegex) regex =
              g_regex_new (signs[i][j], G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_CASELESS, 0, NULL);
          g_autoptr (GError) gave_up = NULL;
          is_found = g_regex_match_full (regex, text->str, (gssize) text->len, 0, 0, NULL, &gave_up)
                     || gave_up != NULL;
        }
      if (is_found)
        return TRUE;
    }
  return FALSE;
}

static gboolean
fail_foreign (GError **error)
{
  g_clear_error (error);
  return c3_fail (error, C3_ERROR_NOT_FOUND, "another tool's file");
}

/* A folder, a pipe, a socket, or a link that only holds the number of a process. */
static gboolean
is_lock_without_text (const char *file)
{
  struct stat info;
  if (stat (file, &info) == 0)
    return !S_ISREG (info.st_mode);
  g_autofree char *target = errno == ENOENT ? g_file_read_link (file, NULL) : NULL;
  return target != NULL && strchr (target, '/') == NULL && g_ascii_isdigit (target[strlen (target) - 1]);
}

/* As much of a file past the limit as a config may hold. */
static GString *
read_start (const char *file)
{
  g_auto (C3Fd) fd = open (file, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  g_autoptr (GString) text = g_string_set_size (g_string_new (NULL), C3_CONFIG_MAX_SIZE);
  return fd >= 0 && read (fd, text->str, text->len) == (gssize) text->len ? g_steal_pointer (&text) : NULL;
}

static gboolean
read_file (C3Config *config, GError **error)
{
  if (is_lock_without_text (config->file))
    return fail_foreign (error);
  g_autoptr (GString) text = c3_file_read (config->file, C3_CONFIG_MAX_SIZE, error);
  const gboolean is_too_large = g_error_matches (*error, C3_ERROR, C3_ERROR_LIMIT);
  if (is_too_large)
    text = read_start (config->file);
  if (text == NULL)
    return FALSE;

  g_auto (yaml_parser_t) parser = { 0 };
  if (!yaml_parser_initialize (&parser))
    return !is_too_large && c3_fail_errno (error, _ ("Cannot read %s"), config->file);
  yaml_parser_set_input_string (&parser, (const guchar *) text->str, text->len);
  Reader self = { .config = config, .parser = &parser, .error = is_too_large ? NULL : error };
  const gboolean valid = add_protected (config, C3_AGENT_LOCK, self.error) && read_stream (&self);
  yaml_event_delete (&self.event);
  if (!self.is_ralons && !resembles_ralons (text))
    return fail_foreign (error);
  return valid && !is_too_large;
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

gboolean
c3_config_is_foreign_lock (const char *file)
{
  g_autoptr (C3Config) config =
      g_str_has_suffix (file, "/" C3_AGENT_LOCK) ? c3_config_load_agent_lock (file) : NULL;
  return config != NULL && !config->exists;
}
