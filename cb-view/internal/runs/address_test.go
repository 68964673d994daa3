package runs

import (
	"fmt"
	"strings"
	"testing"
)

func TestAddressesThatServersPrint(t *testing.T) {
	for line, want := range map[string]string{
		"  ➜  Local:   http://localhost:5173/":                       "http://localhost:5173/ 5173 ",
		"Serving HTTP on :: port 8000 (http://[::]:8000/) ...":       "http://[::]:8000/ 8000 ",
		"Open http://127.0.0.1:8888/lab?token=a1#x.":                 "http://127.0.0.1:8888/lab?token=a1#x 8888 lab?token=a1#x",
		"http://0.0.0.0:80, http://[::1]:81/a b":                     "http://0.0.0.0:80 80 ,http://[::1]:81/a 81 a",
		"http://localhost:3000@site.example/ http://localhost:1/\"`": "http://localhost:3000 3000 ,http://localhost:1/ 1 ",
		"http://localhost:0 http://localhost:65536 http://host:80":   "",
	} {
		var got []string
		for _, a := range Addresses(line) {
			got = append(got, fmt.Sprintf("%s %d %s", line[a.Start:a.End], a.Port, a.Path))
		}
		if strings.Join(got, ",") != want {
			t.Errorf("%q: got %q", line, got)
		}
	}
}
