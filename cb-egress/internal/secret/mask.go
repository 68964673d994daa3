package secret

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// A Mask holds the byte strings to hide. Each is replaced by as many asterisks, so that lengths stay true.
type Mask [][]byte

// spellings returns the ways in which a server is likely to repeat a secret.
func spellings(secret string) (all Mask) {
	quoted, inHex := strconv.Quote(secret), hex.EncodeToString([]byte(secret))
	quoted = quoted[1 : len(quoted)-1]
	var htmlSafe bytes.Buffer
	json.HTMLEscape(&htmlSafe, []byte(quoted))
	forms := []string{
		secret, url.QueryEscape(secret), url.PathEscape(secret), inHex, strings.ToUpper(inHex),
		quoted, htmlSafe.String(), strings.ReplaceAll(quoted, "/", `\/`),
	}
	// Inside longer base64 a secret starts at one of three offsets. The characters at its ends depend on its neighbours.
	for offset := range 3 {
		padded := append(make([]byte, offset), secret...)
		for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			forms = append(forms, encoding.EncodeToString(padded)[(offset*8+5)/6:len(padded)*8/6])
		}
	}
	slices.Sort(forms)
	for _, form := range slices.Compact(forms) {
		all = append(all, []byte(form))
	}
	return all
}

// Text returns s with the secrets hidden.
func (m Mask) Text(s string) string {
	shown := []byte(s)
	m.cover(shown, []byte(s))
	return string(shown)
}

// InName reports whether a header's name, whose case has been changed, holds a secret.
func (m Mask) InName(name string) bool {
	lower := bytes.ToLower([]byte(name))
	return slices.ContainsFunc(m, func(form []byte) bool { return bytes.Contains(lower, bytes.ToLower(form)) })
}

// cover searches the original and marks a copy, so that hiding one form cannot break up another that overlaps it.
func (m Mask) cover(shown, original []byte) {
	for _, form := range m {
		for at := 0; ; at++ {
			i := bytes.Index(original[at:], form)
			if i < 0 {
				break
			}
			at += i
			copy(shown[at:], bytes.Repeat([]byte("*"), len(form)))
		}
	}
}

// unfinished returns the length of the end of data that could be the start of any secret as long as these. Comparing it
// with the real ones would let a client that sees where a stream pauses guess them a byte at a time.
func (m Mask) unfinished(data []byte) (n int) {
	longest := 0
	for _, form := range m {
		longest = max(longest, len(form))
	}
	for n < min(longest-1, len(data)) && !unprintable(rune(data[len(data)-1-n])) {
		n++
	}
	return n
}

// unprintable reports whether a character is in no secret, however that is spelled.
func unprintable(r rune) bool { return r < ' ' || r > '~' }

// Reader hides the secrets in a stream. It holds back only the end of an unfinished line, and drops that if r fails.
func (m Mask) Reader(r io.Reader) io.Reader { return &maskedReader{mask: m, source: r} }

type maskedReader struct {
	mask            Mask
	source          io.Reader
	original, shown []byte // what has been read and not returned
	ready           int    // how much of that may be
	err             error
}

func (r *maskedReader) Read(p []byte) (int, error) {
	for r.ready == 0 && len(p) > 0 {
		if r.err != nil {
			return 0, r.err
		}
		var n int
		n, r.err = r.source.Read(p)
		r.original, r.shown = append(r.original, p[:n]...), append(r.shown, p[:n]...)
		r.mask.cover(r.shown, r.original)
		if r.ready = len(r.shown); !errors.Is(r.err, io.EOF) {
			r.ready -= r.mask.unfinished(r.original)
		}
	}
	n := copy(p, r.shown[:r.ready])
	r.original, r.shown, r.ready = slices.Delete(r.original, 0, n), slices.Delete(r.shown, 0, n), r.ready-n
	return n, nil
}
