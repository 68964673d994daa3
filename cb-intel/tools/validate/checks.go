package main

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"code-browser/lib/api"
)

// outlines counts a definition as agreed if both sides give it the same qualified name, line of name and last line.
func (r *run) outlines() error {
	files, err := r.files()
	if err != nil {
		return err
	}
	agreed, disputed := 0, 0
	for _, file := range files {
		want, err := r.consult("HEAD", file)
		if err != nil {
			return err
		}
		if !want.Valid {
			continue
		}
		got, err := ask[api.Definition](r, "outline", "--", "HEAD", api.Path(file).Quoted())
		if err != nil {
			return err
		}
		for _, d := range want.Definitions {
			i := slices.IndexFunc(got, func(g api.Definition) bool { return g.Name == d.Name && g.NameLine == d.Line && g.EndLine == d.EndLine })
			if i < 0 {
				disputed++
				fmt.Printf("%s:%d-%d: cb lacks %s\n", file, d.Line, d.EndLine, d.Name)
			} else {
				agreed++
				got = slices.Delete(got, i, i+1)
			}
		}
		for _, g := range got {
			disputed++
			fmt.Printf("%s:%d-%d: only cb has %s\n", file, g.NameLine, g.EndLine, g.Name)
		}
	}
	fmt.Printf("%d of %d definitions agree (%.2f%%)\n", agreed, agreed+disputed, percent(agreed, agreed+disputed))
	return nil
}

func percent(part, whole int) float64 { return 100 * float64(part) / float64(max(whole, 1)) }

// A symbol is one line of cb-intel symbols.
type symbol struct {
	Path api.Path `json:"path"`
	api.SymbolChange
}

func (s symbol) skippable() bool {
	return s.Change == api.SymbolReformatted || s.Change == api.SymbolComments
}

// audit lists a commit's symbols, and has the oracles judge those that are offered for skipping.
func (r *run) audit(commit string) ([]symbol, error) {
	symbols, err := ask[symbol](r, "symbols", commit+"^", commit)
	if err != nil {
		return nil, err
	}
	var file string
	var before, after opinion
	for _, s := range symbols {
		if !s.skippable() {
			continue
		}
		if r.offered++; !hasOracle(string(s.Path)) {
			continue
		}
		if string(s.Path) != file {
			file = string(s.Path)
			before, _ = r.consult(commit+"^", file) // the file may have been renamed, and then goes unjudged
			if after, err = r.consult(commit, file); err != nil {
				return nil, err
			}
		}
		if !before.Valid {
			continue
		}
		r.judged++
		switch old, current := before.tree(cmp.Or(s.OldName, s.Name), s.OldLine, s.OldEndLine), after.tree(s.Name, s.Line, s.EndLine); {
		case !after.Valid:
			// Which symbol the parser stumbled on is not known, so this counts only where there is no other.
			if !slices.ContainsFunc(symbols, func(other symbol) bool { return other.Path == s.Path && !other.skippable() }) {
				r.refute(commit, s, "the file no longer parses")
			}
		case old != current || old == "":
			r.refute(commit, s, "its tree differs")
		}
	}
	return symbols, nil
}

func (r *run) refute(commit string, s symbol, why string) {
	r.wrong++
	diff, _ := r.output("git", "diff", "-U1", commit+"^", commit, "--", string(s.Path))
	fmt.Printf("%s:%d: %s %s is called %s, but %s\n%.1000s\n", s.Path, s.Line, s.Kind, s.Name, s.Change, why, diff)
}

func (r *run) verdict() error {
	fmt.Printf("%d symbols were called reformatted or comments; a parser judged %d, and refuted %d\n", r.offered, r.judged, r.wrong)
	if r.wrong > 0 {
		return errors.New("some changes are offered for skipping that must not be")
	}
	return nil
}

func (r *run) history(count int) error {
	out, err := r.output("git", "rev-list", "--min-parents=1", "--max-parents=1", fmt.Sprint("-n", count), "HEAD", "--", "*.go", "*.py")
	if err != nil {
		return err
	}
	commits := strings.Fields(string(out))
	for _, commit := range commits {
		if _, err := r.audit(commit); err != nil {
			return err
		}
	}
	fmt.Printf("in %d commits, ", len(commits))
	return r.verdict()
}

func (r *run) format(formatter []string) error {
	if err := r.clone(); err != nil {
		return err
	}
	if _, err := r.output(formatter[0], formatter[1:]...); err != nil {
		return err
	}
	if err := r.commit(); err != nil {
		return err
	}
	symbols, err := r.audit("HEAD")
	if err != nil {
		return err
	}
	reformatted := 0
	for _, s := range symbols {
		if s.Change == api.SymbolReformatted {
			reformatted++
		} else {
			fmt.Printf("%s:%d: %s %s is called %s\n", s.Path, cmp.Or(s.Line, s.OldLine), s.Kind, s.Name, s.Change)
		}
	}
	fmt.Printf("%d of %d touched symbols are called reformatted (%.1f%%)\n", reformatted, len(symbols), percent(reformatted, len(symbols)))
	return r.verdict()
}

// mutate makes one edit to each file in a round. The seed is fixed, so that a failure can be had again.
func (r *run) mutate(rounds int) error {
	files, err := r.files()
	if err == nil {
		err = r.clone()
	}
	random := rand.New(rand.NewPCG(1, 1))
	for round := 0; round < rounds && err == nil; round++ {
		for _, file := range files {
			path := filepath.Join(r.repo, file)
			if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
				continue
			}
			content, err := os.ReadFile(path)
			if err == nil {
				err = os.WriteFile(path, []byte(mutation(string(content), random)), 0o600)
			}
			if err != nil {
				return err
			}
		}
		if err = r.commit(); err == nil {
			_, err = r.audit("HEAD")
		}
		if err == nil {
			_, err = r.output("git", "checkout", "--quiet", "--force", "HEAD^")
		}
	}
	if err != nil {
		return err
	}
	return r.verdict()
}

// edits are the kinds of change that a formatter makes, each of which changes the meaning in some places.
var edits = [][2]string{
	{" ", "\n"}, {" ", ""}, {" ", "  "}, {"\n", " "}, {"\n", "\n "}, {"\n", "\n\n"}, {"\n", ";"}, {"\n", ",\n"}, {"\n", " \\\n"},
	{"\n    ", "\n"}, {"\n    ", "\n        "}, {"\n\t", "\n"}, {"(", "\n("}, {"(", "(\n"}, {")", ",)"}, {")", "\n)"}, {"]", ",]"},
	{",\n", "\n"}, {",)", ")"}, {".", "\n."}, {"{", "\n{"}, {" ", " /*\n*/ "}, {" ", " # c\n"},
}

func mutation(content string, random *rand.Rand) string {
	edit, from := edits[random.IntN(len(edits))], random.IntN(len(content)+1)
	return content[:from] + strings.Replace(content[from:], edit[0], edit[1], 1)
}
