// Package outline declares what a worker finds out about one file. Reading any of it checks the indexes that it holds,
// since a worker may have been subverted by its input.
package outline

import (
	"code-browser/lib/api"
	"code-browser/lib/codec"
	"code-browser/lib/text"
)

// Limits on the definitions of one file.
const (
	// MaxDepth is how deeply they nest. Deeper ones count as code of the one that holds them.
	MaxDepth = 16
	// MaxName is the length in bytes at which a short name is cut.
	MaxName = 200
)

// Top stands for the top level where the index of a definition is expected.
const Top = -1

// A File is the structure of a blob. Nothing in it depends on the blob's path, other than the language.
type File struct {
	Language string
	Encoding text.Encoding
	// Top describes what lies outside all definitions, and TopLines are its lines that are not blank.
	Top      Fingerprint
	TopLines []Line
	// Definitions are in the order in which they start.
	Definitions []Definition
	// Members are names to jump to that are too small for an outline, such as fields and the cases of an enum.
	Members []api.Definition
}

// A Definition is one entry of the outline.
type Definition struct {
	api.Definition
	Parent int // the index of the definition that holds it, or Top
	Fingerprint
}

// A Digest stands for some text or code. It is part of a SHA-256 sum, so that no change can be made to pass for none.
type Digest [16]byte

// A Fingerprint is all that is needed to tell how a definition changed. Its own parts are those outside the
// definitions that it holds. Its code is its syntax tree, less layout, comments and the tokens that formatters vary.
type Fingerprint struct {
	Text     Digest // its own text
	Comments Digest // its own comments, and where in its code they are
	Code     Digest // its own code, less its name
	Whole    Digest // all its code, less its name
	// Shape is Whole, less also the places where it refers to itself.
	Shape Digest
	// Signature is its code before its body, less its name. It is zero for what has no such part.
	Signature Digest
	// Place stands for the syntax between it and its parent, such as an if statement.
	Place uint32
	// Offset is how much of its parent's own code comes before it.
	Offset int
	Sketch Sketch
	// Doubtful is set if it touches a syntax error, so that only its text can be trusted.
	Doubtful bool
}

// A Line is a line's number, and a hash of its text.
type Line struct {
	Number int
	Hash   uint32
}

// A Sketch is a sample of the hashes of some lines: the least in each of a few classes, or 0.
type Sketch [16]byte

// Add samples the hash of a line.
func (s *Sketch) Add(hash uint32) {
	slot, value := &s[hash>>28], byte(hash%255)+1
	if *slot == 0 || value < *slot {
		*slot = value
	}
}

// Likeness estimates the share of lines that two sketches have in common, from 0 to 1.
func (s *Sketch) Likeness(other *Sketch) float64 {
	shared, used := 0, 0
	for i := range s {
		if s[i] != 0 || other[i] != 0 {
			used++
			if s[i] == other[i] {
				shared++
			}
		}
	}
	return float64(shared) / float64(max(used, 1))
}

// Code implements codec.Value.
func (f *File) Code(c *codec.Codec) {
	codec.String(c, &f.Language)
	codec.String(c, &f.Encoding)
	f.Top.code(c)
	codec.Slice(c, &f.TopLines, func(l *Line, c *codec.Codec) {
		codec.Int(c, &l.Number)
		codec.Int(c, &l.Hash)
	})
	index := 0
	codec.Slice(c, &f.Definitions, func(d *Definition, c *codec.Codec) {
		codeDefinition(&d.Definition, c)
		codec.Int(c, &d.Parent)
		d.code(c)
		c.Require(d.Parent == Top && d.Depth == 0 ||
			d.Parent >= 0 && d.Parent < index && d.Depth == f.Definitions[d.Parent].Depth+1 && d.Depth < MaxDepth)
		index++
	})
	codec.Slice(c, &f.Members, codeDefinition)
}

func codeDefinition(d *api.Definition, c *codec.Codec) {
	codec.String(c, &d.Kind)
	codec.String(c, &d.Name, &d.ShortName)
	codec.Int(c, &d.Depth, &d.Line, &d.EndLine, &d.NameLine, &d.NameColumn)
	c.Require(0 < d.Line && d.Line <= d.NameLine && d.NameLine <= d.EndLine && d.NameColumn > 0)
}

func (f *Fingerprint) code(c *codec.Codec) {
	codec.Fixed(c, f.Text[:], f.Comments[:], f.Code[:], f.Whole[:], f.Shape[:], f.Signature[:], f.Sketch[:])
	codec.Int(c, &f.Place)
	codec.Int(c, &f.Offset)
	codec.Bool(c, &f.Doubtful)
}
