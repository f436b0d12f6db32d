/* The rules that c3 is built with, and what it takes to switch one off. */
#pragma once

#include "policy/config/rule.h"

/* The kinds of credential file that name their own hosts, and so bind themselves in a run. */
typedef enum
{
  C3_BINDER_NONE,
  C3_BINDER_NETRC,
  C3_BINDER_NPM,
  C3_BINDER_PYPI,
  C3_BINDER_GIT,
  C3_BINDER_GH,
  C3_BINDER_CARGO,
} C3Binder;

/* A group has this form too, so that it is switched and pinned like a builtin. Its @glob is its name, and its
 * kind is the strictest of its members'. */
struct C3Builtin
{
  const char *glob;
  const char *about;                /* What it protects, as a noun phrase. */
  const C3Builtin *group;           /* NULL for a group, and in tier 0. */
  const char *const *spares;        /* Names that the glob's last component leaves open. */
  const char *spares_folder_with;   /* So is a folder that holds a file of this name. */
  const char *const *spares_inside; /* So are these names right in the folder that the glob names. */
  C3Kind kind;
  gboolean configures_agent; /* With it off, an agent can switch c3 off. */
  C3MaskKind format;         /* Of its files, which then have masked copies. */
  C3Binder binds;
  gboolean is_dotfile; /* It matches only at or below a name in home that starts with a dot. */
  C3Sketch sketch;
};

/* A variable that puts a tool's file or folder somewhere else. */
typedef struct
{
  const char *variable;
  const char *below; /* The way from its value to the file or folder, or ".". */
  const char *from;  /* The default place, as the globs spell it. */
  gboolean is_folder;
  gboolean is_list; /* Of paths, with colons between them. */
} C3BuiltinMove;

/* A node in the tree of the names that the globs spell out, which is where aliases are looked for. */
typedef struct
{
  char name[44];
  guint16 first_child; /* An index into c3_builtin_places. Children are sorted, whatever their case. */
  guint16 n_children;
  guint8 is_for_reads; /* Else only a change needs to know about it. */
  guint8 is_listed;    /* Other names than its children's may be protected in it. */
} C3BuiltinPlace;

#define C3_PLACES_IN_HOME (&c3_builtin_places[0])
#define C3_PLACES_IN_ROOT (&c3_builtin_places[1])

/* All are compiled from data/. The first four end with a row of NULLs. */
extern const C3Builtin c3_tier0_builtins[];
extern const C3Builtin c3_tier1_builtins[];
extern const C3Builtin c3_builtin_groups[];
extern const C3BuiltinMove c3_builtin_moves[];
extern const C3BuiltinPlace c3_builtin_places[];
/* Every name that a glob leads through, folded, each between two slashes. */
extern const char c3_builtin_folder_names[];

/* Looks @name up in a tier. The leading globstar, the trailing one or both may be left out. In tier 1 it also
 * finds a group. */
const C3Builtin *c3_builtin_find (const C3Builtin *tier, const char *name);
/* Whether @self is @builtin or its group. FALSE if either is NULL. */
gboolean c3_builtin_includes (const C3Builtin *self, const C3Builtin *builtin);
/* Takes a NULL @self. */
const C3BuiltinPlace *c3_builtin_place_find_child (const C3BuiltinPlace *self, const char *name);

/* What a config says of a builtin. Ordered from strictest. */
typedef enum
{
  C3_MODE_DENY, /* On; a confirm builtin refuses instead of asking. */
  C3_MODE_CONFIRM,
  C3_MODE_ALLOW,
} C3Mode;

const char *c3_mode_name (C3Mode mode);
gboolean c3_mode_parse (const char *name, C3Mode *mode);

/* The first key: what the global config says, and so what a person must have attested. */
typedef struct
{
  const char *glob; /* The builtin's full spelling. */
  C3Mode mode;
  const char *config; /* The global config's path. */
  const char *only;   /* The one file or folder that is opened, or NULL. */
} C3Claim;

/* The second key. Every state but the last leaves the builtin on. */
typedef enum
{
  C3_ATTESTATION_NO_KEYRING,
  C3_ATTESTATION_LOCKED,
  C3_ATTESTATION_SLOW,
  C3_ATTESTATION_FAILED, /* The helper could not run, or the keyring gave an error. */
  C3_ATTESTATION_MISSING,
  C3_ATTESTATION_EXPIRED,
  C3_ATTESTATION_VALID,
} C3Attestation;

/* Called for each decision that depends on it, so it should remember its answers. */
typedef C3Attestation (*C3AttestFunc) (const C3Claim *claim, gpointer data);

/* Why a builtin that the config lists as off is on. English, marked for translation; NULL when valid. */
const char *c3_attestation_explain (C3Attestation state);
/* Its word in JSON. */
const char *c3_attestation_name (C3Attestation state);
