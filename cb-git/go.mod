module code-browser/cb-git

go 1.26

require code-browser/lib v0.0.0

replace code-browser/lib => ../lib
