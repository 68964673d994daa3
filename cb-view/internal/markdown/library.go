package markdown

import (
	"errors"
	"maps"
	"strings"

	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/picture"
	"code-browser/lib/api"
	"code-browser/lib/markup"
	"code-browser/lib/pixels"
	"code-browser/lib/text"
)

// maxHeld is about how many bytes a library keeps from one file to the next.
const maxHeld = 48 << 20

// A Supplier starts the slow work that a library needs, and calls done on the window's loop.
type Supplier interface {
	Parse(params api.MarkdownParams, done func(*markup.Document, error))
	Decode(params api.PictureParams, done func(*pixels.Picture, error))
}

// A Library holds parsed texts and decoded pictures, and sends for those that it is asked for and lacks. It belongs to
// the window's loop. A nil one has nothing and sends for nothing.
type Library struct {
	// Subject says where files and images are.
	Subject api.Subject
	// Screen says how pictures are shown. SetScreen changes it.
	Screen picture.Screen

	supplier  Supplier
	sandbox   api.PictureSandbox
	documents map[api.MarkdownParams]*held[markup.Document]
	pictures  map[api.PictureParams]*held[pixels.Picture]
	size      int
	version   int
}

// A held value has neither field set while it is on its way.
type held[T any] struct {
	value *T
	err   error
	// stale says that the answer, here or on its way, may be out of date.
	stale, busy bool
}

func (h *held[T]) arrived() bool { return h.value != nil || h.err != nil }

// NewLibrary returns an empty library.
func NewLibrary(supplier Supplier) *Library {
	return &Library{
		supplier:  supplier,
		documents: map[api.MarkdownParams]*held[markup.Document]{}, pictures: map[api.PictureParams]*held[pixels.Picture]{},
	}
}

// Version changes whenever something arrives, and so whatever was laid out before may now look better.
func (l *Library) Version() int {
	if l == nil {
		return 0
	}
	return l.version
}

// SetScreen says what the terminal can show.
func (l *Library) SetScreen(screen picture.Screen) {
	if screen != l.Screen {
		l.Screen = screen
		l.version++
	}
}

// SetSandbox says which sandbox is running, if any.
func (l *Library) SetSandbox(running api.PictureSandbox) {
	if running != l.sandbox {
		l.sandbox = running
		l.Retry()
	}
}

// Retry has the pictures that did not come sent for again, when they are next asked for. Until those answers arrive, the
// old ones stand.
func (l *Library) Retry() {
	for _, h := range l.pictures {
		if h.value == nil {
			h.stale = true
			l.version++
		}
	}
}

// Tidy forgets failures, so that they are tried again, and everything if there is too much.
func (l *Library) Tidy() {
	all := l.size > maxHeld
	if all {
		l.size = 0
	}
	maps.DeleteFunc(l.documents, func(_ api.MarkdownParams, h *held[markup.Document]) bool { return h.err != nil || all && h.arrived() })
	maps.DeleteFunc(l.pictures, func(_ api.PictureParams, h *held[pixels.Picture]) bool { return h.err != nil || all && h.arrived() })
}

func lookUp[K comparable, T any](l *Library, shelf map[K]*held[T], key K, send func(K, func(*T, error)), weigh func(*T) int) *held[T] {
	h := shelf[key]
	if h == nil {
		h = &held[T]{stale: true}
		shelf[key] = h
	}
	if h.stale && !h.busy && h.value == nil {
		h.stale, h.busy = false, true
		send(key, func(value *T, err error) {
			if h.busy, h.err = false, err; err == nil {
				h.value, l.size = value, l.size+weigh(value)
			}
			l.version++
		})
	}
	return h
}

func (l *Library) document(params api.MarkdownParams) *held[markup.Document] {
	const perBlock = 400
	return lookUp(l, l.documents, params, l.supplier.Parse, func(d *markup.Document) int { return perBlock * (len(d.Blocks) + 1) })
}

// Picture returns neither a picture nor an error while it is on its way.
func (l *Library) Picture(params api.PictureParams) (*pixels.Picture, error) {
	params.Side = l.Screen.Side()
	send := func(params api.PictureParams, done func(*pixels.Picture, error)) {
		params.PictureSandbox = l.sandbox
		l.supplier.Decode(params, done)
	}
	h := lookUp(l, l.pictures, params, send, func(p *pixels.Picture) int { return len(p.Pix) })
	if h.busy && l.sandbox.Sandbox != "" && errors.Is(h.err, Obstacle{NeedsSandbox: true}) {
		return nil, nil
	}
	return h.value, h.err
}

// Render returns a comment or a description as rows of at most width cells, with the pictures that have arrived. Until
// it has been parsed, and if it cannot be, they are its source. Settled says that they will not change.
func (g *Gallery) Render(body string, width int) (rows []Row, settled bool) {
	body = strings.TrimRight(body, " \t\r\n")
	parsed, settled := &markup.Document{}, true
	if g.library != nil && body != "" {
		h := g.library.document(api.MarkdownParams{Body: body, Colours: strings.Contains(body, "```")})
		if settled = h.arrived(); h.value != nil {
			parsed = h.value
		}
	}
	source := text.Split(body)
	s := newSetter([2]*markup.Document{parsed, parsed}, [2]text.Lines{source, source}, width)
	if s.revealAll = true; len(parsed.Blocks) == 0 {
		s.plain(body, Run{}, width)
		return s.rows, settled
	}
	var entries []entry
	for _, b := range complete(parsed.Blocks, source, func(_ int, blank bool) bool { return !blank }) {
		entries = append(entries, entry{blocks: [2]*markup.Block{b, b}})
	}
	s.cannotPan, s.illustrate = true, g.illustrate
	asked := g.asked
	sides, _ := s.lay(entries)
	return sides[doc.Head], settled && g.asked == asked
}

// Parsed returns a file's sides, or else nothing while they are on their way. Colours come later, if there is code.
func (l *Library) Parsed(file *doc.Doc) (parsed [2]*markup.Document, err error) {
	ready := true
	for side := range parsed {
		params := api.MarkdownParams{BlobParams: api.BlobParams{Repo: l.Subject.Repo.Location, Blob: file.Blob(doc.Side(side))}}
		if file.Len(doc.Side(side)) == 0 {
			parsed[side] = &markup.Document{}
			continue
		}
		h := l.document(params)
		if h.err != nil {
			return [2]*markup.Document{}, h.err
		}
		if parsed[side], ready = h.value, ready && h.value != nil; h.value != nil && hasCode(h.value) {
			if params.Colours = true; l.document(params).value != nil {
				parsed[side] = l.document(params).value
			}
		}
	}
	if !ready {
		return [2]*markup.Document{}, nil
	}
	return parsed, nil
}

func hasCode(d *markup.Document) bool {
	for i := range d.Blocks {
		if d.Blocks[i].Kind == markup.Fence && d.Blocks[i].Text.Text != "" {
			return true
		}
	}
	return false
}

// Page lays a file out with the pictures that have arrived, and sends for the others.
func (l *Library) Page(file *doc.Doc, parsed [2]*markup.Document, width int) *Page {
	s, gallery := newSetter(parsed, sourcesOf(file), width), &Gallery{library: l, file: file}
	s.illustrate = gallery.illustrate
	page := newPage(file, s)
	page.Wants = gallery.Wants
	return page
}
