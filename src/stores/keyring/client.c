#include "stores/keyring/client.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/i18n.h"
#include "base/json.h"
#include "stores/keyring/protocol.h"
#include "stores/keyring/spawn.h"

/* The "path" of an attestation for a whole builtin. Every other is absolute. */
#define WHOLE_BUILTIN "all"
/* How far the clock may be corrected backwards before an attestation with an expiry lapses. */
#define CLOCK_SLACK_S 60

static void
clear_attested (C3Attested *self)
{
  g_free (self->glob);
  g_free (self->only);
}

void
c3_keyring_free (C3Keyring *self)
{
  if (self == NULL)
    return;
  g_free (self->detail);
  g_array_unref (self->attested);
  g_free (self);
}

static gboolean
read_time (JsonNode *item, const char *key, gint64 *time)
{
  const char *text = c3_json_member_string (item, key);
  return text != NULL && g_ascii_string_to_signed (text, 10, 0, G_MAXINT64, time, NULL);
}

/* An item that c3 would not have written attests nothing. */
static void
add_attested (C3Keyring *self, JsonNode *item)
{
  const char *glob = c3_json_member_string (item, "glob");
  const char *path = c3_json_member_string (item, "path");
  C3Attested attested = { 0 };
  if (glob == NULL || path == NULL || !c3_mode_parse (c3_json_member_string (item, "mode"), &attested.mode)
      || !read_time (item, "made_at", &attested.made_at)
      || !read_time (item, "expires_at", &attested.expires_at))
    return;
  attested.glob = g_strdup (glob);
  attested.only = strcmp (path, WHOLE_BUILTIN) != 0 ? g_strdup (path) : NULL;
  g_array_append_val (self->attested, attested);
}

static void
take_reply (C3Keyring *self, JsonNode *reply)
{
  static const struct
  {
    const char *word;
    C3Attestation state;
  } states[] = {
    { C3_KEYRING_READY, C3_ATTESTATION_VALID },
    { C3_KEYRING_LOCKED, C3_ATTESTATION_LOCKED },
    { C3_KEYRING_ABSENT, C3_ATTESTATION_NO_KEYRING },
  };
  for (gsize i = 0; i < G_N_ELEMENTS (states); i++)
    if (g_strcmp0 (c3_json_member_string (reply, "state"), states[i].word) == 0)
      self->state = states[i].state;
  self->detail = g_strdup (c3_json_member_string (reply, "detail"));

  JsonNode *items = c3_json_member (reply, "items");
  for (guint i = 0; self->state == C3_ATTESTATION_VALID && i < c3_json_length (items); i++)
    add_attested (self, c3_json_element (items, i));
}

static C3Keyring *
ask (const char *action, GStrvBuilder *attributes)
{
  C3Keyring *self = g_new0 (C3Keyring, 1);
  self->state = C3_ATTESTATION_FAILED;
  self->attested = g_array_new (FALSE, FALSE, sizeof (C3Attested));
  g_array_set_clear_func (self->attested, (GDestroyNotify) clear_attested);

  g_autoptr (GError) error = NULL;
  g_auto (GStrv) arguments = g_strv_builder_end (attributes);
  g_autoptr (GString) text = c3_keyring_spawn (action, (const char *const *) arguments, &error);
  g_autoptr (JsonNode) reply = text != NULL ? c3_json_parse (text, C3_JSON_STRICT, NULL) : NULL;
  take_reply (self, reply);

  if (g_error_matches (error, C3_ERROR, C3_ERROR_TIMED_OUT))
    self->state = C3_ATTESTATION_SLOW;
  else if (error != NULL)
    self->detail = g_strdup (error->message);
  if (g_error_matches (error, C3_ERROR, C3_ERROR_NOT_FOUND))
    self->state = C3_ATTESTATION_NO_KEYRING;
  return self;
}

static void
add_attribute (GStrvBuilder *attributes, const char *name, const char *value)
{
  g_autofree char *pair = g_strconcat (name, "=", value, NULL);
  g_strv_builder_add (attributes, pair);
}

static void
add_time (GStrvBuilder *attributes, const char *name, gint64 time)
{
  g_autofree char *text = g_strdup_printf ("%" G_GINT64_FORMAT, time);
  add_attribute (attributes, name, text);
}

static GStrvBuilder *
select_config (const char *config)
{
  /* The bus carries only UTF-8, which a home folder's name need not be. */
  g_autofree char *escaped = g_uri_escape_string (config, "/", TRUE);
  GStrvBuilder *attributes = g_strv_builder_new ();
  add_attribute (attributes, "config", escaped);
  return attributes;
}

static GStrvBuilder *
select_claim (const C3Claim *claim, C3Revocation which)
{
  GStrvBuilder *attributes = select_config (claim->config);
  add_attribute (attributes, "glob", claim->glob);
  if (which == C3_REVOKE_ONE)
    add_attribute (attributes, "path", claim->only != NULL ? claim->only : WHOLE_BUILTIN);
  return attributes;
}

C3Keyring *
c3_keyring_read (const char *config)
{
  g_autoptr (GStrvBuilder) attributes = select_config (config);
  return ask (C3_KEYRING_LIST, attributes);
}

gboolean
c3_keyring_require_ready (const C3Keyring *self, GError **error)
{
  if (self->state == C3_ATTESTATION_VALID)
    return TRUE;
  const char *explanation = _ (c3_attestation_explain (self->state));
  return self->detail != NULL ? c3_fail (error, C3_ERROR_FAILED, "%s (%s)", explanation, self->detail)
                              : c3_fail (error, C3_ERROR_FAILED, "%s", explanation);
}

gboolean
c3_attested_has_expired (const C3Attested *self)
{
  const gint64 now = c3_clock_now ();
  return self->expires_at != 0 && (now >= self->expires_at || now < self->made_at - CLOCK_SLACK_S);
}

C3Attestation
c3_keyring_check (const C3Keyring *self, const C3Claim *claim, gint64 *expires_at)
{
  C3Attestation result = self->state == C3_ATTESTATION_VALID ? C3_ATTESTATION_MISSING : self->state;
  for (guint i = 0; i < self->attested->len && result != C3_ATTESTATION_VALID; i++)
    {
      const C3Attested *attested = &g_array_index (self->attested, C3Attested, i);
      if (attested->mode != claim->mode || strcmp (attested->glob, claim->glob) != 0
          || g_strcmp0 (attested->only, claim->only) != 0)
        continue;
      result = c3_attested_has_expired (attested) ? C3_ATTESTATION_EXPIRED : C3_ATTESTATION_VALID;
      if (expires_at != NULL)
        *expires_at = attested->expires_at;
    }
  return result;
}

gboolean
c3_keyring_revoke (const C3Claim *claim, C3Revocation which, GError **error)
{
  g_autoptr (GStrvBuilder) attributes = select_claim (claim, which);
  g_autoptr (C3Keyring) reply = ask (C3_KEYRING_CLEAR, attributes);
  return c3_keyring_require_ready (reply, error);
}

gboolean
c3_keyring_attest (const C3Claim *claim, gint64 seconds, gint64 *expires_at, GError **error)
{
  /* An earlier, wider attestation must not outlive the one that narrows it. */
  if (!c3_keyring_revoke (claim, C3_REVOKE_ONE, error))
    return FALSE;

  const gint64 now = c3_clock_now ();
  const gint64 expiry = seconds != 0 ? now + seconds : 0;
  g_autoptr (GStrvBuilder) attributes = select_claim (claim, C3_REVOKE_ONE);
  add_attribute (attributes, "mode", c3_mode_name (claim->mode));
  add_time (attributes, "made_at", now);
  add_time (attributes, "expires_at", expiry);
  g_autoptr (C3Keyring) reply = ask (C3_KEYRING_STORE, attributes);
  if (!c3_keyring_require_ready (reply, error))
    return FALSE;

  /* A keyring may take an item that it will not show to a hook. */
  g_autoptr (C3Keyring) stored = c3_keyring_read (claim->config);
  if (!c3_keyring_require_ready (stored, error))
    return FALSE;
  if (c3_keyring_check (stored, claim, NULL) == C3_ATTESTATION_MISSING)
    return c3_fail (error, C3_ERROR_FAILED, _ ("The keyring did not keep the attestation."));
  *expires_at = expiry;
  return TRUE;
}
