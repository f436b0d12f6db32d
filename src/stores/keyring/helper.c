/* c3-keyring, the only code that links libsecret. It is a program of its own so that c3 starts without that
 * library, and can kill a call that hangs. It never asks a person to unlock a keyring.
 *
 * Only the default collection counts: any program can fill the "session" one while the real one is locked.
 */
#define SECRET_API_SUBJECT_TO_CHANGE /* For a prompt by its path. */

#include "base/error.h"
#include "base/json-writer.h"
#include "policy/config/binding.h"
#include "stores/keyring/protocol.h"
#include "stores/keyring/providers.h"

#include <stdio.h>
#include <unistd.h>

/* The name carries the stored format's version. */
static const SecretSchema schema = {
  .name = "c3.Attestation.1",
  .attributes = { { "config" }, { "glob" }, { "path" }, { "mode" }, { "made_at" }, { "expires_at" } },
};

/* The secret of an item from before secrets repeated the attributes. */
#define BARE_SECRET "attested"

typedef gboolean (*Action) (SecretCollection *collection, GHashTable *attributes, GString *items,
                            GError **error);

static void
add_item (GString *items, GHashTable *attributes)
{
  c3_json_begin_object (items, NULL);
  for (const SecretSchemaAttribute *known = schema.attributes; known->name != NULL; known++)
    c3_json_add_string (items, known->name, g_hash_table_lookup (attributes, known->name));
  c3_json_end_object (items);
}

/* The item's secret. It repeats the attributes, as it is the one part that every keyring encrypts. */
static char *
write_statement (GHashTable *attributes)
{
  GString *text = g_string_new (schema.name);
  for (const SecretSchemaAttribute *known = schema.attributes; known->name != NULL; known++)
    {
      const char *value = g_hash_table_lookup (attributes, known->name);
      g_string_append_printf (text, " %s=", known->name);
      g_string_append_uri_escaped (text, value != NULL ? value : "", "/*", FALSE);
    }
  return g_string_free (text, FALSE);
}

static GVariant *
call (gpointer proxy, const char *method, GVariant *arguments, const char *reply_type, GError **error)
{
  return g_dbus_connection_call_sync (g_dbus_proxy_get_connection (proxy), g_dbus_proxy_get_name (proxy),
                                      g_dbus_proxy_get_object_path (proxy),
                                      g_dbus_proxy_get_interface_name (proxy), method, arguments,
                                      G_VARIANT_TYPE (reply_type), G_DBUS_CALL_FLAGS_NONE, -1, NULL, error);
}

/* A statement needs no hiding on the bus. libsecret would encrypt it, and about once in 150 times KWallet
 * fails to agree on the key. */
static char *
open_plain_session (SecretCollection *collection, GError **error)
{
  g_autoptr (GVariant) reply = call (secret_collection_get_service (collection), "OpenSession",
                                     g_variant_new_parsed ("('plain', <''>)"), "(vo)", error);
  char *session = NULL;
  if (reply != NULL)
    g_variant_get (reply, "(vo)", NULL, &session);
  return session;
}

static char *
read_secret (SecretItem *item, const char *session, GError **error)
{
  /* KeePassXC locks single items, to ask a person about each program that wants one. */
  if (secret_item_get_locked (item))
    {
      c3_fail (error, C3_ERROR_REFUSED, "the keyring would ask before it shows c3's item");
      return NULL;
    }
  g_autoptr (GVariant) reply = call (item, "GetSecret", g_variant_new ("(o)", session), "((oayays))", error);
  if (reply == NULL)
    return NULL;
  g_autoptr (GVariant) value = NULL;
  g_variant_get (reply, "((oay@ays))", NULL, NULL, &value, NULL);
  return g_variant_get_size (value) > 0 ? g_strndup (g_variant_get_data (value), g_variant_get_size (value))
                                        : NULL;
}

static gboolean
list (SecretCollection *collection, GHashTable *attributes, GString *items, GError **error)
{
  GList *found =
      secret_collection_search_sync (collection, &schema, attributes, SECRET_SEARCH_ALL, NULL, error);
  g_autofree char *session = found != NULL ? open_plain_session (collection, error) : NULL;
  for (const GList *item = found; item != NULL && *error == NULL; item = item->next)
    {
      g_autoptr (GHashTable) claimed = secret_item_get_attributes (item->data);
      g_autofree char *statement = write_statement (claimed);
      g_autofree char *secret = read_secret (item->data, session, error);
      if (g_strcmp0 (secret, statement) == 0
          || (g_strcmp0 (secret, BARE_SECRET) == 0
              && c3_provider_seals_attributes (secret_collection_get_service (collection))))
        add_item (items, claimed);
    }
  g_list_free_full (found, g_object_unref);
  return *error == NULL;
}

static gboolean
clear (SecretCollection *collection, GHashTable *attributes, GString *items G_GNUC_UNUSED, GError **error)
{
  GList *found =
      secret_collection_search_sync (collection, &schema, attributes, SECRET_SEARCH_ALL, NULL, error);
  gboolean is_done = *error == NULL;
  for (const GList *item = found; item != NULL && is_done; item = item->next)
    is_done = secret_item_delete_sync (item->data, NULL, error);
  g_list_free_full (found, g_object_unref);
  return is_done;
}

static GVariant *
describe_item (GHashTable *attributes)
{
  GVariantBuilder pairs = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a{ss}"));
  g_variant_builder_add (&pairs, "{ss}", "xdg:schema", schema.name);
  GHashTableIter iter;
  g_hash_table_iter_init (&iter, attributes);
  for (gpointer name, value; g_hash_table_iter_next (&iter, &name, &value);)
    g_variant_builder_add (&pairs, "{ss}", name, value);

  /* KWallet takes a slash for a folder, and loses the secret of an item whose label has two. */
  const char *name = g_hash_table_lookup (attributes, "glob");
  const gboolean is_binding = name != NULL && g_str_has_prefix (name, C3_BINDING_NAME_PREFIX);
  g_autofree char *label = g_strconcat (is_binding ? "c3: bound " : "c3: switched-off builtin ", name, NULL);
  return g_variant_new_parsed ("{'org.freedesktop.Secret.Item.Label': <%s>,"
                               " 'org.freedesktop.Secret.Item.Attributes': <%@a{ss}>}",
                               g_strdelimit (label, "/", '\\'), g_variant_builder_end (&pairs));
}

static gboolean
store (SecretCollection *collection, GHashTable *attributes, GString *items G_GNUC_UNUSED, GError **error)
{
  if (!isatty (STDIN_FILENO))
    return c3_fail (error, C3_ERROR_REFUSED,
                    "only `c3 access builtin disable` and `c3 secrets bind` store an attestation");
  g_autofree char *session = open_plain_session (collection, error);
  if (session == NULL)
    return FALSE;

  g_autofree char *statement = write_statement (attributes);
  GVariant *value = g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, statement, strlen (statement), 1);
  GVariant *arguments = g_variant_new_parsed ("(%@a{sv}, (%o, @ay [], %@ay, 'text/plain'), true)",
                                              describe_item (attributes), session, value);
  g_autoptr (GVariant) reply = call (collection, "CreateItem", arguments, "(oo)", error);
  if (reply == NULL)
    return FALSE;
  const char *prompt = NULL;
  g_variant_get (reply, "(o&o)", NULL, &prompt);
  if (strcmp (prompt, "/") == 0)
    return TRUE;
  g_autoptr (GVariant) item = secret_service_prompt_at_dbus_path_sync (
      secret_collection_get_service (collection), prompt, NULL, NULL, error);
  return item != NULL;
}

static Action
find_action (const char *name)
{
  static const struct
  {
    const char *name;
    Action run;
  } actions[] = { { C3_KEYRING_LIST, list }, { C3_KEYRING_CLEAR, clear }, { C3_KEYRING_STORE, store } };
  for (gsize i = 0; i < G_N_ELEMENTS (actions); i++)
    if (strcmp (actions[i].name, name) == 0)
      return actions[i].run;
  return NULL;
}

static gboolean
read_attribute (const char *pair, GHashTable *attributes)
{
  for (const SecretSchemaAttribute *known = schema.attributes; known->name != NULL; known++)
    if (g_str_has_prefix (pair, known->name) && pair[strlen (known->name)] == '=')
      return g_utf8_validate (pair, -1, NULL)
             && g_hash_table_insert (attributes, (gpointer) known->name, strchr (pair, '=') + 1);
  return FALSE;
}

/* Returns the state for the reply. */
static const char *
act (Action action, GHashTable *attributes, GString *items, GError **error)
{
  g_autoptr (SecretService) service = secret_service_get_sync (SECRET_SERVICE_NONE, NULL, error);
  if (service == NULL)
    return C3_KEYRING_ABSENT;
  g_autoptr (SecretCollection) collection = secret_collection_for_alias_sync (
      service, SECRET_COLLECTION_DEFAULT, SECRET_COLLECTION_NONE, NULL, error);
  if (collection == NULL)
    return C3_KEYRING_ABSENT;
  if (!c3_provider_is_open (service, collection))
    return C3_KEYRING_LOCKED;
  if (action (collection, attributes, items, error))
    return C3_KEYRING_READY;
  return action == list && g_error_matches (*error, C3_ERROR, C3_ERROR_REFUSED) ? C3_KEYRING_LOCKED
                                                                                : C3_KEYRING_FAILED;
}

int
main (int argc, char **argv)
{
  /* In case c3 is killed before it can kill this. */
  alarm (C3_KEYRING_CHANGE_DEADLINE_S + 1);

  const Action action = argc > 2 ? find_action (argv[1]) : NULL;
  g_autoptr (GHashTable) attributes = g_hash_table_new (g_str_hash, g_str_equal);
  gboolean understood = action != NULL;
  for (int i = 2; understood && i < argc; i++)
    understood = read_attribute (argv[i], attributes);
  if (!understood)
    {
      fputs ("c3-keyring is a part of c3. See `c3 access builtin --help`.\n", stderr);
      return 2;
    }

  g_autoptr (GError) error = NULL;
  g_autoptr (GString) reply = g_string_new (NULL);
  c3_json_begin_object (reply, NULL);
  c3_json_begin_array (reply, "items");
  const char *state = act (action, attributes, reply, &error);
  c3_json_end_array (reply);
  c3_json_add_string (reply, "state", state);
  c3_json_add_string (reply, "detail", error != NULL ? error->message : NULL);
  c3_json_end_object (reply);
  return puts (reply->str) < 0 || fflush (stdout) != 0;
}
