// Package phrase words numbers, sizes and times for the screen.
package phrase

import (
	"fmt"
	"strconv"
	"time"
)

// Number returns n with commas between the thousands.
func Number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Number(n/1000), n%1000)
}

// Count returns n and a noun whose plural ends in s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Size returns a number of bytes in the largest unit that fits.
func Size(bytes int64) string {
	size, unit := float64(bytes), ""
	for _, larger := range []string{"KiB", "MiB", "GiB"} {
		if size >= 1024 {
			size, unit = size/1024, larger
		}
	}
	if unit == "" {
		return Count(int(bytes), "byte")
	}
	return strconv.FormatFloat(float64(int(size*10+0.5))/10, 'f', -1, 64) + " " + unit
}

// Against is Size for one that is shown beside a limit. It is exact where rounding would hide that it is over.
func Against(bytes, limit int64) string {
	if bytes > limit && Size(bytes) == Size(limit) {
		return Count(int(bytes), "byte")
	}
	return Size(bytes)
}

// Ago says roughly how long before now something happened.
func Ago(then, now time.Time) string {
	const day = 24 * time.Hour
	age := now.Sub(then)
	for _, unit := range []struct {
		name   string
		length time.Duration
	}{{"year", 365 * day}, {"month", 30 * day}, {"day", day}, {"hour", time.Hour}, {"minute", time.Minute}} {
		if age >= unit.length {
			return Count(int(age/unit.length), unit.name) + " ago"
		}
	}
	return "just now"
}
