package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"testing"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

func TestAWatcherGetsItsClientsPastAndThenTheNew(t *testing.T) {
	j := New(io.Discard, nil)
	for id := range uint64(kept + 4) {
		j.Record(api.EgressEvent{Kind: api.EgressConnect, ID: id, Client: map[bool]string{true: "box"}[id == 1 || id == 5 || id == kept+1]})
	}
	var got []uint64
	err := j.Watch(t.Context(), "box", func(e api.EgressEvent) error {
		if got = append(got, e.ID); len(got) == 3 {
			return io.EOF
		}
		j.Record(api.EgressEvent{Kind: api.EgressConnect, ID: 998})
		j.Record(api.EgressEvent{Kind: api.EgressConnect, ID: 999, Client: "box"})
		return nil
	})
	if !errors.Is(err, io.EOF) || !slices.Equal(got, []uint64{5, kept + 1, 999}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestASlowWatcherIsToldAndHoldsNothingUp(t *testing.T) {
	j := New(io.Discard, nil)
	j.Record(api.EgressEvent{Kind: api.EgressConnect, ID: 1})
	err := j.Watch(t.Context(), "", func(e api.EgressEvent) error {
		for range e.ID * (maxBehind + 1) {
			j.Record(api.EgressEvent{Kind: api.EgressConnect})
		}
		return nil
	})
	if wire.CodeOf(err) != wire.Limit {
		t.Errorf("got %v", err)
	}
}

func TestEveryEventIsLoggedOnceInOrder(t *testing.T) {
	var log bytes.Buffer
	j := New(&log, nil)
	const events = 3*kept + 1
	for id := range uint64(events) {
		j.Record(api.EgressEvent{ID: id})
	}
	if err := j.Flush(); err != nil {
		t.Fatal(err)
	}
	lines := json.NewDecoder(&log)
	for id := range uint64(events) {
		var event api.EgressEvent
		if err := lines.Decode(&event); err != nil || event.ID != id || lines.More() != (id < events-1) {
			t.Fatalf("line %d: %+v, %v", id, event, err)
		}
	}
}
