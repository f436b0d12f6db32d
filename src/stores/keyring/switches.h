/* Both keys side by side, for listings. Nothing here changes either. */
#pragma once

#include "policy/policy.h"
#include "stores/keyring/client.h"

/* Only the last means that a builtin is off, or asks. */
typedef enum
{
  C3_SWITCH_NO_BUILTIN, /* The config names no tier-1 builtin. */
  C3_SWITCH_PINNED,     /* The system or the project keeps it on. */
  C3_SWITCH_UNLISTED,   /* The keyring attests it, but the config does not list it. */
  C3_SWITCH_UNATTESTED, /* The config lists it, and @attestation tells what the keyring lacks. */
  C3_SWITCH_IN_FORCE,
} C3SwitchStatus;

typedef struct
{
  char *glob; /* A builtin's full spelling, else as written. */
  char *only; /* The one file or folder, or NULL. */
  C3Mode mode;
  const C3Builtin *builtin; /* Or a group. NULL unless the config names one. */
  C3SwitchStatus status;
  C3Attestation attestation;
  gint64 expires_at; /* 0: never, or not known. */
} C3SwitchState;

/* C3SwitchState, for each entry of the global config that loosens. Asks the keyring only if there is one. */
GArray *c3_switches_list (const C3Policy *policy);
/* The same, and also the attestations that the config does not list. */
GArray *c3_switches_compare (const C3Policy *policy, const C3Keyring *keyring);

/* Why it has no effect. English, marked for translation; NULL when it is in force. */
const char *c3_switch_state_explain (const C3SwitchState *self);
/* The command that takes a switch back. @only may be NULL. */
char *c3_switch_undo_command (const char *glob, const char *only);
/* Adds the member "switches" to the JSON object that is open in @out. */
void c3_switches_add_to_json (const GArray *switches, GString *out);
