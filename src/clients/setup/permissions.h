/* The "permissions" of Claude Code's settings, as patterns in gitignore syntax. */
#pragma once

#include "policy/config/rule.h"

/* One line of a client's own rules. */
typedef struct
{
  guint line;
  const char *written;
  C3Kind kind;
  C3IgnoreRule pattern;
  const char *folder;    /* As for c3_ignore_rule_translate(), or absolute. */
  gboolean is_in_home;   /* The folder starts with "~/", and that means home. */
  gboolean is_final;     /* No later negation narrows it. */
  const char *objection; /* Why it can be no rule of c3's, or NULL. Translated. */
} C3ClientRule;

/* Whether clients read their settings from a file of that name. */
gboolean c3_permissions_are_in (const char *file);
/* C3ClientRule, whose strings are kept in @texts. All three paths are absolute. */
GArray *c3_permissions_read (const char *file, const char *project, const char *home, GStringChunk *texts,
                             GError **error);
