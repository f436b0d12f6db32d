#include "sandbox/broker/judge/invocation.h"

#include "base/file.h"
#include "base/path.h"

#include <string.h>
#include <unistd.h>

#define MAX_ENVIRONMENT_SIZE C3_MIB

static char *
name_in_proc (const C3Invocation *self, const char *name)
{
  return g_strdup_printf ("/proc/%" G_GINT64_FORMAT "/%s", self->info.process.pid, name);
}

static gboolean
runs_git (const C3Invocation *self, const C3Plan *plan)
{
  g_autofree char *link = name_in_proc (self, "exe");
  g_autofree char *program = g_file_read_link (link, NULL);
  const char *name = program != NULL ? strrchr (program, '/') : NULL;
  return name != NULL && (strcmp (name, "/git") == 0 || g_str_has_prefix (name, "/git-"))
         && access (program, X_OK) == 0 && !c3_plan_may_replace (plan, program);
}

static const char *
find_git_command (char **arguments)
{
  static const char *const with_value[] = { "-C",          "-c",           "--git-dir",      "--work-tree",
                                            "--namespace", "--config-env", "--super-prefix", "--attr-source",
                                            NULL };
  const char *name = c3_last_name (arguments[0]);
  if (g_str_has_prefix (name, "git-"))
    return name + strlen ("git-");
  for (arguments++; *arguments != NULL && **arguments == '-'; arguments++)
    arguments += arguments[1] != NULL && g_strv_contains (with_value, *arguments);
  return *arguments != NULL ? *arguments : "";
}

C3Invocation
c3_invocation_read (pid_t thread, const C3Plan *plan)
{
  C3Invocation self = { .arguments = c3_process_read_arguments (thread) };
  if (self.arguments[0] != NULL && c3_process_read (thread, &self.info) && runs_git (&self, plan))
    self.git_command = find_git_command (self.arguments);
  return self;
}

void
c3_invocation_clear (C3Invocation *self)
{
  g_strfreev (self->arguments);
}

gboolean
c3_invocation_is_git (const C3Invocation *self, const char *const *commands)
{
  return self->git_command != NULL && g_strv_contains (commands, self->git_command);
}

char *
c3_invocation_get_cwd (const C3Invocation *self)
{
  g_autofree char *link = name_in_proc (self, "cwd");
  return g_file_read_link (link, NULL);
}

gboolean
c3_invocation_names_any_above (const C3Invocation *self, const char *path, const char *limit)
{
  g_autofree char *cwd = c3_invocation_get_cwd (self);
  for (guint i = 1; cwd != NULL && self->arguments[0] != NULL && self->arguments[i] != NULL; i++)
    {
      g_autofree char *named = c3_path_normalize (cwd, self->arguments[i]);
      const char *rest = c3_path_below (limit, named);
      if (rest != NULL && *rest != '\0' && c3_path_below (named, path) != NULL)
        return TRUE;
    }
  return FALSE;
}

gboolean
c3_invocation_is_package_script (const C3Invocation *self)
{
  static const char variable[] = "npm_lifecycle_event=";
  g_autofree char *file = name_in_proc (self, "environ");
  g_autoptr (GString) text = c3_file_read (file, MAX_ENVIRONMENT_SIZE, NULL);
  return text != NULL && memmem (text->str, text->len, variable, strlen (variable)) != NULL;
}
