package box

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"code-browser/lib/agent"
)

func TestEveryCallIsRelayedOrWithheldForAReason(t *testing.T) {
	withheld := map[string]string{
		agent.Prepare.Name:     "it names folders of the host, and sets limits",
		agent.Mount.Name:       "it names a layer, which could be another token's",
		agent.SetClock.Name:    "the server keeps the time",
		agent.Halt.Name:        "the server ends its own machines",
		agent.StartDocker.Name: "it is for a spare with the scratch template, which no client has",
	}
	files, _ := filepath.Glob("../../../lib/agent/*.go")
	found := 0
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(`Name: +"(agent\.[a-z-]+)"`).FindAllStringSubmatch(string(source), -1) {
			if found++; relayed[match[1]] == (withheld[match[1]] != "") {
				t.Errorf("%s must be either relayed, or withheld here", match[1])
			}
		}
	}
	if found != len(relayed)+len(withheld) {
		t.Errorf("found %d calls, and know of %d", found, len(relayed)+len(withheld))
	}
}
