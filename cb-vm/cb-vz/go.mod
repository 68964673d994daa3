// This module is outside the workspace, because only a Mac can build it. make resolves its go.sum there.
module code-browser/cb-vm/cb-vz

go 1.26.0

require github.com/Code-Hex/vz/v3 v3.7.1
