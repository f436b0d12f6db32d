/* Asks c3 whether an agent may write each file that is named.
 *
 *   cc may-write.c $(pkg-config --cflags --libs c3guard) -o may-write
 *   ./may-write .env README.md
 */
#include <c3/guard.h>

#include <stdio.h>

int
main (int argc, char **argv)
{
  int status = 0;
  C3Guard *guard = c3_guard_open (NULL);
  for (int i = 1; i < argc; i++)
    {
      C3Decision *decision = c3_guard_check (guard, C3_OP_WRITE, argv[i]);
      if (c3_decision_get_verdict (decision) == C3_VERDICT_ALLOW)
        puts ("yes");
      else
        {
          printf ("no: %s\n", c3_decision_get_reason (decision));
          status = 1;
        }
      c3_decision_free (decision);
    }
  c3_guard_close (guard);
  return status;
}
