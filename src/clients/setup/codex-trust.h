/* Codex skips, without a word, each hook that the user's config.toml does not vouch for by its place in its
 * file and a hash of its entry. */
#pragma once

#include "base/toml-doc.h"
#include "clients/setup/entries.h"

#define C3_CODEX_CONFIG "config.toml"

/* Follows an edit of the registration's hooks from @before to @after: c3's entries are trusted, those that
 * went are forgotten, and the user's keep the trust that they had where they have moved. */
gboolean c3_codex_trust_update (const C3Registration *registration, C3Toml *config, const C3JsonDoc *before,
                                const C3JsonDoc *after, GError **error);

gboolean c3_codex_trusts_entry (const C3Registration *registration, const C3Toml *config,
                                const C3HookEntry *entry);
gboolean c3_codex_disables_entry (const C3Registration *registration, const C3Toml *config,
                                  const C3HookEntry *entry);
/* Else it does not read the project's .codex/ at all. */
gboolean c3_codex_trusts_project (const C3Registration *registration, const C3Toml *config);
/* Whether that trust is c3's doing, and still stands. */
gboolean c3_codex_has_project_from_c3 (const C3Registration *registration, const C3Toml *config);
/* In a linked worktree it runs the main checkout's hooks, and never the worktree's own. */
gboolean c3_codex_ignores_project (const C3Registration *registration);
