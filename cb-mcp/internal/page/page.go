// Package page cuts a list into pages that a model can take.
package page

import (
	"cmp"
	"encoding/json"
	"errors"
)

const (
	// Budget bounds a page's items together, in bytes of JSON. Common agents refuse results of 25,000 tokens.
	Budget = 40_000
	// DefaultLimit is how many items a page has unless the request says otherwise.
	DefaultLimit = 200
)

// ErrFull tells whatever makes the items that no more are needed.
var ErrFull = errors.New("the page is full")

// A Request names a page.
type Request struct {
	Offset int `json:"offset,omitempty" jsonschema:"How many items to skip: next_offset of the page before"`
	Limit  int `json:"limit,omitempty" jsonschema:"The most items to return"`
}

// Info says what a page leaves out.
type Info struct {
	Truncated  bool `json:"truncated" jsonschema:"Whether there is more: call again with next_offset as offset"`
	NextOffset int  `json:"next_offset,omitempty"`
	Total      int  `json:"total,omitempty" jsonschema:"How many items there are in all, if that is known"`
}

// A Page collects the items that a request asks for. One that is over the budget by itself gets a page of its own.
type Page[T any] struct {
	// Items is never nil.
	Items []T

	request    Request
	seen, size int
	full       bool
}

// New returns an empty page.
func New[T any](r Request) *Page[T] {
	r.Limit = cmp.Or(r.Limit, DefaultLimit)
	return &Page[T]{Items: []T{}, request: r}
}

// Add offers the list's next item. It returns ErrFull for one that belongs to a later page.
func (p *Page[T]) Add(item T) error {
	if p.seen++; p.seen <= p.request.Offset {
		return nil
	}
	if !p.full {
		encoded, err := json.Marshal(item)
		if err != nil {
			return err
		}
		p.size += len(encoded) + 1
		p.full = len(p.Items) == p.request.Limit || p.size > Budget && len(p.Items) > 0
	}
	if p.full {
		return ErrFull
	}
	p.Items = append(p.Items, item)
	return nil
}

// Count is Add for a list that is read to its end all the same, to learn its length.
func (p *Page[T]) Count(item T) error {
	if err := p.Add(item); !errors.Is(err, ErrFull) {
		return err
	}
	return nil
}

// End takes the error with which the list ended. After ErrFull, which it drops, the total is not known.
func (p *Page[T]) End(err error) (Info, error) {
	info := Info{Truncated: p.full, Total: p.seen}
	if p.full {
		info.NextOffset = p.request.Offset + len(p.Items)
	}
	if errors.Is(err, ErrFull) {
		info.Total, err = 0, nil
	}
	return info, err
}

// Of returns a page of a list that is at hand.
func Of[T any](items []T, r Request) ([]T, Info, error) {
	p := New[T](r)
	var err error
	for i := 0; i < len(items) && err == nil; i++ {
		err = p.Count(items[i])
	}
	info, err := p.End(err)
	return p.Items, info, err
}
