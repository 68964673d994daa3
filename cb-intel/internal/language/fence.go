package language

import "strings"

// ForFence returns the language that the first word after a fence of Markdown names, or nil.
func ForFence(info string) *Language {
	const maxName = 32
	name := strings.ToLower(info[:strings.IndexAny(info+" ", " \t,{:")])
	if name == "" || len(name) > maxName {
		return nil
	}
	if known, ok := byExtension["."+name]; ok {
		name = known
	}
	return named(name)
}
