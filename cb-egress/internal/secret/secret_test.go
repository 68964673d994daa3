package secret

import (
	"encoding/base64"
	"errors"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"code-browser/lib/egress"
)

const token = "abab/Token+0123>>"

func TestSources(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("TEST_TOKEN", token)
	write(t, filepath.Join(os.Getenv("HOME"), "token"), "\ufeff"+token+"\r\n")
	for _, c := range []struct {
		egress.Credential
		want string
	}{
		{egress.Credential{Env: "TEST_TOKEN"}, token},
		{egress.Credential{File: "~/token", Scheme: "Bearer"}, "Bearer " + token},
		{egress.Credential{Command: []string{"echo", token}, User: "me"}, "Basic " + base64.StdEncoding.EncodeToString([]byte("me:"+token))},
		{egress.Credential{File: "~/absent"}, "cannot be read"},
		{egress.Credential{Command: []string{"false"}}, "command failed"},
		{egress.Credential{Command: []string{"yes"}}, "command failed"},
		{egress.Credential{Command: []string{"echo", "short"}}, "one line of 8"},
		{egress.Credential{Command: []string{"echo", token + "\nX-Injected: 1"}}, "one line of 8"},
	} {
		if got, _, err := (&Key{Credential: c.Credential}).Value(); got != c.want && (err == nil || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%+v gives %q, %v", c, got, err)
		}
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestARotatedSecretStaysHidden(t *testing.T) {
	key := &Key{Credential: egress.Credential{File: filepath.Join(t.TempDir(), "token")}}
	for _, value := range []string{"old-value", "new-value"} {
		write(t, key.File, value)
		key.stale = time.Time{}
		if got, mask, err := key.Value(); got != value || mask.Text("old-value") != "*********" {
			t.Errorf("got %q, %q, %v", got, mask, err)
		}
	}
}

func TestEncodedSecretsAreHidden(t *testing.T) {
	echoes := []string{url.QueryEscape(token), strings.ReplaceAll(token, "/", `\/`)}
	for _, user := range []string{"a:", "ab:", "abc:"} {
		echoes = append(echoes, base64.StdEncoding.EncodeToString([]byte(user+token+"!")), base64.URLEncoding.EncodeToString([]byte(user+token)))
	}
	for _, echo := range echoes {
		if got := spellings(token).Text(echo); strings.Count(got, "*") < len(token) {
			t.Errorf("%s became %s", echo, got)
		}
	}
}

func TestAFailedStreamKeepsBackThePartOfASecret(t *testing.T) {
	source := io.MultiReader(strings.NewReader("seen "+token[:12]), iotest.ErrReader(io.ErrUnexpectedEOF))
	if got, err := io.ReadAll(spellings(token).Reader(source)); string(got) != "seen " || !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzMaskIgnoresHowAStreamIsSplit(f *testing.F) {
	f.Add("ab", "abab")
	f.Add(token, token[:5])
	mask := spellings(token)
	f.Fuzz(func(t *testing.T, before, after string) {
		text := before + token + after
		got, err := io.ReadAll(mask.Reader(iotest.OneByteReader(strings.NewReader(text))))
		if err != nil || string(got) != mask.Text(text) || strings.Contains(string(got), token) || len(got) != len(text) {
			t.Fatalf("%q became %q, %v", text, got, err)
		}
	})
}
