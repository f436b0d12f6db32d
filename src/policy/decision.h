/* The answer for one access, as data. Surfaces branch on its fields, and refusal.h puts it into words.
 * It owns all that it holds, and outlives its policy. */
#pragma once

#include "policy/config/builtins.h"
#include "policy/paths/view.h"

/* The numbers cross the supervisor's socket, so a new one goes at the end. */
typedef enum
{
  C3_CAUSE_NONE,     /* Allowed. */
  C3_CAUSE_RULE,     /* A rule matched. */
  C3_CAUSE_CONFIG,   /* A scope is corrupt. */
  C3_CAUSE_INPUT,    /* The path or command is malformed, or past a limit. */
  C3_CAUSE_UNKNOWN,  /* c3 cannot tell what would be touched. */
  C3_CAUSE_RESERVED, /* The command is for a person, or for another holder. */
  C3_CAUSE_APPROVAL, /* It was a question, and the gate has settled it. */
  C3_CAUSE_LEASE,
  C3_CAUSE_NETWORK, /* The host is not listed. */
  C3_CAUSE_SANDBOX, /* No rule objects, but the run's plan does not reach that far. */
  C3_CAUSE_SECRET,  /* A `c3 secrets` command would set a value, or hand real ones out. */
  C3_CAUSE_LOSS,    /* Work would be lost that c3 cannot save. */
  C3_CAUSE_CONTENT, /* What a call would write gives a secret away, or destroys one. */
  C3_N_CAUSES,
} C3Cause;

typedef enum
{
  C3_APPROVAL_IMPOSSIBLE, /* Nothing tells the question from another, so no request can name it. */
  C3_APPROVAL_UNFILED,    /* The request could not be stored. */
  C3_APPROVAL_PENDING,
  C3_APPROVAL_DENIED,
  C3_APPROVAL_GRANTED,
} C3ApprovalState;

typedef struct
{
  C3ApprovalState state;
  C3Cause question; /* Why it was asked. */
  char *request;    /* Its id, when it is pending or denied. */
  char *failure;    /* Why it is unfiled. */
} C3Approval;

typedef enum
{
  C3_OBSTACLE_HELD,        /* By another holder. */
  C3_OBSTACLE_STALE,       /* The caller has lost a lease since it read the file. */
  C3_OBSTACLE_UNAVAILABLE, /* The leases cannot be read. */
} C3LeaseObstacle;

/* What a program may get in spite of a refusal. */
typedef enum
{
  C3_EFFECT_PASS,   /* The verdict is all there is. */
  C3_EFFECT_MASK,   /* A read is denied, but the file has a masked copy. */
  C3_EFFECT_MASKED, /* And the caller has got that. */
} C3Effect;

/* The `c3 secrets` command that does an agent's job in spite of a refusal. */
typedef enum
{
  C3_ALTERNATIVE_NONE,
  C3_ALTERNATIVE_SHOW,
  C3_ALTERNATIVE_LIST,
  C3_ALTERNATIVE_RUN,
  C3_ALTERNATIVE_SET,
} C3Alternative;

/* What a person can do to let the access through. */
typedef enum
{
  C3_REMEDY_NONE,
  C3_REMEDY_MEND_CONFIG,
  C3_REMEDY_REMOVE_RULE,
  C3_REMEDY_DISABLE_BUILTIN,
  C3_REMEDY_APPROVE,
  C3_REMEDY_LIST_LEASES,
  C3_REMEDY_RELEASE_LEASE,
  C3_REMEDY_SWEEP_LEASES,
  C3_REMEDY_OPEN_NETWORK,
  /* These have an argument. */
  C3_REMEDY_GRANT_READ,
  C3_REMEDY_GRANT_WRITE,
  C3_REMEDY_GRANT_SOCKET,
  C3_REMEDY_GRANT_HOST,
  C3_REMEDY_GRANT_NEW_FILE, /* It must be made first, as its folder holds too much to be granted. */
  C3_N_REMEDIES,
} C3RemedyKind;

typedef struct
{
  C3RemedyKind kind;
  char *argument; /* The absolute path or the host to grant. */
} C3Remedy;

/* How a rule came to match. All paths are absolute. */
typedef struct
{
  char *subject;             /* What was asked for, or the file in @within that the rule protects. */
  char *within;              /* The folder that was asked for, or NULL. */
  char *name;                /* The name of @subject that the rule matched. */
  const C3Builtin *builtin;  /* Tier 1 only. */
  C3Attestation attestation; /* Of a builtin that the config lists as off; else valid. */
  char *file;                /* Where the rule stands. NULL for a builtin. */
  guint line;                /* In an ignore file, else 0. */
  char *extended_by;         /* The config that extends @file, or NULL. */
  gboolean guards_source;    /* The rule stands nowhere, but makes the extended @file read-only. */
} C3Match;

struct C3Decision
{
  C3Verdict verdict;
  C3Cause cause;
  C3Remedy remedy;

  /* The resource: an op on a path, a connection, or nothing where a whole command is refused. */
  C3Op op;
  char *path;     /* As asked. NULL when the decision is not about one path. */
  char *file;     /* Absolute and resolved: what the access reaches. For a refused tree, the file in it. */
  char *tree;     /* The folder, resolved, when all that it holds was judged as one. Else NULL. */
  char *source;   /* The folder, resolved, whose files a copy or move puts into @tree. Else NULL. */
  char *root;     /* The innermost project above @file, or NULL. */
  char *endpoint; /* What a connection would reach: "HOST:PORT", or the path of a socket. */

  /* Of a change that a destructive command makes. */
  gboolean discards;       /* What the file holds is gone for good, unless the undo store saves it. */
  gboolean takes_no_lease; /* It honours the leases of others, but starts no work on the file. */

  /* The particulars of the cause. */
  char *rule;    /* The deciding glob, or NULL. */
  C3Kind kind;   /* With @rule or a finding. */
  C3Scope scope; /* With @rule, or with a corrupt scope. */
  C3Match match; /* With a glob of the policy. */
  char *lifted;  /* The glob of a switched-off builtin that would have refused this, or NULL. */
  C3Approval approval;
  C3LeaseObstacle obstacle;

  C3Effect effect;
  C3Mask mask; /* How the file's copy is made. Also set for a change, and for a file that is missing. */
  char *mask_failure; /* Why a run could not make that copy, for a person. Else NULL. */
  C3Alternative alternative;
  /* For a request to show: a `c3 secrets` command without its value, the content that git is to give a
   * protected file, or what a command would destroy. Or NULL. */
  char *order;

  /* Safe English that only refusal.c reads. Each may be NULL. */
  char
      *finding; /* What the fields cannot tell, such as where a command stopped parsing. Starts with a tag. */
  char *advice; /* Follows it, such as a form of the command that passes. */

  char *public_reason; /* What c3_decision_get_reason() returns. Only c3_guard_check() sets it. */
};

/* A refusal or question that no rule gave. The text is made safe, and gets the verdict's tag. */
C3Decision *c3_decision_new_finding (C3Verdict verdict, C3Cause cause, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
/* Replaces the finding. The text is made safe, and gets the tag of the decision's kind. */
void c3_decision_set_finding (C3Decision *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Both refuse with C3_CAUSE_SANDBOX, and take @remedy. */
C3Decision *c3_decision_new_outside (C3Op op, const char *file, C3Remedy remedy);
C3Decision *c3_decision_new_unreachable (const char *endpoint, C3Remedy remedy);
C3Decision *c3_decision_copy (const C3Decision *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Decision, c3_decision_free)

/* Gives it another verdict and cause, and forgets the particulars and the remedy of the old one. */
void c3_decision_overrule (C3Decision *self, C3Verdict verdict, C3Cause cause);

/* Whether the access is allowed, and would be with every builtin on. */
gboolean c3_decision_is_open (const C3Decision *self);
/* Whether `c3 secrets` may use the file: the access is allowed, or the file has a masked copy. */
gboolean c3_decision_admits_orders (const C3Decision *self);
/* For a refused read that names `c3 secrets show`: names @wanted instead, if that works on the file. */
void c3_decision_prefer (C3Decision *self, C3Alternative wanted);
/* Whether `c3 secrets run` and `c3 secrets set` know the file's format. */
gboolean c3_decision_is_of_dotenv (const C3Decision *self);

/* The op's name or "connect", and the path or endpoint that goes with it. NULL where there is no resource. */
const char *c3_decision_get_action (const C3Decision *self);
const char *c3_decision_get_resource (const C3Decision *self);
gboolean c3_decision_changes_file (const C3Decision *self);

/* A corrupt scope outranks a refusal, a refusal a question, and that the use of a switched-off builtin.
 * Anything outranks NULL. */
gboolean c3_decision_outranks (const C3Decision *self, const C3Decision *other);
/* Takes @candidate, and leaves the higher-ranking one in *@best. The earlier wins a tie. */
void c3_decision_keep_stricter (C3Decision **best, C3Decision *candidate);
/* The highest-ranking of @decisions, or NULL when there is none. */
const C3Decision *c3_decisions_find_strictest (const GPtrArray *decisions);
