package doctor

import (
	"slices"
	"testing"

	"code-browser/lib/api"
)

func TestSandboxesAreAFaultOnlyWhenNoneWorks(t *testing.T) {
	qemu := api.SandboxProvider{Name: "qemu", Problems: []string{"it is missing; install it", "no image; unpack one"}}
	if got, want := judgeSandboxes([]api.SandboxProvider{qemu}), []Finding{
		{"qemu sandbox", Warning, "it is missing", "install it"}, {"qemu sandbox", Warning, "no image", "unpack one"},
	}; !slices.Equal(got, want) {
		t.Errorf("alone: %v", got)
	}
	got := judgeSandboxes([]api.SandboxProvider{qemu, {Name: "namespace", Chosen: true, Note: "shares the kernel"}})
	if want := []Finding{
		{"qemu sandbox", OK, "not in use: it is missing; install it", ""}, {"qemu sandbox", OK, "not in use: no image; unpack one", ""},
		{"namespace sandbox", OK, "in use; shares the kernel", ""},
	}; !slices.Equal(got, want) {
		t.Errorf("beside another: %v", got)
	}
}
