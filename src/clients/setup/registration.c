#include "clients/setup/registration.h"

#include <string.h>

static const C3Setup setups[C3_N_CLIENTS] = {
  [C3_CLIENT_CLAUDE] = {
    .programs = { "claude" },
    .folders = { ".claude", ".claude", "/etc/claude-code" },
    .files = { "settings.json", "settings.json", "managed-settings.json" },
    .variable = "CLAUDE_CONFIG_DIR",
    .call_event = "PreToolUse",
    .end_events = { "Stop", "SessionEnd" },
    .output_events = { "PostToolUse" },
    .other_events = { "PostToolUseFailure", "PostToolBatch", "UserPromptSubmit", "SessionStart" },
    .command_key = "command",
    .timeout_key = "timeout",
    .blocks_on_failure = TRUE,
    .takes_args = TRUE,
  },
  [C3_CLIENT_CODEX] = {
    .programs = { "codex" },
    .folders = { ".codex", ".codex", "/etc/codex" },
    .files = { "hooks.json", "hooks.json", "hooks.json" },
    .variable = "CODEX_HOME",
    .holds_only_hooks = TRUE,
    .call_event = "PreToolUse",
    .end_events = { "Stop", "SessionEnd" },
    .output_events = { "PostToolUse" },
    .other_events = { "UserPromptSubmit", "SessionStart" },
    .command_key = "command",
    .timeout_key = "timeout",
    .trust = C3_TRUST_CODEX,
  },
  [C3_CLIENT_GEMINI] = {
    .programs = { "gemini" },
    .folders = { ".gemini", ".gemini", "/etc/gemini-cli" },
    .files = { "settings.json", "settings.json", "settings.json" },
    .variable = "GEMINI_CLI_HOME",
    .below_variable = ".gemini",
    .syntax = C3_JSON_WITH_COMMENTS,
    .call_event = "BeforeTool",
    .end_events = { "AfterAgent", "SessionEnd" },
    .output_events = { "AfterTool" },
    .other_events = { "BeforeAgent", "SessionStart" },
    .command_key = "command",
    .timeout_key = "timeout",
    .counts_milliseconds = TRUE,
    .trust = C3_TRUST_GEMINI,
  },
  /* It takes a timeout of 1000 or more as milliseconds, and older versions take any so. */
  [C3_CLIENT_QWEN] = {
    .programs = { "qwen" },
    .folders = { ".qwen", ".qwen", "/etc/qwen-code" },
    .files = { "settings.json", "settings.json", "settings.json" },
    .variable = "QWEN_HOME",
    .syntax = C3_JSON_WITH_COMMENTS,
    .call_event = "PreToolUse",
    .end_events = { "Stop", "SessionEnd" },
    .output_events = { "PostToolUse", "PostToolBatch" },
    .other_events = { "PostToolUseFailure", "UserPromptSubmit", "SessionStart" },
    .command_key = "command",
    .timeout_key = "timeout",
    .counts_milliseconds = TRUE,
  },
  [C3_CLIENT_COPILOT] = {
    .programs = { "copilot" },
    .folders = { ".copilot", ".github", "/etc/github-copilot" },
    .files = { "hooks/c3.json", "hooks/c3.json", "policy.d/c3.json" },
    .variable = "COPILOT_HOME",
    .layout = C3_LAYOUT_FLAT,
    .holds_only_hooks = TRUE,
    .call_event = "preToolUse",
    .end_events = { "agentStop", "sessionEnd" },
    .output_events = { "postToolUse" },
    .other_events = { "postToolUseFailure", "userPromptSubmitted", "sessionStart" },
    .command_key = "bash",
    .timeout_key = "timeoutSec",
    .trust = C3_TRUST_COPILOT,
  },
  [C3_CLIENT_OPENCODE] = {
    .programs = { "opencode" },
    .folders = { ".config/opencode", ".opencode", "/etc/opencode" },
    .files = { "plugins/c3.js", "plugins/c3.js", "c3.js" },
    .variable = "XDG_CONFIG_HOME",
    .below_variable = "opencode",
    .layout = C3_LAYOUT_PLUGIN,
  },
  /* Without "failClosed", which takes the silence of an allowed call for a failure. */
  [C3_CLIENT_CURSOR] = {
    .programs = { "cursor-agent", "cursor" },
    .folders = { ".cursor", ".cursor", "/etc/cursor" },
    .files = { "hooks.json", "hooks.json", "hooks.json" },
    .layout = C3_LAYOUT_FLAT,
    .syntax = C3_JSON_WITH_COMMENTS,
    .holds_only_hooks = TRUE,
    .call_event = "preToolUse",
    .end_events = { "stop", "sessionEnd" },
    .output_events = { "postToolUse" },
    .other_events = { "beforeSubmitPrompt", "sessionStart" },
    .is_untyped = TRUE,
    .command_key = "command",
    .timeout_key = "timeout",
  },
};

const char *
c3_level_name (C3Level level)
{
  static const char *const names[] = { "user", "project", "system" };
  return names[level];
}

typedef struct
{
  C3JsonDoc *json;
  C3Toml *toml;
} Parsed;

static void
free_parsed (Parsed *self)
{
  c3_json_doc_free (self->json);
  c3_toml_free (self->toml);
  g_free (self);
}

C3Registration *
c3_registration_new (const C3Client *client, C3Level level, C3Policy *policy)
{
  C3Registration *self = g_new (C3Registration, 1);
  *self = (C3Registration){ client, &setups[client - c3_clients], level, policy };
  self->file = c3_registration_path (self, level, self->setup->files[level]);
  self->parsed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) free_parsed);
  return self;
}

void
c3_registration_free (C3Registration *self)
{
  if (self == NULL)
    return;
  g_hash_table_unref (self->parsed);
  g_free (self->file);
  g_free (self);
}

const char *
c3_registration_get_project (const C3Registration *self)
{
  return c3_policy_get_project (self->policy)->path;
}

char *
c3_registration_path (const C3Registration *self, C3Level level, const char *name)
{
  const C3Setup *setup = self->setup;
  const char *moved = level == C3_LEVEL_USER && setup->variable != NULL ? g_getenv (setup->variable) : NULL;
  if (moved != NULL && g_path_is_absolute (moved))
    return g_build_filename (moved, setup->below_variable != NULL ? setup->below_variable : "", name, NULL);

  const char *const bases[] = { c3_view_get_home (c3_policy_get_view (self->policy))->absolute,
                                c3_registration_get_project (self), "/" };
  return g_build_filename (bases[level], setup->folders[level], name, NULL);
}

char *
c3_registration_install_command (const C3Registration *self)
{
  return g_strconcat (self->level == C3_LEVEL_SYSTEM ? "sudo " : "", "c3 hook install ", self->client->name,
                      self->level != C3_LEVEL_USER ? " --" : NULL, c3_level_name (self->level), NULL);
}

static const Parsed *
keep (const C3Registration *self, const char *file, Parsed parsed)
{
  Parsed *kept = g_memdup2 (&parsed, sizeof parsed);
  g_hash_table_insert (self->parsed, g_strdup (file), kept);
  return kept;
}

const C3JsonDoc *
c3_registration_peek (const C3Registration *self, const char *file)
{
  const Parsed *parsed = g_hash_table_lookup (self->parsed, file);
  if (parsed == NULL)
    parsed = keep (self, file,
                   (Parsed){ c3_json_doc_load (file, C3_SETTINGS_MAX_SIZE, C3_JSON_WITH_COMMENTS, NULL) });
  return parsed->json;
}

const C3Toml *
c3_registration_peek_toml (const C3Registration *self, const char *file, GError **error)
{
  const Parsed *parsed = g_hash_table_lookup (self->parsed, file);
  /* A broken file is read again, for its error. */
  if (parsed == NULL || parsed->toml == NULL)
    parsed = keep (self, file, (Parsed){ .toml = c3_toml_load (file, C3_SETTINGS_MAX_SIZE, error) });
  return parsed->toml;
}

void
c3_registration_forget (const C3Registration *self)
{
  g_hash_table_remove_all (self->parsed);
}

gboolean
c3_client_is_present (const C3Client *client, C3Policy *policy)
{
  g_autoptr (C3Registration) registration = c3_registration_new (client, C3_LEVEL_USER, policy);
  for (guint i = 0;
       i < G_N_ELEMENTS (registration->setup->programs) && registration->setup->programs[i] != NULL; i++)
    {
      g_autofree char *program = g_find_program_in_path (registration->setup->programs[i]);
      if (program != NULL)
        return TRUE;
    }
  g_autofree char *folder = c3_registration_path (registration, C3_LEVEL_USER, "");
  return g_file_test (folder, G_FILE_TEST_IS_DIR);
}

gboolean
c3_project_is_home (C3Policy *policy)
{
  const C3Names *home = c3_view_get_home (c3_policy_get_view (policy));
  const char *project = c3_policy_get_project (policy)->path;
  return strcmp (project, home->real) == 0 || strcmp (project, home->absolute) == 0;
}
