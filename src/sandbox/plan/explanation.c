#include "sandbox/plan/explanation.h"

#include "base/expand.h"
#include "base/path.h"
#include "base/text.h"
#include "policy/refusal.h"
#include "sandbox/plan/remedy.h"

#include <locale.h>

char *
c3_plan_find_among (const C3Plan *plan, const C3Decision *refusal, const char *const *paths)
{
  for (; refusal->file != NULL && *paths != NULL; paths++)
    {
      g_autofree char *file = c3_path_expand (*paths, plan->home);
      if (file != NULL && g_str_has_prefix (refusal->file, file))
        return g_steal_pointer (&file);
    }
  return NULL;
}

gboolean
c3_plan_is_housekeeping (const C3Plan *plan, const C3Decision *refusal)
{
  g_autofree char *file = c3_plan_find_among (plan, refusal, c3_base_profile.dispensable);
  if (file == NULL && plan->client != NULL)
    file = c3_plan_find_among (plan, refusal, plan->client->dispensable);
  return file != NULL;
}

static char *
word_outside (const C3Plan *plan, const C3Decision *refusal)
{
  g_autofree char *name = c3_path_abbreviate (c3_decision_get_resource (refusal), plan->cwd, plan->home);
  g_autofree char *text = g_strdup_printf (
      "You may not %s%s %s: it is outside this sandbox. Do not work around this with another tool, path or "
      "command.",
      c3_decision_get_action (refusal), refusal->endpoint != NULL ? " to" : "", name);
  return c3_refusal_tag (C3_KIND_DENY, text);
}

static char *
word_server_remedy (const C3Plan *plan, const C3Decision *refusal)
{
  const C3Kit *kit = c3_remedy_find_kit (plan, refusal);
  if (kit != NULL && !c3_plan_has_kit (plan, kit))
    return g_strconcat ("If you need it, ask the user to start `c3 mcp` with: --with ", kit->name, NULL);
  return refusal->remedy.kind == C3_REMEDY_GRANT_WRITE ? g_strconcat (
             "If you need it, ask the user to add this to sandbox.writable in ~/.c3/config.json: ",
             refusal->remedy.argument, NULL)
                                                       : NULL;
}

/* A request and a lease say by themselves what comes next. */
static char *
word_remedy (const C3Plan *plan, const C3Decision *refusal, C3Grantor grantor)
{
  if (refusal->cause != C3_CAUSE_RULE && refusal->cause != C3_CAUSE_SANDBOX)
    return NULL;
  if (grantor == C3_GRANTOR_MCP)
    return word_server_remedy (plan, refusal);
  const locale_t english = newlocale (LC_ALL_MASK, "C", NULL);
  const locale_t own = uselocale (english);
  g_autofree char *remedy = c3_remedy_word_for_program (refusal, plan);
  uselocale (own);
  freelocale (english);
  return remedy != NULL
             ? g_strconcat ("If you need it, tell the user how to allow it in `c3 run`: ", remedy, NULL)
             : NULL;
}

char *
c3_plan_word_refusal (const C3Plan *plan, const C3Decision *refusal, C3Grantor grantor)
{
  g_autofree char *remedy = word_remedy (plan, refusal, grantor);
  /* The plan knows a narrower remedy than switching the rule off, or that there should be none. */
  C3Decision bare = *refusal;
  if (remedy != NULL || grantor == C3_GRANTOR_RUN)
    bare.remedy.kind = C3_REMEDY_NONE;
  if (refusal->mask_failure != NULL)
    bare.alternative = C3_ALTERNATIVE_NONE;

  g_autoptr (C3View) view = c3_view_new (plan->cwd, plan->home);
  g_autofree char *reason =
      refusal->cause == C3_CAUSE_SANDBOX ? word_outside (plan, refusal) : c3_refusal_word (&bare, view);
  GString *line = g_string_new (reason);
  if (remedy != NULL)
    c3_text_append_safe (g_string_append_c (line, ' '), remedy);
  return g_string_free (line, FALSE);
}
