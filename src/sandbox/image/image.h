/* An image in a local OCI layout. An agent may change the layout at any moment, so each blob is read once,
 * and only the bytes that were checked are used. */
#pragma once

#include "sandbox/plan/plan.h"

typedef struct
{
  C3PlanImage plan;
  GArray *layers; /* C3Blob, from the bottom up. */
} C3Image;

/* Reads the manifest and the config that @reference names, as oci:DIR[:TAG][@sha256:DIGEST]. */
C3Image *c3_image_open (const char *reference, C3View *view, GError **error);
void c3_image_free (C3Image *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Image, c3_image_free)

/* cache.c */

gboolean c3_image_is_cached (const C3Image *self);
/* Checks the layers against their digests, and writes nothing. */
gboolean c3_image_check (const C3Image *self, GError **error);
/* Checks them, and makes the plan's rootfs. */
gboolean c3_image_unpack (const C3Image *self, GError **error);
