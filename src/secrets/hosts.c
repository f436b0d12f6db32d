/* A host is read from the masked copy, so that no part of a secret can become one. */
#include "secrets/hosts.h"

#include "base/error.h"
#include "base/i18n.h"
#include "policy/config/binding.h"
#include "secrets/formats/url.h"

#include <string.h>

/* So that a long file costs a run little. */
#define MAX_NOTES 200

typedef struct
{
  const C3Document *document;
  const C3Document *settings;
  GArray *notes;
  const C3Field *field; /* The credential. */
  const char *name;     /* The last step of its path. */
} Finder;

static void
note (const Finder *self, C3KeyState state, const char *authority)
{
  C3Host host;
  const gboolean has_host = authority != NULL && strstr (authority, C3_STAND_IN_MARK) == NULL
                            && c3_bound_host_parse (authority, &host, NULL);
  g_autofree char *text = has_host ? c3_host_format (&host) : g_strdup ("");
  /* The proxy takes plain HTTP there. */
  if (has_host && state == C3_KEY_CLEARTEXT && c3_host_is_loopback (&host) && host.port != 0)
    state = C3_KEY_BOUND;
  c3_key_notes_add (self->notes, has_host ? state : C3_KEY_HOSTLESS, self->field->key, text);
}

/* @text may be NULL. */
static void
note_url (const Finder *self, const char *text)
{
  g_autoptr (C3Url) url = text != NULL ? c3_url_split (text) : NULL;
  const char *scheme = url != NULL && !url->is_in_doubt ? url->scheme : "";
  scheme += g_str_has_prefix (scheme, "sparse+") ? strlen ("sparse+") : 0;
  const char *authority = url != NULL ? url->host : NULL;
  if (g_ascii_strcasecmp (scheme, "https") == 0)
    note (self, C3_KEY_BOUND, authority);
  else
    note (self, C3_KEY_CLEARTEXT, g_ascii_strcasecmp (scheme, "http") == 0 ? authority : NULL);
}

/* What the copy shows for @name in @section, or NULL. @document and @section may be NULL. */
static const char *
look_up (const C3Document *document, const char *section, const char *name)
{
  g_autofree char *key = section != NULL ? g_strconcat (section, ".", name, NULL) : g_strdup (name);
  const C3Field *field = document != NULL ? c3_document_find (document, key) : NULL;
  return field != NULL ? field->shown : NULL;
}

static gboolean
is_named (const Finder *self, const char *const *names)
{
  return g_strv_contains (names, self->name);
}

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static void
find_netrc (const Finder *self)
{
  const char *machine = self->field->path[0];
  if (is_named (self, NAMES ("login", "user", "password")))
    note (self, C3_KEY_BOUND_ANY_PORT, strcmp (machine, "default") != 0 ? machine : NULL);
}

/* A key such as //HOST/:_authToken has no scheme, but a registry's URL tells it. */
static gboolean
is_plain_registry (const C3Document *document, const char *authority)
{
  gboolean is_plain = FALSE;
  for (guint i = 0; i < document->fields->len; i++)
    {
      const C3Field *field = &g_array_index (document->fields, C3Field, i);
      g_autoptr (C3Url) url = g_str_has_suffix (field->key, "registry") ? c3_url_split (field->shown) : NULL;
      if (url == NULL || strcmp (url->host, authority) != 0)
        continue;
      if (strcmp (url->scheme, "http") != 0)
        return FALSE;
      is_plain = TRUE;
    }
  return is_plain;
}

static void
find_npm (const Finder *self)
{
  const char *colon = strrchr (self->name, ':');
  const char *setting = colon != NULL ? colon + 1 : self->name;
  if (strcmp (setting, "registry") == 0)
    note_url (self, self->field->shown);
  if (!g_strv_contains (NAMES ("_authToken", "_auth", "_password", "username"), setting))
    return;
  if (!g_str_has_prefix (self->name, "//"))
    {
      note_url (self, look_up (self->document, NULL, "registry"));
      return;
    }
  const char *start = self->name + strlen ("//");
  g_autofree char *authority = g_strndup (start, MIN (strchrnul (start, '/'), setting - 1) - start);
  note (self, is_plain_registry (self->document, authority) ? C3_KEY_CLEARTEXT : C3_KEY_BOUND, authority);
}

const C3Field *
c3_hosts_find_npm_proxy (const C3Document *document)
{
  for (const char *const *name = NAMES ("https-proxy", "proxy"); *name != NULL; name++)
    {
      const C3Field *field = c3_document_find (document, *name);
      if (field != NULL && strpbrk (field->value, ":$") != NULL)
        return field;
    }
  return NULL;
}

/* @field may be NULL. */
static void
note_setting (GArray *notes, const C3Field *field)
{
  g_autofree char *text = field != NULL ? g_strconcat (field->key, "=", field->shown, NULL) : NULL;
  if (text != NULL)
    c3_key_notes_add (notes, C3_KEY_SETTING, text, "");
}

/* A proxy that c3-proxy could not go on through is left to npm. */
static void
note_npm_settings (const C3Document *document, GArray *notes)
{
  const C3Field *proxy = c3_hosts_find_npm_proxy (document);
  note_setting (notes, c3_document_find (document, "cafile"));
  if (proxy == NULL)
    note_setting (notes, c3_document_find (document, "noproxy"));
  else if (g_regex_match_simple ("^(http|socks5h?)://(?!.*\\$\\{)", proxy->value, 0, 0))
    note_setting (notes, proxy);
}

static void
find_pypi (const Finder *self)
{
  if (is_named (self, NAMES ("username", "password", "repository")))
    note_url (self, look_up (self->document, self->field->path[0], "repository"));
}

static void
find_git (const Finder *self)
{
  note_url (self, self->field->path[0]);
}

static void
find_gh (const Finder *self)
{
  const char *host = self->field->path[0];
  if (!is_named (self, NAMES ("oauth_token")))
    return;
  /* Git sends the token there, when gh is its credential helper. So does gh, if the server is a company's. */
  note (self, C3_KEY_BOUND, host);
  if (strcmp (host, "github.com") != 0 && !g_str_has_suffix (host, ".ghe.com"))
    return;
  for (const char *const *start = NAMES ("api.", "uploads."); *start != NULL; start++)
    {
      g_autofree char *name = g_strconcat (*start, host, NULL);
      note (self, C3_KEY_BOUND, name);
    }
}

static void
find_cargo (const Finder *self)
{
  const char *key = self->field->key;
  if (!is_named (self, NAMES ("token")) || self->field->path[1] == NULL)
    return;
  g_autofree char *section = g_strndup (key, strlen (key) - strlen (".token"));
  note_url (self, look_up (self->settings, section, "index"));
}

GArray *
c3_hosts_find (const C3Document *document, C3Binder binder, const C3Document *settings, GError **error)
{
  static void (*const finders[]) (const Finder *) = {
    [C3_BINDER_NETRC] = find_netrc, [C3_BINDER_NPM] = find_npm, [C3_BINDER_PYPI] = find_pypi,
    [C3_BINDER_GIT] = find_git,     [C3_BINDER_GH] = find_gh,   [C3_BINDER_CARGO] = find_cargo,
  };
  Finder finder = { document, settings, c3_key_notes_new () };
  for (guint i = 0; i < document->fields->len && finder.notes->len <= MAX_NOTES; i++)
    {
      finder.field = &g_array_index (document->fields, C3Field, i);
      finder.name =
          finder.field->path[0] != NULL ? finder.field->path[g_strv_length (finder.field->path) - 1] : "";
      if (binder < G_N_ELEMENTS (finders) && finders[binder] != NULL
          && strcmp (finder.field->value, finder.field->shown) != 0)
        finders[binder](&finder);
    }
  if (finder.notes->len > MAX_NOTES)
    {
      g_array_unref (finder.notes);
      c3_fail (error, C3_ERROR_LIMIT, _ ("the file has more than %d credentials"), MAX_NOTES);
      return NULL;
    }
  if (binder == C3_BINDER_NPM)
    note_npm_settings (document, finder.notes);
  return finder.notes;
}
