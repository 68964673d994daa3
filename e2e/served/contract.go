package served

import (
	"fmt"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"

	"code-browser/lib/rest"
)

// A Description is the OpenAPI file, with every object closed to the fields that it does not list.
type Description struct {
	*openapi3.T
	router routers.Router
}

// Contract returns the description, if that is valid OpenAPI.
var Contract = sync.OnceValues(func() (d Description, err error) {
	if d.T, err = openapi3.NewLoader().LoadFromData([]byte(rest.OpenAPI)); err == nil {
		d.router, err = legacy.NewRouter(d.T) // which validates it
	}
	if err != nil {
		return d, fmt.Errorf("lib/rest/openapi.yaml: %w", err)
	}
	for _, schema := range d.Components.Schemas {
		seal(schema)
	}
	for _, path := range d.Paths.Map() {
		for _, operation := range path.Operations() {
			for _, reply := range operation.Responses.Map() {
				for _, media := range reply.Value.Content {
					seal(media.Schema)
				}
			}
		}
	}
	return d, nil
})

func seal(ref *openapi3.SchemaRef) {
	if ref == nil || ref.Value.AdditionalProperties.Has != nil {
		return
	}
	if len(ref.Value.Properties) > 0 {
		ref.Value.AdditionalProperties.Has = new(false)
	}
	for _, property := range ref.Value.Properties {
		seal(property)
	}
	seal(ref.Value.Items)
}
