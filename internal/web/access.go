package web

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// contentPolicy lets the page load only its own files, and talk only to this server.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self' data:; " +
	"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// soundToken is too long to guess, and needs no escaping in a header or a link.
var soundToken = regexp.MustCompile(`^[A-Za-z0-9._~+/=-]{16,}$`)

// Access says who may use a server. The zero value admits this computer alone.
type Access struct {
	token string
	// names are those by which the server may be called, besides localhost.
	names []string
	// exposed says that other computers can reach it.
	exposed bool
}

// NewAccess returns the rules for a server that listens at an address, and may also
// be called by the given names, as it is behind a proxy. A server that other
// computers can reach always has a token: the given one, or else a random one.
func NewAccess(listen netip.Addr, names []string, token string) (Access, error) {
	a := Access{token: token, exposed: !listen.Unmap().IsLoopback() || len(names) > 0}
	for _, name := range names {
		a.names = append(a.names, hostName(name))
	}
	if token != "" && !soundToken.MatchString(token) {
		return Access{}, errors.New("a token needs at least 16 characters, from letters, digits and . _ ~ + / = -")
	}
	if token == "" && a.exposed {
		a.token = rand.Text()
	}
	return a, nil
}

// Token returns what a request to the API must carry, or "" if none is needed.
func (a Access) Token() string { return a.token }

func (a Access) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		// The browser's cache is one more place where evidence must not stay.
		header.Set("Cache-Control", "no-store")
		switch {
		case !a.answersTo(hostName(r.Host)):
			refuse(w, r, problem(http.StatusForbidden, "This server does not answer to the name %q. To allow it, start it with --allow-host.", r.Host))
		case !a.isOwnPage(r):
			refuse(w, r, problem(http.StatusForbidden, "Pages from other sites may not use this server."))
		case strings.HasPrefix(r.URL.Path, apiRoot) && r.URL.Path != healthPath && !a.hasToken(r):
			header.Set("WWW-Authenticate", "Bearer")
			refuse(w, r, problem(http.StatusUnauthorized, "Send this server's token, as the header Authorization: Bearer TOKEN."))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// answersTo keeps out a site that has pointed its own name at this server. An
// address in numbers cannot be pointed anywhere.
func (a Access) answersTo(name string) bool {
	if address, err := netip.ParseAddr(name); err == nil {
		return a.exposed || address.Unmap().IsLoopback()
	}
	return name == "localhost" || slices.Contains(a.names, name)
}

// isOwnPage is also true for programs other than browsers, which send no Origin.
func (a Access) isOwnPage(r *http.Request) bool {
	given := r.Header.Get("Origin")
	if given == "" {
		return true
	}
	origin, err := url.Parse(given)
	// A proxy may have replaced the Host that the browser sent.
	return err == nil && (strings.EqualFold(origin.Host, r.Host) || slices.Contains(a.names, hostName(origin.Host)))
}

func (a Access) hasToken(r *http.Request) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(a.token))
	return a.token == "" || strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

// hostName returns a host without its port, in the form in which names are compared.
func hostName(host string) string {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return strings.ToLower(strings.Trim(host, "[]."))
}
