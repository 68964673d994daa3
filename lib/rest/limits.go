package rest

import "code-browser/lib/settings"

// Limits bound one sandbox. In a request, 0 stands for the default.
type Limits struct {
	MemoryMiB int `json:"memoryMiB,omitempty"`
	CPUs      int `json:"cpus,omitempty"`
	Processes int `json:"processes,omitempty"`
	DiskGiB   int `json:"diskGiB,omitempty"`
}

// LimitsOf returns the limits among some settings.
func LimitsOf(config settings.Sandbox) Limits {
	return Limits{MemoryMiB: config.MemoryMiB, CPUs: config.CPUs, Processes: config.Processes, DiskGiB: config.DiskGiB}
}

// Within returns the settings with each limit lowered to this one, where this is lower. None of them may be 0.
func (l Limits) Within(config settings.Sandbox) settings.Sandbox {
	config.MemoryMiB, config.CPUs = min(config.MemoryMiB, l.MemoryMiB), min(config.CPUs, l.CPUs)
	config.Processes, config.DiskGiB = min(config.Processes, l.Processes), min(config.DiskGiB, l.DiskGiB)
	return config
}
