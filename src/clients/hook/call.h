/* One tool call, turned into the policy's decisions. */
#pragma once

#include "clients/hook/payload.h"
#include "gate/gate.h"

/* The shell's evaluator takes this byte for a text that it does not know, so no real name given to it may
 * hold one. */
#define C3_RESERVED_BYTE '\x01'

typedef struct
{
  C3Policy *policy;
  const C3Payload *payload;
  const C3Tool *tool;
  GPtrArray *decisions; /* C3Decision. Each function below adds to them. */
  const char *base; /* A folder that the call names, in which its relative paths may start. May be NULL. */
  /* May be NULL. Where a narrower search passes, this is set to its arguments as JSON, instead of a refusal.
   */
  char **narrowed;
} C3ToolCall;

/* Fails when the arguments are not what the tool takes. */
gboolean c3_tool_call_judge (const C3ToolCall *self, GError **error);
/* For C3_TOOL_OTHER: judges the arguments that are plainly paths or commands. */
gboolean c3_tool_call_judge_other (const C3ToolCall *self, GError **error);
/* After those, judges the text that the call would write, or give to a sub-agent. */
void c3_tool_call_judge_content (const C3ToolCall *self, C3Gate *gate);

/* Its texts belong to the payload. */
C3CallText c3_tool_call_get_text (const C3ToolCall *self);

/* Judges every file that the client may take @path for. A write to a missing file is a create, and reading a
 * folder is listing it. */
void c3_tool_call_judge_path (const C3ToolCall *self, const char *path, C3Op op);
/* @arguments may name the folder that it starts in. */
gboolean c3_tool_call_judge_command (const C3ToolCall *self, JsonNode *arguments, const char *command,
                                     GError **error);
/* Judges a search of each of @paths, or of the working directory when there are none. @search has no paths.
 */
void c3_tool_call_judge_search (const C3ToolCall *self, const GPtrArray *paths, C3SearchCall search);
/* @patch is in the "*** Begin Patch" format. */
void c3_tool_call_judge_patch (const C3ToolCall *self, const char *patch);

/* What the client may make of @path, likeliest first, and @path itself. Adds a refusal if it cannot tell. */
GPtrArray *c3_tool_call_list_readings (const C3ToolCall *self, const char *path);
/* Adds to @folders each folder that the client may take @path for, as an absolute path, and returns whether
 * it found one. Adds a refusal for a path that cannot be resolved. */
gboolean c3_tool_call_find_folders (const C3ToolCall *self, const char *path, GPtrArray *folders);
/* JavaScript's trim(), which knows more spaces than ASCII has. */
char *c3_trim_like_javascript (const char *text);
