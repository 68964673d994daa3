// Package consent keeps the user's answers about sandboxes, in one file for each repository location.
package consent

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"code-browser/lib/api"
	"code-browser/lib/atomicfile"
)

// Answers are those for one location.
type Answers struct {
	Location api.Path `json:"location"`
	// SharedKernel says whether a sandbox that is no VM may start unasked. It is nil until the user has said.
	SharedKernel *bool `json:"shared_kernel,omitempty"`
	// Untracked lists, in order, the untracked files that may enter a sandbox.
	Untracked []api.Path `json:"untracked,omitempty"`
}

// Unagreed returns those of the files that may not enter a sandbox yet.
func (a Answers) Unagreed(files []api.Path) []api.Path {
	return slices.DeleteFunc(slices.Clone(files), func(file api.Path) bool {
		_, agreed := slices.BinarySearch(a.Untracked, file)
		return agreed
	})
}

// A Book is a directory of answers.
type Book struct {
	Dir string

	mu sync.Mutex
}

// File returns where a location's answers are kept.
func (b *Book) File(location api.Path) string {
	return filepath.Join(b.Dir, fmt.Sprintf("%.12x.json", sha256.Sum256([]byte(location))))
}

// Read returns no answers for a file that is absent or damaged, so that the questions are asked again.
func (b *Book) Read(location api.Path) Answers {
	var answers Answers
	if text, err := os.ReadFile(b.File(location)); err != nil || json.Unmarshal(text, &answers) != nil || answers.Location != location {
		return Answers{Location: location}
	}
	return answers
}

// Record adds an answer.
func (b *Book) Record(location api.Path, question api.SandboxQuestion, yes bool) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	answers := b.Read(location)
	switch question.Kind {
	case api.QuestionSharedKernel:
		answers.SharedKernel = &yes
	case api.QuestionUntracked:
		if !yes {
			return nil
		}
		answers.Untracked = slices.Compact(slices.Sorted(slices.Values(append(answers.Untracked, question.Files...))))
	default:
		return errors.New("there is no question of the kind " + string(question.Kind))
	}
	text, err := json.MarshalIndent(answers, "", "  ")
	if err = cmp.Or(err, os.MkdirAll(b.Dir, 0o700)); err != nil {
		return err
	}
	return atomicfile.Write(b.File(location), text)
}
