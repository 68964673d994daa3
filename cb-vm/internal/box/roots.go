package box

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"runtime"
)

// maxRoots is twenty times a distribution's bundle.
const maxRoots = 4 << 20

// hostRoots returns the certificate authorities that the host trusts, so that a company's own work in a sandbox too.
func hostRoots() []byte {
	var text []byte
	for _, file := range []string{
		os.Getenv("SSL_CERT_FILE"),
		"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem",
	} {
		if text, _ = os.ReadFile(file); len(text) > 0 {
			break
		}
	}
	if runtime.GOOS == "darwin" {
		added, _ := exec.Command("/usr/bin/security", "find-certificate", "-a", "-p", "/Library/Keychains/System.keychain").Output()
		text = append(append(added, '\n'), text...)
	}
	return Certificates(text)
}

// Certificates drops all else that a PEM file holds, such as a private key.
func Certificates(text []byte) (kept []byte) {
	for block, rest := pem.Decode(text); block != nil && len(kept) < maxRoots; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			kept = append(kept, pem.EncodeToMemory(&pem.Block{Type: block.Type, Bytes: block.Bytes})...)
		}
	}
	return kept
}

// vouchedFor says whose the roots are and which hosts they permit. Their bytes differ each time that they are made.
func vouchedFor(roots []byte) (said string) {
	for block, rest := pem.Decode(roots); block != nil; block, rest = pem.Decode(rest) {
		if root, err := x509.ParseCertificate(block.Bytes); err == nil {
			said += fmt.Sprintf("%x%q", root.SubjectKeyId, root.PermittedDNSDomains)
		}
	}
	return said
}
