/* Where the programs behind the Secret Service differ. Part of the keyring helper. */
#pragma once

#include <libsecret/secret.h>

/* GNOME Keyring keeps an item's attributes under the keyring's password. KWallet keeps them in a plain file.
 */
gboolean c3_provider_seals_attributes (SecretService *service);
/* Whether @collection can be used without asking a person. */
gboolean c3_provider_is_open (SecretService *service, SecretCollection *collection);
