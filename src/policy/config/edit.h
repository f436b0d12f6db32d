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

typedef struct
{
  C3Kind kind;
  char *glob;
  GPtrArray *except; /* Texts. May be NULL. */
  gboolean is_optional;
} C3NewRule;

void c3_new_rule_clear (C3NewRule *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (C3NewRule, c3_new_rule_clear)
/* Whether it has that glob, and each of the exceptions @except, which may be NULL. */
gboolean c3_new_rule_is_within (const C3NewRule *self, const char *glob, const GPtrArray *except);
/* Whether a rule with the same glob is at least as strict. */
gboolean c3_config_holds_rule (const C3Config *self, const C3NewRule *rule);

/* Adds @rules (C3NewRule) and the entries @extends (may be NULL), but none that the file has already. */
gboolean c3_config_file_add (const char *file, C3Scope scope, const GArray *rules, const GPtrArray *extends,
                             gboolean *changed, GError **error);
gboolean c3_config_file_add_rule (const char *file, C3Scope scope, const C3NewRule *rule, gboolean *changed,
                                  GError **error);
gboolean c3_config_file_remove_rule (const char *file, C3Scope scope, C3Kind kind, const char *glob,
                                     gboolean *changed, GError **error);

/* Whether two globs differ at most in case, outer spaces and the kind of slash. */
gboolean c3_config_same_glob (const char *a, const char *b);
