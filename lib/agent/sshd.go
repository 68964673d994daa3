package agent

// A dev box runs cb-sshd as one long command, so that cb-agent need not carry it. Its input starts with the seed of its
// Ed25519 host key. After that, its input and output are a link as the agent's is, and each stream that the host opens
// is an ssh connection whose client has already been let in.
const (
	// SSHD is the name of the program, and of the tool that holds it.
	SSHD = "cb-sshd"
	// SSHDServe is its argument.
	SSHDServe = "serve"
	// SSHDServeSynced is the argument with which it flushes files to disk after each session.
	SSHDServeSynced = "serve-synced"
)
