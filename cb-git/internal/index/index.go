// Package index reads git's index. Git itself cannot be trusted to: to read a split or a sparse one, it writes to the
// repository.
package index

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// An Entry is a path that git tracks.
type Entry struct {
	// Path ends in a slash for a directory that a sparse index keeps as one entry.
	Path  string
	Mode  uint32
	RawID string
	Stat  Stat
	// Unsettled is set if RawID is not the file's content, as in a conflict or after git add --intent-to-add.
	Unsettled bool
	// Sparse is set if the file is meant to be absent from the working tree.
	Sparse bool
}

// A Stat is what git remembers of a file, to tell without reading it that it has not changed. Each number is cut to 32 bits.
type Stat struct {
	Changed, Modified Time
	Inode, Size       uint32
}

// A Time is seconds and nanoseconds since 1970.
type Time struct{ Sec, Nsec uint32 }

// Before reports whether t is earlier than u.
func (t Time) Before(u Time) bool { return t.Sec < u.Sec || t.Sec == u.Sec && t.Nsec < u.Nsec }

const (
	statSize = 40

	flagExtended = 0x4000
	flagStage    = 0x3000
	flagSparse   = 0x4000 // among the extended flags, as the next is
	flagIntent   = 0x2000

	// maxPathBytes bounds the paths in all, which version 4 can make far larger than the file.
	maxPathBytes = 1 << 30
)

var errCutShort = errors.New("is cut short")

// Parse returns an index's entries in order of path, with each path once. Shared returns the content of the shared
// index with an id. An error completes a sentence that starts with the file's name.
func Parse(content string, idSize int, shared func(rawID string) (string, error)) ([]Entry, error) {
	entries, link, err := parse(content, idSize)
	if err == nil && link != "" {
		entries, err = join(entries, link, idSize, shared)
	}
	if err != nil {
		return nil, err
	}
	byPath := func(a, b Entry) int { return strings.Compare(a.Path, b.Path) }
	if !slices.IsSortedFunc(entries, byPath) {
		slices.SortStableFunc(entries, byPath)
	}
	return slices.CompactFunc(entries, func(a, b Entry) bool { return a.Path == b.Path }), nil
}

// A cursor reads big-endian numbers. Past the end it reads zeros, and notes that.
type cursor struct {
	rest  string
	short bool
}

func (c *cursor) take(n int) string {
	if n < 0 || n > len(c.rest) {
		c.rest, c.short = "", true
		return ""
	}
	taken := c.rest[:n]
	c.rest = c.rest[n:]
	return taken
}

func (c *cursor) number(size int) uint64 {
	var b [8]byte
	copy(b[8-size:], c.take(size))
	return binary.BigEndian.Uint64(b[:])
}

func (c *cursor) word() uint32 { return uint32(c.number(4)) }

// varint reads git's own encoding, in which every byte but the last also adds one.
func (c *cursor) varint() (n int) {
	for range 5 {
		b := int(c.number(1))
		if n |= b & 0x7f; b < 0x80 {
			return n
		}
		n = (n + 1) << 7
	}
	c.short = true
	return 0
}

// parse returns the entries as they stand, and the extension that links them to a shared index.
func parse(content string, idSize int) (entries []Entry, link string, err error) {
	c := cursor{rest: content}
	signature, version, count := c.take(4), c.word(), int(c.word())
	if signature != "DIRC" || version < 2 || version > 4 {
		return nil, "", errors.New("is in no format that cb knows")
	}
	entries = make([]Entry, 0, min(count, len(content)/statSize))
	for previous, size := "", 0; len(entries) < count; {
		e := c.entry(version, idSize, previous)
		if size += len(e.Path); c.short || size > maxPathBytes {
			return nil, "", errCutShort
		}
		entries, previous = append(entries, e), e.Path
	}
	for len(c.rest) > idSize {
		// A reader may pass over an extension whose name starts with a capital.
		switch name, data := c.take(4), c.take(int(c.word())); {
		case c.short:
			return nil, "", errCutShort
		case name == "link":
			link = data
		case name != "sdir" && (name[0] < 'A' || name[0] > 'Z'):
			return nil, "", fmt.Errorf("has the extension %q, which cb cannot read", name)
		}
	}
	if len(c.rest) < idSize {
		return nil, "", errCutShort
	}
	return entries, link, nil
}

func (c *cursor) entry(version uint32, idSize int, previous string) (e Entry) {
	start := len(c.rest)
	e.Stat.Changed, e.Stat.Modified = Time{c.word(), c.word()}, Time{c.word(), c.word()}
	c.take(4) // the device
	e.Stat.Inode, e.Mode = c.word(), c.word()
	c.take(8) // the owner and the group
	e.Stat.Size, e.RawID = c.word(), c.take(idSize)
	flags, extended := c.number(2), uint64(0)
	if flags&flagExtended != 0 {
		extended = c.number(2)
	}
	e.Unsettled, e.Sparse = flags&flagStage != 0 || extended&flagIntent != 0, extended&flagSparse != 0
	if version < 4 {
		e.Path = c.take(strings.IndexByte(c.rest, 0))
		c.take(8 - (start-len(c.rest))%8)
		return e
	}
	kept := len(previous) - c.varint()
	c.short = c.short || kept < 0
	e.Path = previous[:max(kept, 0)] + c.take(strings.IndexByte(c.rest, 0))
	c.take(1)
	return e
}

// join applies a split index to the one that it shares: the first entries replace some of those, and the rest are new.
func join(entries []Entry, link string, idSize int, shared func(string) (string, error)) ([]Entry, error) {
	c := cursor{rest: link}
	id := c.take(idSize)
	if strings.Trim(id, "\x00") == "" {
		return entries, nil
	}
	content, err := shared(id)
	if err != nil {
		return nil, fmt.Errorf("needs a shared index: %w", err)
	}
	base, _, err := parse(content, idSize)
	if err != nil || c.rest == "" {
		return append(base, entries...), err
	}
	deleted, replaced := c.bitmap(len(base)), c.bitmap(len(base))
	var joined []Entry
	for i, e := range base {
		if replaced[i] {
			if len(entries) == 0 {
				return nil, errCutShort
			}
			entries[0].Path = cmp.Or(entries[0].Path, e.Path)
			e, entries = entries[0], entries[1:]
		}
		if !deleted[i] {
			joined = append(joined, e)
		}
	}
	if c.short {
		return nil, errCutShort
	}
	return append(joined, entries...), nil
}

// bitmap reads the first size bits of an EWAH bitmap. Each marker word counts the words that repeat one bit, and those
// that follow it as they are.
func (c *cursor) bitmap(size int) []bool {
	bits := make([]bool, 0, size)
	c.take(4) // how many bits it has
	words := cursor{rest: c.take(8 * int(c.word()))}
	c.take(4) // where its last marker is
	for words.rest != "" && len(bits) < size {
		marker := words.number(8)
		for n := 64 * (marker >> 1 & (1<<32 - 1)); n > 0 && len(bits) < size; n-- {
			bits = append(bits, marker&1 == 1)
		}
		for n := marker >> 33; n > 0 && words.rest != ""; n-- {
			for word, i := words.number(8), 0; i < 64; i++ {
				bits = append(bits, word>>i&1 == 1)
			}
		}
	}
	return append(bits, make([]bool, max(size-len(bits), 0))...)
}
