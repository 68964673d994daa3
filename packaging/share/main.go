// Share writes the manual pages and shell completions of built programs.
//
//	go run ./packaging/share BIN SHARE PROGRAM...
//
// It asks the programs themselves, so a page covers the commands that one program hands to another, and none of them
// has to link a typesetter.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// completions are where each shell looks, under a share directory.
var completions = map[string]string{
	"bash": "bash-completion/completions/%s",
	"fish": "fish/vendor_completions.d/%s.fish",
	"zsh":  "zsh/site-functions/_%s",
}

func main() {
	log.SetFlags(0)
	if len(os.Args) < 4 {
		log.Fatal("usage: share BIN SHARE PROGRAM...")
	}
	bin, share, programs := os.Args[1], os.Args[2], os.Args[3:]
	for _, name := range programs {
		if err := document(program(filepath.Join(bin, name)), share, programs); err != nil {
			log.Fatalf("share: %s: %v", name, err)
		}
	}
}

func document(p program, share string, all []string) error {
	for shell, place := range completions {
		script, err := p.output("completion", shell)
		if err != nil {
			return err
		}
		if err := write(filepath.Join(share, fmt.Sprintf(place, p.name())), script); err != nil {
			return err
		}
	}
	version, err := p.output("--version")
	if err != nil {
		return err
	}
	commands, err := p.commands()
	if err != nil {
		return err
	}
	release, _, _ := strings.Cut(version, " (")
	return write(filepath.Join(share, "man", "man1", p.name()+".1"), page(p.name(), release, commands, all))
}

func write(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o644)
}

// A program is the path of one of cb's executables.
type program string

func (p program) name() string { return filepath.Base(string(p)) }

func (p program) output(args ...string) (string, error) {
	cmd := exec.Command(string(p), args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", strings.Join(args, " "), err)
	}
	return string(out), nil
}

// commands returns the help of the command that the words name, and then of all under it.
func (p program) commands(words ...string) ([]help, error) {
	text, err := p.output(slices.Concat(words, []string{"--help"})...)
	if err != nil {
		return nil, err
	}
	own := parseHelp(text)
	own.name = strings.Join(slices.Concat([]string{p.name()}, words), " ")
	all := []help{own}
	for _, sub := range own.commands {
		if sub.term == "help" || sub.term == "completion" {
			continue
		}
		below, err := p.commands(slices.Concat(words, []string{sub.term})...)
		if err != nil {
			return nil, err
		}
		all = append(all, below...)
	}
	return all, nil
}
