package egress

// Packages is the preset that has no list here. Its hosts are those that the user's package managers are set to use.
const Packages = "packages"

// Presets returns the names of the presets.
func Presets() []string { return []string{"containers", "devcontainers", "github", Packages} }

// Preset returns the built-in rules of a preset, as text.
func Preset(name string) []string {
	switch name {
	case "containers":
		return []string{
			"docker.io", "*.docker.io", "production.cloudflare.docker.com", "production.cloudfront.docker.com",
			"ghcr.io", "pkg-containers.githubusercontent.com", "mcr.microsoft.com", "*.data.mcr.microsoft.com",
			"quay.io", "*.quay.io", "public.ecr.aws", "gcr.io", "*.gcr.io", "registry.k8s.io",
		}
	case "devcontainers":
		return []string{"containers.dev"}
	case "github":
		return []string{"github.com", "api.github.com", "codeload.github.com", "*.githubusercontent.com"}
	}
	return nil
}
