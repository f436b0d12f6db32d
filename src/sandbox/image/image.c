/* From a reference to one manifest and its config. */
#include "sandbox/image/image.h"

#include "base/error.h"
#include "base/i18n.h"
#include "sandbox/image/blob.h"

#include <string.h>
#include <sys/utsname.h>

#define TRANSPORT "oci:"
#define MAX_NESTED_INDEXES 4
#define MAX_LAYERS 500
#define MAX_NAMED 8

typedef struct
{
  char *folder;
  char *tag; /* May be NULL, as may the next. */
  char *pin;
} Reference;

static void
clear_reference (Reference *self)
{
  g_free (self->folder);
  g_free (self->tag);
  g_free (self->pin);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reference, clear_reference)

/* As for skopeo, the folder ends at the first colon, and a tag may hold more. */
static gboolean
parse_reference (const char *text, Reference *self, GError **error)
{
  self->folder = g_strdup (g_str_has_prefix (text, TRANSPORT) ? text + strlen (TRANSPORT) : "");
  char *at = strrchr (self->folder, '@');
  if (at != NULL && strchr (at, '/') == NULL
      && (g_str_has_prefix (at, "@sha") || strchr (self->folder, ':') != NULL))
    {
      self->pin = g_ascii_strdown (at + 1, -1);
      *at = '\0';
    }
  char *colon = strchr (self->folder, ':');
  if (colon != NULL)
    {
      self->tag = g_strdup (colon + 1);
      *colon = '\0';
    }
  return (*self->folder != '\0' && g_strcmp0 (self->tag, "") != 0
          && (self->pin == NULL || c3_is_digest (self->pin)))
         || c3_fail (error, C3_ERROR_INVALID,
                     _ ("Name the image as oci:DIR[:TAG][@sha256:DIGEST], where DIR is a local OCI layout "
                        "and DIGEST has 64 hexadecimal digits. c3 never pulls an image."));
}

/* By the names that Go gives them. */
static char *
name_own_platform (void)
{
  static const char *const names[][2] = {
    { "x86_64", "amd64" }, { "aarch64", "arm64" },       { "i686", "386" },
    { "armv7l", "arm" },   { "loongarch64", "loong64" },
  };
  struct utsname system;
  uname (&system);
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    if (strcmp (system.machine, names[i][0]) == 0)
      return g_strconcat ("linux/", names[i][1], NULL);
  return g_strconcat ("linux/", system.machine, NULL);
}

static char *
name_platform (JsonNode *object)
{
  const char *os = c3_json_member_string (object, "os");
  const char *architecture = c3_json_member_string (object, "architecture");
  return g_strdup_printf ("%.40s/%.40s", os != NULL ? os : "?", architecture != NULL ? architecture : "?");
}

static gboolean
is_own_platform (JsonNode *object)
{
  g_autofree char *own = name_own_platform ();
  g_autofree char *named = name_platform (object);
  return strcmp (own, named) == 0;
}

static gboolean
fail_platform (const char *offered, GError **error)
{
  g_autofree char *own = name_own_platform ();
  return c3_fail (error, C3_ERROR_INVALID,
                  _ ("The image is for another architecture or system: %s. This machine is %s."), offered,
                  own);
}

static const char *
get_tag (JsonNode *entry)
{
  return c3_json_member_string (c3_json_member (entry, "annotations"), "org.opencontainers.image.ref.name");
}

static char *
name_entry (JsonNode *entry)
{
  const char *digest = c3_json_member_string (entry, "digest");
  return g_strdup_printf ("%.128s@%.71s", get_tag (entry) != NULL ? get_tag (entry) : "",
                          digest != NULL ? digest : "?");
}

static char *
name_entrys_platform (JsonNode *entry)
{
  return name_platform (c3_json_member (entry, "platform"));
}

static char *
name_some (JsonNode *entries, char *(*name) (JsonNode *entry))
{
  GString *text = g_string_new (c3_json_length (entries) == 0 ? _ ("none") : NULL);
  for (guint i = 0; i < MIN (c3_json_length (entries), MAX_NAMED); i++)
    {
      g_autofree char *one = name (c3_json_element (entries, i));
      g_string_append_printf (text, i > 0 ? ", %s" : "%s", one);
    }
  if (c3_json_length (entries) > MAX_NAMED)
    g_string_append_printf (text, _ (" and %u more"), c3_json_length (entries) - MAX_NAMED);
  return g_string_free (text, FALSE);
}

/* Among the entries of an index that have @tag (NULL: any), the one with the digest @pin, or else the one for
 * this machine. Of several variants of this machine's platform, the first counts. */
static gboolean
choose (JsonNode *entries, const char *tag, const char *pin, C3Blob *blob, GError **error)
{
  JsonNode *chosen = NULL;
  gboolean has_tag = FALSE;
  gboolean is_unclear = FALSE;
  for (guint i = 0; i < c3_json_length (entries); i++)
    {
      JsonNode *entry = c3_json_element (entries, i);
      JsonNode *platform = c3_json_member (entry, "platform");
      const char *digest = c3_json_member_string (entry, "digest");
      if (tag != NULL && g_strcmp0 (get_tag (entry), tag) != 0)
        continue;
      if (pin != NULL && g_strcmp0 (digest, pin) == 0)
        return c3_blob_parse (entry, blob, error);
      has_tag = TRUE;
      if (platform != NULL && !is_own_platform (platform))
        continue;
      if (chosen == NULL)
        chosen = entry;
      is_unclear |= g_strcmp0 (digest, c3_json_member_string (chosen, "digest")) != 0
                    && (platform == NULL || g_strcmp0 (get_tag (entry), get_tag (chosen)) != 0);
    }
  if (chosen != NULL && !is_unclear)
    return c3_blob_parse (chosen, blob, error);

  g_autofree char *offered =
      name_some (entries, has_tag && chosen == NULL ? name_entrys_platform : name_entry);
  if (!has_tag)
    return c3_fail (error, C3_ERROR_NOT_FOUND,
                    _ ("The folder has no image with that tag. Its images are: %s."), offered);
  if (chosen == NULL)
    return fail_platform (offered, error);
  return c3_fail (error, C3_ERROR_INVALID,
                  _ ("The folder holds several images. Name one by its tag or its digest: %s."), offered);
}

/* *@digest gets that of index.json itself. */
static JsonNode *
read_top_index (const char *folder, char **digest, GError **error)
{
  g_autofree char *path = g_build_filename (folder, "index.json", NULL);
  g_autoptr (GString) text = c3_file_read (path, C3_MAX_IMAGE_JSON_SIZE, error);
  if (text != NULL)
    {
      g_autofree char *digits =
          g_compute_checksum_for_string (G_CHECKSUM_SHA256, text->str, (gssize) text->len);
      *digest = g_strconcat (C3_DIGEST_PREFIX, digits, NULL);
    }
  JsonNode *index = text != NULL ? c3_json_parse (text, C3_JSON_MESSAGE, error) : NULL;
  if (index == NULL)
    g_prefix_error (error, "%s ",
                    _ ("The path must be the folder of an OCI layout, with a valid index.json. If it is a "
                       "tar file, unpack it first."));
  return index;
}

/* The one that index.json lists, which names the image even without a tag. */
static const char *
get_listed_digest (const C3Image *self)
{
  return self->plan.index != NULL ? self->plan.index : self->plan.digest;
}

/* The pin may be that of the manifest, or of any index on the way to it. */
static JsonNode *
find_manifest (C3Image *self, const Reference *reference, GError **error)
{
  g_autofree char *top = NULL;
  g_autoptr (JsonNode) node = read_top_index (self->plan.layout, &top, error);
  const char *pin = g_strcmp0 (reference->pin, top) != 0 ? reference->pin : NULL;
  for (guint depth = 0; node != NULL && depth <= MAX_NESTED_INDEXES; depth++)
    {
      C3Blob blob = { 0 };
      if (!choose (c3_json_member (node, "manifests"), depth == 0 ? reference->tag : NULL, pin, &blob, error))
        return NULL;
      pin = g_strcmp0 (pin, blob.digest) != 0 ? pin : NULL;
      json_node_unref (node);
      node = c3_blob_read_json (&blob, self->plan.layout, error);
      if (c3_json_member (node, "manifests") == NULL)
        {
          self->plan.digest = g_strdup (blob.digest);
          break;
        }
      if (depth == 0)
        self->plan.index = g_strdup (blob.digest);
    }

  if (node == NULL)
    return NULL;
  if (self->plan.digest == NULL || !c3_json_is_array (c3_json_member (node, "layers")))
    c3_fail (error, C3_ERROR_INVALID, _ ("The folder's index leads to no image manifest."));
  else if (pin != NULL)
    c3_fail (error, C3_ERROR_INVALID, _ ("The image's digest is %s, which is not the one that you pinned."),
             get_listed_digest (self));
  else
    return g_steal_pointer (&node);
  return NULL;
}

static gboolean
read_config (C3Image *self, JsonNode *descriptor, GError **error)
{
  C3Blob blob = { 0 };
  g_autoptr (JsonNode) config =
      c3_blob_parse (descriptor, &blob, error) ? c3_blob_read_json (&blob, self->plan.layout, error) : NULL;
  if (config == NULL)
    return FALSE;
  JsonNode *variables = c3_json_member (c3_json_member (config, "config"), "Env");
  g_autoptr (GStrvBuilder) entries = g_strv_builder_new ();
  for (guint i = 0; i < c3_json_length (variables); i++)
    if (c3_json_string (c3_json_element (variables, i)) != NULL)
      g_strv_builder_add (entries, c3_json_string (c3_json_element (variables, i)));
  self->plan.environment = g_strv_builder_end (entries);
  g_autofree char *platform = name_platform (config);
  return is_own_platform (config) || fail_platform (platform, error);
}

static gboolean
load (C3Image *self, const char *text, C3View *view, GError **error)
{
  g_auto (Reference) reference = { 0 };
  if (!parse_reference (text, &reference, error))
    return FALSE;
  g_autoptr (C3Names) folder = c3_view_resolve (view, NULL, reference.folder);
  self->plan.layout = g_strdup (folder->absolute);
  self->plan.is_pinned = reference.pin != NULL;
  g_autoptr (JsonNode) manifest = find_manifest (self, &reference, error);
  if (manifest == NULL || !read_config (self, c3_json_member (manifest, "config"), error))
    return FALSE;

  JsonNode *layers = c3_json_member (manifest, "layers");
  if (c3_json_length (layers) > MAX_LAYERS)
    return c3_fail (error, C3_ERROR_LIMIT, _ ("The image has more than 500 layers."));
  g_array_set_size (self->layers, c3_json_length (layers));
  for (guint i = 0; i < self->layers->len; i++)
    if (!c3_blob_parse (c3_json_element (layers, i), &g_array_index (self->layers, C3Blob, i), error))
      return FALSE;
  g_autoptr (C3Names) state = c3_view_resolve (view, c3_view_get_home (view)->real, C3_STATE_FOLDER);
  self->plan.rootfs =
      g_build_filename (state->real, "images", self->plan.digest + strlen (C3_DIGEST_PREFIX), NULL);
  self->plan.pinned =
      g_strconcat (TRANSPORT, reference.folder, reference.tag != NULL ? ":" : "",
                   reference.tag != NULL ? reference.tag : "", "@", get_listed_digest (self), NULL);
  return TRUE;
}

C3Image *
c3_image_open (const char *reference, C3View *view, GError **error)
{
  g_autoptr (C3Image) self = g_new0 (C3Image, 1);
  self->layers = g_array_new (FALSE, FALSE, sizeof (C3Blob));
  return load (self, reference, view, error) ? g_steal_pointer (&self) : NULL;
}

void
c3_image_free (C3Image *self)
{
  if (self == NULL)
    return;
  g_free (self->plan.layout);
  g_free (self->plan.digest);
  g_free (self->plan.index);
  g_free (self->plan.rootfs);
  g_strfreev (self->plan.environment);
  g_free (self->plan.pinned);
  g_array_unref (self->layers);
  g_free (self);
}
