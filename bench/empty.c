/* What a hook call is measured against, once it is linked to the same libraries as c3. */
int
main (void)
{
  return 0;
}
