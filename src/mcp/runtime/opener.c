#include "mcp/runtime/opener.h"

#include "sandbox/landlock/ruleset.h"
#include "sandbox/launch/confinement.h"

#include <errno.h>
#include <fcntl.h>

typedef struct
{
  int folder;
  const char *name;
  int flags;
  const char *project;
  int failure;
} Opening;

static gpointer
open_on_thread (gpointer data)
{
  Opening *self = data;
  g_auto (C3Fd) ruleset = c3_ruleset_new_for_reading (self->project);
  const int fd =
      ruleset >= 0 && c3_apply_ruleset (ruleset) ? openat (self->folder, self->name, self->flags) : -1;
  self->failure = errno;
  return GINT_TO_POINTER (fd);
}

C3Fd
c3_open_confined (int folder, const char *name, int flags, const char *project)
{
  if (c3_landlock_abi () == 0)
    return openat (folder, name, flags);
  Opening opening = { folder, name, flags, project, EAGAIN };
  GThread *thread = g_thread_try_new (NULL, open_on_thread, &opening, NULL);
  const int fd = thread != NULL ? GPOINTER_TO_INT (g_thread_join (thread)) : -1;
  errno = opening.failure;
  return fd;
}
