#include "sandbox/image/blob.h"

#include "base/error.h"
#include "base/file.h"
#include "base/i18n.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

gboolean
c3_is_digest (const char *text)
{
  const char *digits = g_str_has_prefix (text, C3_DIGEST_PREFIX) ? text + strlen (C3_DIGEST_PREFIX) : "";
  return strspn (digits, "0123456789abcdef") == C3_DIGEST_DIGITS && digits[C3_DIGEST_DIGITS] == '\0';
}

gboolean
c3_blob_parse (JsonNode *descriptor, C3Blob *blob, GError **error)
{
  const char *digest = c3_json_member_string (descriptor, "digest");
  blob->size = c3_json_integer (c3_json_member (descriptor, "size"), -1);
  if (digest == NULL || !c3_is_digest (digest) || blob->size < 0)
    return c3_fail (error, C3_ERROR_INVALID,
                    _ ("The image names a blob without a size or a SHA-256 digest."));
  g_strlcpy (blob->digest, digest, sizeof blob->digest);
  return TRUE;
}

/* Passes the bytes to @text, or else to the descriptor @out. The file may be a link to a secret, so no
 * message tells its size or its digest. */
static gboolean
pass_on (const C3Blob *self, const char *folder, GString *text, int out, GError **error)
{
  const char *digits = self->digest + strlen (C3_DIGEST_PREFIX);
  g_autofree char *path = g_build_filename (folder, "blobs", "sha256", digits, NULL);
  g_auto (C3Fd) fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  struct stat info;
  if (fd < 0 || fstat (fd, &info) != 0)
    return c3_fail_errno (error, _ ("The blob %s cannot be read"), self->digest);

  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA256);
  char chunk[64 * C3_KIB];
  gint64 left = self->size;
  for (ssize_t got = 0; S_ISREG (info.st_mode) && left >= 0 && (got = read (fd, chunk, sizeof chunk)) != 0;
       left -= got)
    {
      if (got < 0 || (text == NULL && !c3_fd_write (out, chunk, got)))
        return c3_fail_errno (error, _ ("The blob %s cannot be copied"), self->digest);
      g_checksum_update (sum, (const guchar *) chunk, got);
      if (text != NULL)
        g_string_append_len (text, chunk, got);
    }
  return (left == 0 && strcmp (g_checksum_get_string (sum), digits) == 0)
         || c3_fail (error, C3_ERROR_INVALID,
                     _ ("The blob %s does not match its digest, so it is truncated or has been changed. Copy "
                        "the image again."),
                     self->digest);
}

JsonNode *
c3_blob_read_json (const C3Blob *self, const char *folder, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  if (self->size > (gint64) C3_MAX_IMAGE_JSON_SIZE)
    c3_fail (error, C3_ERROR_LIMIT, _ ("The manifest or config %s is larger than 4 MiB."), self->digest);
  else if (pass_on (self, folder, text, -1, error))
    return c3_json_parse (text, C3_JSON_MESSAGE, error);
  return NULL;
}

gboolean
c3_blob_copy (const C3Blob *self, const char *folder, const char *to, GError **error)
{
  g_auto (C3Fd) out = open (to, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
  return out >= 0 ? pass_on (self, folder, NULL, out, error)
                  : c3_fail_errno (error, _ ("Cannot write %s"), to);
}
