package mermaid

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

var (
	message     = pattern(`^([^:<>]+?)\s*(<<)?(--?)(>>|>|x|\))\s*([+-]?)\s*([^:<>]+?)\s*:(.*)$`)
	participant = pattern(`^([^@]+?)(?:\s+as\s+(.+))?$`)
	sideNote    = pattern(`(?i)^(left of|right of|over)\s+([^:,]+?)(?:\s*,\s*([^:,]+?))?\s*:(.*)$`)
)

type eventKind int

const (
	sends eventKind = iota
	notes
	opens   // a loop or the like
	divides // else
	closes
	activates
	deactivates
)

// An event is one statement of a sequence diagram.
type event struct {
	kind     eventKind
	from, to int // participants
	text     string
	// For a message, its line and the heads at each end. For a note, where it is.
	stroke stroke
	heads  [2]string
	side   string
}

// A script is a sequence diagram.
type script struct {
	title  string
	ids    []string
	names  []string
	actors map[int]bool
	events []event

	blocks       []string // the open ones
	depth        int      // the most that ever were
	number, step int      // of the next message, if they are numbered
}

func sequence(lines []string) (forms []form, err error) {
	s := &script{actors: map[int]bool{}}
	for _, line := range lines {
		if !s.statement(strings.TrimSuffix(line, ";")) {
			return nil, unsupported(line)
		}
		if len(s.ids) > maxNodes || len(s.events) > 2*maxEdges || s.depth > maxDepth {
			return nil, fmt.Errorf("a drawing has at most %d participants, %d steps and %d levels", maxNodes, 2*maxEdges, maxDepth)
		}
	}
	if len(s.blocks) > 0 || len(s.ids) == 0 {
		return nil, errors.New("the diagram is not complete")
	}
	for _, width := range slices.Insert(wraps[:], 0, 2*wraps[0]) {
		forms = append(forms, func() (*grid, error) { return s.draw(width) })
	}
	return forms, nil
}

func (s *script) participant(id string) int {
	if !slices.Contains(s.ids, id) {
		s.ids, s.names = append(s.ids, id), append(s.names, label(id))
	}
	return slices.Index(s.ids, id)
}

func (s *script) statement(line string) bool {
	word, rest := keyword(line)
	switch word = strings.ToLower(word); word {
	case "participant", "actor":
		m := participant().FindStringSubmatch(rest)
		if m == nil {
			return false
		}
		i := s.participant(m[1])
		if s.actors[i] = word == "actor"; m[2] != "" {
			s.names[i] = label(m[2])
		}
	case "title", "title:":
		s.title = label(rest)
	case "acctitle:", "accdescr:":
	case "autonumber":
		s.number, s.step = 1, 1
		_, _ = fmt.Sscan(rest, &s.number, &s.step) // both are optional
		return strings.Trim(rest, "0123456789 ") == ""
	case "activate":
		s.events = append(s.events, event{kind: activates, from: s.participant(rest)})
	case "deactivate":
		s.events = append(s.events, event{kind: deactivates, from: s.participant(rest)})
	case "note":
		return s.note(rest)
	case "loop", "alt", "opt", "par", "critical", "break", "rect":
		if word == "rect" { // a tint, whose colour is all that it says
			word, rest = "", ""
		}
		s.blocks, s.depth = append(s.blocks, word), max(s.depth, len(s.blocks)+1)
		s.events = append(s.events, event{kind: opens, text: strings.TrimSpace(word + " " + label(rest))})
	case "else", "and", "option":
		s.events = append(s.events, event{kind: divides, text: strings.TrimSpace(word + " " + label(rest))})
		return len(s.blocks) > 0
	case "end":
		if len(s.blocks) == 0 {
			return false
		}
		s.blocks, s.events = s.blocks[:len(s.blocks)-1], append(s.events, event{kind: closes})
	case "box", "create", "destroy", "link", "links":
		return false
	default:
		return s.message(line)
	}
	return true
}

func (s *script) note(rest string) bool {
	m := sideNote().FindStringSubmatch(rest)
	if m == nil {
		return false
	}
	e := event{kind: notes, side: strings.ToLower(m[1]), from: s.participant(m[2]), text: label(m[4])}
	if e.to = e.from; m[3] != "" {
		e.to = s.participant(m[3])
	}
	e.from, e.to = min(e.from, e.to), max(e.from, e.to)
	s.events = append(s.events, e)
	return true
}

func (s *script) message(line string) bool {
	m := message().FindStringSubmatch(line)
	// A semicolon may start another message, and a name with an arrow in it is one that was misread.
	if m == nil || strings.Contains(m[1]+" "+m[6], "--") || strings.Contains(m[1]+m[6], "()") ||
		strings.Contains(m[7], ";") && strings.Contains(m[7], "->") {
		return false
	}
	e := event{from: s.participant(m[1]), to: s.participant(m[6]), text: label(m[7]), heads: [2]string{strings.ReplaceAll(m[2], "<", ">"), m[4]}}
	if m[3] == "--" {
		e.stroke = dotted
	}
	if s.step > 0 {
		e.text, s.number = strconv.Itoa(s.number)+". "+e.text, s.number+s.step
	}
	switch s.events = append(s.events, e); m[5] {
	case "+":
		s.events = append(s.events, event{kind: activates, from: e.to})
	case "-":
		s.events = append(s.events, event{kind: deactivates, from: e.from})
	}
	return true
}
