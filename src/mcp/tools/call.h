/* One tool call: what a tool gets, and the result that it fills in. */
#pragma once

#include "base/json.h"
#include "gate/preview.h"
#include "gate/waiting.h"
#include "mcp/runtime/runtime.h"
#include "mcp/tools/label.h"

typedef struct
{
  const char *cwd;     /* May be NULL. */
  const char *session; /* Whom leases and approvals are for. */
  C3Runtime runtime;
  /* Tells the person of a failure. Called on any thread. */
  void (*warn) (const char *message);
  const C3Stages *stages; /* May be NULL. */
  C3Masking masking;
  const char *const *with; /* The kits for commands. May be NULL. */
} C3McpSetup;

typedef struct
{
  GString *text;  /* Valid UTF-8. */
  GString *notes; /* c3's own words, which the model gets apart from the text. */
  char *image;    /* Base64, in place of the text. Or NULL. */
  const char *image_type;
  C3Taint taint;
  gboolean is_error;
  gboolean is_truncated;
  int exit_status; /* Of a command, else -1. */
} C3McpResult;

C3McpResult c3_mcp_result_make (void);
void c3_mcp_result_clear (C3McpResult *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3McpResult, c3_mcp_result_clear)

typedef struct
{
  const C3McpSetup *setup;
  JsonNode *arguments; /* They fit the tool's parameters. */
  C3Gate *gate;
  C3Policy *policy;
  C3RunTerms terms;
  GPtrArray *decisions; /* C3Decision: the tool adds those for the gate. */
  C3Taint project_taint;
  gboolean is_unlabelled; /* A label could not be saved, so the result must be withheld. */
  C3McpResult *result;
  C3CallText text;
  C3Patience *patience;
  gboolean has_waited; /* For a person. Nothing was done, and the call is to be made afresh. */
} C3McpCall;

const char *c3_mcp_call_get_text (const C3McpCall *self, const char *name, const char *fallback);
gint64 c3_mcp_call_get_number (const C3McpCall *self, const char *name, gint64 fallback);
gboolean c3_mcp_call_get_flag (const C3McpCall *self, const char *name);

/* Makes the result an error that says only this, as one safe line. Returns FALSE. */
gboolean c3_mcp_call_fail (C3McpCall *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
void c3_mcp_call_note (C3McpCall *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Marks the result, with a note on how to get the rest. */
void c3_mcp_call_note_truncation (C3McpCall *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Raises the labels of the result and, at once, of the project. */
void c3_mcp_call_taint (C3McpCall *self, C3Taint taint);

/* Whether the call gets a masked copy in place of this refusal. */
gboolean c3_mcp_call_gets_copy (const C3McpCall *self, const C3Decision *decision);
/* Tells the model that it got one. */
void c3_mcp_call_note_copy (C3McpCall *self, const C3Decision *decision);

/* Makes an allowing @decision a question, by one of the server's own rules. It then needs a finding. */
void c3_mcp_ask_by_rule (C3Decision *decision, const char *rule);

/* Takes the call's decisions through the gate. NULL once the result holds the refusal, or the call has
 * waited. */
C3RunSpec *c3_mcp_call_admit (C3McpCall *self, const C3Work *work);
/* Returns whether the work came to its own end. If not, the result holds a fixed sentence. */
gboolean c3_mcp_call_run (C3McpCall *self, const C3RunSpec *spec, C3Outcome *outcome);
/* Both, for a job. */
gboolean c3_mcp_call_run_job (C3McpCall *self, C3Work work, GVariant *job, C3Outcome *outcome);
