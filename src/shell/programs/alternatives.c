/* What a command wanted of a secret file. This picks the advice in a refusal, and never the verdict. */
#include "shell/programs/call.h"

#define MAX_MATCHED_LENGTH 1000

static const struct
{
  const char *programs;
  const char *words; /* A pattern for the call's words, joined by spaces. */
  C3Alternative alternative;
} purposes[] = {
  { "dotenv dotenvx dotenv-cli", " list( |$)", C3_ALTERNATIVE_LIST },
  { "source . dotenv dotenvx dotenv-cli env-cmd", "", C3_ALTERNATIVE_RUN },
  { "cut", " (-s?f ?|--fields[= ])1( |$)", C3_ALTERNATIVE_LIST },
  { "awk gawk mawk nawk", "^(?!.*\\$[02]).*\\$1\\b", C3_ALTERNATIVE_LIST },
  { "sed gsed", "s.=\\.[*+]", C3_ALTERNATIVE_LIST },
  { "grep egrep fgrep rg", " (-[A-Za-z]*[cqlL]|--count|--quiet|--files-with)", C3_ALTERNATIVE_LIST },
  { "grep egrep rg", " (-[A-Za-z]*o|--only-matching).* \\^(?!.*=\\.)", C3_ALTERNATIVE_LIST },
  { "wc", "", C3_ALTERNATIVE_LIST },
};

static C3Alternative
find_purpose (const C3ProgramCall *self)
{
  if (c3_call_is (self, C3_FLAG_IN_PLACE))
    return C3_ALTERNATIVE_SET;
  for (gsize i = 0; i < G_N_ELEMENTS (purposes); i++)
    {
      g_autofree char *words =
          c3_is_one_of (self->program->name, purposes[i].programs)
              ? g_strndup (c3_fields_join (self->shell, self->argv, " "), MAX_MATCHED_LENGTH)
              : NULL;
      if (words != NULL && g_regex_match_simple (purposes[i].words, words, G_REGEX_RAW, 0))
        return purposes[i].alternative;
    }
  return c3_call_list (self, C3_ROLE_ENV_FILE).n > 0 ? C3_ALTERNATIVE_RUN : C3_ALTERNATIVE_SHOW;
}

static gboolean
is_fed_by_secret (const C3Shell *shell, guint first)
{
  for (guint i = first; shell->n_refusals > 0 && i < shell->decisions->len; i++)
    if (((const C3Decision *) shell->decisions->pdata[i])->alternative == C3_ALTERNATIVE_SHOW)
      return TRUE;
  return FALSE;
}

void
c3_call_choose_alternative (const C3ProgramCall *self, guint first)
{
  if (is_fed_by_secret (self->shell, first))
    c3_shell_prefer (self->shell, first, find_purpose (self));
}
