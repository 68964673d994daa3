package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
)

// checkTerminal goes by the environment, as a window does, so it holds even when cb doctor's output is piped.
func checkTerminal(ctx context.Context) []Finding {
	term := os.Getenv("TERM")
	findings := []Finding{
		judgeTerm(term),
		judgeColours(term, os.Getenv("COLORTERM"), os.Getenv("NO_COLOR")),
		judgeLocale(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG"))),
	}
	if os.Getenv("TMUX") != "" {
		findings = append(findings, judgeClipboard(probe(ctx, "tmux", "display-message", "-p", "#{version} #{set-clipboard}")))
	}
	return findings
}

func judgeTerm(term string) Finding {
	if term == "" || term == "dumb" {
		return Finding{"terminal", Warning, fmt.Sprintf("TERM is %q, which cannot show a window", term),
			"set TERM to your terminal's name, such as xterm-256color"}
	}
	return Finding{"terminal", OK, term, ""}
}

func judgeColours(term, colorTerm, noColor string) Finding {
	const check = "colours"
	switch {
	case noColor != "":
		return Finding{check, OK, "none, as NO_COLOR asks", ""}
	case colorTerm == "truecolor" || colorTerm == "24bit" || strings.HasSuffix(term, "-direct"):
		return Finding{check, OK, "24-bit", ""}
	case strings.Contains(term, "256color"):
		return Finding{check, OK, "256; COLORTERM=truecolor gives finer tints if the terminal has them", ""}
	}
	return Finding{check, Warning, "the terminal announces fewer than 256",
		"set TERM=xterm-256color or COLORTERM=truecolor if it has more"}
}

func judgeLocale(locale string) Finding {
	if !strings.Contains(strings.ReplaceAll(strings.ToLower(locale), "-", ""), "utf8") {
		return Finding{"locale", Warning, fmt.Sprintf("%q is not a UTF-8 locale, so some characters may be drawn wrongly", locale),
			"set LANG=C.UTF-8, and unset LC_ALL and LC_CTYPE"}
	}
	return Finding{"locale", OK, locale, ""}
}

// judgeClipboard takes tmux's version and its set-clipboard. From 3.2, a window copies with load-buffer -w, whatever
// that says. Before, it must be "on": with the default, "external", only tmux itself may set the clipboard.
func judgeClipboard(answer string, err error) Finding {
	const check, remedy = "tmux", "put set -s set-clipboard on in ~/.tmux.conf"
	version, setting, _ := strings.Cut(answer, " ")
	var major, minor int
	_, _ = fmt.Sscanf(strings.TrimPrefix(version, "next-"), "%d.%d", &major, &minor) // an odd version counts as old
	switch {
	case err != nil:
		return Finding{check, Warning, "cannot read set-clipboard: " + err.Error(), "if copying does nothing, " + remedy}
	case major > 3 || major == 3 && minor >= 2:
		return Finding{check, OK, "version " + version, ""}
	case setting != "on":
		return Finding{check, Warning, "set-clipboard is " + setting + ", so copying from a window does nothing", remedy}
	}
	return Finding{check, OK, "set-clipboard is on", ""}
}
