package analyse

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"code-browser/cb-intel/internal/change"
	"code-browser/cb-intel/internal/grammar"
	"code-browser/cb-intel/internal/outline"
	"code-browser/cb-intel/internal/worker"
	"code-browser/lib/api"
	"code-browser/lib/codec"
)

var analysers = sync.Pool{New: func() any { return new(Analyser) }}

// do runs a job, and passes its answer through the codec as a worker's would be.
func do[T any, P interface {
	*T
	codec.Value
}](t testing.TB, job worker.Job, path, source string) P {
	t.Helper()
	a := analysers.Get().(*Analyser)
	defer analysers.Put(a)
	job.Language, job.Blob = grammar.ForName(path).Name, []byte(source)
	answer, err := a.Do(job)
	if err != nil {
		t.Fatal(err)
	}
	decoded := P(new(T))
	if err := codec.Decode(codec.Encode(answer), decoded); err != nil {
		t.Fatalf("%v: %+v", err, answer)
	}
	return decoded
}

func side(t testing.TB, path, source string) change.Side {
	t.Helper()
	if source == "" {
		return change.Side{Path: api.Path(path)}
	}
	return change.Side{Path: api.Path(path), File: do[outline.File](t, worker.Job{Task: worker.TaskFile}, path, source)}
}

// told writes a file's symbols as "CHANGE NAME" each, with "!" for a changed signature and "<" before where it came from.
func told(f *change.File) string {
	symbols, _ := f.Symbols()
	var parts []string
	for _, s := range symbols {
		part := fmt.Sprintf("%s %s", s.Change, s.Name)
		if s.Kind == api.KindTopLevel {
			part += "top"
		}
		if s.Signature {
			part += "!"
		}
		if from := strings.Trim(string(s.OldPath)+":"+s.OldName, ":"); from != "" {
			part += "<" + from
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}
