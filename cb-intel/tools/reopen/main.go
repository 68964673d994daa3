// Reopen measures loading a stored index beside decoding the SCIP file that it was made from, for the benchmark.
//
//	reopen FILE ROUNDS
//
// It prints the median milliseconds of each, then the bytes that loading allocates, and the sizes of both files.
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/scip-code/scip/bindings/go/scip"
	"google.golang.org/protobuf/proto"

	"code-browser/cb-intel/internal/xref"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: reopen FILE ROUNDS")
	}
	original, stored := os.Args[1], os.Args[1]+".xref"
	builder := xref.Builder{Limits: xref.UsualLimits, Unit: xref.UTF8, Admit: func(string) bool { return true }}
	check(builder.Read(bytes.NewReader(must(os.ReadFile(original))), "."))
	out := must(os.Create(stored))
	check(builder.Index().Write(out))
	check(out.Close())

	var loads, decodes []float64
	var allocated uint64
	for range must(strconv.Atoi(os.Args[2])) {
		took, bytes := measure(func() {
			file := must(os.Open(stored))
			defer file.Close()
			must(xref.Load(file, must(file.Stat()).Size()))
		})
		loads, allocated = append(loads, took), bytes
		took, _ = measure(func() { check(proto.Unmarshal(must(os.ReadFile(original)), new(scip.Index))) })
		decodes = append(decodes, took)
	}
	slices.Sort(loads)
	slices.Sort(decodes)
	fmt.Println(loads[len(loads)/2], decodes[len(decodes)/2], allocated, must(os.Stat(stored)).Size(), must(os.Stat(original)).Size())
}

func measure(work func()) (milliseconds float64, allocated uint64) {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	start := time.Now()
	work()
	took := time.Since(start)
	runtime.ReadMemStats(&after)
	return took.Seconds() * 1000, after.TotalAlloc - before.TotalAlloc
}
