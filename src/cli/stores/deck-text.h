#pragma once

#include "deck/deck.h"

/* The deck as lines for a terminal. */
GString *c3_deck_format_text (const C3Deck *deck, gboolean colour);
