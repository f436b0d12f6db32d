/* A builtin or a group, as the listings show it. */
#include "cli/access/builtin.h"

#include "stores/keyring/switches.h"

#define MAX_UNFOLDED 5

C3BuiltinState
c3_builtin_state_read (const C3Policy *policy, const GArray *switches, const C3Builtin *builtin)
{
  C3BuiltinState self = {
    .builtin = builtin,
    .kind = c3_policy_get_kind (policy, &(C3Rule){ .kind = builtin->kind, .builtin = builtin }),
    .pinned = c3_policy_is_pinned (policy, builtin),
  };
  for (guint i = 0; i < switches->len && !self.pinned; i++)
    {
      const C3SwitchState *state = &g_array_index (switches, C3SwitchState, i);
      if (state->status != C3_SWITCH_IN_FORCE)
        continue;
      const gboolean covers = c3_builtin_includes (state->builtin, builtin);
      if (covers && state->only == NULL)
        self.mode = MAX (self.mode, state->mode);
      else
        self.has_open_part |= covers || c3_builtin_includes (builtin, state->builtin);
    }
  for (const C3Builtin *member = c3_tier1_builtins; member->glob != NULL; member++)
    self.n_members += member->group == builtin;
  return self;
}

gboolean
c3_builtin_state_is_folded (const C3BuiltinState *self, const C3BuiltinState *group)
{
  return group->n_members > MAX_UNFOLDED && self->mode == group->mode && !self->has_open_part
         && self->pinned == group->pinned;
}

const char *
c3_builtin_state_name (C3Mode mode)
{
  static const char *const names[] = {
    [C3_MODE_DENY] = "on", [C3_MODE_CONFIRM] = "ask", [C3_MODE_ALLOW] = "off"
  };
  return names[mode];
}
