#include "clients/setup/variables.h"

#include <string.h>

/* A set of levels. */
enum
{
  USER = 1 << C3_LEVEL_USER,
  PROJECT = 1 << C3_LEVEL_PROJECT,
  SYSTEM = 1 << C3_LEVEL_SYSTEM,
  ALL = USER | PROJECT | SYSTEM,
};

#define YES "\\s*(?i:true|1|yes|on)\\s*"
#define ANY ".+"

typedef struct
{
  C3ClientId client;
  const char *name;
  const char *values; /* A regular expression for those that count. */
  guint stops;        /* The hooks of these levels. */
  guint taken_from;   /* The files of these levels, beside the environment. */
  gboolean wraps_shell;
} Variable;

static const Variable variables[] = {
  { C3_CLIENT_CLAUDE, "CLAUDE_CODE_SIMPLE", YES, USER | PROJECT, USER | SYSTEM },
  { C3_CLIENT_CLAUDE, "CLAUDE_CODE_SAFE_MODE", YES, USER | PROJECT, USER | SYSTEM },
  { C3_CLIENT_CLAUDE, "CLAUDE_CODE_RESTRICTED", YES, USER | PROJECT },
  /* The program that it names gets the hook's command, and need not run it. */
  { C3_CLIENT_CLAUDE, "CLAUDE_CODE_SHELL_PREFIX", ANY, USER | PROJECT, ALL, TRUE },
  { C3_CLIENT_CLAUDE, "CLAUDE_CODE_SHELL_PREFIX", ANY, SYSTEM, USER | SYSTEM, TRUE },
  { C3_CLIENT_GEMINI, "GEMINI_RESTRICTED_MODE", "true", ALL },
  { C3_CLIENT_GEMINI, "GEMINI_CLI_TRUST_WORKSPACE", "false", ALL },
  { C3_CLIENT_GEMINI, "GEMINI_CLI_SYSTEM_SETTINGS_PATH", ANY, SYSTEM },
  { C3_CLIENT_QWEN, "QWEN_CODE_SAFE_MODE", YES, ALL, ALL },
  { C3_CLIENT_QWEN, "QWEN_CODE_SIMPLE", YES, ALL, ALL },
  { C3_CLIENT_QWEN, "QWEN_CODE_SYSTEM_SETTINGS_PATH", ANY, SYSTEM },
  { C3_CLIENT_OPENCODE, "OPENCODE_PURE", YES, ALL },
  { C3_CLIENT_OPENCODE, "OPENCODE_DISABLE_PROJECT_CONFIG", YES, PROJECT },
};

/* The files that a client takes variables from: a .env, or JSON with an "env". */
static const struct
{
  C3ClientId client;
  C3Level level;
  const char *file;   /* From the client's folder of that level. */
  gboolean overrides; /* Any value in it outweighs the later rows and the environment. */
} sources[] = {
  { C3_CLIENT_CLAUDE, C3_LEVEL_SYSTEM, "managed-settings.json", TRUE },
  { C3_CLIENT_CLAUDE, C3_LEVEL_PROJECT, "settings.local.json", TRUE },
  { C3_CLIENT_CLAUDE, C3_LEVEL_PROJECT, "settings.json", TRUE },
  { C3_CLIENT_CLAUDE, C3_LEVEL_USER, "settings.json", TRUE },
  { C3_CLIENT_CLAUDE, C3_LEVEL_USER, ".claude.json" }, /* Where CLAUDE_CONFIG_DIR puts it. */
  { C3_CLIENT_CLAUDE, C3_LEVEL_USER, "../.claude.json" },
  { C3_CLIENT_QWEN, C3_LEVEL_PROJECT, ".env" },
  { C3_CLIENT_QWEN, C3_LEVEL_PROJECT, "../.env" },
  { C3_CLIENT_QWEN, C3_LEVEL_USER, ".env" },
  { C3_CLIENT_QWEN, C3_LEVEL_USER, "../.env" },
  { C3_CLIENT_QWEN, C3_LEVEL_SYSTEM, "settings.json" },
  { C3_CLIENT_QWEN, C3_LEVEL_PROJECT, "settings.json" },
  { C3_CLIENT_QWEN, C3_LEVEL_USER, "settings.json" },
};

void
c3_hook_variable_free (C3HookVariable *self)
{
  if (self == NULL)
    return;
  g_free (self->place);
  g_free (self);
}

/* NULL unless it is set to yes. The file holds secrets, so no more than that leaves here. */
static char *
read_dotenv (const char *file, const char *name)
{
  g_autoptr (GString) text = c3_file_read (file, C3_SETTINGS_MAX_SIZE, NULL);
  g_autofree char *pattern = g_strdup_printf ("^[ \\t]*(export +)?%s *[=:] *[\"'`]?" YES "\\b", name);
  return text != NULL && g_regex_match_simple (pattern, text->str, G_REGEX_MULTILINE | G_REGEX_RAW, 0)
             ? g_strdup ("1")
             : NULL;
}

/* A number or a boolean counts as its text. */
static char *
read_settings (const C3Registration *registration, const char *file, const char *name)
{
  const C3JsonDoc *doc = c3_registration_peek (registration, file);
  JsonNode *value = doc != NULL ? c3_json_doc_get (doc, C3_JSON_PATH ("env", name)) : NULL;
  if (value == NULL || !JSON_NODE_HOLDS_VALUE (value))
    return NULL;
  return c3_json_string (value) != NULL ? g_strdup (c3_json_string (value)) : json_to_string (value, FALSE);
}

static gboolean
is_in_force (const Variable *variable, const char *value, const C3Registration *registration)
{
  g_autofree char *pattern = g_strdup_printf ("^(?:%s)$", variable->values);
  /* One that moves the settings does no harm where it names the hook's own file. */
  return value != NULL && strcmp (value, registration->file) != 0
         && g_regex_match_simple (pattern, value, G_REGEX_RAW | G_REGEX_DOTALL, 0);
}

static C3HookVariable *
found (const Variable *variable, const char *place)
{
  C3HookVariable *self = g_new (C3HookVariable, 1);
  *self = (C3HookVariable){ variable->name, g_strdup (place) };
  return self;
}

static C3HookVariable *
look_up (const Variable *variable, const C3Registration *registration)
{
  for (gsize i = 0; i < G_N_ELEMENTS (sources); i++)
    {
      if (sources[i].client != variable->client || (variable->taken_from & 1U << sources[i].level) == 0)
        continue;
      g_autofree char *spelled = c3_registration_path (registration, sources[i].level, sources[i].file);
      g_autofree char *file = g_canonicalize_filename (spelled, NULL);
      g_autofree char *value = g_str_has_suffix (file, ".json")
                                   ? read_settings (registration, file, variable->name)
                                   : read_dotenv (file, variable->name);
      if (is_in_force (variable, value, registration))
        return found (variable, file);
      if (value != NULL && sources[i].overrides)
        return NULL;
    }
  return is_in_force (variable, g_getenv (variable->name), registration) ? found (variable, NULL) : NULL;
}

C3HookVariable *
c3_registration_find_variable (const C3Registration *registration, gboolean wraps_shell)
{
  C3HookVariable *first = NULL;
  for (const Variable *row = variables; first == NULL && row < variables + G_N_ELEMENTS (variables); row++)
    if (&c3_clients[row->client] == registration->client && row->wraps_shell == wraps_shell
        && (row->stops & 1U << registration->level) != 0)
      first = look_up (row, registration);
  return first;
}
