package record

import (
	"encoding/json"

	"code-browser/cb-store/internal/database"
	"code-browser/lib/api"
)

func (tx Tx) citations(where string, args ...any) (citations []api.Citation) {
	for scan := range tx.Rows(`SELECT id, review, author, cited, run, output_bytes, tail_cut, tail FROM citations WHERE `+where, args...) {
		var c api.Citation
		scan(&c.ID, &c.Review, &c.Author, &c.Cited, runColumn{&c.Run}, &c.OutputBytes, &c.TailCut, &c.Tail)
		citations = append(citations, c)
	}
	return citations
}

// Citations returns a review's, in the order they were made.
func (tx Tx) Citations(review string) []api.Citation {
	return tx.citations(`review = ? ORDER BY seq`, review)
}

// Citation returns the zero Citation if there is none with that id.
func (tx Tx) Citation(id string) api.Citation { return first(tx.citations(`id = ?`, id)) }

// CitedOutput returns all that was kept of a citation's output.
func (tx Tx) CitedOutput(id string) []byte {
	return database.Value[[]byte](tx.Tx, `SELECT output FROM citations WHERE id = ?`, id)
}

// AddCitation inserts a citation.
func (tx Tx) AddCitation(c api.Citation, output []byte) {
	run, _ := json.Marshal(c.Run) // it came as JSON
	tx.Exec(`INSERT INTO citations (id, review, author, cited, run_id, run, output_bytes, tail_cut, tail, output)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, coalesce(?, x''))`,
		c.ID, c.Review, c.Author, c.Cited, c.Run.ID, string(run), c.OutputBytes, c.TailCut, c.Tail, output)
}

// DeleteCitation deletes a citation.
func (tx Tx) DeleteCitation(id string) { tx.Exec(`DELETE FROM citations WHERE id = ?`, id) }

type runColumn struct{ run *api.Run }

func (c runColumn) Scan(src any) error {
	text, _ := src.(string) // anything else is no JSON either
	return json.Unmarshal([]byte(text), c.run)
}
