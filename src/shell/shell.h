/* What a shell command, a client's search tool or a patch would touch, as decisions for the gate.
 * Nothing is run, and no protected file is opened. */
#pragma once

#include "base/file.h"
#include "policy/policy.h"

#define C3_COMMAND_MAX_LENGTH C3_MIB

typedef struct
{
  /* C3Decision: each access, allowed ones too, and each finding. Empty when nothing is touched. */
  GPtrArray *decisions;
  /* A form of a refused search that passes, or NULL. Each refusal has it as advice. */
  char *suggestion;
  /* Whether a sandbox's masked copies would answer its refused reads. FALSE where c3 stopped following it, or
   * where it can get a file from git's history or through a container. */
  gboolean takes_copies;
} C3Judgement;

void c3_judgement_free (C3Judgement *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Judgement, c3_judgement_free)

/* In each call, @cwd is where the tool starts: absolute, relative to the policy's working directory, or NULL
 * for that directory. None returns NULL. */

/* @session is the caller's own, or NULL. The policy's view keeps the links that the command makes. */
C3Judgement *c3_judge_command (C3Policy *policy, const char *cwd, const char *session, const char *command);

/* A client's own search tool. They are all built on ripgrep, and are judged by its rules. */
typedef struct
{
  const char *const *paths; /* NULL-terminated. NULL or empty: the working directory. */
  const char *glob;         /* The call's file filter, or NULL. */
  const char *type;         /* A ripgrep type such as "js", or NULL. */
  const char *glob_key; /* The name of the tool's filter argument, for the suggestion. NULL: it has none. */
  gboolean splits_glob; /* Spaces, and commas outside braces, separate several globs. */
  gboolean skips_hidden;
  gboolean skips_ignored; /* It honours .gitignore and the like. */
} C3SearchCall;

/* The suggestion is a value for the tool's filter argument. */
C3Judgement *c3_judge_search (C3Policy *policy, const char *cwd, const C3SearchCall *call);

/* Whether @text is in the "*** Begin Patch" format of Codex, Copilot and OpenCode. */
gboolean c3_is_agent_patch (const char *text);
/* Every file that such a patch adds, changes, moves or deletes. One that names no file touches nothing. */
C3Judgement *c3_judge_patch (C3Policy *policy, const char *cwd, const char *patch);
