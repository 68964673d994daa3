package state

import (
	"encoding/json"

	"code-browser/lib/rest"
)

// A Template is all that is kept of one but its log.
type Template struct {
	rest.Template
	Owner Owner `json:"owner"`
	// Defaults are the limits, the allow-list and the environment of its sandboxes, with what the base had at the time.
	Defaults rest.Recipe `json:"defaults"`
	// Disk names the last that was built for it, and Machine the kind of machine that built that.
	Disk    string `json:"disk,omitempty"`
	Machine string `json:"machine,omitempty"`
	// LogBytes counts all that its last build printed.
	LogBytes int64 `json:"logBytes"`
}

// SaveTemplate adds a template or replaces it. A nil log leaves the one that it has.
func (s *Store) SaveTemplate(t Template, log []byte) error {
	text, err := json.Marshal(t)
	if err != nil {
		return err
	}
	_, err = s.db.Exec(`INSERT INTO templates (owner, name, record, log) VALUES (?1, ?2, ?3, coalesce(?4, x''))
		ON CONFLICT (owner, name) DO UPDATE SET record = ?3, log = coalesce(?4, log)`, t.Owner, t.Name, string(text), log)
	return err
}

// Templates lists those of every owner.
func (s *Store) Templates() ([]Template, error) {
	rows, err := s.db.Query("SELECT record FROM templates")
	if err != nil {
		return nil, err
	}
	return collect(rows, func(t *Template) error {
		var text []byte
		if err := rows.Scan(&text); err != nil {
			return err
		}
		return json.Unmarshal(text, t)
	})
}

// TemplateLog returns the log that was last saved.
func (s *Store) TemplateLog(owner Owner, name string) (log []byte, err error) {
	err = s.db.QueryRow("SELECT log FROM templates WHERE owner = ? AND name = ?", owner, name).Scan(&log)
	return log, err
}

// DeleteTemplate deletes one, with its log.
func (s *Store) DeleteTemplate(owner Owner, name string) error {
	_, err := s.db.Exec("DELETE FROM templates WHERE owner = ? AND name = ?", owner, name)
	return err
}
