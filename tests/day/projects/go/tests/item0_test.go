package tests

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"shop/item0"
)

func TestItem0AddsUpEntriesOfOneName(t *testing.T) {
	stock := item0.NewStock()
	stock.Add(item0.Entry{Name: "Lamp", Cents: 100, Count: 1})
	stock.Add(item0.Entry{Name: "Lamp", Cents: 100, Count: 2})
	if diff := cmp.Diff(item0.Entry{Name: "Lamp", Cents: 100, Count: 3}, stock.Entries["Lamp"]); diff != "" {
		t.Error(diff)
	}
}

func TestItem0RefusesAnEntryWithoutAName(t *testing.T) {
	if item0.NewStock().Add(item0.Entry{Cents: 1, Count: 1}) == nil {
		t.Error("it was taken")
	}
}
