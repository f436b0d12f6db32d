/* The hosts to which a tool would send the credentials in its own file. */
#pragma once

#include "secrets/keys.h"

/* C3KeyNote, for each credential of @document and each host that is to get it. @settings is cargo's
 * config.toml, which says where its other registries are, or NULL. An error does not name the file. */
GArray *c3_hosts_find (const C3Document *document, C3Binder binder, const C3Document *settings,
                       GError **error);
