/* The settings and variables that make a client skip a hook that is registered. */
#include "clients/setup/inspect-private.h"

#include "base/i18n.h"
#include "clients/setup/codex-trust.h"
#include "clients/setup/variables.h"

#include <string.h>

typedef enum
{
  OFF_WHEN_TRUE,
  OFF_WHEN_FALSE,
  OFF_WHEN_LISTED, /* A list of the commands to skip. */
} Sense;

typedef struct
{
  C3ClientId client;
  C3Level level;
  const char *file; /* From the client's folder of that level. */
  const char *path[3];
  Sense sense;
  gboolean spares_system;
  gboolean is_own_file; /* It reaches only the hooks in that file. */
} Switch;

#define ALL_OFF { "disableAllHooks" }, OFF_WHEN_TRUE
#define ENABLED { "hooksConfig", "enabled" }, OFF_WHEN_FALSE
#define DISABLED { "hooksConfig", "disabled" }, OFF_WHEN_LISTED
#define FEATURE { "features", "hooks" }, OFF_WHEN_FALSE

/* For each client and key, the first file that sets it decides. */
static const Switch switches[] = {
  { C3_CLIENT_CLAUDE,
    C3_LEVEL_SYSTEM,
    "managed-settings.json",
    { "allowManagedHooksOnly" },
    OFF_WHEN_TRUE,
    TRUE },
  { C3_CLIENT_CLAUDE, C3_LEVEL_SYSTEM, "managed-settings.json", ALL_OFF },
  { C3_CLIENT_CLAUDE, C3_LEVEL_PROJECT, "settings.local.json", ALL_OFF, TRUE },
  { C3_CLIENT_CLAUDE, C3_LEVEL_PROJECT, "settings.json", ALL_OFF, TRUE },
  { C3_CLIENT_CLAUDE, C3_LEVEL_USER, "settings.json", ALL_OFF, TRUE },
  { C3_CLIENT_CODEX, C3_LEVEL_SYSTEM, "requirements.toml", FEATURE },
  { C3_CLIENT_CODEX, C3_LEVEL_PROJECT, C3_CODEX_CONFIG, FEATURE },
  { C3_CLIENT_CODEX, C3_LEVEL_USER, C3_CODEX_CONFIG, FEATURE },
  { C3_CLIENT_CODEX, C3_LEVEL_SYSTEM, C3_CODEX_CONFIG, FEATURE },
  { C3_CLIENT_GEMINI, C3_LEVEL_SYSTEM, "settings.json", ENABLED },
  { C3_CLIENT_GEMINI, C3_LEVEL_PROJECT, "settings.json", ENABLED },
  { C3_CLIENT_GEMINI, C3_LEVEL_USER, "settings.json", ENABLED },
  { C3_CLIENT_GEMINI, C3_LEVEL_SYSTEM, "system-defaults.json", ENABLED },
  { C3_CLIENT_GEMINI, C3_LEVEL_SYSTEM, "settings.json", DISABLED },
  { C3_CLIENT_GEMINI, C3_LEVEL_PROJECT, "settings.json", DISABLED },
  { C3_CLIENT_GEMINI, C3_LEVEL_USER, "settings.json", DISABLED },
  { C3_CLIENT_QWEN, C3_LEVEL_SYSTEM, "settings.json", ALL_OFF },
  { C3_CLIENT_QWEN, C3_LEVEL_PROJECT, "settings.json", ALL_OFF },
  { C3_CLIENT_QWEN, C3_LEVEL_USER, "settings.json", ALL_OFF },
  { C3_CLIENT_QWEN, C3_LEVEL_SYSTEM, "system-defaults.json", ALL_OFF },
  { C3_CLIENT_COPILOT, C3_LEVEL_USER, "hooks/c3.json", ALL_OFF, .is_own_file = TRUE },
  { C3_CLIENT_COPILOT, C3_LEVEL_PROJECT, "hooks/c3.json", ALL_OFF, .is_own_file = TRUE },
  { C3_CLIENT_COPILOT, C3_LEVEL_PROJECT, "copilot/settings.local.json", ALL_OFF, TRUE },
  { C3_CLIENT_COPILOT, C3_LEVEL_PROJECT, "../.claude/settings.local.json", ALL_OFF, TRUE },
  { C3_CLIENT_COPILOT, C3_LEVEL_PROJECT, "copilot/settings.json", ALL_OFF, TRUE },
  { C3_CLIENT_COPILOT, C3_LEVEL_PROJECT, "../.claude/settings.json", ALL_OFF, TRUE },
};

typedef enum
{
  POSITION_UNSET,
  POSITION_ON,
  POSITION_OFF,
} Position;

static Position
position_for (const Switch *row, gboolean value)
{
  return value == (row->sense == OFF_WHEN_TRUE) ? POSITION_OFF : POSITION_ON;
}

static Position
read_switch (const C3Registration *registration, const Switch *row, const char *file, const char *command)
{
  if (g_str_has_suffix (file, ".toml"))
    {
      const C3Toml *toml = c3_registration_peek_toml (registration, file, NULL);
      g_autofree char *text = toml != NULL ? c3_toml_get (toml, row->path) : NULL;
      return text != NULL ? position_for (row, strcmp (text, "true") == 0) : POSITION_UNSET;
    }
  const C3JsonDoc *doc = c3_registration_peek (registration, file);
  JsonNode *value = doc != NULL ? c3_json_doc_get (doc, row->path) : NULL;
  if (row->sense != OFF_WHEN_LISTED)
    return c3_json_is_boolean (value) ? position_for (row, json_node_get_boolean (value)) : POSITION_UNSET;
  for (guint i = 0; i < c3_json_length (value); i++)
    if (g_strcmp0 (c3_json_string (c3_json_element (value, i)), command) == 0)
      return POSITION_OFF;
  return POSITION_UNSET;
}

static gboolean
found_off (C3HookStatus *status, const char *setting, const char *place)
{
  return c3_hook_status_set (status, C3_HOOK_OFF,
                             g_strdup_printf (_ ("The hook is switched off by %s in %s."), setting, place),
                             g_strdup_printf (_ ("Remove %s from %s."), setting, place));
}

static gboolean
check_settings (const C3Registration *registration, const char *command, C3HookStatus *status)
{
  const Switch *settled = NULL;
  for (const Switch *row = switches; row < switches + G_N_ELEMENTS (switches); row++)
    {
      if (&c3_clients[row->client] != registration->client
          || (row->spares_system && registration->level == C3_LEVEL_SYSTEM)
          || (row->is_own_file && row->level != registration->level)
          || (settled != NULL && g_strv_equal (settled->path, row->path)))
        continue;
      g_autofree char *spelled = c3_registration_path (registration, row->level, row->file);
      g_autofree char *file = g_canonicalize_filename (spelled, NULL);
      g_autofree char *key = g_strjoinv (".", (GStrv) row->path);
      const Position position = read_switch (registration, row, file, command);
      if (position == POSITION_OFF)
        return found_off (status, key, file);
      settled = position == POSITION_ON && !row->is_own_file ? row : settled;
    }
  return TRUE;
}

static const char *
name_place (const C3HookVariable *variable)
{
  return variable->place != NULL ? variable->place : _ ("the environment");
}

gboolean
c3_registration_check_switches (const C3Registration *registration, const C3HookEntry *entry,
                                C3HookStatus *status)
{
  g_autoptr (C3HookVariable) variable = c3_registration_find_variable (registration, FALSE);
  if (variable != NULL)
    return found_off (status, variable->name, name_place (variable));
  if (!check_settings (registration, entry != NULL ? entry->command : NULL, status))
    return FALSE;

  g_autoptr (C3HookVariable) wrapper =
      entry != NULL && !entry->is_direct ? c3_registration_find_variable (registration, TRUE) : NULL;
  return wrapper == NULL
         || c3_hook_status_set (
             status, C3_HOOK_OFF,
             g_strdup_printf (_ ("%s in %s hands the hook to another program, which may not run it."),
                              wrapper->name, name_place (wrapper)),
             c3_registration_install_command (registration));
}
