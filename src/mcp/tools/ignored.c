#include "mcp/tools/ignored.h"

#include "shell/programs/ignore.h"

struct C3Ignored
{
  C3Shell shell;
  C3Ignores *files;
};

C3Ignored *
c3_ignored_new (C3Policy *policy)
{
  C3Ignored *self = g_new0 (C3Ignored, 1);
  c3_shell_init (&self->shell, policy);
  self->files = c3_ignores_new (&self->shell, TRUE, ".ignore", NULL);
  return self;
}

void
c3_ignored_free (C3Ignored *self)
{
  c3_shell_clear (&self->shell);
  g_free (self);
}

gboolean
c3_ignored_has (C3Ignored *self, const C3Entry *entry)
{
  return strcmp (entry->name, ".git") == 0 || strcmp (entry->name, "node_modules") == 0
         || c3_ignores_judge (self->files, entry->path, entry->type == C3_FILE_FOLDER, entry->siblings)
                == C3_TRUTH_TRUE;
}
