package settings

// MCP says what a coding agent may do through cb mcp.
type MCP struct {
	// Policies holds each tool's, by its name.
	Policies map[string]Policy
	// AskSeconds is how long a question waits for the user.
	AskSeconds int
}

// A Policy says whether a tool may be used.
type Policy string

// The policies.
const (
	Allow Policy = "allow"
	Ask   Policy = "ask"
	Deny  Policy = "deny"
)

var mcpKeys = []Key{
	Key{
		Name: "mcp.ask_seconds", Default: "120", Min: 1, Max: 3600, Scopes: userOnly,
		Help: "How long an agent's question waits; after that the answer is no",
	}.integer(func(v *Values) *int { return &v.MCP.AskSeconds }),
	toolKey("run_in_repository", Ask, "run a command in a sandbox or its box"),
	toolKey("git_push", Ask, "push a commit from its box"),
	toolKey("open_pr", Ask, "open a pull request from its box"),
	toolKey("comment", Allow, "start a thread in the draft"),
	toolKey("reply", Allow, "reply to a thread"),
	toolKey("cite_run", Allow, "cite one of its runs in the draft"),
	toolKey("write_file", Allow, "write a file in its box"),
	toolKey("edit_file", Allow, "edit a file in its box"),
	toolKey("git_commit", Allow, "commit in its box"),
	toolKey("git_status", Allow, "read the status of its box's checkout"),
	toolKey("git_diff", Allow, "read what is uncommitted in its box"),
	toolKey("changed_files", Allow, "list the changed files"),
	toolKey("read_diff", Allow, "read the changed lines"),
	toolKey("read_file", Allow, "read a file"),
	toolKey("list_files", Allow, "list files"),
	toolKey("grep", Allow, "search files"),
	toolKey("symbols", Allow, "list definitions"),
	toolKey("definition", Allow, "look up a definition"),
	toolKey("references", Allow, "look up references"),
	toolKey("impact", Allow, "list the users of what has changed"),
	toolKey("threads", Allow, "read the review"),
}

func toolKey(tool string, policy Policy, action string) Key {
	return Key{
		Name: "mcp." + tool, Help: "May an agent " + action, Kind: Choice, Choices: []string{string(Allow), string(Ask), string(Deny)},
		Default: string(policy), Scopes: userOnly, Strictest: string(Deny),
		store: func(v *Values, text string) {
			if v.MCP.Policies == nil {
				v.MCP.Policies = map[string]Policy{}
			}
			v.MCP.Policies[tool] = Policy(text)
		},
	}
}
