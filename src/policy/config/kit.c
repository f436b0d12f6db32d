#include "policy/config/kit.h"

#include "base/error.h"
#include "base/i18n.h"

#include <string.h>

#define UNIX_SCHEME "unix://"

const C3Kit *
c3_kit_find (const char *name, GError **error)
{
  g_autoptr (GString) known = g_string_new (NULL);
  for (const C3Kit *kit = c3_kits; kit->name != NULL; kit++)
    {
      if (g_str_equal (kit->name, name))
        return kit;
      g_string_append_printf (known, kit == c3_kits ? "%s" : ", %s", kit->name);
    }
  c3_fail (error, C3_ERROR_INVALID, _ ("--with does not know \"%.80s\"; it takes one of: %s"), name,
           known->str);
  return NULL;
}

const char *
c3_kit_get_named_socket (const C3Kit *self)
{
  const char *address = self->socket_variable != NULL ? g_getenv (self->socket_variable) : NULL;
  if (address == NULL || *address == '\0')
    return NULL;
  return g_str_has_prefix (address, UNIX_SCHEME) ? address + strlen (UNIX_SCHEME) : address;
}

const char *
c3_risk_name (C3Risk risk)
{
  static const char *const names[] = { "none", "key_use", "binding", "secret", "way_out" };
  return names[risk];
}
