package command

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// A size is a number of bytes, and a flag's value.
type size int64

const prefixes = "KMGT"

func (s size) String() string {
	value, unit := float64(s), "B"
	for i := 0; i < len(prefixes) && value >= 1024; i++ {
		value, unit = value/1024, prefixes[i:i+1]+"iB"
	}
	return strings.TrimSuffix(strconv.FormatFloat(value, 'f', 1, 64), ".0") + " " + unit
}

func (*size) Type() string { return "size" }

// Set takes GB for a power of 1,000, and both GiB and G for one of 1,024. Only zero needs no unit, since a bare 20 that
// was meant as gigabytes would empty the cache.
func (s *size) Set(text string) error {
	text = strings.ToUpper(strings.TrimSpace(text))
	unit := strings.TrimLeft(text, "0123456789.")
	value, err := strconv.ParseFloat(strings.TrimSuffix(text, unit), 64)
	scales := map[string]float64{"B": 1}
	for i, prefix := range strings.Split(prefixes, "") {
		binary, decimal := math.Pow(1024, float64(i+1)), math.Pow(1000, float64(i+1))
		scales[prefix], scales[prefix+"IB"], scales[prefix+"B"] = binary, binary, decimal
	}
	scale, known := scales[strings.TrimSpace(unit)]
	if err != nil || !known && text != "0" || value*scale >= math.MaxInt64 {
		return errors.New("give a number and a unit, such as 500MiB or 20GiB")
	}
	*s = size(value * scale)
	return nil
}
