/* Other tools' rules as c3's, for `c3 access import` and `c3 init`. */
#pragma once

#include "cli/cli.h"
#include "clients/setup/permissions.h"
#include "policy/config/edit.h"

/* Packages hold files such as "cacert.pem" and folders such as "data". */
#define C3_PACKAGE_FOLDERS "{node_modules,site-packages}"

/* What is not carried over. */
typedef struct
{
  char *file;
  guint line; /* 0 for the whole file. */
  char *text; /* NULL likewise. */
  char *reason;
} C3Leftover;

typedef struct
{
  C3Cli *cli;
  /* No rule closes dependency or build folders. People list those only to keep a search index small. */
  gboolean spares_builds;
  GPtrArray *files;
  GArray *rules;      /* C3NewRule: those that the project's config lacks. */
  GPtrArray *extends; /* Likewise, the entries for files that rules of c3's could not stand for. */
  GArray *leftovers;  /* C3Leftover. */
  GPtrArray *warnings;
} C3Import;

C3Import *c3_import_new (C3Cli *cli);
void c3_import_free (C3Import *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Import, c3_import_free)

/* The project's files of the known names, sorted. If the walk is cut short it says so. */
GPtrArray *c3_import_find_files (C3Cli *cli);
gboolean c3_import_add_file (C3Import *self, const char *path, GError **error);
/* Adds @glob as an optional rule that takes no masked copy away, and leaves git working. Takes @except, which
 * may be NULL. */
void c3_import_add_rule (C3Import *self, C3Kind kind, const char *glob, GPtrArray *except);
void c3_import_leave (C3Import *self, const char *file, guint line, const char *text, const char *reason);

gboolean c3_import_has_news (const C3Import *self);
/* The line under a list of rules that says where none of them holds, if there is such a place. */
void c3_import_print_spared (const C3Import *self);
void c3_import_print_rules (const C3Import *self);
void c3_import_print_leftovers (const C3Import *self);
/* Adds members to the object that is open. */
void c3_import_add_to_json (const C3Import *self, GString *json);
/* Changes the project's config at one stroke, and logs that. The command then has a new policy. */
gboolean c3_import_store (const C3Import *self, GError **error);

/* For import-files.c. Each of @patterns is a C3ClientRule. */

/* Whether a rule for it would take a masked copy away or close a build's folder. */
gboolean c3_import_is_in_the_way (const C3Import *self, const C3ClientRule *rule);
/* Whether a glob with `except` can do the job of the pattern at @index and of the negations after it. With
 * @is_rough, a negation of one file's name need not work. */
gboolean c3_import_can_express (const C3Import *self, const GArray *patterns, guint index, gboolean is_rough);
void c3_import_add_patterns (C3Import *self, const char *file, const GArray *patterns);
