/* The bound values, which only this process reads. Any thread may use them. */
#pragma once

#include "policy/config/host.h"
#include "secrets/redactor.h"

typedef struct C3Bindings C3Bindings;

/* The values at one moment. It never changes. */
typedef struct
{
  const GArray *hosts;  /* C3Host, for each binding. */
  GPtrArray *secrets;   /* For each binding, an array of C3Secret. */
  C3Redactor *redactor; /* It knows every host's values, and those that they have replaced. */
  gsize longest;
} C3Values;

/* @orders lists them as protocol.h says. Fails, for a person, on a key that does not exist. */
C3Bindings *c3_bindings_new (GVariant *orders, GStrv variables, GError **error);
/* C3Host, for each binding. */
const GArray *c3_bindings_get_hosts (const C3Bindings *self);
/* Whether requests to @host get what is bound to @bound. Without TLS, only a loopback port that it names
 * does. */
gboolean c3_binding_covers (const C3Host *bound, const C3Host *host, gboolean has_tls);
/* The same, for any binding. Accepts NULL. */
gboolean c3_bindings_cover (const C3Bindings *self, const C3Host *host, gboolean has_tls);

/* Reads the bound files again if one has changed. */
C3Values *c3_bindings_get_values (C3Bindings *self);
void c3_values_unref (C3Values *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Values, c3_values_unref)
