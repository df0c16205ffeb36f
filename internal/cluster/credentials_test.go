package cluster

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"github.com/pentimento/pentimento/internal/batch"
)

// setFile names a new file with this content in a variable of the environment.
func setFile(t *testing.T, variable string, content []byte) string {
	path := filepath.Join(t.TempDir(), variable)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv(variable, path)
	return path
}

// demandCertificates makes one certificate that is the authority's, the server's and the client's.
func demandCertificates(t *testing.T, options *server.Options) {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{
		NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
	}
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, public, private))})
	key := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))})
	options.TLSTimeout, options.TLSConfig = 60, must(server.GenTLSConfig(&server.TLSConfigOpts{
		CaFile: setFile(t, "NATS_CA", certificate), CertFile: setFile(t, "NATS_CERT", certificate), KeyFile: setFile(t, "NATS_KEY", key), Verify: true,
	}))
}

// demandCredentials makes an operator, an account with JetStream, and a user's file.
func demandCredentials(t *testing.T, options *server.Options) {
	operator, accounts := must(nkeys.CreateOperator()), &server.MemAccResolver{}
	newAccount := func(storage int64) nkeys.KeyPair {
		account := must(nkeys.CreateAccount())
		claims := jwt.NewAccountClaims(must(account.PublicKey()))
		claims.Limits.DiskStorage = storage
		if err := accounts.Store(claims.Subject, must(claims.Encode(operator))); err != nil {
			t.Fatal(err)
		}
		return account
	}
	user := must(nkeys.CreateUser())
	token := must(jwt.NewUserClaims(must(user.PublicKey())).Encode(newAccount(jwt.NoLimit)))
	setFile(t, "NATS_CREDS", must(jwt.FormatUserConfig(token, must(user.Seed()))))
	options.TrustedKeys, options.AccountResolver = []string{must(operator.PublicKey())}, accounts
	options.SystemAccount, options.AuthTimeout = must(newAccount(0).PublicKey()), 60
}

func TestTLSAndACredentialsFile(t *testing.T) {
	s := newLoneSite(t, 2)
	s.url = strings.Replace(s.url, "nats:", "tls:", 1)
	s.serve(t.TempDir(), demandCertificates, demandCredentials)
	stop := s.startWorker()
	s.wantAsLocal(s.gather(s.submit(false).ScanAll, nil))
	stop()

	// Waiting mends none of these, so a worker must end and say why.
	for _, c := range []struct{ variable, value, words string }{
		{"NATS_CREDS", "", "Authorization"},
		{"NATS_CREDS", "missing.creds", "missing.creds"},
		{"NATS_CA", "", "certificate"},
		{"NATS_CA", "missing.pem", "missing.pem"},
		{"NATS_KEY", "", "NATS_KEY"},
	} {
		t.Run(c.variable+"="+c.value, func(t *testing.T) {
			t.Setenv(c.variable, c.value)
			if err := s.queue().Work(s.ctx, must(batch.NewRoots(nil)), batch.NewBudget(0)); err == nil || !strings.Contains(err.Error(), c.words) {
				t.Errorf("got %v", err)
			}
		})
	}
}
