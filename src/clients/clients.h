/* The agent clients: what each sends to a hook, and what it obeys. docs/clients.md has the evidence. */
#pragma once

#include "client-ids.h"
#include "shell/shell.h"

typedef enum
{
  C3_TOOL_OTHER, /* Not in the table: its name and arguments are all there is to go by. */
  C3_TOOL_INERT, /* It opens no file, as a listing does not. */
  C3_TOOL_AGENT, /* It starts a sub-agent, whose own calls are hooked. */
  C3_TOOL_READ,
  C3_TOOL_WRITE,
  C3_TOOL_DELETE,
  C3_TOOL_SHELL,
  C3_TOOL_PATCH,
  C3_TOOL_SEARCH,
} C3ToolKind;

typedef struct
{
  const char *name;
  C3ToolKind kind;
  gboolean finds_file; /* When a relative path is missing, it looks for one that ends alike. */
  const char *instead; /* An argument that may stand in for the command, and touches no file. May be NULL. */
} C3Tool;

/* Where a payload keeps each value. A dot steps into an object, and NULL means that there is none. */
typedef struct
{
  const char *event;
  const char *tool;
  const char *mcp_tool;     /* An MCP tool's own name, without its server's. */
  const char *arguments[2]; /* The first that is present. */
  const char *cwd[2];       /* Likewise. */
  const char *session[3];   /* Likewise. */
  const char *parent;       /* In a sub-agent's payload, the session that started it. */
  const char *call_id;
  const char *output[2]; /* What a call has for the model. Likewise. */
  const char *failure;   /* The message of a call that has failed. */
} C3Envelope;

/* What a hook can do about the results of a batch of calls, among which are those that have failed. */
typedef enum
{
  C3_BATCH_NONE,
  C3_BATCH_ENDS_TURN,     /* With the reply @blocking. */
  C3_BATCH_REPLACES_LAST, /* With the reply @replacing. */
} C3BatchPower;

/* The replies that say more than yes or no, or NULL where the client obeys none. In these templates, $V is a
 * JSON value, $N is a note, and $T is the note and the value as one text. */
typedef struct
{
  const char *narrowing;  /* $V is the call's new arguments. */
  const char *narrows_if; /* A key that the payload must have for that, or NULL. */
  const char *replacing;  /* $V is its new output. */
  const char
      *no_output;       /* Where $V must keep the shape of the tool's output: a value that fits most tools. */
  const char *blocking; /* Of a prompt. */
  const char *briefing; /* At the start of a session. */
  gboolean needs_shortening; /* It would have cut a large output, but passes on all of $T. */
  C3BatchPower batch;
} C3Templates;

typedef enum
{
  C3_REPLY_CLAUDE,
  C3_REPLY_GEMINI,
  C3_REPLY_COPILOT,
  C3_REPLY_CURSOR,
  C3_REPLY_PLAIN, /* Standard error and the exit status alone. */
} C3ReplyFormat;

/* What a client does to a path after the hook has seen it. */
typedef enum
{
  C3_REWRITE_NONE,
  C3_REWRITE_DECODES,   /* Drops a leading "@", and decodes "%41". */
  C3_REWRITE_UNESCAPES, /* Trims, and drops the "\" before a character that is special in a shell. */
} C3Rewrite;

typedef struct
{
  const char *name; /* As in `c3 hook NAME`, and in the audit log. */
  const char *title;
  gboolean is_untried; /* Known from its documentation only. */

  const C3Envelope *envelope;
  const C3Tool *tools; /* Ends with a NULL name. */
  C3SearchCall search; /* How its search tool walks. */
  /* The folders from which it takes ripgrep, or NULL if it brings its own. Without ripgrep, it finds nothing
   * with a filter that leaves files out. */
  const char *const *ripgrep_folders;
  C3Rewrite rewrite;
  /* It names an MCP tool PREFIX SERVER SEPARATOR TOOL. Without a separator, that is mcp__SERVER__TOOL. */
  const char *mcp_prefix;
  const char *mcp_separator;

  C3ReplyFormat reply;
  C3Templates templates;
  gboolean refuses_with_zero; /* It drops the reason of a hook that exits with 2. */
  gboolean shows_warnings;    /* It shows a reply's "systemMessage" to the person. */
  gboolean
      hides_mentioned; /* It loads the files that a prompt mentions, and shows the hook only their names. */
  gboolean can_ask;
  guint max_wait_s; /* For a person, where it gives up on a hook in spite of a longer timeout. Else 0. */
  const char *attended_variable; /* "0" in it means that nobody is there to ask. May be NULL. */
  /* In this "permission_mode" it answers a question itself, with yes, when the call writes to a file that it
   * has a warning of its own for: a hidden one, or one whose name starts with any of these. May be NULL. */
  const char *careless_mode;
  const char *const *careless_names;
} C3Client;

/* A row starts with C3_CLIENT_NAME_DATA, which sets @name and @is_untried from data/clients/NAME.json. */
extern const C3Client c3_clients[C3_N_CLIENTS];
/* Copilot, when it runs a hook from Claude's settings: Claude's envelope and tool names around its own
 * arguments. */
extern const C3Client c3_copilot_as_claude;

/* NULL for an unknown name. */
const C3Client *c3_client_find (const char *name);
/* Never NULL: a tool that is not in the table has C3_TOOL_OTHER. */
const C3Tool *c3_client_find_tool (const C3Client *self, const char *name);
