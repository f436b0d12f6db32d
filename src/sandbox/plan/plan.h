/* What one run may write, read and reach, as plain data. Only the policy makes a plan, and a back end sees
 * nothing else. Making one changes nothing on disk. Every path in it is absolute and resolved. */
#pragma once

#include "policy/config/kit.h"
#include "policy/policy.h"
#include "sandbox/plan/profile.h"

#define C3_ENV_BUILTIN "**/.env*"
/* In an image: where c3 keeps itself, and the part of that which is on the PATH. */
#define C3_IMAGE_RUNTIME "/.c3-runtime"
#define C3_IMAGE_PROGRAMS C3_IMAGE_RUNTIME "/bin"

/* Ordered from strictest. */
typedef enum
{
  C3_NETWORK_NONE,
  C3_NETWORK_HOSTS, /* Only through the egress proxy. */
  C3_NETWORK_OPEN,
} C3Network;

typedef enum
{
  C3_REACH_NOTHING, /* Only the system's own folders, which a program needs to start. */
  C3_REACH_PATH,    /* Those and one path. */
  C3_REACH_PROJECT, /* Reads all that the rules allow, and writes the project. */
} C3Reach;

/* The OCI image whose files take the place of this machine's. */
typedef struct
{
  char *layout; /* The folder that holds it, which need not be resolved. */
  char *digest; /* Of its manifest. */
  char *index;  /* The digest of the index that has led to the manifest, or NULL. */
  char *pinned; /* The reference that named it, with the digest of that index or else of the manifest. */
  char *rootfs; /* Where it is unpacked before a launch. */
  gboolean is_pinned;
  GStrv environment; /* NAME=VALUE, as its author wrote them. */
} C3PlanImage;

/* Each list is NULL-terminated, and may be NULL. Relative paths start at the policy's directory. */
typedef struct
{
  C3Reach reach;
  const char *path;     /* With C3_REACH_PATH. The policy must not refuse it. */
  gboolean writes_path; /* The folder that holds it is writable, as replacing a file takes that. */
  /* The most that is wanted. An open network becomes C3_NETWORK_HOSTS when a flag or config lists hosts. */
  C3Network network;
  const char *const *hosts;
  C3Masking masking;

  /* The rest counts only with C3_REACH_PROJECT, as do the config's grants but "hosts". */
  const char *const *command; /* Picks a client's profile. */
  const char *const *writable;
  const char *const *allow_read;
  const char *const *env;
  const char *const *sockets;
  const char *const *with;    /* The names of kits. */
  const char *const *secrets; /* KEY@HOST. */
  gboolean binds_nothing;
  gboolean hides_home;
  const C3PlanImage *image; /* May be NULL. It must outlast the plan. */
  gboolean serves_hooks;    /* Hooks inside get the supervisor's socket. */
  gboolean is_one_of_many;  /* The same agent goes on in another run, as with `c3 mcp`. */
  gboolean inherits_output; /* The files behind this process's output can be opened again, as /dev/stdout. */
  gboolean explains;        /* Lists the protected files even where the back end needs no list. */
} C3PlanRequest;

typedef enum
{
  C3_PLACE_PROJECT,
  C3_PLACE_GIT,        /* The project's git folder, where that lies outside it. */
  C3_PLACE_GIT_CONFIG, /* A file that git would read as config. */
  C3_PLACE_TEMPORARY,  /* Tier 1 does not reach into it. */
  C3_PLACE_CACHE,      /* Nor into this. */
  C3_PLACE_CLIENT,     /* Only its data is writable: see c3_plan_is_client_code(). */
  C3_PLACE_SESSIONS,   /* In a client's folder. A run has only the entries that it makes there. */
  C3_PLACE_LOGIN,
  C3_PLACE_TOOL,
  C3_PLACE_DEVICE,
  C3_PLACE_SYSTEM,
  C3_PLACE_GRANT,      /* A flag or the config asked for it. */
  C3_PLACE_TRACKED,    /* Git tracks it. */
  C3_PLACE_SUPERVISOR, /* The socket for hooks. */
  C3_PLACE_RULE,
  C3_PLACE_MASKED, /* A hidden file, in whose place programs get its masked copy. */
} C3PlaceKind;

typedef struct
{
  char *path;
  C3PlaceKind kind;
  C3FileType type; /* C3_FILE_MISSING: the launch makes it, before the back end starts. */
  char *reason;    /* For a person. */
  C3Mask mask;     /* With C3_PLACE_MASKED, as is the next. */
  gboolean is_seen_by_git;
} C3Place;

typedef enum
{
  C3_GAP_KNOWN,      /* It is listed, and the run goes ahead. */
  C3_GAP_UNENFORCED, /* A file rule or a flag: the run needs --allow-unenforced. */
} C3GapKind;

typedef struct
{
  C3GapKind kind;
  char *text; /* A sentence for a person. */
} C3Gap;

typedef enum
{
  C3_ENFORCEMENT_NONE,
  C3_ENFORCEMENT_PARTIAL,
  C3_ENFORCEMENT_FULL,
} C3Enforcement;

typedef enum
{
  C3_BINDING_FLAG,
  C3_BINDING_LASTING, /* Both keys of `c3 secrets bind` agree on it. */
  C3_BINDING_FILE,    /* The credential file names the host itself. */
} C3BindingOrigin;

/* A secret that the proxy puts into requests to one host. The plan holds no value: the proxy reads it. */
typedef struct
{
  char *host; /* As policy/config/host.h reads it. */
  char *file; /* Resolved. NULL where @key is a variable of c3's own environment. */
  C3MaskKind format;
  char *key;    /* As in C3Secret, of which it covers each that has this file and key. */
  char *reason; /* For a person. */
  C3BindingOrigin origin;
  gboolean takes_any_port; /* Else a host without a port means that of HTTPS. */
  C3Binder binder;         /* Finds the host in @file again, after each change. */
} C3Binding;

/* What the user's own npmrc says on reaching a registry. */
typedef struct
{
  char *file;               /* NULL when there is none that counts. */
  char *cafile;             /* As it is written, or NULL. */
  gboolean has_route;       /* It names a proxy or exceptions, by which npm would pass c3-proxy by. */
  gboolean has_proxy_login; /* The masked copy lacks it. */
} C3NpmSettings;

typedef struct
{
  char *absolute;
  char *real;
  const C3ProfileEntry *entries;
} C3ClientFolder;

typedef struct
{
  const C3Kit *kit;
  char *reason; /* The flag or the config file. */
} C3GrantedKit;

/* A file that the launch puts into a private folder of the run. */
typedef struct
{
  char *from; /* NULL for an empty folder. */
  char *to;
  gboolean is_link; /* Else it is copied, unless @to is newer. */
} C3Seed;

/* It serves one launch, as it names that launch's temporary folder and socket. */
typedef struct
{
  C3Reach reach;
  char *id;
  char *cwd;
  char *home;
  char *project;
  char *git_folder;              /* The one that holds the project's config, or NULL. */
  char *lease_root;              /* The innermost project that has a .c3/, or NULL. */
  const C3Profile *client;       /* May be NULL. */
  char *temporary;               /* TMPDIR, which is among @writable. NULL unless the reach is the project. */
  const char *callers_temporary; /* Of the run that has sent this one on an errand, or NULL. */
  char *hook_socket;             /* Among @sockets. NULL unless the request serves hooks. */
  gboolean is_one_of_many;

  /* Each holds C3Place. A folder stands for all below it. */
  GArray *writable; /* The rules still hold inside. */
  GArray *shared; /* /tmp and its like, where only what the run makes is writable. The back end adds them. */
  GArray *readable; /* "/" when the reach is the project, with no image. What is writable is readable too. */
  GArray *opened;   /* Files that programs may read although a rule denies them. */
  GArray *sockets;
  GArray *logins; /* The client's own, which exist now and which no rule of a person's denies. */
  /* What else is readable in a hidden home, or with @image anywhere, and the symlinks on the way there. */
  GArray *shown;
  /* The protected names that exist now. Empty unless the back end or the request asks for them. */
  GArray *hidden;
  GArray *read_only; /* Only those within @writable. */
  GArray *frozen;    /* Protected files that git tracks. Only if the request explains. */
  /* Where the run could leave something that makes git run code, though all that exists there is covered:
   * git's folders, the links to git's files, and included files that are missing. Those of the kind
   * C3_PLACE_GRANT are exceptions, for which a person has switched the builtin off. */
  GArray *git_places;
  GHashTable *client_files; /* Path to text, or to NULL for a folder: what the launch makes for the client,
                               which may not. */

  GArray *kits;  /* C3GrantedKit. */
  GArray *seeds; /* C3Seed. */
  char *gpgconf; /* The program by which the launch starts GnuPG's agent, or NULL. */

  GArray *client_folders; /* C3ClientFolder. */
  gboolean hides_home;
  const C3PlanImage *image; /* May be NULL. It hides home, unless the project or a grant holds all of that. */

  gboolean masks;    /* Programs get the masked copy of a denied file that has one. */
  gboolean may_mask; /* They would with --mask. */
  GArray *bindings;  /* C3Binding. */
  C3NpmSettings npm;

  C3Network network;
  GPtrArray *hosts; /* Texts, as policy/config/host.h reads them. */
  gboolean
      judges_connections; /* The back end tells the run's own servers and the listed ports from the rest. */
  GPtrArray *environment; /* NAME=VALUE. The launch adds the proxy's variables. */

  gboolean overrides_modes; /* Root works in another user's project. */

  /* The back end that is to enforce it fills in the rest: see c3_backend_plan(). */
  const struct C3Backend *backend;
  int landlock_abi; /* 0: this kernel has none. */
  C3Enforcement enforcement;
  GArray *gaps; /* C3Gap. */
} C3Plan;

#define C3_PLACE_AT(places, index) (&g_array_index ((places), C3Place, (index)))
#define C3_BINDING_AT(plan, index) (&g_array_index ((plan)->bindings, C3Binding, (index)))

/* Fails on a corrupt scope, and on a grant that cannot be honoured. With @lists_names it finds the
 * protected files that exist, which takes a walk. */
C3Plan *c3_plan_new (C3Policy *policy, const C3PlanRequest *request, gboolean lists_names, GError **error);
void c3_plan_free (C3Plan *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Plan, c3_plan_free)

/* The innermost of @places that is @path or holds it, or NULL. A grant outranks a device or a client's
 * folder of the same path. */
const C3Place *c3_places_find (const GArray *places, const char *path);
/* Whether @folder is one of @places, or holds one. */
gboolean c3_places_any_within (const GArray *places, const char *folder);
/* Whether @path is in TMPDIR or a cache, where tier 1 does not reach. */
gboolean c3_plan_is_scratch (const C3Plan *self, const char *path);
/* Whether the absolute @path, or a link on its way, lies where the run may write. */
gboolean c3_plan_may_replace (const C3Plan *self, const char *path);

/* Whether the run may read the resolved @path if no rule objects. What is out of reach has no masked copy. */
gboolean c3_plan_reaches (const C3Plan *self, const char *path);

/* Whether the resolved @path lies in a client's folder and is none of its data, which makes it read-only. */
gboolean c3_plan_is_client_code (const C3Plan *self, const char *path);
/* The outermost such paths that exist now, as C3Place. */
GArray *c3_plan_list_client_code (const C3Plan *self);
/* Whether the builtin @rule is set aside for @name, as that is the client's own login or data. */
gboolean c3_plan_exempts_client (const C3Plan *self, const C3Rule *rule, const char *name, C3Op op);

gboolean c3_plan_has_kit (const C3Plan *self, const C3Kit *kit);
/* Whether a kit sets the builtin @rule aside. */
gboolean c3_plan_exempts_kit (const C3Plan *self, const C3Rule *rule, C3Op op);
/* Whether the files of @builtin (may be NULL) bind themselves in this run. */
gboolean c3_plan_binds_builtin (const C3Plan *self, const C3Builtin *builtin);

/* Replaces a variable among NAME=VALUE texts. A NULL @value removes it. */
void c3_environment_set (GPtrArray *environment, const char *name, const char *value);

/* For a back end's assess(). */
void c3_plan_add_gap (C3Plan *self, C3GapKind kind, const char *format, ...) G_GNUC_PRINTF (3, 4);
/* What a back end misses that knows only the names in the plan. */
void c3_plan_add_naming_gaps (C3Plan *self);
/* For one that serves no masked copies, or cannot keep them from git. */
void c3_plan_withhold_copies (C3Plan *self, gboolean only_from_git);
/* For one that serves none at all. */
void c3_plan_withhold_bindings (C3Plan *self);
/* The first few of @paths, for a message. */
char *c3_plan_name_some (const C3Plan *self, const GPtrArray *paths);
/* The first gap that stops the run, or NULL. */
const C3Gap *c3_plan_find_unenforced (const C3Plan *self);

/* The words of the JSON output. */
const char *c3_network_name (C3Network network);
const char *c3_enforcement_name (C3Enforcement enforcement);
const char *c3_place_kind_name (C3PlaceKind kind);
