package tex

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestInline(t *testing.T) {
	for source, want := range map[string]string{
		`E = mc^2`:                     "E = mc²",
		`-x_{i+1}^n \le \alpha`:        "−xᵢ₊₁ⁿ ≤ α",
		`e^{i\pi} x_b y`:               "e^(iπ) x_b y",
		`O(n \log n)`:                  "O(n log n)",
		`\frac{a+b}{2c}`:               "(a + b)/(2c)",
		`\frac{a}{b}c + \frac12`:       "(a/b)c + ½",
		`\frac{a}{b}^2 \div \frac{c}d`: "(a/b)² ÷ (c/d)",
		`\frac{f(x)}{\frac{a}{b}}`:     "f(x)/(a/b)",
		`\sqrt{x+1} + \sqrt[3]{2}y`:    "√(x + 1) + ³√2 y",
		`\sum_{i=1}^n \mathbb{R}`:      "∑ᵢ₌₁ⁿ ℝ",
		`a \not= b \text{ if } f'`:     "a ≠ b if f′",

		`\frac{1}{n(n+1)}`:                 "1/(n(n + 1))",
		`\frac{\text{TP}}{\text{TP + FP}}`: "TP/(TP + FP)",
		`\log\frac{p}{q}`:                  "log (p/q)",
		`\frac{a}{b}\frac{c}{d}`:           "(a/b)(c/d)",
		`\frac{n}{k}!`:                     "(n/k)!",

		`\begin{pmatrix}a&b\\c&d\end{pmatrix}`: "(a, b; c, d)",
	} {
		if got, err := Inline(source); got != want {
			t.Errorf("%s is %q, %v; want %q", source, got, err, want)
		}
	}
}

func TestDisplay(t *testing.T) {
	for source, want := range map[string]string{
		`x = \frac{-b \pm \sqrt{b^2-4ac}}{2a}`: `
          ________
    −b ± √b² − 4ac
x = ──────────────
          2a`,
		`\sum_{k=1}^\infty e^{\pi k}`: `
 ∞   πk
 ∑  e
k=1`,
		`f = \begin{cases} 1 & x > 0 \\ 0 & x = 0 \\ -1 & \text{else} \end{cases}`: `
    ⎧1   x > 0
f = ⎨0   x = 0
    ⎩−1  else`,
		`\begin{aligned} ab &= c \\ &\le d \end{aligned}`: `
ab = c
   ≤ d`,
	} {
		if rows, err := Display(source); "\n"+strings.Join(rows, "\n") != want {
			t.Errorf("%s is\n%s\n%v; want%s", source, strings.Join(rows, "\n"), err, want)
		}
	}
}

func TestWhatCannotBeSetFaithfullyIsRefused(t *testing.T) {
	for _, source := range []string{
		``, `\unknown x`, `\phantom{x}`, `a % comment`, `{a`, `a}`, `x^`, `x^a^b`, `\frac{a}`, `\left( a`, `\hat{a+b}`, `\text{a $b$}`,
		`\begin{matrix}a\end{cases}`, `\begin{array}{c|c}a&b\end{array}`, strings.Repeat("{", 1000) + strings.Repeat("}", 1000),
	} {
		if rows, err := Display(source); err == nil {
			t.Errorf("%.40s is set as %q", source, rows)
		}
	}
}

func FuzzSet(f *testing.F) {
	for _, seed := range []string{
		`\sum_{i=1}^7 \frac{\sqrt[3]{x'}}{\hat y} \not\in \left\{ {a \over 7} \right.`, `\boxed{\underbrace{a}_7 \overset{a}{=} \binom12}`,
		`\begin{array}{lr} \mathbf a & \text{7} \\ \substack{c\\d} \pmod{7} \end{array}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		inline, inlineErr := Inline(source)
		rows, err := Display(source)
		if strings.Contains(inline, "\n") || !utf8.ValidString(inline+strings.Join(rows, "")) {
			t.Fatalf("set as %q and %q", inline, rows)
		}
		if Omits(source) || strings.Contains(source, "[") && regexp.MustCompile(`(\\|cr|newline)\[`).MatchString(source) { // a row's height
			return
		}
		sevens := func(s string) int { return strings.Count(s, "7") + strings.Count(s, "⁷") + strings.Count(s, "₇") }
		if inlineErr == nil && sevens(inline) != sevens(source) || err == nil && sevens(strings.Join(rows, "")) != sevens(source) {
			t.Fatalf("a digit is lost in %q or %q", inline, rows)
		}
	})
}
