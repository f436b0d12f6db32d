/* The commands of `access builtin`, and what `disable` and `enable` share. */
#pragma once

#include "cli/cli.h"

extern const C3Command c3_access_builtin_list_command;
extern const C3Command c3_access_builtin_disable_command;
extern const C3Command c3_access_builtin_enable_command;

typedef struct
{
  char *name;               /* As typed, but with "~" where the shell has put the home folder. */
  const C3Builtin *builtin; /* NULL when @name is no tier-1 builtin. */
  C3Names *only;            /* May be NULL. */
  C3Claim claim;
  gint64 seconds; /* 0: until it is enabled. */
} C3BuiltinChange;

void c3_builtin_change_clear (C3BuiltinChange *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3BuiltinChange, c3_builtin_change_clear)

/* From the operand and --only (may be NULL). The mode and the time are left as they are. */
gboolean c3_builtin_change_read (C3Cli *cli, const char *only, C3BuiltinChange *change, GError **error);
C3AuditRecord c3_builtin_change_make_record (const C3BuiltinChange *change, const char *op,
                                             const char *detail);
/* An object that is still open. */
GString *c3_builtin_change_begin_json (const C3BuiltinChange *change, gboolean changed);
char *c3_builtin_change_describe (const C3BuiltinChange *change);

/* A builtin or a group, as listings show it. */
typedef struct
{
  const C3Builtin *builtin;
  C3Kind kind;
  C3Mode mode; /* Of the whole. */
  gboolean has_open_part;
  gboolean pinned;
  guint n_members;
} C3BuiltinState;

/* @switches are C3SwitchState. */
C3BuiltinState c3_builtin_state_read (const C3Policy *policy, const GArray *switches,
                                      const C3Builtin *builtin);
/* Whether a listing lets its group's line stand for it: the group is large, and it is in the same state. */
gboolean c3_builtin_state_is_folded (const C3BuiltinState *self, const C3BuiltinState *group);

/* "on", "ask" or "off". */
const char *c3_builtin_state_name (C3Mode mode);
/* Says what @name may have meant. Returns FALSE. */
gboolean c3_cli_fail_no_builtin (const C3Cli *cli, const char *name, GError **error);
