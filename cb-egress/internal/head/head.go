// Package head reads the head of an HTTP/1 request, if it is written so plainly that every server would read it alike.
//
// It is for bytes that are passed on as they came. net/http accepts more, and hides how it was spelt.
package head

import (
	"errors"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// End is what a head ends with.
const End = "\r\n\r\n"

// Chunked is the Length of a body that comes in chunks.
const Chunked = -1

// A Head holds what decides where a request goes and where it ends.
type Head struct {
	Method, Target           string
	Host, ProxyAuthorization string
	Length                   int64
	Upgrade                  bool
}

// Parse reads a whole head, given without its End.
func Parse(text string) (h Head, err error) {
	line, fields, _ := strings.Cut(text, "\r\n")
	h.Method, line, _ = strings.Cut(line, " ")
	h.Target, line, _ = strings.Cut(line, " ")
	if !IsToken(h.Method) || h.Target == "" || strings.ContainsFunc(h.Target, isBlank) || line != "HTTP/1.1" && line != "HTTP/1.0" {
		return Head{}, errors.New("its first line is not METHOD TARGET HTTP/1.1")
	}
	if fields == "" {
		return h, nil
	}
	hosts, lengths := 0, 0
	for field := range strings.SplitSeq(fields, "\r\n") {
		name, value, ok := strings.Cut(field, ":")
		if !ok || !IsToken(name) || !httpguts.ValidHeaderFieldValue(value) {
			return Head{}, errors.New("a header is malformed")
		}
		switch value = strings.Trim(value, " \t"); {
		case strings.EqualFold(name, "Host"):
			h.Host = value
			hosts++
		case strings.EqualFold(name, "Content-Length"):
			n, err := strconv.ParseUint(value, 10, 63)
			if err != nil {
				return Head{}, errors.New("its length is no number")
			}
			h.Length = int64(n)
			lengths++
		case strings.EqualFold(name, "Transfer-Encoding"):
			if strings.Map(lowerASCII, value) != "chunked" || line == "HTTP/1.0" {
				return Head{}, errors.New("its transfer coding is not HTTP/1.1's chunked")
			}
			h.Length = Chunked
			lengths++
		case strings.EqualFold(name, "Upgrade"):
			h.Upgrade = true
		case strings.EqualFold(name, "Proxy-Authorization") && h.ProxyAuthorization == "":
			h.ProxyAuthorization = value
		}
	}
	if hosts > 1 || lengths > 1 {
		return Head{}, errors.New("it has two hosts or two lengths")
	}
	return h, nil
}

// IsToken reports whether text can be a method or the name of a header.
func IsToken(text string) bool { return httpguts.ValidHeaderFieldName(text) }

func isBlank(r rune) bool { return r <= ' ' || r == 0x7f }

// lowerASCII leaves alone the Kelvin sign, which package strings would take for a k.
func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}
