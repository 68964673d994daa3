package e2e

import (
	"testing"

	"code-browser/e2e/harness"
)

func refactored(t *testing.T) *harness.Repo {
	return harness.NewRepo(t).
		Write("cart.py", `class Cart:
    def total(self):
        return tax(sum(self.prices))

    def count(self):
        return len(self.prices)


def tidy(a,b):
    return [a,b]
`).
		Write("tax.py", "def tax(amount):\n    return amount * 1.2\n").
		Commit("Start").Branch("work").
		Replace("cart.py", "def total(self):\n        return tax(sum(self.prices))", "def total(self, off):\n        return tax(sum(self.prices) - off)").
		Replace("cart.py", "def count(", "def size(").
		Replace("cart.py", "def tidy(a,b):\n    return [a,b]", "def tidy(a, b):\n    return [a, b]").
		Commit("Refactor")
}

func TestSymbolsOutlineAndScope(t *testing.T) {
	t.Parallel()
	w := openWide(harness.NewHome(t), refactored(t)).WaitFor("cart.py › Cart › total")
	w.Keys("g", "s").WaitFor("1 modified", "1 renamed", "1 reformatted", "R Cart.size ← Cart.count", "= tidy").WaitMatch(`~ Cart.total +sig`)
	w.Keys("j", "enter").WaitFor("cart.py › Cart › size")
	w.Keys("g", "o").WaitMatch(`~ Cart +class`).WaitMatch(`~   size +method`).Keys("G", "enter").WaitFor("cart.py › tidy", "9:5")
	w.Keys("3", "G").WaitFor("› Cart › total").ClickOn("Cart › total").WaitFor("1:7")
}

func TestDefinitionReferencesAndGoToSymbol(t *testing.T) {
	t.Parallel()
	w := openWide(harness.NewHome(t), refactored(t)).WaitFor("+5 −5")
	w.Keys("3", "G", "w", "g", "d").WaitFor("return amount * 1.2", "function tax (search)", "1:5")
	w.Keys("g", "r").WaitFor("2 references of tax (search)", "Results").Keys("g", "n").WaitFor("3:16")
	w.Keys("g", "n").WaitFor("return amount * 1.2").Keys("esc").WaitGone("tax (search)")
	w.Keys("ctrl-t").Type("Cart.si").Keys("enter").WaitFor("› Cart › size", "5:9")
}

func TestAThreadOnASymbolFollowsItToAnotherFile(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), refactored(t)
	w := openWide(home, repo).WaitFor("› total").Keys("G").WaitFor("› tidy")
	w.Keys("g", "C").WaitFor("Comment on tidy").Type("Who calls this?").Keys("ctrl-s").WaitFor("On function tidy")
	reviewOf(home, repo, "comment", "cart.py:10", "-m", "A tuple would do.")
	reviewOf(home, repo, "comment", "cart.py:3", "-m", "This line will change.")
	repo.Replace("cart.py", "\n\ndef tidy(a, b):\n    return [a, b]\n", "").
		Replace("tax.py", "1.2\n", "1.2\n\n\ndef tidy(a, b):\n    return [a, b]\n").Replace("cart.py", "- off", "* off").Commit("Move")
	w.WaitFor("2 threads moved, 1 thread outdated").Keys("M").WaitFor("The draft is here").Keys("G", ")")
	w.WaitFor("tax.py › tidy", "Who calls this?").WaitMatch(`6 \+     return \[a, b\].*\n.*\n.*A tuple would do`)
}

func TestTheMouseLooksUpAName(t *testing.T) {
	t.Parallel()
	repo := harness.NewRepo(t).Write("a.go", "package p\n\nfunc Price() {}\n\nfunc b() { Price(); b() }\n").Commit("Start")
	w := openWide(harness.NewHome(t), repo).WaitFor("Price(); b()")
	x, y, _ := w.Screen().Find("Price(); b()")
	w.CtrlClick(x+1, y).WaitFor("Price (search)", " 3:6")
	w.RightClick(x+1, y).WaitFor("The name at the cursor", " 5:13").ClickOn("References").WaitMatch(`Price \(search\) +\d/2`)
}
