#include "stores/keyring/providers.h"

static GVariant *
call (SecretService *service, const char *name, const char *path, const char *interface, const char *method,
      const char *argument, const GVariantType *reply_type)
{
  return g_dbus_connection_call_sync (g_dbus_proxy_get_connection (G_DBUS_PROXY (service)), name, path,
                                      interface, method, g_variant_new ("(s)", argument), reply_type,
                                      G_DBUS_CALL_FLAGS_NO_AUTO_START, -1, NULL, NULL);
}

gboolean
c3_provider_seals_attributes (SecretService *service)
{
  g_autoptr (GVariant) reply =
      call (service, "org.freedesktop.DBus", "/org/freedesktop/DBus", "org.freedesktop.DBus", "GetNameOwner",
            "org.gnome.keyring", G_VARIANT_TYPE ("(s)"));
  const char *gnome = NULL;
  if (reply != NULL)
    g_variant_get (reply, "(&s)", &gnome);
  g_autofree char *provider = g_dbus_proxy_get_name_owner (G_DBUS_PROXY (service));
  return gnome != NULL && g_strcmp0 (gnome, provider) == 0;
}

static gboolean
is_open_kwallet (SecretService *service, SecretCollection *collection)
{
  static const char *const paths[] = { "/modules/kwalletd5", "/modules/kwalletd6", "/ksecretd" };
  g_autofree char *wallet = secret_collection_get_label (collection);
  gboolean is_open = FALSE;
  for (gsize i = 0; wallet != NULL && !is_open && i < G_N_ELEMENTS (paths); i++)
    {
      g_autoptr (GVariant) reply = call (service, g_dbus_proxy_get_name (G_DBUS_PROXY (service)), paths[i],
                                         "org.kde.KWallet", "isOpen", wallet, G_VARIANT_TYPE ("(b)"));
      if (reply != NULL)
        g_variant_get (reply, "(b)", &is_open);
    }
  return is_open;
}

/* KWallet calls a wallet that was opened at login locked, until a client unlocks it. That takes no password.
 */
gboolean
c3_provider_is_open (SecretService *service, SecretCollection *collection)
{
  return !secret_collection_get_locked (collection)
         || (is_open_kwallet (service, collection)
             && secret_service_unlock_sync (service, &(GList){ collection }, NULL, NULL, NULL) == 1);
}
