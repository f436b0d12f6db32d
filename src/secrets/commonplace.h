#pragma once

#include "secrets/secret.h"

/* Whether its value is so likely to stand in harmless text that looking for it would only garble that text: a
 * stand-in, a well-known default such as "postgres", or the plain name of a user, a host or a database. */
gboolean c3_secret_is_commonplace (const C3Secret *secret);
/* Whether it is hidden only for standing in a secret file: its value is plain words, such as a title, a path
 * or a web address, and nothing calls it a password. */
gboolean c3_secret_is_ordinary (const C3Secret *secret);
