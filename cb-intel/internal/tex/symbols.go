package tex

import (
	"strings"
	"sync"
)

const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

type symbol struct {
	text  string
	class class
}

// symbols maps each token that stands for some characters to them. The tables alternate the two.
var symbols = sync.OnceValue(func() map[string]symbol {
	all := map[string]symbol{`\bmod`: {" mod ", space}, `\mod`: {" mod ", space}, `\quad`: {"  ", space}, `\qquad`: {"    ", space}}
	for class, table := range map[class]string{
		ordinary: `\alpha α \beta β \gamma γ \delta δ \epsilon ϵ \varepsilon ε \zeta ζ \eta η \theta θ \vartheta ϑ \iota ι \kappa κ
			\lambda λ \mu μ \nu ν \xi ξ \omicron ο \pi π \varpi ϖ \rho ρ \varrho ϱ \sigma σ \varsigma ς \tau τ \upsilon υ \phi ϕ
			\varphi φ \chi χ \psi ψ \omega ω \Gamma Γ \Delta Δ \Theta Θ \Lambda Λ \Xi Ξ \Pi Π \Sigma Σ \Upsilon Υ \Phi Φ \Psi Ψ
			\Omega Ω \infty ∞ \partial ∂ \nabla ∇ \forall ∀ \exists ∃ \nexists ∄ \neg ¬ \lnot ¬ \emptyset ∅ \varnothing ∅ \ell ℓ
			\hbar ℏ \Re ℜ \Im ℑ \aleph ℵ \wp ℘ \prime ′ \top ⊤ \bot ⊥ \angle ∠ \triangle △ \square □ \Box □ \blacksquare ■
			\dagger † \dots … \ldots … \dotsc … \dotsb ⋯ \cdots ⋯ \vdots ⋮ \ddots ⋱ \degree ° \checkmark ✓ \imath ı \intercal ⊤
			\vert | \Vert ‖ \| ‖ \backslash \ \% % \# # \$ $ \& & \_ _ \R ℝ \N ℕ \Z ℤ \Q ℚ \C ℂ ' ′`,
		binary: `+ + - − * ∗ \pm ± \mp ∓ \times × \div ÷ \cdot ⋅ \ast ∗ \star ⋆ \circ ∘ \bullet • \oplus ⊕ \ominus ⊖ \otimes ⊗
			\odot ⊙ \oslash ⊘ \cup ∪ \cap ∩ \sqcup ⊔ \sqcap ⊓ \uplus ⊎ \vee ∨ \lor ∨ \wedge ∧ \land ∧ \setminus ∖ \diamond ⋄`,
		relation: `= = < < > > : : \lt < \gt > \le ≤ \leq ≤ \leqslant ≤ \ge ≥ \geq ≥ \geqslant ≥ \ne ≠ \neq ≠ \approx ≈ \sim ∼
			\simeq ≃ \cong ≅ \equiv ≡ \propto ∝ \ll ≪ \gg ≫ \prec ≺ \succ ≻ \preceq ⪯ \succeq ⪰ \in ∈ \notin ∉ \ni ∋ \subset ⊂
			\supset ⊃ \subseteq ⊆ \supseteq ⊇ \subsetneq ⊊ \sqsubseteq ⊑ \mid ∣ \nmid ∤ \parallel ∥ \perp ⊥ \vdash ⊢ \dashv ⊣
			\models ⊨ \to → \rightarrow → \gets ← \leftarrow ← \leftrightarrow ↔ \Rightarrow ⇒ \Leftarrow ⇐ \Leftrightarrow ⇔
			\implies ⇒ \impliedby ⇐ \iff ⇔ \mapsto ↦ \longrightarrow → \longleftarrow ← \Longrightarrow ⇒ \Longleftrightarrow ⇔
			\longmapsto ↦ \hookrightarrow ↪ \uparrow ↑ \downarrow ↓ \coloneqq ≔ \triangleq ≜ \doteq ≐ \asymp ≍ \lesssim ≲
			\gtrsim ≳ \therefore ∴ \because ∵ \rightleftharpoons ⇌`,
		opening:     `( ( [ [ \{ { \lbrace { \lbrack [ \langle ⟨ \lfloor ⌊ \lceil ⌈ \lvert | \lVert ‖`,
		closing:     `) ) ] ] \} } \rbrace } \rbrack ] \rangle ⟩ \rfloor ⌋ \rceil ⌉ \rvert | \rVert ‖`,
		punctuation: `, , ; ; \colon :`,
		large: `\sum ∑ \prod ∏ \coprod ∐ \int ∫ \iint ∬ \iiint ∭ \oint ∮ \bigcup ⋃ \bigcap ⋂ \bigvee ⋁ \bigwedge ⋀ \bigoplus ⨁
			\bigotimes ⨂ \lim lim \limsup limsup \liminf liminf \max max \min min \sup sup \inf inf \argmax argmax \argmin argmin`,
	} {
		for fields := strings.Fields(table); len(fields) > 0; fields = fields[2:] {
			all[fields[0]] = symbol{fields[1], class}
		}
	}
	for name := range strings.FieldsSeq(`sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh coth log ln lg exp det dim ker deg gcd hom arg Pr`) {
		all[`\`+name] = symbol{name, function}
	}
	for _, token := range []string{`\,`, `\:`, `\;`, `\>`, `\ `, "\\\n", "~", `\space`, `\enspace`, `\thinspace`} {
		all[token] = symbol{" ", space}
	}
	return all
})

// ignored holds the commands that only change sizes and numbering.
var ignored = strings.Fields(`\! \displaystyle \textstyle \scriptstyle \nonumber \notag \middle \small \large \Large \normalsize
	\big \Big \bigg \Bigg \bigl \Bigl \biggl \Biggl \bigr \Bigr \biggr \Biggr \bigm \Bigm`)

// An accent is a combining character, and for those that stretch, the character that a row of it is made of.
type accent struct{ combining, line string }

var accents = map[string]accent{
	`\hat`: {"\u0302", ""}, `\widehat`: {"\u0302", ""}, `\tilde`: {"\u0303", ""}, `\widetilde`: {"\u0303", ""},
	`\bar`: {"\u0304", ""}, `\dot`: {"\u0307", ""}, `\ddot`: {"\u0308", ""}, `\check`: {"\u030C", ""}, `\breve`: {"\u0306", ""},
	`\vec`: {"\u20D7", ""}, `\overrightarrow`: {"\u20D7", ""}, `\overline`: {"\u0305", "_"}, `\underline`: {"\u0332", "‾"},
}

// An alphabet is where a font's letters start in Unicode, and the letters that are elsewhere. With no start, it is
// the plain letters.
type alphabet struct {
	capitals, small rune
	strays          string // each letter, then its form
}

var (
	upright      = &alphabet{}
	bold         = &alphabet{0x1D400, 0x1D41A, ""}
	blackboard   = &alphabet{0x1D538, 0x1D552, "CℂHℍNℕPℙQℚRℝZℤ1𝟙"}
	calligraphic = &alphabet{0x1D49C, 0x1D4B6, "BℬEℰFℱHℋIℐLℒMℳRℛeℯgℊoℴ"}
	fraktur      = &alphabet{0x1D504, 0x1D51E, "CℭHℌIℑRℜZℨ"}
)

var fonts = map[string]*alphabet{
	`\mathrm`: upright, `\mathit`: upright, `\mathsf`: upright, `\mathtt`: upright, `\rm`: upright, `\it`: upright,
	`\mathbf`: bold, `\boldsymbol`: bold, `\bm`: bold, `\bf`: bold, `\pmb`: bold, `\mathbb`: blackboard, `\Bbb`: blackboard,
	`\mathcal`: calligraphic, `\mathscr`: calligraphic, `\cal`: calligraphic, `\mathfrak`: fraktur,
}

// spell returns a single letter in the alphabet, which may be nil, and anything else as it is.
func (a *alphabet) spell(s string) string {
	if a == nil || a.capitals == 0 || len(s) != 1 {
		return s
	}
	if _, after, ok := strings.Cut(a.strays, s); ok {
		return string([]rune(after)[0])
	}
	switch c := rune(s[0]); {
	case c >= 'A' && c <= 'Z':
		return string(a.capitals + c - 'A')
	case c >= 'a' && c <= 'z':
		return string(a.small + c - 'a')
	}
	return s
}

// The characters that Unicode can raise and lower, each followed by that form.
const (
	raised  = "0⁰1¹2²3³4⁴5⁵6⁶7⁷8⁸9⁹+⁺−⁻-⁻=⁼(⁽)⁾aᵃbᵇcᶜdᵈeᵉfᶠgᵍhʰiⁱjʲkᵏlˡmᵐnⁿoᵒpᵖrʳsˢtᵗuᵘvᵛwʷxˣyʸzᶻAᴬBᴮDᴰEᴱGᴳHᴴIᴵJᴶKᴷLᴸMᴹNᴺOᴼPᴾRᴿTᵀUᵁWᵂ⊤ᵀ′′∗*∘°††"
	lowered = "0₀1₁2₂3₃4₄5₅6₆7₇8₈9₉+₊−₋-₋=₌(₍)₎aₐeₑhₕiᵢjⱼkₖlₗmₘnₙoₒpₚrᵣsₛtₜuᵤvᵥxₓ"
)

var scripts = sync.OnceValue(func() map[byte]map[rune]rune {
	all := map[byte]map[rune]rune{'^': {}, '_': {}}
	for mark, table := range map[byte]string{'^': raised, '_': lowered} {
		for pairs := []rune(table); len(pairs) > 0; pairs = pairs[2:] {
			all[mark][pairs[0]] = pairs[1]
		}
	}
	return all
})

// Script returns s raised if the mark is ^, or lowered if it is _. It reports false if Unicode lacks some of it.
func Script(s string, mark byte) (small string, ok bool) {
	forms := scripts()[mark]
	small = strings.Map(func(r rune) rune { return forms[r] }, s)
	return small, !strings.ContainsRune(small, 0)
}
