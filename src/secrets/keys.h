/* What a supervisor may know of a secret file: its keys, and the hosts that it names for them. No value is in
 * it. */
#pragma once

#include "policy/config/builtins.h"
#include "secrets/document.h"

typedef enum
{
  C3_KEY_EMPTY,
  C3_KEY_PLAIN,     /* The masked copy shows its value. */
  C3_KEY_REFERENCE, /* The masked copy shows the name of the key or variable that has its value. */
  C3_KEY_COMPUTED,  /* A variable or a command gives a part of its value. */
  C3_KEY_SECRET,
  C3_KEY_BOUND,          /* A secret for @host. */
  C3_KEY_BOUND_ANY_PORT, /* Likewise, in a format that knows no ports. */
  C3_KEY_HOSTLESS,       /* A credential for which the file names no host. */
  C3_KEY_CLEARTEXT,      /* A credential for @host, which its tool reaches without TLS. */
  C3_KEY_SETTING,        /* No credential: @key is NAME=VALUE, as the masked copy shows it. */
  C3_N_KEY_STATES,
} C3KeyState;

typedef struct
{
  C3KeyState state;
  char *key;
  char *host; /* As c3_host_format() spells it, or empty. */
} C3KeyNote;

/* Whether @text can name a key. It cannot if it looks like a value, as where "$KEY" was typed for "KEY". */
gboolean c3_key_is_name (const char *text);

/* An array of C3KeyNote that owns their texts. */
GArray *c3_key_notes_new (void);
void c3_key_notes_add (GArray *notes, C3KeyState state, const char *key, const char *host);
/* One for each key of @document. @bare is the same text as read with no environment, or NULL. */
GArray *c3_key_notes_list (const C3Document *document, const C3Document *bare);
/* Why @key cannot be bound in the file that is called @name, for a person. NULL when it can. */
char *c3_key_notes_explain (const GArray *notes, const char *key, const char *name);
/* NULL when there is none. */
const C3KeyNote *c3_key_notes_find (const GArray *notes, const char *key);

/* As bytes for another process, and back. Parsing stops at the first malformed note. */
GString *c3_key_notes_format (const GArray *notes);
GArray *c3_key_notes_parse (const GString *bytes);
