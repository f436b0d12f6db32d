package item0

import (
	"encoding/json"
	"errors"
	"net/http"
)

type Entry struct {
	Name  string `json:"name"`
	Cents int    `json:"cents"`
	Count int    `json:"count"`
}

type Stock struct {
	Entries map[string]Entry
}

func NewStock() *Stock {
	return &Stock{Entries: map[string]Entry{}}
}

func (s *Stock) Add(entry Entry) error {
	if entry.Name == "" || entry.Cents < 0 || entry.Count < 1 {
		return errors.New("an entry needs a name, a price and a count")
	}
	entry.Count += s.Entries[entry.Name].Count
	s.Entries[entry.Name] = entry
	return nil
}

func (s *Stock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodPost {
		var entry Entry
		if json.NewDecoder(r.Body).Decode(&entry) != nil || s.Add(entry) != nil {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
	}
	json.NewEncoder(w).Encode(s.Entries)
}
