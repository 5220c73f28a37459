package server_test

import (
	"os"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/google/go-cmp/cmp"

	"github.com/function-versioned/function-versioned/internal/server"
)

func TestFlags(t *testing.T) {
	withCerts := func(dir string) server.Options {
		return server.Options{Network: "tcp", Address: ":9443", MaxRecvMessageSize: 16, MetricsAddress: ":8080", TLSServerCertsDir: dir}
	}
	cases := map[string]struct {
		args []string
		env  map[string]string
		want server.Options
	}{
		"Defaults":               {want: withCerts("")},
		"AsCrossplaneStartsIt":   {env: map[string]string{"TLS_SERVER_CERTS_DIR": "/tls/server"}, want: withCerts("/tls/server")},
		"CertsFlag":              {args: []string{"--tls-server-certs-dir", "/a"}, want: withCerts("/a")},
		"PatchAndTransformsFlag": {args: []string{"--tls-certs-dir=/b"}, want: withCerts("/b")},
		"TheRest": {
			args: []string{"--insecure", "--network=unix", "--address=fn.sock", "--max-recv-message-size=16", "--metrics-address="},
			want: server.Options{Network: "unix", Address: "fn.sock", Insecure: true, MaxRecvMessageSize: 16},
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			for _, key := range []string{"TLS_SERVER_CERTS_DIR", "METRICS_ADDRESS"} {
				t.Setenv(key, "") // So that it is restored.
				if err := os.Unsetenv(key); err != nil {
					t.Fatal(err)
				}
			}
			for key, value := range tc.env {
				t.Setenv(key, value)
			}
			var got server.Options
			if _, err := kong.Must(&got).Parse(tc.args); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}
