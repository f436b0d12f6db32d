/* The ids that a repository's refs hold, where git keeps those as files. See gitrepository-layout(5). */
#pragma once

#include <glib.h>

/* Whether @name, which is relative to the common git folder, is a file that c3_git_list_tips() reads. */
gboolean c3_git_is_ref_file (const char *name);
/* Whether git could read @text as one ref. */
gboolean c3_git_is_ref_text (const GString *text);

/* Adds to the set @ids each id in the text of one such file. */
void c3_git_parse_tips (const GString *text, GHashTable *ids);
/* The same for all of them. It follows no link, and returns FALSE if there may be more. */
gboolean c3_git_list_tips (const char *git_folder, GHashTable *ids);
