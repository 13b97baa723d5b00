//go:build unix

package cli

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/rogpeppe/go-internal/testscript"

	"dlxbench/internal/broker"
	"dlxbench/internal/broker/brokertest"
)

const awkwardPassword = `s3cret @:/#?%&"'é`

func TestCommandsOnSomeoneElsesBroker(t *testing.T) {
	t.Parallel()
	certificates := t.TempDir()
	authority := issue(t, certificates, "ca", nil)
	issue(t, certificates, "server", authority)
	issue(t, certificates, "client", authority)
	issue(t, certificates, "stranger", nil)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	noError(t, err)
	secure := listener.Addr().(*net.TCPAddr)
	noError(t, listener.Close())
	cluster := brokertest.Own(t, broker.Options{Plugins: []string{"rabbitmq_auth_mechanism_ssl"}, Settings: []string{
		fmt.Sprintf(`{ssl_listeners, [{"127.0.0.1", %d}]}`, secure.Port),
		fmt.Sprintf(`{ssl_options, [{cacertfile, "%[1]s/ca.pem"}, {certfile, "%[1]s/server.pem"}, {keyfile, "%[1]s/server.key"}, {verify, verify_peer}, {fail_if_no_peer_cert, true}]}`, certificates),
		`{auth_mechanisms, ['PLAIN', 'EXTERNAL']}`, `{ssl_cert_login_from, common_name}`,
	}})
	ctl := func(arguments ...string) string {
		out, err := cluster.Ctl(t.Context(), arguments...)
		noError(t, err)
		return out
	}
	const ours, vhost = `^dlxbench\.`, "team/a"
	ctl("add_vhost", vhost)
	ctl("add_user", "client", awkwardPassword)
	ctl("set_permissions", "-p", vhost, "client", ours, ours, ours)
	ctl("set_permissions", "-p", vhost, "guest", ".*", ".*", ".*")
	ctl("set_policy", "-p", vhost, "all", ".*", `{"dead-letter-exchange":"amq.fanout"}`)
	plain, err := url.Parse(cluster.URLs()[0] + url.PathEscape(vhost))
	noError(t, err)
	addBystander(t, plain.String())
	plain.User = url.UserPassword("client", awkwardPassword)

	testscript.Run(t, testscript.Params{
		Dir: "testdata/shared",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "URL="+plain.String(), "CERTS="+certificates, "XDG_CACHE_HOME="+env.WorkDir+"/cache", "HOME="+env.WorkDir,
				"TLS=amqps://"+secure.String()+"/"+url.PathEscape(vhost), "LOGIN_TLS=amqps://"+plain.User.String()+"@"+secure.String()+"/"+url.PathEscape(vhost))
			return nil
		},
		Cmds: withCommands(map[string]scriptCommand{
			// state prints the vhost's objects, and the depths of its queues.
			"state": func(ts *testscript.TestScript, _ bool, _ []string) {
				var lines []string
				for _, list := range [][]string{{"list_queues", "name", "arguments", "messages"}, {"list_exchanges"}, {"list_bindings"}, {"list_policies"}} {
					lines = append(lines, strings.Split(ctl(append(list, "-s", "-p", vhost)...), "\n")...)
				}
				slices.Sort(lines)
				_, _ = fmt.Fprintln(ts.Stdout(), strings.Join(lines, "\n"))
			},
			// await-connection TEXT waits until the broker lists a connection with TEXT in its name.
			"await-connection": func(ts *testscript.TestScript, _ bool, args []string) {
				for deadline := time.Now().Add(time.Minute); !strings.Contains(ctl("list_connections", "-s", "client_properties"), args[0]); {
					if time.Now().After(deadline) {
						ts.Fatalf("no connection is named %s", args[0])
					}
				}
			},
		}),
	})
}

func addBystander(t *testing.T, url string) {
	connection, err := amqp.Dial(url)
	noError(t, err)
	channel, err := connection.Channel()
	noError(t, err)
	for _, name := range []string{"orders", "dlxbench.not-ours"} {
		_, err := channel.QueueDeclare(name, true, false, false, false, nil)
		noError(t, err)
		noError(t, channel.QueueBind(name, "", "amq.fanout", false, nil))
	}
	noError(t, channel.Publish("amq.fanout", "", false, false, amqp.Publishing{}))
	noError(t, connection.Close())
}

type signer struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

// issue writes NAME.pem and NAME.key. With no authority, the certificate is one.
func issue(t *testing.T, dir, name string, authority *signer) *signer {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	noError(t, err)
	issued := &signer{key: key, certificate: &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, KeyUsage: x509.KeyUsageDigitalSignature, BasicConstraintsValid: true,
	}}
	if authority == nil {
		authority, issued.certificate.IsCA, issued.certificate.KeyUsage = issued, true, x509.KeyUsageCertSign
	}
	certificate, err := x509.CreateCertificate(rand.Reader, issued.certificate, authority.certificate, &key.PublicKey, authority.key)
	noError(t, err)
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	noError(t, err)
	noError(t, os.WriteFile(filepath.Join(dir, name+".pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
	noError(t, os.WriteFile(filepath.Join(dir, name+".key"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}), 0o600))
	return issued
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
