package markup

import "code-browser/lib/codec"

// Code implements codec.Value. A document that has been read is sound, whoever wrote it: its indexes are in range, its
// spans cover their texts, and its blocks are in order.
func (d *Document) Code(c *codec.Codec) {
	depths := []int{0}
	codec.Slice(c, &d.Containers, func(v *Container, c *codec.Codec) {
		codec.Int(c, &v.Shape)
		codec.Int(c, &v.Within)
		codec.String(c, &v.Marker)
		sound := v.Shape >= 0 && v.Shape < shapes && v.Within >= 0 && int(v.Within) < len(depths) && depths[v.Within] < MaxDepth
		if c.Require(sound); sound {
			depths = append(depths, depths[v.Within]+1)
		}
	})
	line := int32(1)
	codec.Slice(c, &d.Blocks, func(b *Block, c *codec.Codec) {
		b.code(c)
		c.Require(b.Line >= line && b.EndLine >= b.Line && b.Within >= 0 && int(b.Within) <= len(d.Containers))
		line = b.Line
	})
	codec.Slice(c, &d.Anchors, func(a *Anchor, c *codec.Codec) {
		codec.String(c, &a.ID)
		codec.Int(c, &a.Line)
	})
}

func (b *Block) code(c *codec.Codec) {
	codec.Int(c, &b.Kind)
	codec.Int(c, &b.Line, &b.EndLine, &b.Level, &b.Within)
	codec.Bool(c, &b.Spaced)
	b.Text.code(c)
	switch c.Require(b.Kind >= 0 && b.Kind < kinds); b.Kind {
	case Paragraph, Heading:
		codec.Slice(c, &b.Images, (*Image).code)
	case Header, Row:
		codec.Slice(c, &b.Images, (*Image).code)
		codec.Slice(c, &b.Cells, (*Text).code)
	case Formula, Diagram:
		codec.String(c, &b.Note)
		codec.Slice(c, &b.Drawings, func(d *Drawing, c *codec.Codec) { codec.Slice(c, (*[]Text)(d), (*Text).code) })
	}
}

func (i *Image) code(c *codec.Codec) {
	codec.String(c, &i.Target)
	codec.Int(c, &i.Width)
}

func (t *Text) code(c *codec.Codec) {
	codec.String(c, &t.Text)
	codec.Int(c, &t.Align)
	end := int32(0)
	codec.Slice(c, &t.Spans, func(s *Span, c *codec.Codec) {
		codec.Int(c, &s.End)
		codec.Int(c, &s.Look)
		codec.Int(c, &s.Class)
		codec.String(c, &s.Target)
		c.Require(s.End > end)
		end = s.End
	})
	c.Require(int(end) == len(t.Text) && t.Align >= Left && t.Align <= Right)
}
