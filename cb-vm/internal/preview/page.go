package preview

import (
	_ "embed"
	"fmt"
	"html"
	"net/http"
	"strings"

	"code-browser/lib/api"
	"code-browser/lib/safetext"
)

// A page stands in for one that cannot be shown.
type page struct {
	Status int
	Title  string
	// Detail may be foreign text.
	Detail, Advice string
	// Ports are those that do listen.
	Ports []api.SandboxPort
	// Retry has the browser ask again by itself.
	Retry bool
}

var (
	ended = page{
		Status: http.StatusNotFound, Title: "No preview has this address",
		Advice: "A preview ends with its sandbox. For a new address, run cb preview, or choose the port in a window's Sandbox tab.",
	}
	foreignPage = page{
		Status: http.StatusForbidden, Title: "Another site cannot use this preview",
		Advice: "Only its own pages can. To join two of a sandbox's servers, have one of them pass requests on to the other.",
	}
)

//go:embed page.html
var frame string

// paragraphs are all that the page says after its title, as plain text.
func (p page) paragraphs() []string {
	all := []string{safetext.Line(p.Detail), p.Advice}
	var others []string
	for _, port := range p.Ports {
		others = append(others, strings.TrimSuffix(fmt.Sprintf("%d (%s)", port.Port, safetext.Line(port.Process)), " ()"))
	}
	if len(others) > 0 {
		all = append(all, fmt.Sprintf("These ports do listen: %s. Each has a preview of its own, as from cb preview %d.",
			strings.Join(others, ", "), p.Ports[0].Port))
	}
	return all
}

func (p page) write(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Cache-Control", "no-store")
	if !strings.Contains(r.Header.Get("Accept"), "text/html") {
		http.Error(w, strings.Join(strings.Fields("cb: "+p.Title+". "+strings.Join(p.paragraphs(), " ")), " "), p.Status)
		return
	}
	paragraphs := p.paragraphs()
	if p.Retry && r.Method == http.MethodGet {
		h.Set("Refresh", "2")
		paragraphs = append(paragraphs, "This page tries again by itself.")
	}
	var body strings.Builder
	for _, text := range paragraphs {
		if text != "" {
			body.WriteString("<p>" + html.EscapeString(text) + "</p>\n")
		}
	}
	h.Set("Content-Type", "text/html; charset=utf-8")
	h.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
	w.WriteHeader(p.Status)
	_, _ = strings.NewReplacer("{title}", html.EscapeString(p.Title), "{body}", body.String()).WriteString(w, frame) // fails if the browser has gone
}
