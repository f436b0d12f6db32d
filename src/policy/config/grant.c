#include "policy/config/grant.h"

#include "base/error.h"
#include "base/i18n.h"
#include "policy/config/host.h"
#include "policy/config/kit.h"

static gboolean
check_path (const char *text, GError **error)
{
  return text[0] == '/' || g_str_has_prefix (text, "~/")
         || c3_fail (error, C3_ERROR_INVALID, _ ("\"%.80s\" must start with / or ~/"), text);
}

static gboolean
check_variable (const char *text, GError **error)
{
  const gsize length = strspn (text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
  if (length > 0 && (text[length] == '\0' || strcmp (text + length, "*") == 0))
    return TRUE;
  /* What follows "=" may be a secret. */
  return c3_fail (
      error, C3_ERROR_INVALID,
      _ ("\"%.*s\" is not the name of a variable; give a name such as API_URL or AWS_*, without a value"),
      (int) MIN (strcspn (text, "=") + 1, 80), text);
}

static gboolean
check_host (const char *text, GError **error)
{
  C3Host host;
  return c3_host_parse (text, &host)
         || c3_fail (error, C3_ERROR_INVALID,
                     _ ("\"%.80s\" is not a host; give a name such as example.com or *.example.com, or an "
                        "address, with an optional :PORT"),
                     text);
}

static gboolean
check_kit (const char *text, GError **error)
{
  return c3_kit_find (text, error) != NULL;
}

static const struct
{
  const char *name;
  gboolean (*check) (const char *text, GError **error);
} grants[C3_N_GRANTS] = {
  [C3_GRANT_WRITABLE] = { "writable", check_path }, [C3_GRANT_ENV] = { "env", check_variable },
  [C3_GRANT_SOCKETS] = { "sockets", check_path },   [C3_GRANT_HOSTS] = { "hosts", check_host },
  [C3_GRANT_WITH] = { "with", check_kit },
};

const char *
c3_grant_name (C3Grant grant)
{
  return grants[grant].name;
}

gboolean
c3_grant_check (C3Grant grant, const char *text, GError **error)
{
  return grants[grant].check (text, error);
}
