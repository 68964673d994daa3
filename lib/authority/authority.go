// Package authority is the certificate authority under which the proxy intercepts hosts.
//
// Its key lasts as long as the install. Its certificate is made for a set of hosts, and can vouch for no other.
package authority

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	day = 24 * time.Hour
	// Certificates start a day early, for clients whose clocks are behind.
	rootLife, leafLife = 10 * 365 * day, 30 * day
	// maxLeaves bounds the certificates that are kept for reuse.
	maxLeaves = 256
)

// An Authority is safe for concurrent use.
type Authority struct {
	key    func() (*ecdsa.PrivateKey, error)
	mu     sync.Mutex
	leaves map[string]*tls.Certificate
}

// New returns the authority whose key is in a directory. Neither is looked for, or made, until it is needed.
func New(directory func() (string, error)) *Authority {
	return &Authority{
		key: sync.OnceValues(func() (*ecdsa.PrivateKey, error) {
			dir, err := directory()
			if err != nil {
				return nil, err
			}
			return loadKey(dir)
		}),
		leaves: map[string]*tls.Certificate{},
	}
}

// Root returns, as PEM, the certificate for clients to trust. Earlier ones stay good for the hosts that they name.
func (a *Authority) Root(hosts []string) ([]byte, error) {
	if len(hosts) == 0 { // an empty list of constraints would permit everything
		return nil, errors.New("no credential is set, so no host is intercepted and no certificate is needed")
	}
	key, err := a.key()
	if err != nil {
		return nil, err
	}
	root := issuer(key)
	root.NotBefore, root.NotAfter = time.Now().Add(-day), time.Now().Add(rootLife)
	root.IsCA, root.BasicConstraintsValid, root.MaxPathLenZero = true, true, true
	root.KeyUsage, root.ExtKeyUsage = x509.KeyUsageCertSign, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	root.PermittedDNSDomainsCritical, root.PermittedDNSDomains = true, slices.Compact(slices.Sorted(slices.Values(hosts)))
	// Permitting a name permits all under it. Those are excluded again, unless that would take another host with them.
	for _, host := range root.PermittedDNSDomains {
		if !slices.ContainsFunc(hosts, func(other string) bool { return strings.HasSuffix(other, "."+host) }) {
			root.ExcludedDNSDomains = append(root.ExcludedDNSDomains, "."+host)
		}
	}
	for _, size := range []int{net.IPv4len, net.IPv6len} {
		root.ExcludedIPRanges = append(root.ExcludedIPRanges, &net.IPNet{IP: make(net.IP, size), Mask: make(net.IPMask, size)})
	}
	der, err := x509.CreateCertificate(rand.Reader, root, root, key.Public(), key)
	if err != nil {
		return nil, err
	}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), nil
}

// Leaf returns a certificate for one host.
func (a *Authority) Leaf(host string) (*tls.Certificate, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if leaf := a.leaves[host]; leaf != nil && time.Until(leaf.Leaf.NotAfter) > day {
		return leaf, nil
	}
	signer, err := a.key()
	if err != nil {
		return nil, err
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{Organization: []string{"cb-egress"}}, DNSNames: []string{host}, SubjectKeyId: keyID(key),
		NotBefore: time.Now().Add(-day), NotAfter: time.Now().Add(leafLife), BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, issuer(signer), key.Public(), signer)
	if err != nil {
		return nil, err
	}
	parsed, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	if len(a.leaves) >= maxLeaves {
		clear(a.leaves)
	}
	a.leaves[host] = &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: parsed}
	return a.leaves[host], nil
}

// issuer returns what all of a key's roots share, which is all that a leaf says of them.
func issuer(key *ecdsa.PrivateKey) *x509.Certificate {
	id := keyID(key)
	return &x509.Certificate{Subject: pkix.Name{CommonName: fmt.Sprintf("cb-egress %x", id[:4])}, SubjectKeyId: id}
}

// keyID gives a key the identifier without which strict clients, such as Python 3.13, reject a certificate.
func keyID(key *ecdsa.PrivateKey) []byte {
	point, _ := key.PublicKey.Bytes() // fails only for a key that could not have been made or parsed
	sum := sha256.Sum256(point)
	return sum[:20]
}
