package secret

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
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

func TestAnEchoedHeaderIsHiddenHoweverItIsEscaped(t *testing.T) {
	t.Setenv("TEST_TOKEN", "~~~???~~~???<&>")
	for _, user := range []string{"", "me"} {
		header, mask, err := (&Key{Credential: egress.Credential{Env: "TEST_TOKEN", User: user}}).Value()
		if err != nil {
			t.Fatal(err)
		}
		sent := strings.TrimPrefix(header, "Basic ")
		inJSON, _ := json.Marshal(sent)
		for _, echo := range []string{
			url.QueryEscape(sent), strings.ReplaceAll(sent, "/", `\/`), string(inJSON), fmt.Sprintf("%x", sent), fmt.Sprintf("%X", sent),
			base64.StdEncoding.EncodeToString([]byte(header)),
		} {
			if got := mask.Text(echo); strings.Count(got, "*") < len(sent) {
				t.Errorf("%s became %s", echo, got)
			}
		}
	}
}

func TestWhatAStreamKeepsBackConfirmsNoGuess(t *testing.T) {
	long := strings.Repeat("-", 200)
	passed := func(text string) int {
		got, err := io.ReadAll(spellings(token).Reader(io.MultiReader(strings.NewReader(text), iotest.ErrReader(io.ErrUnexpectedEOF))))
		if !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%q ended with %v", text, err)
		}
		return len(got)
	}
	for _, before := range []string{"event\n", long} {
		right, wrong := passed(before+token[:12]), passed(before+token[:11]+"!")
		if right != wrong || right == 0 || right > len(before) {
			t.Errorf("after %d bytes, %d passed with a right guess and %d with a wrong one", len(before), right, wrong)
		}
	}
	if got := passed(long + "\n"); got != len(long)+1 {
		t.Errorf("only %d bytes of a whole line passed", got)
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
