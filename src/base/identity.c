#include "base/identity.h"

#include "base/path.h"

#include <unistd.h>

#define PROCESS_PREFIX "pid-"
#define MAX_ANCESTORS 32

static const char *const shells[] = { "sh", "ash", "bash", "dash", "fish", "ksh", "zsh", NULL };
/* They run one command and end with it. */
static const char *const wrappers[] = { "doas",   "env",  "flock", "nice",    "nohup", "setsid",
                                        "strace", "sudo", "time",  "timeout", "xargs", NULL };
static const char *const interpreters[] = { "node", "nodejs", "bun", NULL };

typedef struct
{
  const C3ClientMarks *client; /* NULL: none was found. */
  C3Process process;
} Agent;

static const char *
read_variable (const char *name)
{
  const char *value = name != NULL ? g_getenv (name) : NULL;
  return value != NULL && *value != '\0' ? value : NULL;
}

static const C3ClientMarks *
recognize (gint64 pid)
{
  g_auto (GStrv) arguments = c3_process_read_arguments (pid);
  char **program = arguments;
  if (*program != NULL && g_strv_contains (interpreters, c3_last_name (*program)))
    for (program++; *program != NULL && **program == '-';)
      program++;
  for (const C3ClientMarks *client = c3_client_marks; *program != NULL && client->name != NULL; client++)
    if (strcmp (c3_last_name (*program), client->name) == 0 || strstr (*program, client->package) != NULL)
      return client;
  return NULL;
}

gboolean
c3_identity_is_client (gint64 pid)
{
  return recognize (pid) != NULL;
}

typedef gboolean (*IsGoBetween) (const C3ProcessInfo *info);

/* The nearest ancestor that is no mere go-between. */
static C3Process
find_ancestor (IsGoBetween is_go_between)
{
  C3ProcessInfo info = { .process = { getppid () }, .parent = getppid () };
  for (guint i = 0; i < MAX_ANCESTORS && c3_process_read (info.parent, &info) && is_go_between (&info);)
    i++;
  return info.process;
}

static gboolean
is_shell_or_wrapper (const C3ProcessInfo *info)
{
  return g_strv_contains (shells, info->name) || g_strv_contains (wrappers, info->name);
}

/* The subshell of `$(c3 ... | jq)` ends at once, and speaks for its parent. */
static gboolean
runs_for_shell (const C3ProcessInfo *info)
{
  return g_strv_contains (wrappers, info->name)
         || (info->is_fork && c3_process_has_pipe (info->process.pid, STDOUT_FILENO)
             && !c3_process_shares_descriptor (info->process.pid, info->parent, STDOUT_FILENO));
}

static gboolean
passes_input_on (const C3ProcessInfo *info)
{
  return runs_for_shell (info) || c3_process_shares_descriptor (info->process.pid, getpid (), STDIN_FILENO);
}

static C3Process
find_named_process (const C3ClientMarks *client)
{
  const char *pid = read_variable (client->pid_variable);
  C3ProcessInfo info;
  return pid != NULL && c3_process_read (g_ascii_strtoll (pid, NULL, 10), &info) ? info.process
                                                                                 : (C3Process){ 0 };
}

/* Ancestry comes first, as an agent that another one started inherits the variables of both. */
static Agent
find_agent (void)
{
  const C3Process nearest = find_ancestor (is_shell_or_wrapper);
  const C3ClientMarks *client = recognize (nearest.pid);
  if (client != NULL)
    return (Agent){ client, nearest };
  for (client = c3_client_marks; client->name != NULL; client++)
    {
      const C3Process named = find_named_process (client);
      if (named.pid != 0 || read_variable (client->session_variable) != NULL)
        return (Agent){ client, named };
    }
  return (Agent){ NULL };
}

static char *
name_process (C3Process process, const C3PidSpace *pid_space)
{
  g_autofree char *rest = g_strdup_printf ("%s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT, pid_space->boot,
                                           pid_space->pid_namespace, process.start);
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, rest, -1);
  return g_strdup_printf (PROCESS_PREFIX "%" G_GINT64_FORMAT "-%.8s", process.pid, digest);
}

static char *
name_own_process (C3Process process)
{
  const C3PidSpace pid_space = c3_pid_space_get ();
  return name_process (process, &pid_space);
}

/* NULL outside an agent's shell. */
static char *
name_agent (void)
{
  const Agent agent = find_agent ();
  if (agent.client == NULL)
    return NULL;
  const char *session = read_variable (agent.client->session_variable);
  return session != NULL ? g_strdup (session) : name_own_process (agent.process);
}

char *
c3_identity_of_hook (const char *session)
{
  return session != NULL && *session != '\0' ? g_strdup (session)
                                             : name_own_process (find_ancestor (passes_input_on));
}

char *
c3_identity_of_shell (void)
{
  char *agent = name_agent ();
  return agent != NULL ? agent : name_own_process (find_ancestor (runs_for_shell));
}

char *
c3_identity_of_run (void)
{
  char *agent = name_agent ();
  if (agent != NULL)
    return agent;
  C3ProcessInfo info = { .process = { getpid () } };
  c3_process_read (getpid (), &info);
  return name_own_process (info.process);
}

gboolean
c3_identity_is_process (const char *identity)
{
  return g_str_has_prefix (identity, PROCESS_PREFIX);
}

C3Process
c3_identity_find_process (const char *identity, const C3PidSpace *pid_space)
{
  const C3Process unknown = { 0 };
  if (pid_space->boot[0] == '\0' || pid_space->pid_namespace == 0)
    return unknown;
  if (!c3_identity_is_process (identity))
    return find_agent ().process;

  C3ProcessInfo info;
  if (!c3_process_read (g_ascii_strtoll (identity + strlen (PROCESS_PREFIX), NULL, 10), &info))
    return unknown;
  g_autofree char *name = name_process (info.process, pid_space);
  return strcmp (name, identity) == 0 ? info.process : unknown;
}

const char *
c3_identity_find_client (void)
{
  const Agent agent = find_agent ();
  return agent.client != NULL ? agent.client->name : NULL;
}
