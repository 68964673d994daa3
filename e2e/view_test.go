package e2e

import (
	"image/color"
	"strings"
	"testing"

	"code-browser/e2e/harness"
)

const shopBefore = `package shop

// Total adds up a basket.
func Total(prices []int) int {
	debug("total")
	sum := 0
	for _, price := range prices {
		sum += price
	}
	return sum
}
`

// shop returns a repository on the branch discount, which changes three files and leaves two alone.
func shop(t *testing.T) *harness.Repo {
	return harness.NewRepo(t).
		Write("README.md", "# The shop\n").
		Write("docs/manual.txt", "Total is explained here.\n").
		Write("shop/basket.go", shopBefore).
		Write("shop/long.txt", harness.Lines("item %d", 1, 200)).
		Write("shop/old.txt", "no longer needed\n").
		Commit("Open the shop").
		Branch("discount").
		Replace("shop/basket.go", "\tdebug(\"total\")\n", "").
		Replace("shop/basket.go", "sum += price", "sum += price - discount").
		Replace("shop/long.txt", "item 120\n", "item 120\nspecial offer\n").
		Remove("shop/old.txt").
		Commit("Give a discount")
}

var wide = harness.Options{Width: 140, Height: 40}

func openWide(home *harness.Home, repo *harness.Repo, args ...string) *harness.Terminal {
	options := wide
	options.Dir = repo.Dir
	return home.Start(options, "cb", append([]string{"open"}, args...)...)
}

func TestReadAChangeFromStartToEnd(t *testing.T) {
	t.Parallel()
	w := harness.NewHome(t).Open(shop(t), ".")
	w.WaitFor("main ← discount", "3 files  +2 −3", "shop/basket.go", "5 ▔     sum := 0", "change 1/2")
	w.Keys("]").WaitFor("7 ~         sum += price - discount", "change 2/2", "7:15")
	w.Keys("]").WaitFor("shop/long.txt", "121 + special offer", "item 119", "file 2/3")
	w.Keys("]").WaitFor("shop/old.txt  deleted", "1 − no longer needed")
	w.Keys("]").WaitFor("That is the end of the change")
	w.Keys("[", "[").WaitFor("shop/basket.go", "change 2/2")
	w.Keys("q").WaitExit(0).AssertRestored()
}

func TestWaysToLookAtAFile(t *testing.T) {
	t.Parallel()
	w := harness.NewHome(t).Open(shop(t))
	w.WaitFor("d 1 removed").Keys("enter").WaitFor(`5 −     debug("total")`)
	if w.Screen().Contains("8 −") {
		t.Errorf("enter showed the removed lines of another change:\n%s", w.Screen())
	}
	w.Keys("d").WaitFor("5 −     debug", "8 −         sum += price")
	w.Keys("s").WaitMatch(`8 −         sum \+= price +│ +7 ~`)
	w.Keys("s", "d", "B", "]").WaitMatch(`[0-9a-f]{8} .* ago  Give`).Keys("j").WaitMatch(`ago  Open`)
	w.Keys("B", "}", "z").WaitFor("117 unchanged lines", "77 unchanged lines", "special offer")
	w.Keys("g", "g", "enter").WaitFor("1   item 1").Keys("G").WaitFor("77 unchanged lines")
}

func TestIgnoreWhitespaceAndWrap(t *testing.T) {
	t.Parallel()
	repo := harness.NewRepo(t).Write("a.txt", "x = 1\n"+strings.Repeat("wide ", 30)+"END\n").Commit("one").
		Replace("a.txt", "x = 1", "x  =  1").Commit("two")
	w := harness.NewHome(t).Open(repo, "HEAD").WaitFor("1 ~ x  =  1", "END")
	w.Keys("i").WaitFor("1   x  =  1", "only whitespace changed", "ignoring whitespace")
	w.Keys("W").WaitGone("END").WaitFor("›").Keys("j", "$").WaitFor("END", "‹", "2:153")
}

func TestTreeFinderAndHistory(t *testing.T) {
	t.Parallel()
	w := openWide(harness.NewHome(t), shop(t))
	w.WaitFor("▸ docs", "README.md").WaitMatch(`M basket.go +\+1 −2`).WaitMatch(`D old.txt +−1`)
	w.Keys("f").WaitGone("README.md").WaitFor("Changed")
	w.Keys("f", "tab", "g", "g", "l", "j", "enter").WaitFor("Total is explained here.")
	w.Keys("ctrl-p").Type("lng:150").Keys("enter").WaitFor("shop/long.txt", "150:1")
	w.Keys("ctrl-o").WaitFor("docs/manual.txt").Keys("H").WaitFor("shop/basket.go")
	w.Keys("L", "L").WaitFor("150:1")
	w.Keys(":").Type("README.md:1").Keys("ctrl-t").WaitFor("long.txt ×", "README.md ×", "# The shop")
	w.Keys("g", "t").WaitFor("150:1").Keys("x").WaitGone("×").WaitFor("# The shop")
}

func TestFindAndSearch(t *testing.T) {
	t.Parallel()
	w := openWide(harness.NewHome(t), shop(t)).WaitFor("basket.go")
	w.Keys("/").Type("PRICE").WaitFor("no match").Keys("ctrl-u").Type("price").Keys("enter").WaitFor("match 2/4", "6:9")
	w.Keys("n", "n", "n").WaitFor("match 1/4", "4:12")
	w.Keys("j", "0", "w", "*").WaitFor("match 2/3", "7:3")
	w.Keys("ctrl-f").Type("Total").WaitFor("docs/manual.txt:1", "3 lines").Keys("enter").WaitFor("Results", "1/3", "1:1")
	w.Keys("g", "p").WaitFor("3/3", "4:6")
	w.Keys("ctrl-f", "tab").Type("item 1[5]0$").Keys("enter").WaitFor("151:1")
	w.Keys("ctrl-f", "tab").Type("(").WaitMatch(`(?i)regular expression.*\(|\(.*regular expression|unmatched`)
}

func TestCompareAndStopComparing(t *testing.T) {
	t.Parallel()
	repo := shop(t).Switch("main")
	w := harness.NewHome(t).Open(repo).WaitFor("browsing", "# The shop")
	w.Keys("g", "c").WaitMatch(`discount .* 1 commit, 3 files`).Type("disc").Keys("enter")
	w.WaitFor("which base").WaitMatch(`main .* 1 commit, 3 files`).Keys("enter").WaitFor("main ← discount", "3 files")
	w.Keys("]", "g", "b").WaitFor("browsing", "7           sum += price - discount", "7:15")
	w.Keys(":").Type("nope..main").Keys("enter").WaitFor("nope", "shop/basket.go")
	w.Keys(":").Type("main..discount").Keys("enter").WaitFor("3 files")
	repo.Switch("discount").Write("new.txt", "new\n").Commit("More")
	w.Keys("R").WaitFor("4 files", "Reloaded: now at")
}

func TestWelcomeOffersRecentRepositories(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), shop(t)
	w := home.Start(harness.Options{}, "cb", "open").WaitFor("Recent repositories", "None yet")
	w.Keys(":").Type(repo.Dir).Keys("enter").WaitFor("main ← discount")
	harness.Eventually(t, "the repository is remembered", func() bool {
		return strings.Contains(home.Output("cb", "call", "git.recent"), repo.Dir)
	})
	home.Start(harness.Options{}, "cb", "open").WaitFor("repo  discount").Keys("enter").WaitFor("3 files")
}

func TestMouseCopyAndResize(t *testing.T) {
	t.Parallel()
	w := openWide(harness.NewHome(t), shop(t))
	w.WaitFor("+2 −3", "README.md").ClickOn("long.txt").WaitFor("special offer").ClickOn("item 118").WaitFor("118:1")
	x, y, _ := w.Screen().Find("item 119")
	w.Drag(x, y, x, y+2).Keys("y").WaitUntil("a copy", func(s harness.Screen) bool {
		return s.Clipboard == "item 119\nitem 120\nspecial offer"
	})
	w.Keys("Y").WaitUntil("an address", func(s harness.Screen) bool { return s.Clipboard == "shop/long.txt:121" })
	w.Resize(80, 24).WaitGone("README.md").WaitFor("special offer")
	w.Wheel(40, 10, 30).WaitFor("item 200")
	w.Resize(5, 2).Keys("?", "esc", "ctrl-p", "esc", "tab", "tab").Resize(80, 24).WaitFor("? help")
}

// A window may hear of two resizes between one frame and the next, and so draw no frame of the size between them.
func TestAResizeThatEndsAtTheOldSizeLosesNothing(t *testing.T) {
	t.Parallel()
	w := harness.NewHome(t).Open(shop(t)).Resize(120, 40).WaitFor("+2 −3").ClickOn("long.txt").WaitFor("special offer")
	for range 100 {
		for range 10 {
			w.Resize(10, 3).Resize(120, 40)
		}
		w.Keys("j", "k").WaitFor("special offer", "README.md", "? help")
	}
}

func TestColours(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), shop(t)
	open := func(background color.Color, env ...string) *harness.Terminal {
		return home.Start(harness.Options{Dir: repo.Dir, Background: background, Env: env}, "cb", "open")
	}
	for background, light := range map[color.Color]bool{color.Black: false, color.White: true} {
		open(background, "COLORTERM=truecolor").WaitUntil("tints that suit the background", func(s harness.Screen) bool {
			line, isRGB := s.CellOf("sum +=").Bg.(color.RGBA)
			word := s.CellOf("- discount").Bg
			return isRGB && line.G > line.R && (line.R > 128) == light && word != line && s.CellOf("func").Fg != nil
		})
	}
	w := open(color.Black, "COLORTERM=")
	w.WaitUntil("a tint", func(s harness.Screen) bool { return s.CellOf("- discount").Bg != nil })
	if strings.Contains(w.Raw(), "8;2;") {
		t.Error("true colour was sent to a terminal with 256 colours")
	}
	w = open(color.Black, "NO_COLOR=1").WaitFor("+2 −3")
	screen := w.WaitUntil("emphasis", func(s harness.Screen) bool { return s.CellOf("- discount").Underline })
	for i := range screen.Width * screen.Height {
		if cell := screen.Cell(i%screen.Width, i/screen.Width); cell.Fg != nil || cell.Bg != nil {
			t.Fatalf("cell %d has a colour: %+v", i, cell)
		}
	}
	home.Start(harness.Options{Dir: repo.Dir, Mute: true}, "cb", "open").WaitFor("sum := 0").Keys("q").WaitExit(0)
}
