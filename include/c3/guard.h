/* libc3guard: asks c3's policy whether an agent may touch a file.
 *
 * The library reads the same config files as the c3 program and gives the same answers, with two
 * differences: it never asks the keyring, so every builtin is on, and it records nothing.
 * One guard serves one thread at a time.
 */
#pragma once

#ifdef __cplusplus
extern "C"
{
#endif

#define C3_PUBLIC __attribute__ ((visibility ("default")))

  typedef enum
  {
    C3_OP_READ,
    C3_OP_WRITE,
    C3_OP_CREATE,
    C3_OP_DELETE,
  } C3Op;

  /* Ordered from strictest, so that zero grants nothing. */
  typedef enum
  {
    C3_VERDICT_DENY,
    C3_VERDICT_ASK,
    C3_VERDICT_ALLOW,
  } C3Verdict;

  typedef struct C3Guard C3Guard;
  typedef struct C3Decision C3Decision;

  /* Loads the policy for an agent that works in @directory (NULL: the working directory).
   * Never fails: a broken config shows as a refusal of each check, whose reason names it.
   * A guard keeps the rules and folders that it has seen; open a new one to see changes. */
  C3_PUBLIC C3Guard *c3_guard_open (const char *directory);
  C3_PUBLIC void c3_guard_close (C3Guard *self); /* Accepts NULL. */

  /* A relative @path starts at the guard's directory. Never NULL; free with c3_decision_free(). */
  C3_PUBLIC C3Decision *c3_guard_check (C3Guard *self, C3Op op, const char *path);

  /* The strings belong to the decision. Each is NULL where there is nothing to say. */
  C3_PUBLIC C3Verdict c3_decision_get_verdict (const C3Decision *self);
  C3_PUBLIC const char *c3_decision_get_rule (const C3Decision *self);   /* The deciding glob. */
  C3_PUBLIC const char *c3_decision_get_scope (const C3Decision *self);  /* "builtin", "project", ... */
  C3_PUBLIC const char *c3_decision_get_reason (const C3Decision *self); /* Written for a model. */
  C3_PUBLIC void c3_decision_free (C3Decision *self);                    /* Accepts NULL. */

#ifdef __cplusplus
}
#endif
