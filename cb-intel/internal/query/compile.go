package query

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"code-browser/cb-intel/internal/tree"
)

var token = regexp.MustCompile(`;.*|"(?:[^"\\]|\\.)*"|[()\[\]]|[^\s()\[\]";]+`)

// Compile reads a list of patterns.
func Compile(source string, v *tree.Vocabulary) (*Query, error) {
	c := compiler{vocabulary: v, tokens: token.FindAllString(source, -1)}
	c.tokens = slices.DeleteFunc(c.tokens, func(t string) bool { return t[0] == ';' })
	q := &Query{byKind: make([][]*pattern, len(v.Kinds))}
	for len(c.tokens) > 0 {
		first := len(c.names)
		c.tests = nil
		root := c.step()
		if root.any {
			c.fail("a pattern starts with a wildcard")
		}
		q.add(root, nil, pattern{tests: c.tests, names: c.names[first:]})
	}
	q.Names = c.names
	return q, c.err
}

// add files a pattern under each kind that it can start at. Alternatives become patterns of their own.
func (q *Query) add(root *step, captures []int, p pattern) {
	root.captures, p.root = slices.Concat(captures, root.captures), root
	for _, choice := range root.choices {
		q.add(choice, root.captures, p)
	}
	for _, kind := range root.kinds {
		q.byKind[kind] = append(q.byKind[kind], &p)
	}
}

type compiler struct {
	vocabulary *tree.Vocabulary
	tokens     []string
	names      []string // of the captures so far, once for each time that they are written
	tests      []test   // of the pattern being read
	err        error
}

func (c *compiler) fail(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf("bad query: %s, before %q", fmt.Sprintf(format, args...), c.tokens[:min(len(c.tokens), 8)])
	}
	c.tokens = nil
}

// peek returns a closing bracket at the end of the input, which ends every loop.
func (c *compiler) peek(ahead int) string {
	if ahead < len(c.tokens) {
		return c.tokens[ahead]
	}
	return ")"
}

func (c *compiler) take() string {
	next := c.peek(0)
	if len(c.tokens) == 0 {
		c.fail("a pattern is not closed")
	} else {
		c.tokens = c.tokens[1:]
	}
	return next
}

func (c *compiler) step() *step {
	s := new(step)
	switch first := c.take(); {
	case first == "_":
		s.any = true
	case first[0] == '"':
		s.kinds = c.kinds(c.unquote(first), false)
	case first == "[":
		for c.peek(0) != "]" && c.err == nil {
			s.choices = append(s.choices, c.step())
		}
		c.take()
	case first == "(" && strings.ContainsAny(c.peek(0)[:1], `(["`):
		s = c.step()
		c.body(nil)
	case first == "(":
		if kind := c.take(); kind == "_" {
			s.any, s.named = true, true
		} else {
			s.kinds = c.kinds(kind, true)
		}
		c.body(s)
	default:
		c.fail("%s starts no pattern", first)
	}
	for c.peek(0)[0] == '@' {
		s.captures = append(s.captures, len(c.names))
		c.names = append(c.names, c.take()[1:])
	}
	return s
}

// body reads up to a closing bracket. With no parent, it takes predicates alone.
func (c *compiler) body(parent *step) {
	anchored := false
	for c.peek(0) != ")" {
		switch next := c.peek(0); {
		case next == "(" && c.peek(1)[0] == '#':
			c.predicate()
		case parent == nil:
			c.fail("a group holds one pattern")
		case next == ".":
			c.take()
			anchored = true
		case next[0] == '!':
			parent.without = append(parent.without, c.field(c.take()[1:]))
		default:
			var field uint16
			if name, ok := strings.CutSuffix(next, ":"); ok {
				field = c.field(name)
				c.take()
			}
			child := c.step()
			child.field, child.anchored, anchored = field, anchored, false
			parent.children = append(parent.children, child)
		}
	}
	if c.take(); anchored {
		parent.closed = true
	}
}

func (c *compiler) predicate() {
	c.take()
	name, capture := c.take(), strings.TrimPrefix(c.take(), "@")
	var words []string
	for c.peek(0) != ")" {
		words = append(words, c.unquote(c.take()))
	}
	c.take()
	t := test{capture: capture}
	switch name {
	case "#any-of?":
		t.holds = func(text string) bool { return slices.Contains(words, text) }
	case "#contains?":
		t.holds = func(text string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
		}
	case "#match?":
		expression, err := regexp.Compile(strings.Join(words, ""))
		if err != nil {
			c.fail("%v", err)
		}
		t.holds = expression.MatchString
	default:
		c.fail("there is no predicate %s", name)
	}
	c.tests = append(c.tests, t)
}

func (c *compiler) unquote(quoted string) string {
	text, err := strconv.Unquote(quoted)
	if err != nil {
		c.fail("%s is no string", quoted)
	}
	return text
}

func (c *compiler) kinds(name string, named bool) (kinds []uint16) {
	for i, kind := range c.vocabulary.Kinds {
		if kind.Named == named && kind.Name == name {
			kinds = append(kinds, uint16(i))
		}
	}
	if kinds == nil {
		c.fail("there is no node %s", name)
	}
	return kinds
}

func (c *compiler) field(name string) uint16 {
	i := slices.Index(c.vocabulary.Fields, name)
	if i < 0 {
		c.fail("there is no field %s", name)
	}
	return uint16(i)
}
