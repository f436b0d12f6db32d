/* URLs in a masked copy. GUri is of no use here: people write passwords into URLs without escaping them, and
 * it would take a part of such a password for the host or the path. */
#pragma once

#include "secrets/formats/masker.h"

typedef enum
{
  C3_URL_SECRET,  /* Only the scheme stays. */
  C3_URL_UNKNOWN, /* The host and path stay only where the kind of URL tells that they are no secret. */
  C3_URL_SERVER,  /* The host and path stay. */
} C3UrlRole;

/* The parts as they are written. */
typedef struct
{
  char *scheme;   /* Without "://". */
  char *user;     /* NULL when there is no "@". */
  char *password; /* NULL when there is none. */
  char *host;     /* With the port. */
  char *path;
  char *options; /* From the "?", ";" or "#" on. */
  gboolean
      is_in_doubt; /* Another split is possible, so any part but the scheme may hold some of a password. */
} C3Url;

/* NULL when @text is no URL. */
C3Url *c3_url_split (const char *text);
void c3_url_free (C3Url *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Url, c3_url_free)

/* Whether @text names only files or URLs of this machine, with no password and no query. */
gboolean c3_url_is_plain (const char *text);
/* What the copy shows for the URL @text, or NULL when it is none. Records what it hides. */
char *c3_url_mask (C3Masker *masker, const char *key, const char *text, C3UrlRole role);
/* Hides a part of a URL. Its stand-in is that of the decoded text, which is what a client sends. */
char *c3_url_hide_part (C3Masker *masker, const char *key, const char *part);
/* The text of a part without its percent escapes. */
char *c3_url_decode (const char *part);
