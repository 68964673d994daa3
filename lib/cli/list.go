package cli

import (
	"bufio"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"code-browser/lib/safetext"
)

// tableBatch is how many rows are aligned together, so that an endless list still prints and takes bounded memory.
const tableBatch = 1000

// JSONFlag adds --json to cmd and the commands under it.
func JSONFlag(cmd *cobra.Command) {
	cmd.PersistentFlags().Bool("json", false, "print JSON lines on a terminal too, as when piped")
}

// OnTerminal reports whether standard output is a terminal.
func OnTerminal() bool { return term.IsTerminal(int(os.Stdout.Fd())) }

// WantsJSON reports whether cmd's output is for a program.
func WantsJSON(cmd *cobra.Command) bool {
	asked, _ := cmd.Flags().GetBool("json") // a command without the flag was not asked
	return asked || !OnTerminal()
}

// A List prints records to standard output: as aligned text for a person, or as JSON lines for a program.
type List[T any] struct {
	out     *bufio.Writer
	json    bool
	columns func(T) []string
	rows    [][]string
}

// NewList returns a list whose text form has the cells that columns returns. They may hold foreign text.
func NewList[T any](cmd *cobra.Command, columns func(T) []string) *List[T] {
	return &List[T]{out: bufio.NewWriterSize(cmd.OutOrStdout(), 32<<10), json: WantsJSON(cmd), columns: columns}
}

// Add prints a record, perhaps not before Flush.
func (l *List[T]) Add(record T) error {
	if l.json {
		return WriteJSON(l.out, record)
	}
	row := l.columns(record)
	for i, cell := range row {
		row[i] = safetext.Line(cell)
	}
	if l.rows = append(l.rows, row); len(l.rows) == tableBatch {
		return l.Flush()
	}
	return nil
}

// Flush prints what is waiting.
func (l *List[T]) Flush() error {
	_, _ = l.out.WriteString(align(l.rows)) // a failure is kept for Flush
	l.rows = l.rows[:0]
	return l.out.Flush()
}

// Print prints a list that is already complete.
func Print[T any](cmd *cobra.Command, columns func(T) []string, records ...T) error {
	list := NewList(cmd, columns)
	for _, record := range records {
		if err := list.Add(record); err != nil {
			return err
		}
	}
	return list.Flush()
}

func align(rows [][]string) string {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], safetext.Width(cell))
		}
	}
	var table strings.Builder
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			if widths[i] > 0 {
				line.WriteString(cell + strings.Repeat(" ", widths[i]-safetext.Width(cell)+2))
			}
		}
		table.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return table.String()
}
