/* What the names of an unknown tool and of its arguments say. */
#pragma once

#include "clients/hook/payload.h"

/* Of several that a name may mean, the last counts. */
typedef enum
{
  C3_ACTION_LIST,
  C3_ACTION_UNKNOWN, /* Taken as reading, like a program that the shell's table lacks. */
  C3_ACTION_READ,
  C3_ACTION_SEARCH,
  C3_ACTION_COPY,
  C3_ACTION_WRITE,
  C3_ACTION_MOVE,
  C3_ACTION_DELETE,
} C3Action;

typedef struct
{
  C3Action action;
  gboolean runs_commands;
  gboolean applies_patches;
  gboolean names_files;      /* Unlike "rename_symbol". */
  gboolean searches_project; /* A search that names no path covers the working directory. */
} C3ToolMeaning;

C3ToolMeaning c3_tool_name_read (const C3Payload *payload);
/* Whether it is the tool "secrets" of a server that is registered as "c3". */
gboolean c3_tool_is_own_secrets (const C3Payload *payload);

typedef enum
{
  C3_KEY_OTHER,
  C3_KEY_PROSE,
  C3_KEY_COMMAND,
  C3_KEY_FILTER, /* A glob that narrows a search. */
  C3_KEY_URI,
  C3_KEY_END,          /* "from" or "to", which are paths in a move or copy. */
  C3_KEY_PATH_OR_TEXT, /* "source" or "file" may as well hold the content. */
  C3_KEY_PATH,
} C3KeyKind;

typedef struct
{
  C3KeyKind kind;
  gboolean is_content;
  gboolean is_output;
  gboolean is_input;
  gboolean is_destination;
  gboolean is_bystander; /* It tells where the tool works, such as "project_path". */
  gboolean is_folder;    /* Only "cwd" or "directory", or the like. */
} C3KeyMeaning;

C3KeyMeaning c3_key_read (const char *key);
