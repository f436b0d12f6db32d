/* Registering c3 with a client, and taking that back. All else in the client's files stays as it is. */
#pragma once

#include "clients/setup/registration.h"

typedef struct
{
  char *file;
  char *content;
} C3Fragment;

/* C3Fragment: what installing would write where there was nothing before. The hook's own file is first. */
GArray *c3_registration_print (const C3Registration *self, const char *program);

/* Both add the name of each file that they change to @changed, also when they then fail. A file that cannot
 * be parsed is left alone. */
gboolean c3_registration_install (const C3Registration *self, const char *program, GPtrArray *changed,
                                  GError **error);
gboolean c3_registration_uninstall (const C3Registration *self, GPtrArray *changed, GError **error);

/* A translated notice when the client trusts the project because installing made it so, else NULL. */
const char *c3_registration_describe_granted_trust (const C3Registration *self);
