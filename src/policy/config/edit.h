/* Changing a config.json. */
#pragma once

#include "base/json-doc.h"
#include "policy/config/config.h"

/* The .gitignore of a project's .c3/. */
#define C3_STATE_GITIGNORE                                                                                   \
  "# Only the rules are shared; the rest is this machine's state.\n*\n!.gitignore\n!config.json\n"

typedef gboolean (*C3ConfigEditFunc) (C3JsonDoc *doc, gpointer data, GError **error);

/* Locked and atomic. A corrupt file is never rewritten, and no edit may leave one. @changed may be NULL. */
gboolean c3_config_edit (const char *file, C3Scope scope, C3ConfigEditFunc apply, gpointer data,
                         gboolean *changed, GError **error);

gboolean c3_config_file_add_rule (const char *file, C3Scope scope, C3Kind kind, const char *glob,
                                  gboolean *changed, GError **error);
gboolean c3_config_file_remove_rule (const char *file, C3Scope scope, C3Kind kind, const char *glob,
                                     gboolean *changed, GError **error);

/* Whether two globs differ at most in case, outer spaces and the kind of slash. */
gboolean c3_config_same_glob (const char *a, const char *b);
