/* Where a client keeps its hooks, and in what form. */
#pragma once

#include "base/json-doc.h"
#include "base/toml-doc.h"
#include "clients/clients.h"

/* Past that, a file is no client's settings. */
#define C3_SETTINGS_MAX_SIZE (16 * C3_MIB)
/* What a client is told to wait. Above c3's own deadline, as most run the call when they give up. */
#define C3_CLIENT_TIMEOUT_S 10
/* Likewise, for a hook that may wait for a person. */
#define C3_PATIENT_TIMEOUT_S 630

typedef enum
{
  C3_LEVEL_USER,
  C3_LEVEL_PROJECT,
  C3_LEVEL_SYSTEM,
  C3_N_LEVELS,
} C3Level;

const char *c3_level_name (C3Level level);

typedef enum
{
  C3_LAYOUT_GROUPS, /* {"hooks": {EVENT: [{"hooks": [ENTRY]}]}} */
  C3_LAYOUT_FLAT,   /* {"version": 1, "hooks": {EVENT: [ENTRY]}} */
  C3_LAYOUT_PLUGIN, /* A script of c3's own. */
} C3Layout;

/* What a client wants before it runs a hook. */
typedef enum
{
  C3_TRUST_NONE,
  C3_TRUST_CODEX,
  C3_TRUST_GEMINI,
  C3_TRUST_COPILOT,
} C3Trust;

typedef struct
{
  const char *programs[2];          /* Its names on PATH. */
  const char *folders[C3_N_LEVELS]; /* Below home, below the project, and absolute. */
  const char *files[C3_N_LEVELS];   /* Below those. */
  const char *variable;             /* Moves the user's folder to its value, and then @below_variable. */
  const char *below_variable;

  C3Layout layout;
  C3JsonSyntax syntax;
  gboolean holds_only_hooks; /* So a file that is left empty can go. */
  const char *call_event;
  const char *end_events[2]; /* Of a turn, and of the session. */
  /* The first release registered none of the next two. */
  const char *output_events[2]; /* Those whose reply can replace an output. */
  const char *other_events[4];  /* A failed call, a batch, a prompt, and the start of a session. */
  gboolean is_untyped;          /* An entry has no "type". */
  const char *command_key;
  const char *timeout_key;
  gboolean counts_milliseconds;
  gboolean blocks_on_failure; /* It knows "onFailure". */
  gboolean takes_args;        /* It knows "args". */
  C3Trust trust;
} C3Setup;

/* One client's hooks at one level. It borrows the policy, which tells the home and the project. */
typedef struct
{
  const C3Client *client;
  const C3Setup *setup;
  C3Level level;
  C3Policy *policy;
  char *file;
  GHashTable *parsed;   /* See c3_registration_peek(). */
  gboolean is_released; /* Its entries are written as the first release wrote them. */
} C3Registration;

C3Registration *c3_registration_new (const C3Client *client, C3Level level, C3Policy *policy);
void c3_registration_free (C3Registration *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Registration, c3_registration_free)

/* A file in the client's folder of any level. */
char *c3_registration_path (const C3Registration *self, C3Level level, const char *name);
const char *c3_registration_get_project (const C3Registration *self);
/* The command that registers the hook here. */
char *c3_registration_install_command (const C3Registration *self);

/* Each parses one of the client's files on first use, as every hook entry is held against the same few.
 * The result lasts until c3_registration_forget(). The first is NULL for a missing or broken file. */
const C3JsonDoc *c3_registration_peek (const C3Registration *self, const char *file);
const C3Toml *c3_registration_peek_toml (const C3Registration *self, const char *file, GError **error);
/* For after a change to those files. */
void c3_registration_forget (const C3Registration *self);

/* Whether its program is on PATH, or it has a folder in home. */
gboolean c3_client_is_present (const C3Client *client, C3Policy *policy);
/* Whether the working directory's project is the home folder, which is none. */
gboolean c3_project_is_home (C3Policy *policy);
