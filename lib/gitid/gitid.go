// Package gitid checks and shortens the ids of git's objects.
package gitid

import "strings"

// Valid reports whether s is a full SHA-1 or SHA-256 id.
func Valid(s string) bool {
	return (len(s) == 40 || len(s) == 64) && strings.Trim(s, "0123456789abcdef") == ""
}

// Short returns as much of an id as cb shows to people.
func Short(id string) string { return id[:min(len(id), 8)] }
