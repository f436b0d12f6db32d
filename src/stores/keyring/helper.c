/* c3-keyring, the only code that links libsecret. It is a program of its own so that c3 starts without that
 * library, and can kill a call that hangs. It never asks for a keyring to be unlocked.
 *
 * Only the default collection counts: any program can fill the "session" one while the real one is locked.
 */
#include "base/error.h"
#include "base/json-writer.h"
#include "stores/keyring/protocol.h"

#include <libsecret/secret.h>
#include <stdio.h>
#include <unistd.h>

/* The name carries the stored format's version. */
static const SecretSchema schema = {
  .name = "c3.Attestation.1",
  .attributes = { { "config" }, { "glob" }, { "path" }, { "mode" }, { "made_at" }, { "expires_at" } },
};

typedef gboolean (*Action) (SecretCollection *collection, GHashTable *attributes, GString *items,
                            GError **error);

static void
add_item (GString *items, SecretItem *item)
{
  g_autoptr (GHashTable) attributes = secret_item_get_attributes (item);
  c3_json_begin_object (items, NULL);
  for (const SecretSchemaAttribute *known = schema.attributes; known->name != NULL; known++)
    c3_json_add_string (items, known->name, g_hash_table_lookup (attributes, known->name));
  c3_json_end_object (items);
}

static gboolean
visit (SecretCollection *collection, GHashTable *attributes, gboolean deleting, GString *items,
       GError **error)
{
  GList *found =
      secret_collection_search_sync (collection, &schema, attributes, SECRET_SEARCH_ALL, NULL, error);
  for (const GList *item = found; item != NULL && *error == NULL; item = item->next)
    {
      add_item (items, item->data);
      if (deleting)
        secret_item_delete_sync (item->data, NULL, error);
    }
  g_list_free_full (found, g_object_unref);
  return *error == NULL;
}

static gboolean
list (SecretCollection *collection, GHashTable *attributes, GString *items, GError **error)
{
  return visit (collection, attributes, FALSE, items, error);
}

static gboolean
clear (SecretCollection *collection, GHashTable *attributes, GString *items, GError **error)
{
  return visit (collection, attributes, TRUE, items, error);
}

static gboolean
store (SecretCollection *collection, GHashTable *attributes, GString *items, GError **error)
{
  if (!isatty (STDIN_FILENO))
    return c3_fail (error, C3_ERROR_REFUSED, "only `c3 access builtin disable` stores an attestation");

  g_autofree char *label =
      g_strconcat ("c3: switched-off builtin ", g_hash_table_lookup (attributes, "glob"), NULL);
  g_autoptr (SecretValue) value = secret_value_new ("attested", -1, "text/plain");
  if (!secret_service_ensure_session_sync (secret_collection_get_service (collection), NULL, error))
    return FALSE;
  g_autoptr (SecretItem) item = secret_item_create_sync (collection, &schema, attributes, label, value,
                                                         SECRET_ITEM_CREATE_REPLACE, NULL, error);
  if (item != NULL)
    add_item (items, item);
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
  if (secret_collection_get_locked (collection))
    return C3_KEYRING_LOCKED;
  return action (collection, attributes, items, error) ? C3_KEYRING_READY : C3_KEYRING_FAILED;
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
