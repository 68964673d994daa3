package settings

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// The patterns are compiled on first use, since most programs never see these keys set.
var (
	imagePath = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9.-]*(:\d{1,5})?(/[a-z0-9][a-z0-9._-]*)*$`)
	})
	imageChoice = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(go|node|python|rust)(:[a-z0-9][a-z0-9.-]*)?=` +
			`[A-Za-z0-9][A-Za-z0-9._-]*(:\d{1,5})?(/[a-z0-9][a-z0-9._-]*)*(:\w[\w.-]*)?(@sha256:[0-9a-f]{64})?$`)
	})
)

// imagePrefix makes a key an ImagePrefix.
func (k Key) imagePrefix(field func(*Values) *string) Key {
	k = k.name(field)
	k.Kind = ImagePrefix
	return k
}

func (k Key) checkImagePrefix(text string) (string, error) {
	if text = strings.TrimSuffix(text, "/"); text != k.Default && (len(text) > maxText || !imagePath().MatchString(text)) {
		return "", fmt.Errorf("%s cannot be %.60q; give a host and a path with no scheme, such as %s", k.Name, text, k.Default)
	}
	return text, nil
}

func spellImage(choice string) (string, error) {
	if len(choice) > 2*maxText || !imageChoice().MatchString(choice) {
		return "", fmt.Errorf("%.80q is not ECOSYSTEM=IMAGE or ECOSYSTEM:VERSION=IMAGE, for go, node, python or rust", choice)
	}
	return choice, nil
}
