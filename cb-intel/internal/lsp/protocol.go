package lsp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/url"
	"path"
	"strings"
)

// A Document is a file as the server names it, with the content that it should go by.
type Document struct{ Path, Text string }

// A Position counts from 0. Its Character counts UTF-16 units, which is all that the client offers.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// A Location is a position in a file. The path is clean and absolute.
type Location struct {
	Path string
	Position
}

type item struct {
	URI      string  `json:"uri"`
	Language string  `json:"languageId,omitempty"`
	Version  int     `json:"version,omitempty"`
	Text     *string `json:"text,omitempty"`
}

// about holds the parameters of every message about a document.
type about struct {
	Document item            `json:"textDocument"`
	Position *Position       `json:"position,omitempty"`
	Context  json.RawMessage `json:"context,omitempty"`
}

func uriOf(file string) string { return (&url.URL{Scheme: "file", Path: file}).String() }

func languageOf(file string) string {
	return cmp.Or(map[string]string{
		".go": "go", ".rs": "rust", ".py": "python", ".pyi": "python",
		".ts": "typescript", ".mts": "typescript", ".cts": "typescript", ".tsx": "typescriptreact", ".jsx": "javascriptreact",
	}[path.Ext(file)], "javascript")
}

const capabilities = `{
	"workspace": {"configuration": true},
	"window": {"workDoneProgress": true},
	"textDocument": {"hover": {"contentFormat": ["markdown", "plaintext"]}},
	"experimental": {"serverStatusNotification": true}
}`

type folder struct {
	URI  string `json:"uri"`
	Name string `json:"name"`
}

type initializeParams struct {
	ProcessID    *int            `json:"processId"`
	Root         string          `json:"rootUri"`
	Folders      []folder        `json:"workspaceFolders"`
	Capabilities json.RawMessage `json:"capabilities"`
	Options      json.RawMessage `json:"initializationOptions,omitempty"`
}

func greeting(config Config) initializeParams {
	root := uriOf(config.Root)
	return initializeParams{nil, root, []folder{{root, path.Base(config.Root)}}, json.RawMessage(capabilities), config.Options}
}

// Definition returns where the name at a position is defined.
func (c *Client) Definition(doc Document, at Position) ([]Location, error) {
	return locations(c.ask("textDocument/definition", doc, about{Position: &at}))
}

// References returns where the name at a position is used or defined.
func (c *Client) References(doc Document, at Position) ([]Location, error) {
	return locations(c.ask("textDocument/references", doc, about{Position: &at, Context: json.RawMessage(`{"includeDeclaration":true}`)}))
}

// Hover returns what the server says of the name at a position, in Markdown.
func (c *Client) Hover(doc Document, at Position) (string, error) {
	answer, err := c.ask("textDocument/hover", doc, about{Position: &at})
	if err != nil || isEmpty(answer) {
		return "", err
	}
	var hover struct{ Contents json.RawMessage }
	if err := json.Unmarshal(answer, &hover); err != nil {
		return "", errNotLSP
	}
	contents, err := oneOrMany[markup](hover.Contents)
	var parts []string
	for _, m := range contents {
		parts = append(parts, string(m))
	}
	return strings.Join(parts, "\n\n"), err
}

// A markup is a string, a MarkedString or a MarkupContent.
type markup string

// UnmarshalJSON implements json.Unmarshaler.
func (m *markup) UnmarshalJSON(data []byte) error {
	var object struct{ Language, Value string }
	if json.Unmarshal(data, &object) != nil {
		return json.Unmarshal(data, (*string)(m))
	}
	if *m = markup(object.Value); object.Language != "" {
		*m = "```\n" + *m + "\n```"
	}
	return nil
}

func oneOrMany[T any](answer json.RawMessage) (items []T, err error) {
	if isEmpty(answer) {
		return nil, nil
	}
	if !bytes.HasPrefix(answer, []byte("[")) {
		answer = json.RawMessage("[" + string(answer) + "]")
	}
	if json.Unmarshal(answer, &items) != nil {
		return nil, errNotLSP
	}
	return items, nil
}

// locations keeps those of an answer that are in files.
func locations(answer json.RawMessage, err error) (found []Location, _ error) {
	if err != nil {
		return nil, err
	}
	items, err := oneOrMany[struct {
		URI   string
		Range struct{ Start Position }
	}](answer)
	for _, item := range items {
		u, err := url.Parse(item.URI)
		if start := item.Range.Start; err == nil && u.Scheme == "file" && path.IsAbs(u.Path) && start.Line >= 0 && start.Character >= 0 {
			found = append(found, Location{path.Clean(u.Path), start})
		}
	}
	return found, err
}
