/* The files of an OCI layout that are named by their digests. */
#pragma once

#include "base/json.h"

#define C3_DIGEST_PREFIX "sha256:"
#define C3_DIGEST_DIGITS 64
#define C3_MAX_IMAGE_JSON_SIZE (4 * C3_MIB)

typedef struct
{
  char digest[sizeof C3_DIGEST_PREFIX + C3_DIGEST_DIGITS];
  gint64 size;
} C3Blob;

gboolean c3_is_digest (const char *text);
gboolean c3_blob_parse (JsonNode *descriptor, C3Blob *blob, GError **error);

/* Each fails unless the blob in the layout at @folder has its size and its digest. */
JsonNode *c3_blob_read_json (const C3Blob *self, const char *folder, GError **error);
gboolean c3_blob_copy (const C3Blob *self, const char *folder, const char *to, GError **error);
