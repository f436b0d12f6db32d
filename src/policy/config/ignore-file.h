/* A file in gitignore syntax as a source of rules. See gitignore(5). */
#pragma once

#include "git/pattern.h"

/* A line that is neither blank nor a comment. */
typedef struct
{
  guint number;
  const char *written;
  C3IgnoreRule pattern;
  const char *folded; /* The pattern's glob. */
} C3IgnoreLine;

typedef struct
{
  GArray *lines; /* C3IgnoreLine. */
  GStringChunk *texts;
  char *folder; /* What the patterns speak of, from a project's root: "", such as "sub/", or "../". */
} C3IgnoreFile;

/* @text may have a byte order mark, and is UTF-16 if that says so. No error quotes it. */
C3IgnoreFile *c3_ignore_file_new (const GString *text, const char *folder, GError **error);
void c3_ignore_file_free (C3IgnoreFile *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3IgnoreFile, c3_ignore_file_free)

/* Whether the name of @file ends as those of ignore files do. */
gboolean c3_ignore_file_is_named_so (const char *file);
/* The folder for c3_ignore_file_new(). A tool's own file, whose name starts with a dot, speaks of its folder
 * if that lies in or above @project. Any other is a shared one, and speaks of the project. */
char *c3_ignore_file_find_folder (const char *file, const char *project);

/* One path, to be held against the lines of one file. */
typedef struct
{
  const char *path;       /* Absolute. */
  gboolean is_new_folder; /* It is about to be made one. */
  GHashTable
      *negations; /* What the lines with "!" say of it, so that each is tried once. The caller frees it. */
} C3IgnoreQuery;

/* Whether @line ignores the path or a folder of it, and no later line takes that back. The root has
 * @root_depth components. A line without "!" also matches in another case or Unicode form. Git ignores
 * nothing in its own folder, where "logs/" would break it, so only a line that names ".git" counts there. */
gboolean c3_ignore_file_denies (const C3IgnoreFile *self, const C3IgnoreLine *line, guint root_depth,
                                C3IgnoreQuery *query);

/* Why git reads the line in a way that its author is unlikely to have meant, or NULL. Translated. */
const char *c3_ignore_line_find_doubt (const C3IgnoreLine *self);
/* Whether no path can match it. */
gboolean c3_ignore_rule_is_void (const C3IgnoreRule *self);

typedef enum
{
  C3_TRANSLATION_CLOSE,
  C3_TRANSLATION_WIDE, /* "?" and classes become stars, as git counts bytes where c3 counts characters. */
} C3Translation;

/* A glob of c3's for all that the pattern matches below @folder, which is empty or ends in a slash. It also
 * matches a file where the pattern wants a folder. *@is_exact, which may be NULL, is cleared where it has to
 * match yet more. */
char *c3_ignore_rule_translate (const C3IgnoreRule *self, const char *folder, C3Translation how,
                                gboolean *is_exact);
/* @path as a glob that matches only itself. */
char *c3_glob_escape (const char *path);
/* Whether a component of @glob is ".git". */
gboolean c3_glob_names_git (const char *glob);
