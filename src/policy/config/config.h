/* One source of rules: a config.json, a file that it extends, an agent.lock, or the builtins. */
#pragma once

#include "base/file.h"
#include "policy/config/builtins.h"

#define C3_CONFIG_MAX_SIZE (4 * C3_MIB)
#define C3_CONFIG_MAX_RULES 20000
/* Twenty thousand globs of a thousand alternatives each would fit the other limits. */
#define C3_CONFIG_MAX_GLOBS_SIZE (32 * C3_MIB)
#define C3_SYSTEM_CONFIG "/etc/c3/config.json"
#define C3_STATE_FOLDER ".c3"
#define C3_CONFIG_FILE C3_STATE_FOLDER "/config.json"
#define C3_AGENT_LOCK "agent.lock"

/* An entry of disable_builtin, builtin_mode or exceptions. */
typedef struct
{
  char *name;               /* As written. */
  const C3Builtin *builtin; /* NULL when the name is no tier-1 builtin, which makes the entry inert. */
  C3Mode mode;
  char *only; /* An absolute path, for an entry of exceptions. */
} C3Switch;

typedef enum
{
  C3_SETTING_AUDIT_JOURNAL,
  C3_SETTING_AUDIT_MAX_MB,
  C3_SETTING_LOCKS_ENABLED,
  C3_SETTING_LOCKS_TTL_S,
  C3_SETTING_SECRETS_MASK,
  C3_SETTING_UNDO_ENABLED,
  C3_SETTING_UNDO_MAX_DAYS,
  C3_SETTING_UNDO_MAX_MB,
  C3_N_SETTINGS,
} C3Setting;

/* The lists of the "sandbox" section. */
typedef enum
{
  C3_GRANT_WRITABLE,
  C3_GRANT_ENV,
  C3_GRANT_SOCKETS,
  C3_GRANT_HOSTS,
  C3_GRANT_WITH,
  C3_N_GRANTS,
} C3Grant;

/* An entry of the "projects" in that section. */
typedef struct
{
  char *project;
  GStrv grants[C3_N_GRANTS];
} C3ProjectGrants;

/* The lists of the "labels" section. */
typedef enum
{
  C3_LABEL_PRIVATE,
  C3_LABEL_UNTRUSTED,
  C3_N_LABELS,
} C3Label;

/* An entry of "extends". */
typedef struct
{
  char *path; /* As written. */
  guint line;
} C3Extends;

typedef struct C3Config
{
  char *file; /* NULL for the builtins. */
  C3Scope scope;
  dev_t device; /* With @inode, which is 0 if the file is not there. Known only where "extends" is in use. */
  ino_t inode;
  gboolean exists;
  char *problem;                  /* Why it is corrupt, with the file, the line and the fix; else NULL. */
  GArray *rules;                  /* C3Rule. Empty when corrupt. */
  guint n_dotfile_rules;          /* So many at the end of @rules match only in home's dotfiles. */
  GArray *switches;               /* C3Switch. */
  GArray *bindings;               /* C3BindingEntry. Only the global config has any. */
  GStrv grants[C3_N_GRANTS];      /* NULL where the key is absent. */
  GArray *project_grants;         /* C3ProjectGrants, or NULL. Only the global config has any. */
  GPtrArray *labels[C3_N_LABELS]; /* C3Glob. Likewise. */
  gsize globs_size;
  struct
  {
    gboolean is_set;
    gint64 value;
  } settings[C3_N_SETTINGS];
  GArray *extends; /* C3Extends, or NULL. */

  /* Of a scope's own config, once c3_config_load_extended() has found entries. */
  GPtrArray *extended; /* C3Config: all that it extends, also by way of another. One may be corrupt. */
  char *project;       /* The real root, or NULL for the other scopes. */

  /* Of an extended file. It has its owner's scope, and holds only what tightens. */
  const struct C3Config *owner; /* The scope's own config, where the chain starts. NULL unless extended. */
  const struct C3Config *extended_by;
  char *entry; /* The path as @extended_by writes it. */
  char *real_file;
  C3IgnoreFile *ignore_file; /* NULL for JSON. */
  gboolean has_access_section;
  gboolean was_read; /* Else its problem is about the entry that names it. */
} C3Config;

/* None returns NULL: a missing file gives an empty config, and a broken one a config with a problem. */
C3Config *c3_config_load (const char *file, C3Scope scope);
/* Follows its "extends". Nothing of those files may be shown before a policy has checked them. */
void c3_config_load_extended (C3Config *self, const char *home);
/* Adds those files to @configs. */
void c3_config_list_extended (const C3Config *self, gboolean skips_corrupt, GPtrArray *configs);
/* A file with no sign of Ralon's format counts as missing. */
C3Config *c3_config_load_agent_lock (const char *file);
/* Whether @file is an agent.lock that counts as missing. */
gboolean c3_config_is_foreign_lock (const char *file);
/* Both tiers. @programs (NULL-terminated, may be NULL) are the absolute paths of c3's own programs. */
C3Config *c3_config_new_builtins (const char *const *programs);

/* What holds only for the project at the resolved path @project, or NULL. */
const char *const *c3_config_get_project_grants (const C3Config *self, const char *project, C3Grant grant);

void c3_config_free (C3Config *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Config, c3_config_free)
