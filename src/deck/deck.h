/* Several projects at one moment: leases, changes, rules, switched-off builtins, requests and refusals.
 * Gathering it takes no lock and writes nothing. What cannot be read is marked so, and never shown as empty.
 */
#pragma once

#include "deck/history.h"
#include "stores/approvals/request.h"
#include "stores/keyring/switches.h"
#include "stores/leases/store.h"
#include "stores/undo/session.h"

/* What one session has changed in one project. */
typedef struct
{
  const C3Session *session;
  GPtrArray *changes; /* C3Change. */
  guint counts[C3_N_CHANGE_KINDS];
} C3DeckSession;

typedef struct
{
  char *root;
  char *name;    /* From "~" where it can be. */
  char *problem; /* Why it cannot be read, or NULL. With one, the rest is not set. */

  char *note;                     /* Why it has no leases at all, or NULL. */
  C3LeaseStore *store;            /* NULL with a note. */
  GPtrArray *leases;              /* C3Lease. */
  GPtrArray *sessions;            /* C3DeckSession, the latest first. */
  GArray *sources;                /* C3Source: its own rules, and those of the roots above it. */
  C3Hour hours[C3_HISTORY_HOURS]; /* Oldest first. The last is the present one. */
  const C3AuditEntry *last_refusal;
} C3DeckProject;

typedef struct
{
  C3Policy *policy;
  gint64 time;
  GPtrArray *projects; /* C3DeckProject. */
  GArray *sources;     /* C3Source: the rules of every project. */
  GArray *switches;    /* C3SwitchState. NULL when the global config cannot be read. */
  GPtrArray *requests; /* C3Request: those that wait. NULL when they cannot be read. */
  GPtrArray *sessions; /* C3Session. NULL when they cannot be read. */
  gboolean knows_refusals;
  GPtrArray *problems; /* Sentences on what could not be read, apart from projects. */
} C3Deck;

/* Shows the projects of @folders (NULL-terminated) or, when there is none, those in @history and that of the
 * working directory. Updates @history. Both it and @policy must outlive the deck. */
C3Deck *c3_deck_gather (C3Policy *policy, C3History *history, const char *const *folders);
void c3_deck_free (C3Deck *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (C3Deck, c3_deck_free)

guint c3_deck_project_count_refusals (const C3DeckProject *self, guint last_hours);

/* One line of JSON. docs/leases.md has the members. */
GString *c3_deck_format_json (const C3Deck *self);
/* A page that needs no other file. One that is @live reloads itself. */
GString *c3_deck_format_page (const C3Deck *self, gboolean live);
