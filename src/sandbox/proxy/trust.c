#include "sandbox/proxy/trust.h"

#include "git/config.h"
#include "sandbox/proxy/protocol.h"

#include <unistd.h>

const char *
c3_proxy_find_system_roots (void)
{
  static const char *const places[] = { "/etc/ssl/certs/ca-certificates.crt",
                                        "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem",
                                        "/etc/ssl/cert.pem" };
  for (gsize i = 0; i < G_N_ELEMENTS (places); i++)
    if (access (places[i], R_OK) == 0)
      return places[i];
  return NULL;
}

typedef struct
{
  const C3Plan *plan;
  GStrvBuilder *files;
} Roots;

/* A file that this run can write would let it pose as a bound host in the next. @name may be NULL. */
static void
add (const Roots *self, const char *name)
{
  g_autofree char *path =
      name != NULL ? c3_git_expand_path (&(C3GitSource){ self->plan->home }, self->plan->cwd, name) : NULL;
  if (path != NULL && !c3_plan_may_replace (self->plan, path))
    g_strv_builder_add (self->files, path);
}

static gboolean
add_gits (const char *key, const char *value, gpointer data)
{
  if (g_str_has_prefix (key, "http.") && g_str_has_suffix (key, ".sslcainfo"))
    add (data, value);
  return TRUE;
}

GStrv
c3_proxy_list_roots (const C3Plan *plan)
{
  static const char *const names[] = { C3_PROXY_BUNDLE_VARIABLES, C3_PROXY_EXTRA_VARIABLES };
  g_autoptr (GStrvBuilder) files = g_strv_builder_new ();
  Roots self = { plan, files };
  /* This one is given to c3 itself, wherever it lies. */
  if (g_getenv ("SSL_CERT_FILE") != NULL)
    g_strv_builder_add (files, g_getenv ("SSL_CERT_FILE"));
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    add (&self, g_getenv (names[i]));
  add (&self, plan->npm.cafile);
  g_autoptr (C3GitConfig) config = c3_git_config_load (&(C3GitSource){ plan->home }, NULL);
  c3_git_config_foreach (config, add_gits, &self);
  return g_strv_builder_end (files);
}
