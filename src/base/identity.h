/* Who is calling: the name under which leases are held and approvals are granted.
 *
 * It is the client's session. Where there is none it is a process, named as "pid-4242-9f3a1c2e". No function
 * here returns NULL or an empty name.
 */
#pragma once

#include "base/os/process.h"

/* What a client is recognized by, compiled from "identity" in data/clients/NAME.json. */
typedef struct
{
  const char *name;             /* Also that of its program. */
  const char *package;          /* Part of the path of its script, where an interpreter runs it. */
  const char *session_variable; /* It sets these two in its shell. Either may be NULL. */
  const char *pid_variable;
  const char *const
      *transcripts; /* Where it keeps what its model has seen, for c3_path_expand(). May be NULL. */
} C3ClientMarks;

/* Ends with a NULL name. Where the variables of several are set, the first counts. */
extern const C3ClientMarks c3_client_marks[];

/* For a program that an agent feeds on standard input, such as a hook or an MCP server: @session, or the
 * process that feeds it when that is NULL or empty. */
char *c3_identity_of_hook (const char *session);
/* For a command: the agent whose shell runs it, else the calling shell. */
char *c3_identity_of_shell (void);
/* For a supervisor and all that runs under it: the agent whose shell started it, else this process. */
char *c3_identity_of_run (void);

/* Whether @identity names a process rather than a session. */
gboolean c3_identity_is_process (const char *identity);
/* The process whose end is the end of the caller's own @identity: the one that it names, or else the agent
 * that this program runs under. Unknown rather than guessed, as a wrong guess would end a lease early. */
C3Process c3_identity_find_process (const char *identity, const C3PidSpace *pid_space);
/* Whether process @pid is an agent client itself. */
gboolean c3_identity_is_client (gint64 pid);
/* The client whose shell runs this program, such as "claude", or NULL. */
const char *c3_identity_find_client (void);
