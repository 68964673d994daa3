module code-browser/cb

go 1.26

require (
	code-browser/lib v0.0.0
	github.com/spf13/cobra v1.10.2
	golang.org/x/sys v0.41.0
	golang.org/x/term v0.37.0
)

require (
	github.com/BurntSushi/toml v1.6.0 // indirect
	github.com/inconshreveable/mousetrap v1.1.0 // indirect
	github.com/rivo/uniseg v0.4.7 // indirect
	github.com/spf13/pflag v1.0.9 // indirect
)

replace code-browser/lib => ../lib
