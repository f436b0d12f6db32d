/* Until src/shell/ defines these, commands, searches and patches are not judged. */
#include "shell/shell.h"

#define WEAK __attribute__ ((weak))

static C3Judgement *
nothing (void)
{
  return g_memdup2 (&(C3Judgement){ g_ptr_array_new () }, sizeof (C3Judgement));
}

WEAK void
c3_judgement_free (C3Judgement *self)
{
  g_ptr_array_unref (self->decisions);
  g_free (self);
}

WEAK C3Judgement *
c3_judge_command (C3Policy *policy G_GNUC_UNUSED, const char *cwd G_GNUC_UNUSED,
                  const char *session G_GNUC_UNUSED, const char *command G_GNUC_UNUSED)
{
  return nothing ();
}

WEAK C3Judgement *
c3_judge_search (C3Policy *policy G_GNUC_UNUSED, const char *cwd G_GNUC_UNUSED,
                 const C3SearchCall *call G_GNUC_UNUSED)
{
  return nothing ();
}

WEAK gboolean
c3_is_agent_patch (const char *text)
{
  return g_str_has_prefix (text, "*** Begin Patch");
}

WEAK C3Judgement *
c3_judge_patch (C3Policy *policy G_GNUC_UNUSED, const char *cwd G_GNUC_UNUSED,
                const char *patch G_GNUC_UNUSED)
{
  return nothing ();
}
