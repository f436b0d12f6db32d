/* The files that a text names with "@", and the commands that it holds. A client loads or runs those without
 * asking a hook. */
#pragma once

#include <glib.h>

/* A set of the paths that the mentions in @text may stand for. */
GHashTable *c3_mentions_list (const char *text);
/* A set of the commands that @text holds as !`command`, or in a block that opens with ```!. */
GHashTable *c3_inline_commands_list (const char *text);
