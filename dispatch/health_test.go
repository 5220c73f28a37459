package dispatch_test

import "testing"

// A ConfigMap has no status, so only its readiness checks can show harm.
func TestAResourceWithNoStatusIsJudgedByItsChecks(t *testing.T) {
	config := func(data, checks string) string {
		return templates("rollout: {}, ", "{name: config, base: {apiVersion: v1, kind: ConfigMap, data: {"+data+"}}, readinessChecks: ["+checks+"]}")
	}
	for checks, want := range map[string]string{"": "Healthy", "{type: NonEmpty, fieldPath: data.address}": "Unhealthy"} {
		f := builtIn(t, config("address: a", checks))
		f.set(config("", checks))
		f.touch("a")
		if got := f.xr("a").Conditions["RolloutHealthy"]; got.Reason != want {
			t.Errorf("with the checks [%s]: want %s, got %+v", checks, want, got)
		}
	}
}
