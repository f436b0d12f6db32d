/* c3's entries among the others in a client's JSON settings. */
#pragma once

#include "clients/hook/hook.h"
#include "clients/setup/registration.h"

typedef struct
{
  const char *event;
  guint group; /* In a flat layout, the entry's own index. */
  guint index;
  JsonNode *node;
  const char *command; /* May be NULL. */
  gboolean has_matcher;
  gboolean guards;    /* Unlike one for the end of a turn, which only tidies up. */
  gboolean is_direct; /* It has "args", so the client starts @command without a shell. */
  char *program;      /* The program that it runs, where the entry is c3's. Else NULL. */
} C3HookEntry;

/* C3HookEntry, for each hook of the events that c3 uses, in the file's order. Valid until the next edit. */
GArray *c3_entries_list (const C3Registration *registration, const C3JsonDoc *doc);

/* Leaves one entry for each event, which runs @program. */
gboolean c3_entries_add (const C3Registration *registration, C3JsonDoc *doc, const char *program,
                         GError **error);
gboolean c3_entries_remove (const C3Registration *registration, C3JsonDoc *doc, GError **error);
/* A file that holds c3's entries alone. */
char *c3_entries_print (const C3Registration *registration, const char *program);

/* The shell command of an entry. @options is empty, or starts with a space. */
char *c3_hook_command_line (const C3Client *client, const char *program, C3HookRole role,
                            const char *options);
