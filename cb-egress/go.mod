module code-browser/cb-egress

go 1.26

require (
	code-browser/lib v0.0.0
	github.com/elazarl/goproxy v1.9.4
	github.com/spf13/cobra v1.10.2
	golang.org/x/net v0.50.0
	golang.org/x/sys v0.41.0
)

require (
	github.com/BurntSushi/toml v1.6.0 // indirect
	github.com/inconshreveable/mousetrap v1.1.0 // indirect
	github.com/rivo/uniseg v0.4.7 // indirect
	github.com/spf13/pflag v1.0.9 // indirect
	golang.org/x/term v0.40.0 // indirect
	golang.org/x/text v0.34.0 // indirect
)

replace code-browser/lib => ../lib
