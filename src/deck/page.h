/* The page before and after its data, compiled from data/deck/. */
#pragma once

extern const char c3_deck_page_start[];
extern const char c3_deck_page_end[];
