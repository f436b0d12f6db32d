/* Git's settings as they stand for one repository: every scope in git's order, with its includes. */
#pragma once

#include "git/config-syntax.h"
#include "git/folders.h"

/* Everywhere here, a NULL one is unknown. */
typedef struct C3GitConfig C3GitConfig;

/* @folders is NULL outside a repository. Unknown where git would refuse the config, where a file of it cannot
 * be read, and past a limit on its size. */
C3GitConfig *c3_git_config_load (const C3GitSource *source, const C3GitFolders *folders);
/* One file without its includes, which is how git reads a repository's format. */
C3GitConfig *c3_git_config_load_file (const C3GitSource *source, const char *folder, const char *name);
void c3_git_config_free (C3GitConfig *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3GitConfig, c3_git_config_free)

/* In git's order. FALSE if they are unknown, or if @found stopped it. */
gboolean c3_git_config_foreach (const C3GitConfig *self, C3GitSettingFunc found, gpointer data);
/* Whether @key, spelled as C3GitSettingFunc gets it, is set. @value is then its last, and may be NULL. */
C3GitAnswer c3_git_config_get (const C3GitConfig *self, const char *key, const char **value);
/* A key that is not set is false. */
C3GitAnswer c3_git_config_get_boolean (const C3GitConfig *self, const char *key);

typedef enum
{
  C3_GIT_ALL_FILES,
  C3_GIT_INCLUDED_FILES,
} C3GitFileSet;

/* A file that git may well read, and c3 could not. */
typedef struct
{
  char *path;
  const char *cause; /* A clause in English, which gettext knows. */
} C3GitFault;

/* Adds to @paths each file that git reads as config, or would read if it existed or if a condition or an
 * extension changed. They are absolute, but not normalized, as ".." may follow a link. Returns FALSE if there
 * may be more. The first file that it failed to look through goes to @fault, which may be NULL. A mistake in
 * a config is no fault, and neither is a value that names no file. */
gboolean c3_git_config_list_files (const C3GitSource *source, const C3GitFolders *folders, C3GitFileSet set,
                                   GPtrArray *paths, C3GitFault *fault);

/* A value that names a file, made absolute from @folder. NULL if it is unknown. */
char *c3_git_expand_path (const C3GitSource *source, const char *folder, const char *value);
/* Git's file of this @name below $XDG_CONFIG_HOME, as a value for c3_git_expand_path(). */
char *c3_git_name_xdg_file (const C3GitSource *source, const char *name);
