package standin

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// AppID is the id of a Forge's GitHub App.
const AppID = "4711"

const (
	installation = 99
	// maxAppTokenLife is how far ahead GitHub lets an App's JWT expire.
	maxAppTokenLife = 10 * time.Minute
)

// Minted is an installation token that a Forge has handed out.
type Minted struct {
	Token string
	// Repositories and Permissions are what was asked for. As on GitHub, asking for none gives all.
	Repositories []string
	Permissions  map[string]string
	Expires      time.Time
}

var appKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return key
})

func appKeyPEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(appKey())})
}

// Minted lists the installation tokens so far.
func (f *Forge) Minted() []Minted {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.minted)
}

// SetTokenLife sets how long later installation tokens last. On GitHub that is an hour.
func (f *Forge) SetTokenLife(life time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.life = life
}

func (f *Forge) permits(token, project, permission, level string) bool {
	if project != Project && project != Sibling {
		return false
	}
	return token == Token || slices.ContainsFunc(f.Minted(), func(m Minted) bool {
		has := m.Permissions[permission]
		return m.Token == token && time.Now().Before(m.Expires) &&
			(len(m.Repositories) == 0 || slices.Contains(m.Repositories, strings.TrimPrefix(project, "acme/"))) &&
			(len(m.Permissions) == 0 || permission == "metadata" || has == level || has == "write")
	})
}

// verifyJWT holds a token to GitHub's rules, without the library that made it.
func verifyJWT(token string) error {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return errors.New("a JSON web token could not be decoded")
	}
	decode := func(i int) []byte {
		data, _ := base64.RawURLEncoding.DecodeString(parts[i]) // nonsense fails the checks below
		return data
	}
	var header struct{ Alg string }
	var claims struct {
		Iss      string
		Iat, Exp int64
	}
	digest, now := sha256.Sum256([]byte(parts[0]+"."+parts[1])), time.Now()
	switch err := errors.Join(json.Unmarshal(decode(0), &header), json.Unmarshal(decode(1), &claims)); {
	case err != nil || header.Alg != "RS256" || rsa.VerifyPKCS1v15(&appKey().PublicKey, crypto.SHA256, digest[:], decode(2)) != nil:
		return errors.New("a JSON web token could not be decoded")
	case claims.Iss != AppID:
		return errors.New("integration not found")
	case claims.Iat == 0 || claims.Iat > now.Unix():
		return errors.New("the claim 'iat' must be in the past")
	case claims.Exp <= now.Unix() || claims.Exp > now.Add(maxAppTokenLife).Unix():
		return errors.New("the claim 'exp' must be in the next ten minutes")
	}
	return nil
}

func (f *Forge) findInstallation(w http.ResponseWriter, r *http.Request) {
	if err := verifyJWT(bearer(r)); err != nil {
		refuse(w, r, http.StatusUnauthorized, err.Error())
	} else if project := projectOf(r); project != Project && project != Sibling {
		refuse(w, r, http.StatusNotFound, "Not Found")
	} else {
		answer(w, http.StatusOK, map[string]int{"id": installation})
	}
}

func (f *Forge) mint(w http.ResponseWriter, r *http.Request) {
	var m Minted
	if err := verifyJWT(bearer(r)); err != nil {
		refuse(w, r, http.StatusUnauthorized, err.Error())
		return
	} else if r.PathValue("id") != strconv.Itoa(installation) || json.NewDecoder(r.Body).Decode(&m) != nil {
		refuse(w, r, http.StatusNotFound, "Not Found")
		return
	}
	var repositories []map[string]string
	for _, name := range m.Repositories {
		if name = "acme/" + name; name != Project && name != Sibling {
			refuse(w, r, http.StatusUnprocessableEntity, "There is at least one repository that does not exist or is not accessible")
			return
		}
		repositories = append(repositories, map[string]string{"full_name": name})
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	m.Token, m.Expires = "ghs_"+rand.Text(), time.Now().Add(f.life)
	f.minted = append(f.minted, m)
	answer(w, http.StatusCreated, struct {
		Token        string              `json:"token"`
		Expires      time.Time           `json:"expires_at"`
		Permissions  map[string]string   `json:"permissions"`
		Repositories []map[string]string `json:"repositories"`
	}{m.Token, m.Expires, m.Permissions, repositories})
}
