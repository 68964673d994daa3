package api

import "code-browser/lib/wire"

// cb-intel's methods for what is read as a page and not as code. Each sends a value in the form of package codec.
var (
	// IntelMarkdown parses a text of at most markup.MaxSource bytes, and sends a markup.Document.
	IntelMarkdown = wire.Raw[MarkdownParams, wire.None]{Name: "intel.markdown", Retry: true}
	// IntelPicture decodes an image, and sends a pixels.Picture unless its result says why not.
	IntelPicture = wire.Raw[PictureParams, PictureResult]{Name: "intel.picture", Retry: true}
)

// KindHeading is the kind of a heading in a Markdown file's outline. It ends where the next of its level starts.
const KindHeading SymbolKind = "heading"

// MarkdownParams are the parameters of IntelMarkdown. They name a file's blob, or else hold the Body of a comment or
// a description, in which every line break counts.
type MarkdownParams struct {
	BlobParams
	Body string `json:"body,omitempty"`
	// Colours asks for fenced code to be highlighted, which takes far longer than all the rest.
	Colours bool `json:"colours,omitempty"`
}

// PictureParams are the parameters of IntelPicture. They name a Blob, a Path at a Rev or a URL, or hold Mermaid.
type PictureParams struct {
	Repo Path   `json:"repo,omitempty"`
	Blob string `json:"blob,omitempty"`
	Rev  string `json:"rev,omitempty"`
	Path Path   `json:"path,omitempty"`
	URL  string `json:"url,omitempty"`
	// Mermaid is a diagram's source.
	Mermaid string `json:"mermaid,omitempty"`
	PictureSandbox
	// Side is the most pixels that the answer may have across or down. It is pixels.MaxSide by default, and at most.
	Side int `json:"side,omitempty"`
}

// A PictureSandbox is the running sandbox that fetches remote images, and draws SVG and Mermaid.
type PictureSandbox struct {
	Token    string `json:"token,omitempty"`
	Sandbox  string `json:"sandbox,omitempty"`
	Provider string `json:"provider,omitempty"`
}

// PictureResult ends IntelPicture. It is empty if a picture was sent.
type PictureResult struct {
	// Unlisted is the rule that the allow-list lacks. That host was not asked, whatever the proxy's mode.
	Unlisted string `json:"unlisted,omitempty"`
	// NeedsSandbox says that the picture needs one, and none was named.
	NeedsSandbox bool `json:"needs_sandbox,omitempty"`
}
