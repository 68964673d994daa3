// Package images names the official image that is the language container for an ecosystem and a version.
package images

import (
	"cmp"
	_ "embed"
	"path"
	"slices"
	"strings"

	"code-browser/lib/api"
	"code-browser/lib/settings"
)

// pins has a line for each image: NAME:TAG, and @DIGEST once make pin-images has found that.
//
//go:embed pins.txt
var pins string

// A family is the images of one ecosystem.
type family struct {
	ecosystem api.Ecosystem
	name      string
	// usual is the series for a project that asks for none. parts is how many numbers of a version name a series; with
	// none, one image serves every version.
	usual string
	parts int
	// programs are those that a user may expect of such an image.
	programs []string
}

var families = []family{
	{api.EcosystemGo, "golang", "", 0, []string{"go", "gofmt"}},
	{api.EcosystemNode, "node", "20", 1, []string{"node", "npm", "npx", "yarn", "corepack"}},
	{api.EcosystemPython, "python", "3.13", 2, []string{"python", "python3", "pip", "pip3"}},
	{api.EcosystemRust, "rust", "", 0, []string{"cargo", "rustc", "rustdoc", "rustup"}},
}

// For returns the image for a version, or with none for the usual one. It returns "" if there is no such image, or the
// user has turned language containers off.
func For(config settings.Sandbox, ecosystem api.Ecosystem, version string) string {
	i := slices.IndexFunc(families, func(f family) bool { return f.ecosystem == ecosystem })
	if i < 0 || !config.LanguageContainers {
		return ""
	}
	f := families[i]
	version = cmp.Or(version, f.usual)
	if image := chosen(config.Images, ecosystem, version); image != "" {
		return image
	}
	prefix := f.name + ":"
	if f.parts > 0 {
		numbers := strings.Split(version, ".")
		prefix += strings.Join(numbers[:min(len(numbers), f.parts)], ".") + "-"
	}
	for pin := range strings.FieldsSeq(pins) {
		if strings.HasPrefix(pin, prefix) {
			return path.Join(config.ImageRegistry, pin)
		}
	}
	return ""
}

// chosen returns the user's image for the longest start of a version that has one: node:20.1, node:20 or node.
func chosen(choices []string, ecosystem api.Ecosystem, version string) (image string) {
	wanted, longest := string(ecosystem)+":"+version+".", 0
	for _, choice := range choices {
		key, value, _ := strings.Cut(choice, "=")
		if len(key) >= longest && (strings.HasPrefix(wanted, key+".") || strings.HasPrefix(wanted, key+":")) {
			image, longest = value, len(key)
		}
	}
	return image
}

// Defaults returns the image for the usual version of each ecosystem.
func Defaults(config settings.Sandbox) (images []string) {
	for _, f := range families {
		if image := For(config, f.ecosystem, ""); image != "" && !slices.Contains(images, image) {
			images = append(images, image)
		}
	}
	return images
}

// Ecosystem returns the one whose images have a program, or "".
func Ecosystem(program string) api.Ecosystem {
	for _, f := range families {
		if slices.Contains(f.programs, program) {
			return f.ecosystem
		}
	}
	return ""
}

// Short returns an image's name and tag, without its registry and its digest.
func Short(image string) string {
	name, _, _ := strings.Cut(image, "@")
	return path.Base(name)
}
