/* Plays a broker's worker that has judged two missing files and then waited, while a person wrote the second.
 * Prints for each whether the worker has saved it by itself, which it can do only for a missing one.
 */
#include "gate/saver.h"

#include <stdio.h>

int
main (void)
{
  g_autoptr (C3Policy) policy = c3_policy_new (&(C3PolicyOptions){ 0 });
  g_autoptr (C3Saver) saver = c3_saver_new (&(C3SaverOptions){ "session", "cli" });
  g_autoptr (C3Decision) first = c3_policy_check (policy, "first", C3_OP_CREATE);
  g_autoptr (C3Decision) missing = c3_policy_check (policy, "missing", C3_OP_CREATE);
  g_autoptr (C3Decision) written = c3_policy_check (policy, "written", C3_OP_CREATE);

  /* That opens the journal. */
  g_autoptr (GError) warning = NULL;
  g_ptr_array_unref (c3_saver_save (saver, policy, &(GPtrArray){ (gpointer[]){ first }, 1 }, &warning));
  if (warning != NULL || !g_file_set_contents ("written", "a person's work", -1, NULL))
    return 1;
  printf ("missing %d, ", c3_saver_save_quickly (saver, policy, missing));
  printf ("written %d\n", c3_saver_save_quickly (saver, policy, written));
  return 0;
}
