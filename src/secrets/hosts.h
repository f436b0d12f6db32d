/* The hosts to which a tool would send the credentials in its own file. */
#pragma once

#include "secrets/keys.h"

/* C3KeyNote, for each credential of @document and each host that is to get it, and for the npm
 * settings that c3-proxy must follow. @settings is cargo's
 * config.toml, which says where its other registries are, or NULL. An error does not name the file. */
GArray *c3_hosts_find (const C3Document *document, C3Binder binder, const C3Document *settings,
                       GError **error);
/* The setting of an npmrc whose proxy npm would use, or NULL. */
const C3Field *c3_hosts_find_npm_proxy (const C3Document *document);
