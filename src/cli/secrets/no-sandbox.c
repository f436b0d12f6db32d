#include "cli/secrets/secrets.h"

/* It is in the run of another c3, whose sandbox then refuses what it must. */
int
c3_secrets_forward (C3Cli *cli, const C3Order *order, GError **error)
{
  return c3_secrets_perform (cli, order, error);
}
