/* One hidden text, and what stands in for it. */
#pragma once

#include <glib.h>

#define C3_STAND_IN_MARK "c3mask"
/* Without a vendor's prefix. That many letters and digits are also valid base64. */
#define C3_STAND_IN_LENGTH 40
/* A value that has no key goes by this and the number of its line. */
#define C3_KEYLESS_PREFIX "line "

typedef enum
{
  C3_PART_VALUE,  /* The key says what it is. */
  C3_PART_LOGIN,  /* The user of a URL that also has a password. */
  C3_PART_OF_URL, /* Any other part of a URL. */
} C3SecretPart;

typedef struct
{
  char *file; /* Absolute and resolved. NULL for a variable. */
  char *key;
  char *value; /* Never logged, stored or put in a message. */
  char *stand_in;
  C3SecretPart part;
} C3Secret;

/* An array of C3Secret that owns their texts. */
GArray *c3_secrets_new (void);
/* Copies the texts. */
void c3_secrets_add (GArray *secrets, const C3Secret *secret);
gboolean c3_secrets_have_value (const GArray *secrets, const char *value);

/* Letters and digits, made from the place alone, after the vendor's prefix if @value has a known one. So it
 * outlasts a change of the value, and tells nothing of it. @file may be NULL. */
char *c3_stand_in_new (const char *file, const char *key, const char *value);
/* Whether all of @text is one stand-in. */
gboolean c3_is_stand_in (const char *text);
