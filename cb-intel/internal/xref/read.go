package xref

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/scip-code/scip/bindings/go/scip"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

// Limits bound what one index may hold.
type Limits struct {
	Bytes, DocumentBytes            int64
	Documents, Occurrences, Symbols int
}

// UsualLimits leave room for a project of some ten million lines.
var UsualLimits = Limits{Bytes: 2 << 30, DocumentBytes: 128 << 20, Documents: 200_000, Occurrences: 20_000_000, Symbols: 5_000_000}

const (
	// maxMessage bounds one occurrence or one symbol's information, which can take a hundred times its size to decode.
	// A larger one is passed over.
	maxMessage = 1 << 20
	// maxName and maxDocumentation bound what is kept of one symbol, and maxText of all of them.
	maxName, maxDocumentation, maxText = 4 << 10, 8 << 10, 512 << 20
	// maxImplements bounds the methods that one is known to implement.
	maxImplements = 16
)

// The numbers of fields in scip.proto.
const (
	indexDocuments, indexExternalSymbols protowire.Number = 2, 3

	documentPath, documentOccurrences, documentSymbols, documentEncoding protowire.Number = 1, 2, 3, 6
)

// A Builder joins what an indexer wrote for each of a project's folders. Everything that it reads is untrusted.
type Builder struct {
	Limits Limits
	// Unit is what the indexer counts when it does not say.
	Unit Unit
	// Admit reports whether a path is a file of the commit. Other documents are dropped.
	Admit func(path string) bool

	bytes                        int64
	documents, occurrences, text int
	docs                         map[string]document
	ids                          map[Symbol]uint32
	symbols                      []symbol
}

type document struct {
	unit        Unit
	occurrences []occurrence
}

type occurrence struct{ line, start, end, symbol uint32 }

type symbol struct {
	name          Symbol
	documentation string
	implements    []uint32
}

// ErrTruncated means that an index ends in the middle of a record.
var ErrTruncated = errors.New("the index is cut short")

func over(limit int64, what string) error {
	return fmt.Errorf("the index is over the limit of %d %s", limit, what)
}

// Read adds one SCIP index, whose paths are relative to a folder of the repository. The bindings' own stream reader
// trusts every length that it is given, so the framing is done here.
func (b *Builder) Read(r io.Reader, dir string) error {
	if b.docs == nil {
		b.docs, b.ids = map[string]document{}, map[Symbol]uint32{}
	}
	in := bufio.NewReaderSize(r, 64<<10)
	for record := new(bytes.Buffer); ; record.Reset() {
		tag, err := binary.ReadUvarint(in)
		if err == io.EOF { //nolint:errorlint // only a bare EOF is between records
			return nil
		}
		number, kind := protowire.DecodeTag(tag)
		if err == nil && kind != protowire.BytesType {
			return errors.New("the indexer's output is not SCIP")
		} else if err == nil {
			err = b.readRecord(in, record)
		}
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return ErrTruncated
		case err != nil:
		case number == indexDocuments:
			err = b.addDocument(record.Bytes(), dir)
		case number == indexExternalSymbols:
			err = b.addInformation(record.Bytes(), 0)
		}
		if err != nil {
			return err
		}
	}
}

func (b *Builder) readRecord(in *bufio.Reader, record *bytes.Buffer) error {
	size, err := binary.ReadUvarint(in)
	if err != nil {
		return err
	}
	if size > uint64(b.Limits.DocumentBytes) {
		return over(b.Limits.DocumentBytes, "bytes for one file")
	}
	const framing = 2 // at the least
	if b.bytes += framing + int64(size); b.bytes > b.Limits.Bytes {
		return over(b.Limits.Bytes, "bytes")
	}
	_, err = io.CopyN(record, in, int64(size))
	return err
}

// eachField passes on a message's fields. The value is a varint's own bytes, or what follows a length.
func eachField(message []byte, each func(number protowire.Number, value []byte) error) error {
	for len(message) > 0 {
		number, kind, tagSize := protowire.ConsumeTag(message)
		size := tagSize
		if size >= 0 {
			size = protowire.ConsumeFieldValue(number, kind, message[tagSize:])
		}
		if size < 0 {
			return fmt.Errorf("the index is damaged: %w", protowire.ParseError(size))
		}
		value := message[tagSize : tagSize+size]
		if message = message[tagSize+size:]; kind == protowire.BytesType {
			value, _ = protowire.ConsumeBytes(value)
		}
		if err := each(number, value); err != nil {
			return err
		}
	}
	return nil
}

func (b *Builder) addDocument(record []byte, dir string) error {
	if b.documents++; b.documents > b.Limits.Documents {
		return over(int64(b.Limits.Documents), "files")
	}
	name, doc := "", document{unit: b.Unit}
	err := eachField(record, func(number protowire.Number, value []byte) error {
		if number == documentPath && !bytes.HasPrefix(value, []byte("/")) {
			name = path.Join(dir, string(value))
		} else if unit, _ := protowire.ConsumeVarint(value); number == documentEncoding && unit >= uint64(UTF8) && unit <= uint64(UTF32) {
			doc.unit = Unit(unit)
		}
		return nil
	})
	if _, seen := b.docs[name]; err != nil || seen || !fs.ValidPath(name) || !b.Admit(name) {
		return err
	}
	var decoded scip.Occurrence
	err = eachField(record, func(number protowire.Number, value []byte) error {
		switch number {
		case documentOccurrences:
			return b.addOccurrence(&doc, value, &decoded)
		case documentSymbols:
			return b.addInformation(value, b.documents)
		}
		return nil
	})
	b.docs[name] = doc
	return err
}

// decode leaves a message empty if it is too large.
func decode(value []byte, into proto.Message) error {
	if len(value) > maxMessage {
		value = nil
	}
	if err := (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(value, into); err != nil {
		return fmt.Errorf("the index is damaged: %w", err)
	}
	return nil
}

func (b *Builder) addOccurrence(doc *document, value []byte, decoded *scip.Occurrence) error {
	if b.occurrences++; b.occurrences > b.Limits.Occurrences {
		return over(int64(b.Limits.Occurrences), "occurrences")
	}
	if err := decode(value, decoded); err != nil {
		return err
	}
	at, ok := decoded.SourceRange()
	if valid := ok && at.Validate() == nil; !valid || decoded.Symbol == "" {
		return nil
	}
	if !at.IsSingleLine() { // as a whole module is, which should hide no name
		at.End.Character = at.Start.Character
	}
	id, err := b.intern(decoded.Symbol, b.documents)
	if scip.SymbolRole_Definition.Matches(decoded) {
		id |= defines
	}
	doc.occurrences = append(doc.occurrences, occurrence{uint32(at.Start.Line) + 1, uint32(at.Start.Character), uint32(at.End.Character), id})
	return err
}

func (b *Builder) addInformation(value []byte, document int) error {
	var info scip.SymbolInformation
	if err := decode(value, &info); err != nil || info.Symbol == "" {
		return err
	}
	id, err := b.intern(info.Symbol, document)
	if err != nil {
		return err
	}
	if b.symbols[id].documentation == "" {
		parts := info.Documentation
		if signature := info.SignatureDocumentation.GetText(); signature != "" && !strings.Contains(strings.Join(parts, ""), signature) {
			parts = slices.Insert(parts, 0, "```\n"+signature+"\n```")
		}
		b.symbols[id].documentation = b.keep(strings.Join(parts, "\n\n"), maxDocumentation)
	}
	for _, related := range info.Relationships {
		if related.IsImplementation && !strings.HasSuffix(info.Symbol, "#") && len(b.symbols[id].implements) < maxImplements {
			other, err := b.intern(related.Symbol, document)
			if err != nil {
				return err
			}
			b.symbols[id].implements = append(b.symbols[id].implements, other)
		}
	}
	return nil
}

// keep returns the start of a text, and counts it.
func (b *Builder) keep(text string, most int) string {
	if len(text) > most {
		text = strings.ToValidUTF8(strings.Clone(text[:most]), "")
	}
	b.text += len(text)
	return text
}

func (b *Builder) intern(written string, document int) (uint32, error) {
	name := symbolOf(written[:min(len(written), maxName)], document)
	id, ok := b.ids[name]
	switch {
	case b.text > maxText:
		return 0, over(maxText, "bytes of names and comments")
	case ok:
	case len(b.symbols) == b.Limits.Symbols:
		return 0, over(int64(b.Limits.Symbols), "symbols")
	default:
		id, b.text = uint32(len(b.symbols)), b.text+len(name)
		b.ids[name], b.symbols = id, append(b.symbols, symbol{name: name})
	}
	return id, nil
}

// symbolOf drops the fourth field, which is the version, and ties a local symbol to its document.
func symbolOf(written string, document int) Symbol {
	if scip.IsLocalSymbol(written) {
		return Symbol(fmt.Sprint(written, "@", document))
	}
	spaces, version := 0, 0
	for i := 0; i < len(written); i++ {
		switch {
		case written[i] != ' ':
		case strings.HasPrefix(written[i:], "  "): // an escaped space
			i++
		case spaces == 3:
			return Symbol(written[:version] + written[i:])
		default:
			spaces, version = spaces+1, i
		}
	}
	return Symbol(strings.Clone(written))
}

// Index returns what has been read. It must not be called after Read has failed.
func (b *Builder) Index() *Index {
	x := &Index{first: []uint32{0}, posted: make([]uint32, len(b.symbols)+1)}
	renumbered := b.sortSymbols(x)
	paths := make([]string, 0, len(b.docs))
	for name := range b.docs {
		paths = append(paths, name)
	}
	slices.Sort(paths)
	x.paths = newTexts(len(paths), func(i int) string { return paths[i] })
	for _, name := range paths {
		doc := b.docs[name]
		slices.SortFunc(doc.occurrences, func(a, b occurrence) int {
			return cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(a.start, b.start), cmp.Compare(a.symbol, b.symbol))
		})
		for _, o := range slices.Compact(doc.occurrences) {
			id := renumbered[o.symbol&^defines]
			x.line, x.start, x.end = append(x.line, o.line), append(x.start, o.start), append(x.end, o.end)
			x.symbol = append(x.symbol, id|o.symbol&defines)
			x.posted[id+1]++
		}
		x.unit, x.first = append(x.unit, uint32(doc.unit)), append(x.first, uint32(len(x.line)))
	}
	for id := range b.symbols {
		x.posted[id+1] += x.posted[id]
	}
	next := slices.Clone(x.posted)
	x.postings = make([]uint32, len(x.symbol))
	for i, id := range x.symbol {
		x.postings[next[id&^defines]] = uint32(i)
		next[id&^defines]++
	}
	return x
}

// sortSymbols fills in the columns that go by symbol, and returns each one's place in them.
func (b *Builder) sortSymbols(x *Index) (renumbered []uint32) {
	sorted := slices.SortedFunc(slices.Values(b.symbols), func(a, b symbol) int { return cmp.Compare(a.name, b.name) })
	renumbered = make([]uint32, len(sorted))
	for i, s := range sorted {
		renumbered[b.ids[s.name]] = uint32(i)
	}
	for i, s := range sorted {
		for _, other := range s.implements {
			x.method, x.implements = append(x.method, uint32(i)), append(x.implements, renumbered[other])
		}
	}
	x.names = newTexts(len(sorted), func(i int) string { return string(sorted[i].name) })
	x.docs = newTexts(len(sorted), func(i int) string { return sorted[i].documentation })
	return renumbered
}
