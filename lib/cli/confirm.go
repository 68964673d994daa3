package cli

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"code-browser/lib/safetext"
)

// Confirm asks a question on standard error. Anything but a yes is a no, and so is the end of the input.
func Confirm(question string) bool {
	fmt.Fprint(os.Stderr, safetext.Line(question), " [y/N] ")
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}
