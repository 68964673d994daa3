module code-browser/packaging

go 1.26.7
