/* What an agent waits for a person to approve. docs/approvals.md has the rules. */
#pragma once

#include "base/json.h"
#include "policy/config/rule.h"

typedef enum
{
  C3_QUESTION_FILE,
  C3_QUESTION_TREE, /* A folder, with what the rule guards in it. */
  C3_QUESTION_CALL, /* One tool call, known by a digest. */
} C3QuestionType;

typedef struct
{
  C3QuestionType type;
  char *subject; /* An absolute, resolved path, or the digest. */
  C3Op op;       /* With a path. */
  char *rule;    /* With a path. */
  char *command; /* With a digest: the line that the person is shown, or NULL. */
} C3Question;

/* An array of C3Question that owns their texts. */
GArray *c3_questions_new (void);
/* Such as "write /app/deploy/run.sh". Translated, and not yet safe for a terminal. */
char *c3_question_describe (const C3Question *self);

typedef enum
{
  C3_REQUEST_WAITING,
  C3_REQUEST_APPROVED,
  C3_REQUEST_DENIED,
} C3RequestState;

const char *c3_request_state_name (C3RequestState state);

/* Only its state and times ever change, so a person approves just what was listed. */
typedef struct
{
  char *id;
  C3RequestState state;
  char *holder; /* A digest of the caller's identity. */
  /* These four are only shown, and may be NULL or cut short. */
  char *client;
  char *session;
  char *tool;
  char *project;
  gint64 changed_at; /* When it entered its state. */
  gint64 expires_at;
  GArray *questions; /* C3Question. */
} C3Request;

void c3_request_free (C3Request *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Request, c3_request_free)

/* Whether approving the request would answer @question too. */
gboolean c3_request_covers (const C3Request *self, const C3Question *question);

/* Adds the members that `c3 requests` prints to the JSON object that is open in @out. */
void c3_request_add_to_json (const C3Request *self, GString *out);

/* The stored form, which keeps every byte of a name. Reading gives NULL for anything else. */
void c3_request_save (const C3Request *self, GString *out);
C3Request *c3_request_load (JsonNode *node);
