/* libFuzzer's entry. scripts/fuzz names the target in C3_FUZZ_TARGET, and makes the scratch HOME. */
#include "fuzz/targets.h"

#include <glib.h>

int LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

int
LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  const C3FuzzTarget *target = c3_fuzz_targets;
  while (target->name != NULL && g_strcmp0 (target->name, g_getenv ("C3_FUZZ_TARGET")) != 0)
    target++;
  g_assert_nonnull (target->name);

  /* Exactly as long as the input, so that the sanitizer sees a read past its end. */
  g_autofree char *text = g_malloc0 (size + 1);
  memcpy (text, data, size);
  target->run (text, size, g_getenv ("HOME"));
  return 0;
}
